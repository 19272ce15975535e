"""Rows that were filled with the mean, which is how MMRec's preprocessing hides missing images."""

from __future__ import annotations

import numpy as np

from ..blocks import row_blocks
from ..data.modality import column_mean, wide_enough
from .values import rows_where

# Nearness to the mean is first judged on this many of the most varied columns.
SKETCH_WIDTH = 48
# A mean fill lies within this share of the distance from the mean to the nearest real row.
FAR_CLOSER = 0.5
# And no real row would come that close by chance, more often than this for each row of the block.
CHANCE = 1e-4
# Narrower features are often coded levels, and the middle level is near the mean. There, only a hit counts.
NARROW = 16
# The number of nearest real rows from which that chance is judged, at most and at least.
WITNESSES, MIN_WITNESSES = 20, 8


def mean_filled(values: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """The block of identical rows nearest to the mean, if it is far closer than any real row could be.

    Equality with the mean would not do: casting the features, or cutting the data set down, moves it.
    """
    nothing = np.zeros(len(values), bool)
    if values.dtype.kind != "f" or usable.sum() <= MIN_WITNESSES:
        return nothing
    rows = np.flatnonzero(usable)
    spread = wide_enough(values[rows[:: len(rows) // 64 + 1]]).var(axis=0)
    sketch = wide_enough(values[:, np.sort(np.argsort(spread, kind="stable")[-SKETCH_WIDTH:])])
    rough = np.where(usable, _distances(sketch, column_mean(sketch, usable)), np.inf)
    nearest = int(rough.argmin())
    block = rows_where(values, rough <= 1.001 * rough[nearest], lambda rows: (rows == values[nearest]).all(axis=1))
    others = usable & ~block
    if not others.any() or rough[nearest] > 0.4 * np.median(rough[others]):
        return nothing

    distance = _distances(values, column_mean(values, others))
    witnesses = np.unique(distance[others])[:WITNESSES]
    if len(witnesses) < MIN_WITNESSES:
        return nothing
    # Within radius r of the mean lie about r ** dimension rows, and the witnesses give the dimension.
    dimension = 1 / np.log(witnesses[-1] / witnesses[:-1]).mean()
    ratio = distance[nearest] / witnesses[0]
    far_closer = FAR_CLOSER if values.shape[1] >= NARROW else CHANCE
    return block if ratio < far_closer and ratio**dimension < CHANCE * block.sum() else nothing


def _distances(values: np.ndarray, point: np.ndarray) -> np.ndarray:
    def of(block: np.ndarray) -> np.ndarray:
        offsets = block - point.astype(block.dtype)
        return np.sqrt(np.einsum("ij,ij->i", offsets, offsets))

    return np.concatenate([of(wide_enough(values[rows])) for rows in row_blocks(*values.shape)])
