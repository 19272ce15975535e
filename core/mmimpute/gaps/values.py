"""Rows whose own values show that they are missing: NaN, infinity, or all zeros."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np

from ..blocks import row_blocks
from ..data.modality import wide_enough
from ..parallel import run_blocks


def nan_and_zero_rows(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which rows of `values` hold NaN or infinity, and which are all zeros. Both show in a row's sum."""

    def row_sums(rows: slice) -> np.ndarray:
        block = wide_enough(values[rows])
        with np.errstate(all="ignore"):
            return block @ np.ones(block.shape[1], block.dtype)

    sums = np.concatenate(list(run_blocks(row_sums, row_blocks(*values.shape), "finding gaps")))
    nan = rows_where(values, ~np.isfinite(sums), lambda block: ~np.isfinite(block).all(axis=1))
    zeros = rows_where(values, sums == 0, lambda block: ~block.any(axis=1))
    return nan, zeros


def rows_where(values: np.ndarray, candidates: np.ndarray, test: Callable[[np.ndarray], Any]) -> np.ndarray:
    """Which rows are among the `candidates` and pass `test`, which takes a block of rows."""
    found, rows = np.zeros(len(values), bool), np.flatnonzero(candidates)
    for block in row_blocks(len(rows), values.shape[1]):
        found[rows[block]] = test(values[rows[block]])
    return found
