"""One modality as the methods see it: a copy of its features from which the missing rows were erased."""

from __future__ import annotations

import copy
from typing import Callable, Union

import numpy as np

from ..blocks import row_blocks
from ..parallel import run_blocks

ALL = slice(None)
Rows = Union[slice, np.ndarray]
# Takes a modality's name and features, and makes the writable, C-ordered float copy that will be filled. A caller
# with no further use for the features may give back the features themselves.
Copier = Callable[[str, np.ndarray], np.ndarray]


class Modality:
    """The observed rows of one modality, read in blocks, so that they need not fit in memory.

    Parameters
    ----------
    name : str
    values : float array of shape (items, width)
        A copy of the features. Its missing rows are erased here, so that no method can find a hidden row.
    missing : boolean array of shape (items,)
    """

    def __init__(self, name: str, values: np.ndarray, missing: np.ndarray) -> None:
        values[missing] = 0
        self.name = name
        self.missing = _read_only(missing.copy())
        self.width: int = values.shape[1]
        self._values = _read_only(np.asarray(values))
        self._mean: np.ndarray | None = None

    @property
    def mean(self) -> np.ndarray:
        """The mean of the observed rows, as float32 of shape (width,)."""
        if self._mean is None:
            # Missing rows count for nothing, even once they have been filled.
            weights = (~self.missing).astype(np.float32)

            def block_sum(rows: slice) -> np.ndarray:
                return np.einsum("i,ij->j", weights[rows], wide_enough(self._values[rows]))

            # A block has so few rows that its float32 sum keeps its digits, and the blocks are added in float64.
            blocks = row_blocks(len(weights), max(self.width, 1024))
            with np.errstate(all="ignore"):  # An overflow is reported when the method's rows are checked.
                total = sum(run_blocks(block_sum, blocks, "mean"), np.zeros(self.width))
                self._mean = _read_only((total / np.count_nonzero(weights)).astype(np.float32))
        return self._mean

    @property
    def dtype(self) -> np.dtype:
        """The dtype in which the filled rows will be stored."""
        return self._values.dtype

    def columns(self, columns: slice) -> Modality:
        """A view of some columns. When it is sent to another process, only those columns travel."""
        part = copy.copy(self)
        part._values, part._mean = self._values[:, columns], self.mean[columns]
        part.width = len(part.mean)
        return part

    def centered(self, rows: Rows = ALL, columns: slice = ALL) -> np.ndarray:
        """The deviations from the mean, as a new float32 array in which missing rows are zero."""
        with np.errstate(all="ignore"):
            block = np.ascontiguousarray(self._values[rows, columns] - self.mean[columns], np.float32)
        block[self.missing[rows]] = 0
        return block

    def with_nan(self, rows: Rows = ALL, columns: slice = ALL) -> np.ndarray:
        """The values themselves, as a new read-only array in which missing rows are NaN."""
        block = np.array(self._values[rows, columns], np.result_type(self.dtype, np.float32))
        block[self.missing[rows]] = np.nan
        return _read_only(block)


def copy_in_memory(name: str, features: np.ndarray) -> np.ndarray:
    """The usual `Copier`."""
    return np.array(features, float_dtype(features), order="C")


def float_dtype(values: np.ndarray) -> np.dtype:
    """The dtype of the imputed copy of `values`: their own if they are floats, in this machine's byte order."""
    return values.dtype.newbyteorder("=") if values.dtype.kind == "f" else np.result_type(values.dtype, "f4")


def wide_enough(block: np.ndarray) -> np.ndarray:
    """`block` as native floats of 32 bits or more, in C order. It is not copied if it already is so."""
    return np.ascontiguousarray(block, np.result_type(block.dtype.newbyteorder("="), "f4"))


def _read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view
