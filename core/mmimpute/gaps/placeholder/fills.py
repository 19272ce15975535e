"""Vectors that give themselves away, even in a single row: the mean, the mean rescaled, and a constant."""

from __future__ import annotations

import numpy as np

from ...blocks import row_blocks, slices
from ...data.modality import wide_enough
from ..values import Scan
from .repeats import distances, equal_rows, has_own_values

# Only a row that the sketch puts within this share of the median distance from the mean is looked at in full.
WORTH_A_LOOK = 0.4
# Or a row that it puts within this share of the next row's angle with the mean.
WORTH_A_LOOK_BY_ANGLE = 0.7
# A mean fill lies within this share of the distance from the mean to the nearest real row.
FAR_CLOSER = 0.5
# And no real row would come that close by chance, more often than this for each row of the block.
CHANCE = 1e-4
# That chance is judged from this many of the nearest real rows, at most and at least.
MOST_REAL_ROWS, FEWEST_REAL_ROWS = 20, 8
# Narrower features are often coded levels, and the middle level is near the mean. There, only a hit counts.
NARROW = 16
# If rows are constant at more values than this, such rows are in the nature of the features.
MOST_CONSTANTS = 3
# This many values stay in the processor's cache between the steps of a sum.
CACHED_CELLS = 2**16


def constant_blocks(scan: Scan, among: np.ndarray) -> list[np.ndarray]:
    """The blocks of rows that hold one number, such as -1, in every column."""
    first = scan.sketch[:, 0]
    rows = np.flatnonzero(among & (first == scan.sketch[:, -1]) & (first != 0))
    if scan.values.shape[1] < NARROW or not len(rows):
        return []
    rows = rows[(scan.sketch[rows] == first[rows, np.newaxis]).all(axis=1)]
    constants = np.unique(first[rows])
    blocks = []
    for constant in constants if len(constants) <= MOST_CONSTANTS else ():
        row = rows[first[rows] == constant][0]
        if (scan.values[row] == constant).all() and has_own_values(scan, row, among & (first != constant)):
            blocks.append(equal_rows(scan, row, among))
    return blocks


def mean_block(scan: Scan, among: np.ndarray) -> np.ndarray | None:
    """The block nearest to the mean, or to its direction, if it is far closer than any real row could be.

    Equality with the mean would not do: casting the features, or cutting the data set down, moves it.
    """
    rows = np.flatnonzero(among)
    if scan.values.dtype.kind != "f" or len(rows) <= FEWEST_REAL_ROWS:
        return None
    is_wide = scan.values.shape[1] >= NARROW
    rough = _from_mean(scan.sketch, among.astype(scan.sketch.dtype) @ scan.sketch / len(rows))
    offsets, angles = rough["distance"][rows], rough["angle"][rows]
    typical_distance = _median_outside_block(offsets)
    suspects = {}
    if offsets.min() <= WORTH_A_LOOK * typical_distance:
        suspects["distance"] = rows[offsets.argmin()]
    if is_wide and angles.min() <= WORTH_A_LOOK_BY_ANGLE * _outside_block(angles).min(initial=np.pi):
        suspects["angle"] = rows[angles.argmin()]

    for measure, row in suspects.items():
        block = equal_rows(scan, row, among, typical_distance)
        exact_copies = block[distances(scan.values, scan.values[row], block) == 0]
        # Where real rows crowd the mean, the block up to rounding may take in one of them.
        tries = [block, exact_copies] if is_wide and len(exact_copies) < len(block) else [exact_copies]
        for each in tries:
            if _is_mean_fill(scan, row, each, among, measure):
                return each
    return None


def _is_mean_fill(scan: Scan, row: int, block: np.ndarray, among: np.ndarray, measure: str) -> bool:
    """Whether `row`, which stands for `block`, is too close to the mean by its 'distance' or by its 'angle'."""
    others = among.copy()
    others[block] = False
    # A row of tags or counts can point the way of the mean and be real.
    if not others.any() or (measure == "angle" and not has_own_values(scan, row, others)):
        return False
    found = _from_mean(scan.values, _column_mean(scan.values, others))[measure]
    far_closer = FAR_CLOSER if scan.values.shape[1] >= NARROW else CHANCE
    return _too_close(found[row], found[others], len(block), far_closer)


def _column_mean(values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    total = np.zeros(values.shape[1])
    # A block has so few rows that its float32 sum keeps its digits.
    for rows in row_blocks(len(values), max(values.shape[1], 1024)):
        total += wide_enough(values[rows][chosen[rows]]).sum(axis=0)
    return total / np.count_nonzero(chosen)


def _from_mean(values: np.ndarray, mean: np.ndarray) -> dict[str, np.ndarray]:
    """Each row's 'distance' from `mean`, and its 'angle' with `mean`."""
    mean = mean.astype(wide_enough(values[:1]).dtype)
    length = np.sqrt(mean @ mean)
    squares, along = np.empty((2, len(values)), mean.dtype)
    for rows in slices(len(values), CACHED_CELLS // values.shape[1]):
        offsets = wide_enough(values[rows]) - mean
        squares[rows] = np.einsum("ij,ij->i", offsets, offsets)
        along[rows] = offsets @ mean / length
    across = np.sqrt(np.abs(squares - along**2))
    return {"distance": np.sqrt(squares), "angle": np.arctan2(across, length + along)}


def _outside_block(from_mean: np.ndarray) -> np.ndarray:
    """Distances or angles without those of the nearest rows, which may be a block of most of the catalogue."""
    return from_mean[from_mean > 1.01 * from_mean.min() + 1e-3 * from_mean.max()]


def _median_outside_block(from_mean: np.ndarray) -> float:
    further = _outside_block(from_mean)
    return float(np.partition(further, len(further) // 2)[len(further) // 2]) if len(further) else 0.0


def _too_close(distance: float, real_distances: np.ndarray, block_size: int, far_closer: float) -> bool:
    nearest_real = np.unique(real_distances)[:MOST_REAL_ROWS].astype(np.float64)
    if len(nearest_real) < FEWEST_REAL_ROWS:
        return False
    # Within radius r of the mean lie about r ** dimension rows, and the nearest real rows give the dimension.
    dimension = 1 / np.log(nearest_real[-1] / nearest_real[:-1]).mean()
    ratio = distance / nearest_real[0]
    return bool(ratio < far_closer and ratio**dimension < CHANCE * block_size)
