"""Eq. 10 for when so many items are missing that their rows of K are too dear to form.

K is then applied to the features as a series of sparse products. To need fewer of those, write K as a lazy walk,
K = p I + (1 - p) M, in which an item keeps its value with chance p. After T rounds the missing rows are

    X[m] = sum over j of  P(more than j of the T rounds move) * M[m, m]^j M[m, o] X[o].

These terms shrink quickly, so later ones need fewer powers, and the last ones none. docs/methods.md derives this sum
and the error bounds.
"""

from __future__ import annotations

from typing import Sequence

import numpy as np

from .kernel import Kernel

# All that is left out adds up to at most this share of a column's largest value, or of its range if that is less.
TOLERANCE = 2e-5
# The share of the remaining error budget that one term may spend.
BUDGET_SHARE = 0.4


class SeriesRounds:
    """The missing rows after each number of `hops`, to within `TOLERANCE`.

    Parameters
    ----------
    kernel : Kernel
    missing : integer array
        The missing items.
    hops : sequence of int
    """

    def __init__(self, kernel: Kernel, missing: np.ndarray, hops: Sequence[int]) -> None:
        self._matrix, self._missing = kernel.matrix, missing
        self._missing_rows, self._missing_columns = kernel.matrix[missing], kernel.matrix[:, missing]
        chance_to_move = 1 - kernel.weights[0]
        self._coefficients = _chance_of_more_moves(chance_to_move, hops)
        # M = weights[0] S + weights[1] S^2 + ...
        self._weights = [weight / chance_to_move for weight in kernel.weights[1:]]
        # Stopping after the power of weights[k] leaves out at most this, for each unit of the last product's size.
        growth = _largest_growth(kernel)
        self._left_out = [growth * sum(self._weights[k + 1 :]) for k in range(len(self._weights))]

        # M has no negative entry, so no term is larger than the last one times the largest row sum of M[m, m].
        row_sums, error = self._apply(self._missing_columns @ np.ones((len(missing), 1), np.float32), 0.01)
        self._shrinkage = float(row_sums.max()) + error
        # The most that an error of 1 in each term can change the result, through that term and all the later ones.
        self._effects = [0.0]
        for coefficient in self._coefficients.max(axis=1)[::-1].tolist():
            self._effects.insert(0, min(coefficient + self._shrinkage * self._effects[0], 1e30))

    def __call__(self, values: np.ndarray, offset: np.ndarray) -> np.ndarray:
        """Take `values` of shape (items, columns), with zeros in missing rows, and return (hops, missing, columns).

        `offset` is what was subtracted from each column. `values` is overwritten.
        """
        # With every column on the same scale, one error budget serves them all.
        highest, lowest = values.max(axis=0), values.min(axis=0)
        scale = np.minimum(np.maximum(highest + offset, -lowest - offset), highest - lowest)
        scale[scale <= 0] = 1
        values /= scale

        totals = np.zeros((self._coefficients.shape[1], len(self._missing), values.shape[1]), self._matrix.dtype)
        budget, first_step = TOLERANCE, self._matrix
        for coefficients, effect, next_effect in zip(self._coefficients, self._effects, self._effects[1:]):
            values, error = self._apply(first_step @ values, BUDGET_SHARE * budget / (effect or 1))
            totals += coefficients[:, None, None] * values
            budget -= error * effect
            if _largest(values) * self._shrinkage * next_effect <= budget:
                break
            first_step = self._missing_columns
        return totals * scale

    def _apply(self, product: np.ndarray, allowed: float) -> tuple[np.ndarray, float]:
        """Given `product` = S x, return the missing rows of M x, and a bound on their error of at most `allowed`."""
        total = self._weights[0] * product[self._missing]
        for k in range(1, len(self._weights)):
            size = _largest(product)
            if size * self._left_out[k - 1] <= allowed:
                return total, size * self._left_out[k - 1]
            if size * self._left_out[k] <= allowed:
                # One more product will do, so it is needed in the missing rows only.
                return total + self._weights[k] * (self._missing_rows @ product), size * self._left_out[k]
            product = self._matrix @ product
            total += self._weights[k] * product[self._missing]
        return total, 0.0


def _largest(values: np.ndarray) -> float:
    return float(max(values.max(), -values.min()))


def _largest_growth(kernel: Kernel) -> float:
    """The largest row sum of any power of the matrix that the series uses. No value grows by more than that."""
    row_sums, largest = np.ones(kernel.matrix.shape[1], np.float32), 1.0
    for _ in kernel.weights[2:]:
        row_sums = kernel.matrix @ row_sums
        largest = max(largest, float(row_sums.max()))
    return largest


def _chance_of_more_moves(chance_to_move: float, hops: Sequence[int]) -> np.ndarray:
    """Entry (j, h) is the binomial chance that more than j out of `hops[h]` rounds move."""
    table = np.zeros((max(hops) + 1, max(hops)))
    for done in range(max(hops)):
        table[done + 1] = (1 - chance_to_move) * table[done] + chance_to_move * np.append(1, table[done, :-1])
    return table[list(hops)].T.astype(np.float32)
