"""Features kept as a folder with one `<item id>.npy` an item."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Mapping, Sequence

import numpy as np

from mmimpute import ImputationError
from mmimpute.toolkit import ItemId, check_features, float_dtype, id_key, progress, run_blocks, slices

from . import scratch
from .npy import header, load

# Bare descriptors save several system calls a file.
_BINARY = getattr(os, "O_BINARY", 0)
_READ = os.O_RDONLY | _BINARY
# A file is only ever rewritten at the same length, and truncating it first makes ext4 flush it to disk.
_WRITE = os.O_WRONLY | os.O_CREAT | _BINARY


class ItemFolder:
    """The files in the folder `path`.

    `items` are those with interactions. If their ids are all numbers, files with other names are passed over.
    `zero_padded` is how the interactions write the ids that have leading zeros.
    """

    def __init__(self, path: Path, items: Sequence[ItemId], zero_padded: Mapping[ItemId, str] = {}) -> None:
        self.path = path
        try:
            names = sorted(os.listdir(path))
        except OSError as error:
            raise ImputationError(f"Cannot read the folder {path}: {error.strerror}. Check the path.") from error
        wanted = {id_key(item) for item in items}
        numbered = all(isinstance(key, int) for key in wanted)
        self.files: dict[ItemId, str] = {}
        for name in names:
            key = id_key(_unescaped(name[:-4]))
            if name.startswith(".") or name[-4:].lower() != ".npy" or (numbered and isinstance(key, str)):
                continue
            if self.files.setdefault(key, name) != name:
                raise ImputationError(f"{self.files[key]} and {name} in {path} name one item. Remove one.")
        self.ids = list(self.files)
        # A new file is named as the others are: like the interactions' ids if they all are, and else by their width.
        stems = {key: name[:-4] for key, name in self.files.items() if isinstance(key, int)}
        like_interactions = all(stem == zero_padded.get(key, str(key)) for key, stem in stems.items() if key in wanted)
        widths = [len(stem) for key, stem in stems.items() if stem != str(key)]
        self._zero_padded, self._width = (zero_padded, 0) if like_interactions else ({}, min(widths, default=0))
        if wanted.isdisjoint(self.files):
            raise ImputationError(
                f"No file in {path} is named after an item with interactions, such as "
                f"{self.name_of(items[0])}. Check the path and the ids."
            )

    def name_of(self, item: ItemId) -> str:
        """The item's file name. An id such as '../x' is escaped, so that it stays inside the folder."""
        key = id_key(item)
        if key in self.files:
            return self.files[key]
        text = self._zero_padded.get(key, str(item).zfill(self._width) if isinstance(key, int) else str(item))
        return re.sub(r"^\.|[/\\\0]", lambda found: f"%{ord(found[0]):02X}", text) + ".npy"

    def read(self, ids: Sequence[ItemId]) -> tuple[np.ndarray, np.ndarray]:
        """The features of `ids`, in the shape of the first file, and which of them have no file."""
        names = [self.files.get(id_key(item)) for item in ids]
        present = [(row, name) for row, name in enumerate(names) if name]
        first_name = present[0][1]
        first = load(self.path / first_name)
        check_features(str(self.path / first_name), first[np.newaxis], 1)
        features = scratch.zeros((len(ids), *first.shape), float_dtype(first))
        usual, prefix = header(first.shape, first.dtype), f"{self.path}{os.sep}"
        for row, name in progress(present, len(present), f"reading {self.path.name}"):
            # numpy takes five times as long over a file's header as over the rest, so skip a known one.
            data = _read(prefix + name, len(usual) + first.nbytes)
            if data.startswith(usual) and len(data) == len(usual) + first.nbytes:
                features[row] = np.ndarray(first.shape, first.dtype, data, len(usual))
                continue
            values = load(self.path / name)
            check_features(str(self.path / name), values[np.newaxis], 1)
            if values.squeeze().shape != first.squeeze().shape:
                raise ImputationError(
                    f"In {self.path}, {name} has shape {values.shape} but {first_name} has {first.shape}. "
                    "Extract all the items' features in the same way."
                )
            features = features.astype(np.result_type(features.dtype, float_dtype(values)), copy=False)
            features[row] = values.reshape(first.shape)
        return features, np.array([name is None for name in names])


def write_items(folder: Path, features: np.ndarray, files: Sequence[tuple[int, str]]) -> None:
    """Write each (row of `features`, file name) into `folder`."""
    dtype, prefix = float_dtype(features), f"{folder}{os.sep}"
    start = header(features.shape[1:], dtype)
    folder.mkdir(exist_ok=True)

    def write(block: slice) -> None:
        for row, name in files[block]:
            data = start + features[row].astype(dtype, copy=False).tobytes()
            descriptor = os.open(prefix + name, _WRITE, 0o666)
            try:
                while data:
                    data = data[os.write(descriptor, data) :]
            finally:
                os.close(descriptor)

    list(run_blocks(write, slices(len(files), 1024), f"writing {folder.name}"))


def _read(path: str, size: int) -> bytes:
    try:
        descriptor = os.open(path, _READ)
        try:
            return os.read(descriptor, size)
        finally:
            os.close(descriptor)
    except OSError as error:
        raise ImputationError(f"Cannot read {path}: {error.strerror}. Mend or remove it.") from error


def _unescaped(stem: str) -> str:
    return re.sub("%(2E|2F|5C|00)", lambda found: chr(int(found[1], 16)), stem) if "%" in stem else stem
