"""Data as people hold it in Python, turned into a `Catalogue`, and filled features turned back into that form.

pandas and torch are never imported. Their objects are read through their own methods, and remade from their own types.
"""

from __future__ import annotations

import itertools
import reprlib
from typing import Any, Mapping, Sequence

import numpy as np

from ... import limits
from ...errors import ImputationError
from ..catalogue import Catalogue
from ..ids import id_key
from ..matching import gather_rows, match_rows
from ..modality import copy_in_memory
from .features import Features, Rows, read_features
from .interactions import Interactions, Pairs, check_users_by_items, read_interactions
from .kinds import is_frame

__all__ = ["Features", "Inputs", "Interactions"]


class Inputs:
    """The arguments of one call.

    Attributes
    ----------
    catalogue : Catalogue
    ids : sequence
        The item of each row, as the user spells it.
    """

    def __init__(self, train: Interactions, features: Mapping[str, Features]) -> None:
        if not isinstance(features, Mapping) or not features:
            raise ImputationError("No features were given. Pass them by modality, as in {'text': array}.")
        pairs = read_interactions(train)
        frame_type = type(train) if is_frame(train) else None
        self._given = {name: read_features(f"'{name}'", each, frame_type) for name, each in features.items()}
        by_id = {name: rows.ids for name, rows in self._given.items() if rows.ids is not None}
        for name, each in self._given.items():
            _check_fit(pairs, f"'{name}'", each)
        self.ids, keys = _all_items(pairs, self._given)

        values = {name: rows.values for name, rows in self._given.items()}
        absent, reordered = {}, set()
        for name, row_ids in by_id.items():
            rows = match_rows(f"'{name}'", row_ids, len(row_ids), keys)
            values[name], absent[name] = gather_rows(values[name], rows), rows < 0
            if not np.array_equal(rows, np.arange(len(rows))):
                reordered.add(name)
        self._gathered = set(by_id)
        self.catalogue = Catalogue(pairs.matrix(keys), values, ids=keys if by_id else None, absent=absent)
        self.catalogue.reordered = reordered

    def copy(self, name: str, features: np.ndarray) -> np.ndarray:
        """The `Copier` for one fill. Rows that were gathered by id are our own copy already."""
        return features if name in self._gathered else copy_in_memory(name, features)

    def as_given(self, features: Mapping[str, np.ndarray], kept: np.ndarray) -> dict[str, Any]:
        """The filled `features` of the `kept` items, each in the form in which it was given."""
        ids = self.ids if kept.all() else list(itertools.compress(self.ids, kept))
        return {name: self._given[name].restore(values, ids) for name, values in features.items()}


def _check_fit(pairs: Pairs, label: str, given: Rows) -> None:
    """Raise an error if the features cannot belong to these interactions."""
    is_matrix, shape = isinstance(pairs.item_ids, range), given.values.shape
    if given.ids is None:
        if is_matrix:
            check_users_by_items(pairs.train, label, shape[0])
        if len(shape) == 2 and shape[1] == len(pairs.item_ids) != shape[0]:
            raise ImputationError(
                f"{label} has shape {shape} and there are {shape[1]:,} items, so it seems to have a column for each "
                f"item. Transpose it. If it does have {shape[0]:,} items, pass a sparse matrix with as many columns."
            )
        return
    if is_matrix:
        numbers = [key for key in map(id_key, given.ids) if isinstance(key, int)]
        if max(numbers, default=-1) >= len(pairs.item_ids):
            check_users_by_items(pairs.train, label, max(numbers) + 1)
    match_rows(label, given.ids, shape[0], pairs.item_ids)


def _all_items(pairs: Pairs, given: Mapping[str, Rows]) -> tuple[Sequence[Any], Sequence[Any]]:
    """Every item that has an interaction or a row, in ascending order: as the user spells it, and as its key."""
    without_ids = {name: rows.values for name, rows in given.items() if rows.ids is None}
    if len(without_ids) == len(given) and isinstance(pairs.item_ids, range):
        ids = range(max(len(pairs.item_ids), *map(len, without_ids.values())))
        return ids, ids

    spellings: dict[Any, Any] = {}
    for items in (*(rows.ids for rows in given.values() if rows.ids is not None), pairs.item_ids):
        spellings.update(zip(map(id_key, items), items))
    numbers = sorted(key for key in spellings if isinstance(key, int))
    keys: Sequence[Any] = [*numbers, *sorted(key for key in spellings if isinstance(key, str))]
    if without_ids:
        name, values = next(iter(without_ids.items()))
        _check_row_numbers(f"'{name}'", len(values), keys)
        keys = range(max(numbers[-1] + 1, *map(len, without_ids.values())))
    elif keys[0] == 0 and keys[-1] == len(keys) - 1:
        # Such ids may well be row numbers, so the catalogue should check their alignment.
        keys = range(len(keys))

    # Items that only have rows are spelled like those of the interactions: as text, or as numbers.
    if isinstance(pairs.item_ids[0], str):
        ids_as_given = [str(spellings.get(key, key)) for key in keys]
        return ids_as_given, keys if isinstance(keys, range) else ids_as_given
    return keys, keys


def _check_row_numbers(label: str, n_rows: int, keys: Sequence[Any]) -> None:
    # An id of `n_rows` passes, since ids that start at 1 have a message of their own.
    strangers = [key for key in keys if not (isinstance(key, int) and 0 <= key <= min(n_rows, limits.ITEMS))]
    if strangers:
        raise ImputationError(
            f"{label} has {n_rows:,} rows and no ids, and {len(strangers):,} of the {len(keys):,} item ids are not its "
            f"row numbers, such as {reprlib.repr(strangers[:3])}. Say which item each row belongs to: pass a "
            "DataFrame with a named index of item ids, or a mapping from id to vector."
        )
