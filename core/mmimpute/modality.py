"""One modality as the methods see it, and the form in which they answer."""

from __future__ import annotations

import copy
from typing import Iterator, Tuple, Union

import numpy as np
import scipy.sparse as sp

from .blocks import row_blocks

ALL = slice(None)
Rows = Union[slice, np.ndarray]
# Blocks of (columns, the missing rows' values in those columns), so that no method need hold them all.
Fill = Iterator[Tuple[slice, np.ndarray]]


class Modality:
    """Features of shape (items, width), of any real dtype and perhaps memory-mapped, with their gaps."""

    def __init__(self, name: str, values: np.ndarray, missing: np.ndarray, mean: np.ndarray | None = None) -> None:
        self.name = name
        # Missing rows hold anything, the truth that `simulate` hid included. Methods call `centered`.
        self.values = values
        self.missing = missing
        self.width: int = values.shape[1]
        with np.errstate(all="ignore"):  # an overflow is reported when the values are written
            self.mean = (column_mean(values, ~missing) if mean is None else mean).astype(np.float32)

    def columns(self, columns: slice) -> Modality:
        """A view of some columns. Pickled, it carries those alone."""
        part = copy.copy(self)
        part.values, part.mean = self.values[:, columns], self.mean[columns]
        part.width = len(part.mean)
        return part

    def centered(self, rows: Rows = ALL, columns: slice = ALL) -> np.ndarray:
        """Deviations from the observed rows' mean, as a new float32 array in which missing rows are zero."""
        with np.errstate(all="ignore"):
            block = np.ascontiguousarray(self.values[rows, columns] - self.mean[columns], np.float32)
        block[self.missing[rows]] = 0
        return block

    def mixed(self, weights: sp.csc_matrix, offset: np.ndarray) -> np.ndarray:
        """`weights @ (values - offset)`, with no copy of the rows. No missing row may have a weight."""
        total = np.outer(weights @ np.ones(len(self.values), np.float32), -offset)
        for rows in row_blocks(len(self.values), self.width // 8 + 1):
            total = total + weights[:, rows] @ wide_enough(self.values[rows])
        return total.astype(np.float32, copy=False)


def float_dtype(values: np.ndarray) -> np.dtype:
    """The dtype of the imputed copy of `values`: their own if they are floats, in this machine's byte order."""
    return values.dtype.newbyteorder("=") if values.dtype.kind == "f" else np.result_type(values.dtype, "f4")


def wide_enough(block: np.ndarray) -> np.ndarray:
    """`block` as native floats of 32 bits or more, in C order; not a copy if it already is."""
    return np.ascontiguousarray(block, np.result_type(block.dtype.newbyteorder("="), "f4"))


def column_mean(values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The mean of the `chosen` rows."""
    total = np.zeros(values.shape[1])
    for rows in summing_blocks(values):
        total += column_sum(values[rows], chosen[rows])
    return total / np.count_nonzero(chosen)


def summing_blocks(values: np.ndarray) -> list[slice]:
    """Blocks with so few rows that a float32 sum keeps its digits."""
    return row_blocks(len(values), max(values.shape[1], 1024))


def column_sum(block: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    return wide_enough(block if chosen.all() else block[chosen]).sum(axis=0)
