"""DiffMM's layout: a pickled SciPy matrix for each split, beside a matrix for each modality."""

from __future__ import annotations

import pickle
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from mmimpute import ImputationError

from ..files import Interactions, NumpyUnpickler
from ..files.interactions import TEST, TRAIN, VALID
from ..files.tables import held_out_files
from .contract import Converted, Dataset, Layout
from .folders import folder_dataset, write_feature_files

FILES = {TRAIN: "trnMat.pkl", VALID: "valMat.pkl", TEST: "tstMat.pkl"}

_SPARSE = re.compile(r"scipy\.sparse(\._?\w+)?\.(coo|csr|csc)_(matrix|array)")


class DiffMM(Layout):
    name = "DiffMM"
    needs_validation = False

    def detect(self, path: Path) -> bool:
        return (path / FILES[TRAIN]).is_file()

    def read(self, path: Path) -> Dataset:
        return folder_dataset(self.name, path, read_pickles(path / FILES[TRAIN]))

    def write(self, data: Converted, folder: Path) -> None:
        for split, name in FILES.items():
            write_pickle(data, split, folder / name, "coo")
        write_feature_files(data, folder)


def read_pickles(train: Path) -> Interactions:
    """The interactions in `train`, and those of the held-out splits beside it."""
    beside = {split: train.with_name(name) for split, name in FILES.items() if train.name == FILES[TRAIN]}
    paths = {TRAIN: train, **held_out_files(train), **{split: path for split, path in beside.items() if path.exists()}}
    found = Interactions.of_splits(train, {split: _pairs(path) for split, path in paths.items()})
    return replace(found, files=list(paths.values()))


def write_pickle(data: Converted, split: int, path: Path, sparse_format: str) -> None:
    """Pickle one split as a users x items matrix. It opens under a SciPy like this one."""
    pairs = data.split(split).drop_duplicates(["userID", "itemID"])
    matrix = sp.coo_matrix((np.ones(len(pairs)), (pairs["userID"], pairs["itemID"])), data.shape)
    path.write_bytes(pickle.dumps(matrix.asformat(sparse_format), protocol=4))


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


class _Unpickler(NumpyUnpickler):
    def find_class(self, module: str, name: str) -> Any:
        if _SPARSE.fullmatch(f"{module}.{name}"):
            return type(name, (_Stored,), {"format": name[:3]})
        return super().find_class(module, name)


def _pairs(path: Path) -> tuple[np.ndarray, np.ndarray]:
    try:
        with open(path, "rb") as file:
            return _Unpickler(file).load().pairs()
    except Exception as error:  # a damaged pickle can raise anything
        raise ImputationError(
            f"{path} is not a pickled sparse matrix: {error}. Save a SciPy COO, CSR or CSC matrix there."
        ) from error
