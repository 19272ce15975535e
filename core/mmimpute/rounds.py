"""The rounds that all of the paper's graph methods share (Eq. 10), on one block of columns.

Observed rows are reset after each round. Split M into what the missing rows take from observed rows (outer) and
from each other (inner), and the missing rows come to

    the sum over j of  shares[j] * inner^j @ outer @ observed

where shares[j] is the chance that more than j of the rounds move, each doing so with chance `Kernel.moving`.
The terms fade, so later ones need a shorter series, and the last ones need not be computed at all.
"""

from __future__ import annotations

from typing import Sequence, Union

import numpy as np
import scipy.sparse as sp

from .kernel import Moves, peaks
from .modality import Modality

# A part of M, as a series or held as a matrix.
Part = Union[Moves, np.ndarray, sp.csc_matrix, sp.csr_matrix]

# All that is left out adds up to at most this share of a column's largest value, or of its range if that is less.
SLACK = 5e-5
# How much of the remaining slack one term may use.
PORTION = 0.4


class Rounds:
    def __init__(self, outer: Part, inner: Part, moving: float, hops: Sequence[int], center: bool) -> None:
        self._outer, self._inner, self._center = outer, inner, center
        self._shares = _shares(moving, hops)
        # No entry is negative, so no term's peak is more than this multiple of the last one's.
        spread, error = self._next_term(np.ones((inner.shape[0], 1), np.float32), np.array([0.01]))
        self._fading = float(np.max(spread + error))
        # How much an error in each term can change the result, through that term and the later ones.
        self._effects = [0.0]
        for share in self._shares.max(axis=1)[::-1].tolist():
            self._effects.insert(0, min(share + self._fading * self._effects[0], 1e30))

    def __call__(self, block: Modality) -> np.ndarray:
        """The missing rows after each number of hops. Shape (hops, missing items, columns)."""
        with np.errstate(all="ignore"):  # an overflow is reported when the values are written
            offset = block.mean * self._center
            term, slack = self._first_term(block, offset)
            totals = self._shares[0, :, None, None] * term
            for shares, effect in zip(self._shares[1:], self._effects[1:]):
                # A column ends once all its later terms fit in its slack.
                going = peaks(term) * (self._fading * effect) > slack
                if not going.any():
                    break
                term[:, ~going] = 0
                term, errors = self._next_term(term, PORTION * slack / effect)
                slack = np.maximum(slack - errors * effect, 0)
                totals += shares[:, None, None] * term
            totals += offset
            return totals.astype(np.float32, copy=False)

    def _first_term(self, block: Modality, offset: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`outer @ observed`, and the slack that each column has left."""
        if sp.issparse(self._outer):
            term = block.mixed(self._outer, offset)
        else:
            values = block.centered()
            if not self._center:
                values[~block.missing] += block.mean
            if isinstance(self._outer, Moves):
                slack = _slack(values, offset)
                term, errors = self._outer.apply(values, PORTION * slack / self._effects[0])
                return term, slack - errors * self._effects[0]
            term = self._outer @ values
        # Nothing was left out so far, so these few rows can stand for the column.
        return term, _slack(term, offset)

    def _next_term(self, term: np.ndarray, allowed: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if isinstance(self._inner, Moves):
            return self._inner.apply(term, allowed)
        return self._inner @ term, np.zeros_like(allowed)


def _slack(deviations: np.ndarray, offset: np.ndarray) -> np.ndarray:
    high, low = deviations.max(axis=0, initial=0), deviations.min(axis=0, initial=0)
    return SLACK * np.minimum(np.maximum(high + offset, -low - offset), high - low)


def _shares(moving: float, hops: Sequence[int]) -> np.ndarray:
    """Shape (terms, hops): the chance that more than j out of that many rounds move."""
    table = np.zeros((max(hops) + 1, max(hops)))
    for done in range(max(hops)):
        table[done + 1] = (1 - moving) * table[done] + moving * np.append(1, table[done, :-1])
    return table[list(hops)].T.astype(np.float32)
