"""DiffMM's interactions: a pickled SciPy matrix for each split."""

from __future__ import annotations

import pickle
import re
from pathlib import Path
from typing import Any

import numpy as np

from mmimpute import ImputationError

from ..files.interactions import Interactions

TRAIN = "trnMat.pkl"

# A pickle can call whatever it names. These are all that a sparse matrix needs, in any version.
_NUMPY = re.compile(r"numpy(\._?core\.(multiarray|numeric))?\.(_reconstruct|_frombuffer|scalar|ndarray|dtype)")
_SPARSE = re.compile(r"scipy\.sparse(\._?\w+)?\.(coo|csr|csc)_(matrix|array)")
_PYTHON = re.compile(r"copy_?reg\._reconstructor|(builtins|__builtin__)\.object|_codecs\.encode")


class _Stored:
    """Takes a pickled matrix's fields, whose names differ between SciPy versions, and runs none of its code."""

    format = ""

    def pairs(self) -> tuple[np.ndarray, np.ndarray]:
        fields = vars(self)
        if self.format == "coo":
            users, items = fields.get("coords") or fields.get("indices") or (fields["row"], fields["col"])
        else:
            lengths = np.diff(fields["indptr"])
            if lengths.sum() != len(fields["indices"]):
                raise ValueError("its row pointers do not fit its entries")
            users, items = np.repeat(np.arange(len(lengths)), lengths), fields["indices"]
            users, items = (items, users) if self.format == "csc" else (users, items)
        real = fields["data"] != 0
        return users[real], items[real]


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        full = f"{module}.{name}"
        if _SPARSE.fullmatch(full):
            return type(name, (_Stored,), {"format": name[:3]})
        if _NUMPY.fullmatch(full):
            # NumPy 2 renamed `core`, and a file may come from either side of that.
            core = "._core" if int(np.__version__.split(".")[0]) > 1 else ".core"
            return super().find_class(re.sub(r"\._?core", core, module), name)
        if _PYTHON.fullmatch(full):
            return super().find_class(module, name)
        raise pickle.UnpicklingError(f"it asks to run {full}")


def read(path: Path) -> Interactions:
    held_out = [path.with_name(name) for name in ("valMat.pkl", "tstMat.pkl") if path.name == TRAIN]
    return Interactions.of_splits(path, [_pairs(each) for each in [path, *filter(Path.exists, held_out)]])


def _pairs(path: Path) -> tuple[np.ndarray, np.ndarray]:
    try:
        with open(path, "rb") as file:
            return _Unpickler(file).load().pairs()
    except Exception as error:  # a damaged pickle can raise anything
        raise ImputationError(
            f"{path} is not a pickled sparse matrix: {error}. Save a SciPy COO, CSR or CSC matrix there."
        ) from error
