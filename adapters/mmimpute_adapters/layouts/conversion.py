"""From a data set in any form to one that a host can train on: renumbered, split, and with its gaps still gaps."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any, Mapping, Sequence

import numpy as np
import pandas as pd

from mmimpute import ImputationError
from mmimpute.toolkit import Catalogue, ItemId, ascending, float_dtype, gather_rows, modality_key, positions

from ..files import Interactions, read_ids, side_files
from ..files.missed_images import MISSED_IMAGES, missed_images_file
from ..files.reading import text_file
from .contract import Converted, Dataset, Layout
from .splitting import complete_split

# Each maps the new ids to the ids that the data had before its first conversion.
USER_IDS, ITEM_IDS = "user_ids.json", "item_ids.json"
# Hosts would recommend items that nobody has interacted with, or fail on them, so their features are kept apart.
SET_ASIDE = "items_without_interactions"
_DETAILS = {
    "rating": re.compile("ratings?|overall|score|stars"),
    "timestamp": re.compile("(unixreview)?time(stamp)?|date"),
}


class Conversion:
    """Converts one data set.

    Parameters
    ----------
    dataset : Dataset
    catalogue : Catalogue
        Its features.
    listed : mapping of str to boolean array of shape (items,)
        For each modality, the items that the user calls missing. They lose their rows.

    Attributes
    ----------
    notes : list of str
        What `write` did that the user should know.
    """

    def __init__(self, dataset: Dataset, catalogue: Catalogue, listed: Mapping[str, np.ndarray]) -> None:
        self._dataset, self._catalogue, self._listed = dataset, catalogue, listed
        self.notes: list[str] = []
        self._earlier = {name: self._earlier_ids(name) for name in (USER_IDS, ITEM_IDS)}
        pairs = dataset.interactions
        # Ids that a host can use as they are stay, so that a conversion and its reverse change nothing.
        ids_are_rows = any(name not in catalogue.absent for name in catalogue.features)
        self._numbered = ids_are_rows or bool(self._earlier[ITEM_IDS])
        self._items = range(pairs.item_count()) if self._numbered else ascending(pairs.item_ids)
        users = ascending(pairs.user_ids)
        few_unused = all(isinstance(user, int) and 0 <= user < 2 * len(users) for user in users)
        self._users = range(int(users[-1]) + 1) if self._numbered and few_unused else users

    def write(self, layout: Layout, folder: Path, destination: Path, line: str, seed: int) -> Converted:
        """Write the data set in `layout` into `folder`, which will become `destination`."""
        pairs = self._dataset.interactions
        users, items = _places(pairs.user_ids, self._users)[pairs.users], pairs.rows(self._items)
        split, notes = complete_split(users, items, pairs.split, layout.needs_validation, seed)
        self.notes += notes
        table = pd.DataFrame({"userID": users, "itemID": items, "x_label": split, **self._details(pairs)})
        features = {self._name(name): self._features(name) for name in self._catalogue.features}
        data = Converted(destination, table, features, line)
        layout.write(data, folder)

        self._write_map(folder / USER_IDS, self._users, pairs.padded_users)
        self._write_map(folder / ITEM_IDS, self._items, pairs.padded_items)
        self._write_missed_images(folder)
        self._set_aside(folder / SET_ASIDE)
        return data

    def _earlier_ids(self, name: str) -> dict[str, ItemId]:
        """The map that an earlier conversion wrote, if the data set comes from one."""
        folder = self._dataset.folder
        if not (self._dataset.path and all((folder / each).is_file() for each in (USER_IDS, ITEM_IDS))):
            return {}
        with text_file(folder / name) as file:
            try:
                return {str(int(new)): old for new, old in json.load(file).items()}
            except (ValueError, AttributeError) as error:
                raise ImputationError(
                    f"{folder / name} is not a map from new ids to old ones. Move it away."
                ) from error

    def _name(self, modality: str) -> str:
        """Elliot's config knows only its own names, so an earlier conversion kept a modality's name in its folder's."""
        path = self._dataset.features[modality]
        if self._earlier[ITEM_IDS] and path.is_dir():
            return path.name
        return modality_key(modality) if modality_key(modality) in ("image", "text") else modality

    def _features(self, name: str) -> np.ndarray:
        values = self._catalogue.features[name]
        # Ducho saves each vector as a matrix of one row, which MMRec and upstream Elliot cannot read.
        values = values[:, 0] if values.ndim == 3 and values.shape[1] == 1 else values
        rows = positions(self._items, self._catalogue.ids)
        gaps = self._listed[name] | self._catalogue.absent.get(name, False)
        rows[gaps[rows]] = -1
        if np.array_equal(rows, np.arange(len(rows))) and values.dtype == float_dtype(values):
            return values[: len(rows)]  # A mapped file need not be read into memory.
        return gather_rows(values, rows)

    def _details(self, pairs: Interactions) -> dict[str, Any]:
        """The ratings and times. No host has a place for other columns."""
        table, kept = pairs.read_details(), {}
        for role, pattern in _DETAILS.items():
            names = [name for name in table if pattern.fullmatch(re.sub(r":.*|[\W_]", "", str(name).lower()))]
            if names:
                kept[role] = table.pop(names[0]).to_numpy()
        if len(table.columns):
            self.notes.append(f"Hosts read ratings and times only, so these columns are left out: {list(table)}.")
        return kept

    def _write_map(self, path: Path, ids: Sequence[ItemId], padded: Mapping[ItemId, str]) -> None:
        earlier = self._earlier[path.name]
        first_ids = {new: earlier.get(str(old), padded.get(old, old)) for new, old in enumerate(ids)}
        path.write_text(json.dumps(first_ids, separators=(",\n", ": "), ensure_ascii=False) + "\n", "utf-8")

    def _write_missed_images(self, folder: Path) -> None:
        for name, path in self._dataset.features.items():
            found = missed_images_file(name, path)
            if found:
                items = positions(read_ids(found, self._catalogue.ids), self._items)
                (folder / MISSED_IMAGES).write_text("".join(f"{item}\n" for item in items[items >= 0]))

    def _set_aside(self, folder: Path) -> None:
        if self._earlier[ITEM_IDS] and (self._dataset.folder / SET_ASIDE).is_dir():
            side_files.copy(self._dataset.folder / SET_ASIDE, folder)
        ids: Sequence[ItemId] = self._catalogue.ids
        spare = np.flatnonzero(positions(ids, self._items) < 0)
        if not len(spare):
            return
        folder.mkdir(exist_ok=True)
        for name, values in self._catalogue.features.items():
            rows = spare[~self._catalogue.absent[name][spare]] if name in self._catalogue.absent else spare
            target = folder / f"{self._name(name)}.npz"
            while target.exists():  # An earlier conversion set others aside.
                target = target.with_name(f"more_{target.name}")
            np.savez(target, features=values[rows], ids=[ids[row] for row in rows.tolist()])
        self.notes.append(f"{len(spare):,} items have features but no interaction. Their rows are in {SET_ASIDE}/.")


def _places(ids: Sequence[ItemId], among: Sequence[ItemId]) -> np.ndarray:
    """Like `positions`, for ids that are spelled alike in both, and far quicker for a million users."""
    return pd.Index(among).get_indexer(ids)
