"""A data set's feature files, matched to the items of its interactions."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path
from typing import Mapping, Sequence

import numpy as np

from mmimpute import ImputationError, Result
from mmimpute.toolkit import (
    Catalogue,
    ItemId,
    ascending,
    check_users_by_items,
    gather_rows,
    id_key,
    leftover_notes,
    match_rows,
    positions,
)

from .id_lists import read_row_ids, write_ids
from .interactions import Interactions
from .item_folder import ItemFolder, write_items
from .matrices import Matrix, read_matrix
from .missed_images import list_missed_images
from .npy import copy_to_file
from .reading import suffix_of
from .scratch import copy_of


class FeatureFiles:
    """Reads the features into a `Catalogue`, and writes filled ones back in the same form.

    Parameters
    ----------
    interactions : Interactions
    paths : mapping of str to Path
        For each modality, a matrix or a folder of `<item id>.npy` files.
    id_lists : mapping of str to Path
        For some of the matrices, a file with the item id of each row.
    n_items : int
        Where ids are row numbers, the least number of items.

    Attributes
    ----------
    catalogue : Catalogue
    names : dict of str to str
        What each modality's file or folder is called in a copy.
    """

    def __init__(
        self, interactions: Interactions, paths: Mapping[str, Path], id_lists: Mapping[str, Path] = {}, n_items: int = 0
    ) -> None:
        self._paths, self._id_lists = paths, id_lists
        self.names = names_in_copy(paths)
        self._sources = {name: _open(path, id_lists.get(name), interactions) for name, path in paths.items()}
        ids = _catalogue_ids(interactions, list(self._sources.values()), n_items)
        features, absent = {}, {}
        for name, source in self._sources.items():
            if isinstance(source, ItemFolder):
                features[name], absent[name] = source.read(ids)
            elif source.ids is None:
                features[name] = source.values
            else:
                rows = positions(ids, source.ids)
                features[name], absent[name] = gather_rows(source.values, rows), rows < 0
        train = interactions.train_matrix(ids)
        self.catalogue = Catalogue(train, features, ids=ids, absent=absent, sources=paths)
        list_missed_images(self.catalogue, paths)
        for name, source in self._sources.items():
            if isinstance(source, Matrix) and source.ids is not None:
                self.catalogue.notes[name] += leftover_notes(source.ids, positions(interactions.item_ids, source.ids))

    def copy(self, folder: Path, name: str, features: np.ndarray) -> np.ndarray:
        """The array to fill for the modality `name`. `save` then completes the copy in `folder`."""
        if self._is_mapped(name):
            return copy_to_file(folder / self.names[name], features)
        # Features that were gathered by id are in an array of our own, which can be filled in place.
        return features if name in self.catalogue.absent else copy_of(name, features)

    def save(self, folder: Path, result: Result) -> None:
        """Write each modality of `result` into `folder`, with a row or a file for every item."""
        ids = self.catalogue.ids
        for name, source in self._sources.items():
            target, values = folder / self.names[name], result.features[name]
            if isinstance(source, ItemFolder):
                write_items(target, values, list(enumerate(map(source.name_of, ids))))
            elif not self._is_mapped(name):
                source.save(target, values, ids)
        for path in self._id_lists.values():
            # Every modality now has the same rows, so two lists with one name are the same.
            write_ids(folder / (f"ids_{path.name}" if path.name in self.names.values() else path.name), ids)

    def _is_mapped(self, name: str) -> bool:
        """Whether the modality is filled in its new .npy file, which may be larger than memory."""
        return isinstance(self._sources[name], Matrix) and self.names[name].lower().endswith(".npy")


def names_in_copy(paths: Mapping[str, Path]) -> dict[str, str]:
    """Each file or folder keeps its name, unless two would then share one. A zipped matrix is unzipped."""
    names = {key: Path(os.path.abspath(path)).name for key, path in paths.items()}
    for key, name in names.items():
        if name.lower().endswith(".zip") and suffix_of(paths[key]) in (".npy", ""):
            names[key] = f"{Path(name[:-4]).stem}.npy"
    taken = list(names.values())
    return {key: name if taken.count(name) == 1 else f"{key}_{name}" for key, name in names.items()}


def _open(path: Path, id_list: Path | None, interactions: Interactions) -> Matrix | ItemFolder:
    if not os.path.exists(path):
        raise ImputationError(f"There are no features at {path}. Check the path.")
    is_folder = path.is_dir() and path.suffix != ".parquet"
    source = ItemFolder(path, interactions.item_ids, interactions.padded_items) if is_folder else read_matrix(path)
    if id_list:
        if isinstance(source, ItemFolder) or source.ids is not None:
            raise ImputationError(f"{path} names its own items, so it takes no id list. Leave {id_list} out.")
        source = replace(source, ids=read_row_ids(id_list, len(source.values), interactions.item_ids))
    if isinstance(source, Matrix) and source.ids is not None:
        label = f"{path} (with {id_list})" if id_list else path
        match_rows(label, source.ids, len(source.values), interactions.item_ids)
    elif isinstance(source, Matrix) and source.values.ndim and interactions.matrix is not None:
        check_users_by_items(interactions.matrix, str(path), len(source.values))
    return source


def _catalogue_ids(interactions: Interactions, sources: list[Matrix | ItemFolder], n_items: int) -> Sequence[ItemId]:
    by_row = [source.values for source in sources if isinstance(source, Matrix) and source.ids is None]
    if by_row:
        return range(max(n_items, interactions.item_count(), *map(len, by_row)))
    # Items that only have features count too, so that the mean does not depend on the split.
    with_features = [item for source in sources for item in source.ids or ()]
    spelled = {id_key(item): id_key(item) for item in with_features}
    return ascending({**spelled, **{id_key(item): item for item in interactions.item_ids}}.values())
