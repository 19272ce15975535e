"""A propagation kernel: a power series in a sparse matrix, which is never formed whole."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterable

import numpy as np
import scipy.sparse as sp

from .modality import ALL, Rows

# A series ends when the weight left is this share of the weight that moves off the item.
TAIL = 2e-5
# Over walks longer than this on average, float32's rounding can add up to the tolerance.
FLOAT32_STEPS = 10.5


@dataclass(frozen=True)
class Kernel:
    """K = (1 - moving) I + moving M, where M = weights[0] matrix + weights[1] matrix^2 + ..."""

    matrix: sp.csr_matrix
    weights: tuple[float, ...] = (1.0,)  # they sum to 1
    moving: float = 1.0

    @property
    def single_step(self) -> bool:
        """Whether K is `matrix` itself."""
        return self.weights == (1,) and self.moving == 1

    def columns(self, items: np.ndarray) -> np.ndarray:
        """M[:, items], by Horner's rule."""
        cells, shape = (items, np.arange(len(items))), (self.matrix.shape[1], len(items))
        matrix, total = self.matrix.tocsc(), sp.csc_matrix(shape, dtype=self.matrix.dtype)
        for done, weight in enumerate(reversed(self.weights)):
            # Two steps from an item reach few others, so they are taken sparsely.
            if done < 2:
                total += sp.csc_matrix((np.full(len(items), weight, matrix.dtype), cells), shape)
            else:
                total = _dense(total)
                total[cells] += weight
            total = matrix @ total
        return _dense(total)


def series(matrix: sp.csr_matrix, terms: Iterable[float]) -> Kernel:
    """Cut an endless series of weights that sum to 1, the first being that of the identity.

    The weight cut off goes to the last term kept: the powers of a normalised graph are bounded and change
    slowly, so this is far closer than leaving it out. It needs no real spectrum, which a directed graph lacks.
    """
    terms = iter(terms)
    moving = left = 1 - next(terms)
    weights: list[float] = []
    for term in terms:
        if left - term <= TAIL * moving + 1e-12:
            break
        weights.append(term / moving)
        left -= term
    weights.append(1 - sum(weights))
    if sum(steps * weight for steps, weight in enumerate(weights, 1)) <= FLOAT32_STEPS:
        matrix = type(matrix)(matrix, dtype=np.float32)
    return Kernel(matrix, tuple(weights), moving)


class Moves:
    """M[rows][:, columns], summed only as far as the values at hand require.

    With S the matrix, and t[k] the weight of its powers from k on, M = t[1] S + t[2] (S - I) S + t[3] S (S - I) S + ...
    Each term is one sparse product from the last. The terms shrink as the values smooth out, and the size of one
    bounds all the later ones.
    """

    def __init__(self, kernel: Kernel, rows: np.ndarray, columns: Rows) -> None:
        matrix, degree = kernel.matrix, len(kernel.weights)
        self._rows = rows
        # For the first product and the later ones. The last need only give `rows`.
        self._steps = [matrix if columns is ALL else matrix[:, columns], matrix]
        self._last_steps = [step[rows] for step in self._steps]
        self.shape: tuple[int, int] = self._last_steps[0].shape
        self._tails = np.cumsum(kernel.weights[::-1])[::-1].tolist()
        # What ending with each product can leave out, for each unit of size in the term before it.
        self._risks = np.cumsum([0, *self._tails[:0:-1]])[::-1] * _growth(matrix, degree - 1)
        self._risks[:2] *= 2  # S - I is still to come

    def apply(self, values: np.ndarray, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The product with `values`, and for each column a bound on its error that is at most `allowed`.

        Each column ends by itself, so that its result does not depend on which others share its block.
        """
        total = np.zeros((len(self._rows), values.shape[1]), self._steps[0].dtype)
        errors, going = np.zeros(values.shape[1], np.float32), np.ones(values.shape[1], bool)
        for done, (tail, risk) in enumerate(zip(self._tails, self._risks.tolist())):
            weights = total.dtype.type(tail) * going
            # A few rows usually show that no column can end yet.
            if not (risk * peaks(values[::32]) > allowed)[going].all():
                errors[going] = risk * peaks(values)[going]
                going &= errors > allowed
            last = not going.any()
            moved = (self._last_steps if last else self._steps)[min(done, 1)] @ values
            if done == 1:
                moved -= values[self._rows if last else ALL]
            total += weights * moved[ALL if last else self._rows]
            if last:
                break
            values = moved
        return total, errors


def peaks(values: np.ndarray) -> np.ndarray:
    """Each column's largest magnitude."""
    return np.maximum(values.max(axis=0), -values.min(axis=0))


def _growth(matrix: sp.csr_matrix, steps: int) -> float:
    """The most that up to `steps` products with a non-negative matrix can raise a peak by."""
    sums, most = np.ones(matrix.shape[1], np.float32), 1.0
    for _ in range(steps):
        sums = matrix @ sums
        most = max(most, float(sums.max()))
    return most


def _dense(matrix: sp.csc_matrix | np.ndarray) -> np.ndarray:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray(order="C")
