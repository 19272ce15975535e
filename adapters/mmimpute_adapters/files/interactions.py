"""Who interacted with what, from any source, and the Catalogue that these make with their features."""

from __future__ import annotations

import reprlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Mapping, Sequence

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mmimpute import ImputationError
from mmimpute.toolkit import Catalogue, ItemId, ascending, check_features, id_key, limits, positions

from .item_folder import ItemFolder
from .matrix_file import load


@dataclass(frozen=True)
class Interactions:
    source: str  # for messages
    users: np.ndarray  # numbered from 0
    items: np.ndarray  # places in `item_ids`
    item_ids: list[ItemId]
    training: np.ndarray
    _folders: dict[Path, ItemFolder] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, source: object, users: Any, items: Any, training: Any = True) -> Interactions:
        """From two columns of ids, and which of the pairs are for training."""
        training = np.broadcast_to(training, len(users))
        if not training.any():
            raise ImputationError(f"{source} has no training interactions. Check the file and its split.")
        places, item_ids = distinct(items)
        return cls(str(source), distinct(users)[0].astype(np.int32), places.astype(np.int32), item_ids, training)

    @classmethod
    def of_splits(cls, source: object, splits: Sequence[tuple[Any, Any]]) -> Interactions:
        """From the (users, items) of the training split, followed by those of the held-out ones."""
        sizes = [len(users) for users, _ in splits]
        users, items = (pd.concat([pd.Series(np.asarray(split[side])) for split in splits]) for side in (0, 1))
        return cls.of(source, users, items, np.arange(sum(sizes)) < sizes[0])

    def item_count(self) -> int:
        """How many rows a feature matrix needs, the ids being its row numbers."""
        for item in self.item_ids:
            row = id_key(item)
            if not (isinstance(row, int) and 0 <= row < limits.ITEMS):
                raise ImputationError(
                    f"{self.source} has the item id {reprlib.repr(item)}. With a feature matrix, ids are its "
                    f"row numbers: whole, from 0 and below {limits.ITEMS:,}. Renumber the items."
                )
        return int(max(self.item_ids)) + 1

    def rows(self, ids: Sequence[ItemId]) -> np.ndarray:
        """For each interaction, its item's place in `ids`."""
        return positions(self.item_ids, ids)[self.items]

    def folder(self, path: Path) -> ItemFolder:
        """These items' files at `path`, listed once."""
        if path not in self._folders:
            self._folders[path] = ItemFolder(path, self.item_ids)
        return self._folders[path]

    def catalogue(self, paths: Mapping[str, Path], n_items: int = 0) -> Catalogue:
        """Read the features at `paths`, each a matrix of `n_items` rows or more, or a folder of per-item files."""
        for path in paths.values():
            if not path.exists():
                raise ImputationError(f"There are no features at {path}. Check the path.")
        matrices = {name: load(path) for name, path in paths.items() if not path.is_dir()}
        folders = {name: self.folder(path) for name, path in paths.items() if name not in matrices}
        ids: Sequence[ItemId]
        if matrices:
            ids = range(max(n_items, self.item_count(), *(len(each) for each in matrices.values() if each.ndim)))
            for name, matrix in matrices.items():
                check_features(str(paths[name]), matrix, len(ids))
        else:
            # Items that only have files count too, so that the mean does not depend on the split.
            on_disk = {key: key for folder in folders.values() for key in folder.files}
            ids = ascending({**on_disk, **{id_key(item): item for item in self.item_ids}}.values())
        features, absent = {}, {}
        for name in paths:
            if name in folders:
                features[name], absent[name] = folders[name].read(ids)
            else:
                features[name] = matrices[name]
        pairs = self.users[self.training], self.rows(ids)[self.training]
        train = sp.coo_matrix((np.ones(len(pairs[0]), bool), pairs), (self.users.max() + 1, len(ids)))
        return Catalogue(train, features, ids=ids, absent=absent)


def distinct(column: Any) -> tuple[np.ndarray, list[ItemId]]:
    """Each value's place among the distinct ids, and those ids: numbers if all are, otherwise as written."""
    codes, found = pd.factorize(np.asarray(column))
    values = found.tolist()
    if found.dtype.kind in "iu":
        return codes, values
    if (codes < 0).any():
        raise ImputationError("An interaction has an empty user or item id. Remove that row, or complete it.")
    keys = [id_key(value) for value in values]
    # Spellings of one id, such as 12 and 12.0, are merged.
    merged, _ = pd.factorize(np.array(keys, dtype=object))
    firsts = np.unique(merged, return_index=True)[1]
    numbered = all(isinstance(key, int) for key in keys)
    return merged[codes], [keys[first] if numbered else str(values[first]).strip() for first in firsts]
