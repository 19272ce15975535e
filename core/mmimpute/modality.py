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

    def __init__(self, name: str, values: np.ndarray, missing: np.ndarray) -> None:
        self.name = name
        # Missing rows hold anything, the truth that `simulate` hid included. Methods call `centered`.
        self.values = values
        self.missing = missing
        self.width: int = values.shape[1]
        with np.errstate(all="ignore"):  # an overflow is reported when the values are written
            self.mean = column_mean(values, ~missing).astype(np.float32)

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


def float_dtype(values: np.ndarray) -> np.dtype:
    """The dtype of the imputed copy of `values`: their own if they are floats, in this machine's byte order."""
    return values.dtype.newbyteorder("=") if values.dtype.kind == "f" else np.result_type(values.dtype, "f4")


def wide_enough(block: np.ndarray) -> np.ndarray:
    """`block` as native floats of 32 bits or more, in C order; not a copy if it already is."""
    return np.ascontiguousarray(block, np.result_type(block.dtype.newbyteorder("="), "f4"))


def column_mean(values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The mean of the `chosen` rows. A sparse product skips the others, NaN and all, without a copy."""
    total = np.zeros(values.shape[1])
    for rows in row_blocks(len(values), max(values.shape[1], 1024)):
        picked = np.flatnonzero(chosen[rows])
        pick = sp.csr_matrix((np.ones(len(picked), "f4"), picked, [0, len(picked)]), (1, rows.stop - rows.start))
        total += (pick @ wide_enough(values[rows]))[0]
    return total / np.count_nonzero(chosen)
