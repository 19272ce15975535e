"""The one pass over a modality's values. It finds rows of NaN or zeros, and keeps a summary of every row."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Callable

import numpy as np

from ..blocks import row_blocks
from ..data.modality import wide_enough
from ..parallel import run_blocks

# The sketch holds this many of the most varied columns.
SKETCH_WIDTH = 48
# Typical values are judged on this many rows.
SAMPLE_ROWS = 64


@dataclass(frozen=True)
class Scan:
    """What one pass shows of a modality. The search for placeholders then reads only the rows that this points to.

    Attributes
    ----------
    values : array of shape (items, width)
    nan, zeros : boolean arrays of shape (items,)
        The rows that hold NaN or infinity, and those that are all zeros.
    sums : float array of shape (items,)
        Each row's sum under fixed random weights. Rows that are nearly equal have nearly equal sums.
    sketch : float array of shape (items, SKETCH_WIDTH or fewer)
        The most varied columns, with zeros in the rows that hold NaN.
    """

    values: np.ndarray
    nan: np.ndarray
    zeros: np.ndarray
    sums: np.ndarray
    sketch: np.ndarray

    @property
    def usable(self) -> np.ndarray:
        """The rows that are neither NaN nor zeros."""
        return ~(self.nan | self.zeros)


def scan_values(values: np.ndarray) -> Scan:
    """Read `values`, of shape (items, width), once."""
    dtype, columns = wide_enough(values[:1]).dtype, _most_varied_columns(values)
    weights = random_weights(values.shape[1]).astype(dtype)
    sums, sketch = np.empty(len(values), dtype), np.empty((len(values), len(columns)), dtype)

    def read(rows: slice) -> None:
        block = wide_enough(values[rows])
        with np.errstate(all="ignore"):
            np.dot(block, weights, out=sums[rows])
        block.take(columns, axis=1, out=sketch[rows], mode="clip")

    list(run_blocks(read, row_blocks(*values.shape), "finding gaps"))
    # NaN and zeros both show in a row's sum, so only those rows are read again.
    nan = ~np.isfinite(sums) & ~np.isfinite(sketch[:, 0])
    nan |= rows_where(values, ~np.isfinite(sums) & ~nan, lambda block: ~np.isfinite(block).all(axis=1))
    zeros = rows_where(values, sums == 0, lambda block: ~block.any(axis=1))
    sketch[nan] = 0
    return Scan(values, nan, zeros, sums, sketch)


def rows_where(values: np.ndarray, candidates: np.ndarray, test: Callable[[np.ndarray], Any]) -> np.ndarray:
    """Which rows are among the `candidates` and pass `test`, which takes a block of rows."""
    found, rows = np.zeros(len(values), bool), np.flatnonzero(candidates)
    for block in row_blocks(len(rows), values.shape[1]):
        found[rows[block]] = test(values[rows[block]])
    return found


def sample_of(chosen: np.ndarray) -> np.ndarray:
    """Up to `SAMPLE_ROWS` of the rows that the mask `chosen` marks, spread over the catalogue."""
    rows = np.flatnonzero(chosen)
    return rows[:: len(rows) // SAMPLE_ROWS + 1]


@lru_cache(maxsize=16)
def random_weights(*shape: int) -> np.ndarray:
    """Normal draws that are the same in every run."""
    return np.random.RandomState(0).standard_normal(shape).astype(np.float32)


def _most_varied_columns(values: np.ndarray) -> np.ndarray:
    if values.shape[1] <= SKETCH_WIDTH:
        return np.arange(values.shape[1])
    spread_out = values[:: len(values) // (8 * SAMPLE_ROWS) + 1]
    sample = wide_enough(spread_out[sample_of(np.isfinite(spread_out[:, 0]))])
    with np.errstate(all="ignore"):
        sample -= sample.sum(axis=0) / len(sample)
        variances = np.einsum("ij,ij->j", sample, sample)
    # A column with NaN in the sample comes last.
    return np.sort(np.argsort(-variances, kind="stable")[:SKETCH_WIDTH])
