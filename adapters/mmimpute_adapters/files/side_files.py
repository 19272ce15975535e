"""The other files in a data set folder, and which of them a filled copy takes over.

Models save item graphs that they build from the features beside the data, under names that ignore the features.
Such a graph would undo imputation. A copy is made without a model to watch, so it goes by what each file holds.
"""

from __future__ import annotations

import io
import itertools
import json
import os
import pickletools
import re
import shutil
import zipfile
from pathlib import Path
from typing import IO, Callable, Collection, Iterator, NamedTuple

import numpy as np

# A folder with more files than this holds a file for each item, such as raw images, and is passed on whole.
_COLLECTION = 1000
# A pickled matrix gives its shape within this many instructions.
_PICKLE_INSTRUCTIONS = 10_000


def files_to_copy(
    folder: Path, leave: Collection[Path], n_users: int, n_items: int
) -> tuple[dict[str, Path], list[str]]:
    """What a filled copy of `folder` takes over: everything but what may have been built from the old features.

    Parameters
    ----------
    folder : Path
    leave : collection of Path
        Files and folders that the caller writes or copies itself, or does not want.
    n_users, n_items : int
        The size of the data set.

    Returns
    -------
    files : dict of str to Path
        The source of each file or folder, by its path in the copy. `copy` copies one.
    notes : list of str
        A note for the user that names what was left out, if anything was.
    """
    files, left_out = {}, []
    for path in _walk(folder, leave):
        if may_be_cache(path, folder, n_users, n_items):
            left_out.append(str(path.relative_to(folder)))
        else:
            files[str(path.relative_to(folder))] = path
    note = (
        f"Left out of the copy, as a model may have built them from the unfilled features: {', '.join(left_out)}. "
        "Models build such graphs again. If one of them is an input, copy it yourself."
    )
    return files, [note] if left_out else []


def copy(source: Path, target: Path) -> None:
    """Copy the contents only: the source may be read-only, and the copy must not be."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        for child in source.iterdir():
            copy(child, target / child.name)
    else:
        shutil.copyfile(source, target)


def may_be_cache(path: Path, folder: Path, n_users: int, n_items: int) -> bool:
    """Whether a file in the data set's `folder` holds a graph over the items, or calls itself a cache.

    Nothing is unpickled. A PyTorch or `.npz` file that cannot be read counts as a graph, since models save theirs so.
    """
    if path.stem.endswith("_feat"):
        return False
    if {"cache", "caches", "cached"} & set(re.findall("[a-z]+", str(path.relative_to(folder)).lower())):
        return True
    answer = _is_graph(path, _Size(n_users, n_items, with_users=True))
    return path.suffix.lower() in (".pt", ".pth", ".npz") if answer is None else answer


def holds_item_graph(path: Path, n_users: int, n_items: int) -> bool:
    """Whether a file is known to hold a graph of the items alone."""
    return bool(_is_graph(path, _Size(n_users, n_items, with_users=False)))


def _is_graph(path: Path, size: _Size) -> bool | None:
    """None if that cannot be told."""
    suffix = path.suffix.lower()
    if suffix not in _GRAPH_TESTS or not os.path.isfile(path):
        return False
    try:
        return _GRAPH_TESTS[suffix](path, size)
    except Exception:  # A damaged file can raise anything, and so does an array of Python objects.
        return None


def _walk(folder: Path, leave: Collection[Path], above: tuple[Path, ...] = ()) -> Iterator[Path]:
    above = (*above, folder.resolve(), *folder.resolve().parents)
    for path in sorted(folder.iterdir()):
        if path in leave or not os.path.exists(path) or path.name.startswith("."):
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in above:  # A link can lead back up.
            yield from [path] if len(os.listdir(path)) > _COLLECTION else _walk(path, leave, above)


class _Size(NamedTuple):
    users: int
    items: int
    with_users: bool  # whether a graph of the users and the items together counts

    def is_graph(self, shape: tuple[int, ...]) -> bool:
        """Whether this is the shape of an adjacency matrix that has the items among its nodes."""
        return shape == (self.items,) * 2 or (self.with_users and shape == (self.users + self.items,) * 2)

    def are_items(self, largest: int) -> bool:
        """Whether numbers that go up to `largest` are more likely items than users or labels."""
        return self.items / 2 <= largest < self.items and self.items - largest <= abs(self.users - largest)


def _array_is_graph(array: np.ndarray, size: _Size) -> bool:
    """An adjacency matrix, a table of each item's neighbours, or a list of edges between items."""
    if array.ndim != 2 or array.dtype.kind not in "iu":
        return size.is_graph(array.shape)
    if len(array) == size.items:
        return size.is_graph(array.shape) or size.are_items(array.max())
    return 2 in array.shape and all(map(size.are_items, array.max(axis=int(len(array) == 2))))


def _npy_is_graph(path: Path, size: _Size) -> bool:
    return _array_is_graph(np.load(path, mmap_mode="r"), size)


def _npz_is_graph(path: Path, size: _Size) -> bool:
    with np.load(path) as arrays:
        if "shape" in arrays:  # SciPy's sparse matrices
            return size.is_graph(tuple(arrays["shape"]))
        return any(_array_is_graph(array, size) for array in arrays.values())


def _json_is_graph(path: Path, size: _Size) -> bool:
    """A mapping from each item to a list of items."""
    lists = json.loads(path.read_bytes())
    if not all(isinstance(items, list) for items in lists.values()):
        return False
    neighbours = [item for items in lists.values() for item in items]
    keys_are_items = size.are_items(max(map(int, lists)))
    return keys_are_items and all(isinstance(item, int) and item < size.items for item in neighbours)


def _pickle_is_graph(path: Path, size: _Size) -> bool:
    with open(path, "rb") as file:
        return any(map(size.is_graph, _pickled_shapes(file)))


def _torch_is_graph(path: Path, size: _Size) -> bool | None:
    with zipfile.ZipFile(path) as archive:
        pickled = archive.read(next(name for name in archive.namelist() if name.endswith("data.pkl")))
    shapes = list(_pickled_shapes(io.BytesIO(pickled)))
    if any(map(size.is_graph, shapes)):
        return True
    # Whole numbers may be the items' neighbours, and so may Python's own lists.
    holds_indices = b"LongStorage" in pickled or b"IntStorage" in pickled
    is_of_users = any(rows == size.users for rows, _ in shapes)
    return False if is_of_users or (shapes and not holds_indices) else None


def _pickled_shapes(file: IO[bytes]) -> Iterator[tuple[int, ...]]:
    """The pairs of whole numbers in a pickle, which is how it stores a matrix's shape."""
    last_two: tuple[object, object] = (None, None)
    for instruction, value, _ in itertools.islice(pickletools.genops(file), _PICKLE_INSTRUCTIONS):
        first, second = last_two
        if instruction.name == "TUPLE2" and isinstance(first, int) and isinstance(second, int):
            yield first, second
        last_two = second, value if "INT" in instruction.name else None


_GRAPH_TESTS: dict[str, Callable[[Path, _Size], bool | None]] = {
    ".npy": _npy_is_graph,
    ".npz": _npz_is_graph,
    ".json": _json_is_graph,
    ".pkl": _pickle_is_graph,
    ".pickle": _pickle_is_graph,
    ".pt": _torch_is_graph,
    ".pth": _torch_is_graph,
}
