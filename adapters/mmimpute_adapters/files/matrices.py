"""Feature matrices in the forms that people save: .npy, .npz, .pt and Parquet, with or without their items' ids."""

from __future__ import annotations

import re
import reprlib
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Mapping, Sequence

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mmimpute import ImputationError
from mmimpute.toolkit import ItemId, check_features, columns_for, float_dtype, positions

from . import npy
from .reading import optional, reading, zipped_file

SUFFIXES = (".npy", ".npy.zip", ".npz", ".pt", ".pth", ".parquet")
PACKED = (".gz", ".bz2", ".xz", ".tar", ".tgz", ".7z", ".rar", ".zst")


@dataclass(frozen=True)
class Matrix:
    """The contents of one feature file.

    Attributes
    ----------
    values : array of shape (rows, ...)
    save : callable
        `save(path, values, ids)` writes other values in this file's form. `ids` names their rows.
    ids : sequence of ids or None
        The item of each row, or None if the rows' numbers are the ids.
    """

    values: np.ndarray
    save: Callable[[Path, np.ndarray, Sequence[ItemId]], object]
    ids: Sequence[ItemId] | None = None


def read_matrix(path: Path) -> Matrix:
    """Read a feature file by its suffix. No reader runs code from the file."""
    suffix = path.suffix.lower()
    if suffix in PACKED:
        raise ImputationError(f"{path} is packed. Unpack it first.")
    if suffix in (".csv", ".tsv", ".txt", ".json", ".pkl", ".h5", ".hdf5", ".safetensors"):
        raise ImputationError(
            f"Features are not read from {suffix} files. Save {path} as one of {', '.join(SUFFIXES)}."
        )
    readers = {".zip": _zipped, ".npz": _npz, ".pt": _torch, ".pth": _torch, ".parquet": _parquet}
    matrix = readers.get(suffix, _npy)(path)
    check_features(str(path), matrix.values, 0)
    return matrix


def names_ids(name: object) -> bool:
    """Whether a column or an array of this name holds item ids."""
    return bool(columns_for("item", [name]) or re.fullmatch("ids?", str(name).lower()))


def read_parquet(path: Path, index_name: str = "") -> pd.DataFrame:
    """The table, with a named index as a column. Where no column holds ids, any index but a count is `index_name`."""
    pyarrow = optional("pyarrow", f"Reading {path}")
    try:
        with reading(path):
            table = pd.read_parquet(path, engine="pyarrow")
    except pyarrow.ArrowException as error:
        raise ImputationError(f"{path} is cut short or not Parquet ({error}). Save it again.") from error
    is_count = not any(table.index.names) and table.index.equals(pd.RangeIndex(len(table)))
    if index_name and not is_count and table.index.nlevels == 1 and not any(map(names_ids, [*table, table.index.name])):
        table = table.rename_axis(index_name)
    return table.reset_index(drop=not any(table.index.names))


def _npy(path: Path) -> Matrix:
    return Matrix(npy.load(path), _save_npy)


def _save_npy(path: Path, values: np.ndarray, ids: Sequence[ItemId]) -> None:
    npy.copy_to_file(path, values)


def _zipped(path: Path) -> Matrix:
    """A zipped .npy file. It is saved unzipped, as hosts read it."""
    with npy.reading_arrays(path), zipped_file(path) as file:
        return Matrix(np.lib.format.read_array(file, allow_pickle=False), _save_npy)


def _npz(path: Path) -> Matrix:
    with npy.reading_arrays(path), path.open("rb") as file:
        if not zipfile.is_zipfile(file):
            raise ValueError("not an archive")
        with np.load(path, allow_pickle=False) as archive:
            arrays = dict(archive)
        if {"format", "shape", "data"} <= set(arrays):
            # Filled rows are dense, but whoever reads the copy expects the form that they saved.
            return Matrix(sp.load_npz(path).toarray(), lambda to, values, ids: sp.save_npz(to, sp.csr_matrix(values)))

    def write(target: Path, named: Mapping[Any, Any]) -> None:
        with target.open("xb") as file:
            np.savez(file, **{str(name): array for name, array in named.items()})

    return _from_mapping(path, arrays, write)


def _torch(path: Path) -> Matrix:
    torch = optional("torch", f"Reading {path}")
    with reading(path), path.open("rb") as file:
        try:
            content = torch.load(file, map_location="cpu", weights_only=True)
        except Exception as error:  # A damaged file can raise anything.
            raise ImputationError(
                f"{path} is damaged or holds more than tensors, or torch is older than 1.13 and cannot load it "
                f"safely ({type(error).__name__}). Save a plain tensor there with torch.save."
            ) from error
    given = list(content.values()) if isinstance(content, dict) else [content]
    is_bfloat16 = any(getattr(each, "dtype", None) == torch.bfloat16 for each in given)

    def to_array(value: Any) -> Any:
        if not torch.is_tensor(value):
            return value
        dense = value.detach().to_dense()
        # NumPy has no bfloat16, and float32 holds each of its values exactly.
        return (dense.float() if dense.dtype == torch.bfloat16 else dense).numpy()

    def to_tensor(value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return value
        tensor = torch.tensor(value)
        return tensor.bfloat16() if is_bfloat16 and tensor.is_floating_point() else tensor

    def write(target: Path, stored: Any) -> None:
        with target.open("xb") as file:
            is_mapping = isinstance(stored, dict)
            torch.save(
                {key: to_tensor(each) for key, each in stored.items()} if is_mapping else to_tensor(stored), file
            )

    if isinstance(content, dict):
        return _from_mapping(path, {key: to_array(each) for key, each in content.items()}, write)
    if not torch.is_tensor(content):
        raise ImputationError(f"{path} holds a {type(content).__name__}. Save one tensor there (torch.stack makes it).")
    return Matrix(to_array(content), lambda target, values, ids: write(target, values))


def _from_mapping(path: Path, named: Mapping[Any, Any], write: Callable[[Path, dict[Any, Any]], None]) -> Matrix:
    """Named arrays: one matrix, perhaps with its ids, or else a vector under each item's id."""
    id_names = [name for name in named if names_ids(name)]
    others = [name for name in named if name not in id_names]
    shapes = {getattr(array, "shape", ()) for array in named.values()}
    if len(others) == 1 and len(id_names) <= 1 and isinstance(named[others[0]], np.ndarray):

        def save(target: Path, values: np.ndarray, ids: Sequence[ItemId]) -> None:
            write(target, {others[0]: values, **{name: list(ids) for name in id_names}})

        ids = np.ravel(named[id_names[0]]).tolist() if id_names else None
        return Matrix(named[others[0]], save, ids)
    if len(shapes) == 1 and not id_names and shapes.pop()[:-1] in ((), (1,)):
        vectors = np.array(list(named.values()))
        return Matrix(vectors, lambda target, values, ids: write(target, dict(zip(ids, values))), list(named))
    raise ImputationError(
        f"Cannot tell the features in {path} from {reprlib.repr(list(named))}. "
        "Save one matrix in it, and perhaps its rows' ids under the name ids."
    )


def _parquet(path: Path) -> Matrix:
    """A column of vectors, or a column for each value, beside a column or an index of ids."""
    table = read_parquet(path, index_name="itemID")
    id_names = [name for name in table if names_ids(name)]
    others = [name for name in table if name not in id_names]
    of_vectors = [name for name in others if table[name].dtype == object and _vectors(table[name])]
    of_numbers = [name for name in others if table[name].dtype.kind in ("fiub" if id_names else "f")]
    columns = of_vectors or of_numbers
    # Without ids, any further column might be the ids under another name.
    if len(id_names) > 1 or len(of_vectors) > 1 or (columns != others and not (id_names and of_vectors)):
        raise ImputationError(
            f"Cannot tell the ids and the features in {path} from {reprlib.repr(list(table))}. "
            "Give it a column named itemID, and either one column of vectors or only columns of numbers."
        )
    row_ids = table[id_names[0]].tolist() if id_names else None

    def save(target: Path, values: np.ndarray, ids: Sequence[ItemId]) -> None:
        copy = table.reindex(positions(ids, row_ids or range(len(table))))
        if id_names:
            copy[id_names[0]] = list(ids)
        if of_vectors:
            copy[columns[0]] = list(values)
        else:
            copy[columns] = values
        copy.to_parquet(target, index=False)

    values = _stacked(path, table[columns[0]]) if of_vectors else table[columns].to_numpy()
    return Matrix(values, save, row_ids)


def _vectors(column: pd.Series) -> dict[int, np.ndarray]:
    """The vectors of numbers in `column`, by row."""
    cells = enumerate(column)
    return {row: cell for row, cell in cells if isinstance(cell, np.ndarray) and cell.size and cell.dtype != object}


def _stacked(path: Path, column: pd.Series) -> np.ndarray:
    """A column of vectors as a matrix, with NaN for an empty cell."""
    vectors = _vectors(column)
    widths = sorted({len(vector) for vector in vectors.values()})
    if len(widths) > 1:
        raise ImputationError(f"The vectors in {path} differ in length: {reprlib.repr(widths)}. Extract them alike.")
    present = np.stack(list(vectors.values()))
    values = np.full((len(column), widths[0]), np.nan, float_dtype(present))
    values[list(vectors)] = present
    return values
