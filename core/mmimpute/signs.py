"""Finding missing rows from the values alone: NaN, zeros, and rows that were filled with the mean."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable

import numpy as np

from .blocks import row_blocks
from .modality import column_mean, column_sum, summing_blocks, wide_enough
from .running import single_blas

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


@dataclass(frozen=True)
class Scan:
    signs: dict[str, np.ndarray]  # for each sign, a boolean an item
    # The rows with a finite sum other than zero, and their mean. As a rule they are the observed rows.
    plain: np.ndarray
    mean: np.ndarray


def scan(values: np.ndarray) -> Scan:
    """Read the features once. NaN and zeros show in a row's sum, so only the rows it points to are read again."""
    with np.errstate(all="ignore"), single_blas():
        varied, total, dtype = _most_varied(values), np.zeros(values.shape[1]), wide_enough(values[:1]).dtype
        sums, sketch = np.empty(len(values), dtype), np.empty((len(values), len(varied)), dtype)
        # Memory sets the pace, so threads gain nothing, and all is taken from a block while it is in cache.
        for rows in summing_blocks(values):
            block = wide_enough(values[rows])
            sums[rows] = _row_sums(block)
            total += column_sum(block, _plain(sums[rows]))
            block.take(varied, axis=1, out=sketch[rows], mode="clip")
        nan = _confirm(values, ~np.isfinite(sums), lambda block: ~np.isfinite(block).all(axis=1))
        zeros = _confirm(values, sums == 0, lambda block: ~block.any(axis=1))
        signs = {"nan": nan, "zeros": zeros, "mean_fill": _mean_fill(values, sketch, ~(nan | zeros))}
        return Scan(signs, _plain(sums), total / np.count_nonzero(_plain(sums)))


def _row_sums(block: np.ndarray) -> np.ndarray:
    return block @ np.ones(block.shape[1], block.dtype)


def _plain(sums: np.ndarray) -> np.ndarray:
    return np.isfinite(sums) & (sums != 0)


def _most_varied(values: np.ndarray) -> np.ndarray:
    """The columns of the sketch, judged on rows spread over the catalogue."""
    spread = values[:: len(values) // 512 + 1]
    sums = np.concatenate([_row_sums(wide_enough(spread[rows])) for rows in row_blocks(*spread.shape)])
    plain = np.flatnonzero(_plain(sums))
    sample = spread[plain[:: len(plain) // 64 + 1]] if len(plain) else spread[:1]
    return np.sort(np.argsort(wide_enough(sample).var(axis=0), kind="stable")[-SKETCH_WIDTH:])


def _confirm(values: np.ndarray, suspects: np.ndarray, test: Callable[[np.ndarray], Any]) -> np.ndarray:
    found, rows = np.zeros(len(values), bool), np.flatnonzero(suspects)
    for block in row_blocks(len(rows), values.shape[1]):
        found[rows[block]] = test(values[rows[block]])
    return found


def _mean_fill(values: np.ndarray, sketch: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """The block of identical rows nearest to the mean, if it is far closer than any real row could be.

    Equality with the mean would not do: casting the features, or cutting the data set down, moves it.
    """
    nothing = np.zeros(len(values), bool)
    if values.dtype.kind != "f" or usable.sum() <= MIN_WITNESSES:
        return nothing
    rough = np.where(usable, _distances(sketch, column_mean(sketch, usable)), np.inf)
    nearest = int(rough.argmin())
    block = _confirm(values, rough <= 1.001 * rough[nearest], lambda rows: (rows == values[nearest]).all(axis=1))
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
