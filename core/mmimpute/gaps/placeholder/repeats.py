"""Finding blocks: sets of rows that are equal up to rounding."""

from __future__ import annotations

from typing import Iterator

import numpy as np

from ...blocks import row_blocks
from ...data.modality import wide_enough
from ..values import Scan, random_weights, sample_of

# Rounding, even in a half-precision encoder, moves a vector by less than this share of its length.
ROUNDING = 0.03
# Rows count as equal only if the next row is this many times further away. Merely similar rows show no such jump.
# Where real rows lie as close together as rounding, a small jump could be chance.
JUMP, JUMP_WITHIN_ROUNDING = 10, 1000
# A hash is made from this many weighted sums of a row, each cut to this many bits after its leading one.
HASHED_SUMS, HASHED_BITS = 6, 5
# Rounding can spread a block over many buckets, so a few rows make one worth a look.
CROWDED, MOST_BUCKETS = 3, 200
# A vector with this many values of its own does not recur by chance. In narrow features, three in four must be.
OWN_VALUES, FEWEST_OWN_VALUES = 16, 4


class Buckets:
    """The usable rows, grouped by a coarse hash. Rows that are equal up to rounding mostly share a bucket.

    Attributes
    ----------
    hashes : integer array of shape (items,)
    """

    def __init__(self, scan: Scan) -> None:
        sums = np.empty((HASHED_SUMS, len(scan.sums)), np.float32)
        sums[0] = scan.sums
        sums[1:] = random_weights(HASHED_SUMS - 1, scan.sketch.shape[1]) @ scan.sketch.T
        # A sum near zero would be all rounding, so each is raised by a share of the row's other sums.
        np.abs(sums, out=sums)
        sums += 0.1 * sums.sum(axis=0)
        # A float32 ends in 23 bits of fraction, so dropping most of them rounds it relative to its size.
        coarse = sums.view(np.int32) >> (23 - HASHED_BITS)
        self.hashes = np.zeros(len(scan.sums), np.int64)
        for each in coarse:
            self.hashes *= 1_000_003
            self.hashes += each

    def crowded(self, among: np.ndarray) -> Iterator[np.ndarray]:
        """The rows of each crowded bucket, the largest first. The caller may take rows out of `among` meanwhile."""
        ordered = np.sort(self.hashes[among])
        later = ordered[CROWDED - 1 :]
        hashes, counts = np.unique(later[later == ordered[: len(later)]], return_counts=True)
        for each in hashes[np.argsort(-counts, kind="stable")[:MOST_BUCKETS]]:
            rows = np.flatnonzero(among & (self.hashes == each))
            if len(rows) >= CROWDED:
                yield rows

    def sizes(self, among: np.ndarray) -> np.ndarray:
        """How many of the rows that `among` marks each bucket holds."""
        return np.unique(self.hashes[among], return_counts=True)[1]


def equal_rows(scan: Scan, row: int, among: np.ndarray, length: float = 0.0) -> np.ndarray:
    """The rows that `among` marks and that equal `row` up to rounding, in ascending order.

    Rounding is relative to the row's length, or to `length` if that is greater, as it is for a row near zero.
    """
    vector = wide_enough(scan.values[row])
    tolerance = ROUNDING * max(float(np.sqrt(vector @ vector)), length)
    # The weights are normal draws, so the sums of two rows differ by about the distance between the rows.
    close = np.flatnonzero(among & (np.abs(scan.sums - scan.sums[row]) <= 5 * tolerance))
    # The distance in the sketch is a lower bound, which rules out most of them.
    close = close[distances(scan.sketch, scan.sketch[row], close) <= JUMP * tolerance]
    found = distances(scan.values, vector, close)
    ordered = np.sort(found)
    following = np.append(ordered[1:], np.inf if len(close) < among.sum() else 0)
    is_jump = following > np.where(following > tolerance, JUMP, JUMP_WITHIN_ROUNDING) * ordered
    before_a_jump = ordered[is_jump & (ordered <= tolerance)]
    return close[found <= before_a_jump.max(initial=0)]


def has_own_values(scan: Scan, row: int, others: np.ndarray) -> bool:
    """Whether many values of `row` are rare among the rows that `others` marks.

    That is so for an embedding. It is not so for genres, tags or counts, whose rows repeat by nature.
    """
    sample = scan.values[sample_of(others)]
    rare = np.count_nonzero((sample == scan.values[row]).sum(axis=0) <= len(sample) // 32)
    return bool(len(sample) and rare >= np.clip(0.75 * scan.values.shape[1], FEWEST_OWN_VALUES, OWN_VALUES))


def distances(values: np.ndarray, point: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The distance from `point` to each of the `rows` of `values`."""
    squares = np.empty(len(rows))
    for block in row_blocks(len(rows), values.shape[1]):
        offsets = wide_enough(values[rows[block]])
        offsets -= point
        squares[block] = np.einsum("ij,ij->i", offsets, offsets)
    return np.sqrt(squares)
