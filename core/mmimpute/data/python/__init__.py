"""Data as people hold it in Python, turned into a `Catalogue`, and filled features turned back into that form.

pandas and torch are never imported. Their objects are read through their own methods, and remade from their own types.
"""

from __future__ import annotations

import itertools
import reprlib
from typing import Any, Mapping, Sequence

import numpy as np

from ...errors import ImputationError
from ..catalogue import Catalogue
from ..ids import ItemId, id_key, positions
from ..matching import gather_rows, leftover_notes, match_rows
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
    """

    def __init__(self, train: Interactions, features: Mapping[str, Features]) -> None:
        if not isinstance(features, Mapping) or not features:
            raise ImputationError("No features were given. Pass them by modality, as in {'text': array}.")
        pairs = read_interactions(train)
        frame_type = type(train) if is_frame(train) else None
        self._given = {name: read_features(f"'{name}'", each, frame_type) for name, each in features.items()}
        notes = {name: _check_fit(pairs, f"'{name}'", each) for name, each in self._given.items()}
        ids = _all_items(pairs, self._given)

        values, absent, reordered = {}, {}, []
        for name, given in self._given.items():
            values[name] = given.values
            if given.ids is not None:
                rows = positions(ids, given.ids)
                values[name], absent[name] = gather_rows(given.values, rows), rows < 0
                if not np.array_equal(rows, np.arange(len(rows))):
                    reordered.append(name)
        self.catalogue = Catalogue(pairs.matrix(ids), values, ids=ids, absent=absent)
        self.catalogue.reordered = reordered
        for name in notes:
            self.catalogue.notes[name] += notes[name]

    def copy(self, name: str, features: np.ndarray) -> np.ndarray:
        """The `Copier` for one fill. Rows that were gathered by id are our own copy already."""
        return features if name in self.catalogue.absent else copy_in_memory(name, features)

    def as_given(self, features: Mapping[str, np.ndarray], kept: np.ndarray) -> dict[str, Any]:
        """The filled `features` of the `kept` items, each in the form in which it was given."""
        ids = self.catalogue.ids if kept.all() else list(itertools.compress(self.catalogue.ids, kept))
        return {name: self._given[name].restore(values, ids) for name, values in features.items()}


def _check_fit(pairs: Pairs, label: str, given: Rows) -> list[str]:
    """Raise an error if the features cannot belong to these interactions, and return notes on lesser doubts."""
    is_matrix, shape = isinstance(pairs.item_ids, range), given.values.shape
    if given.ids is None:
        if is_matrix:
            check_users_by_items(pairs.train, label, shape[0])
        if len(shape) == 2 and shape[1] == len(pairs.item_ids) != shape[0]:
            raise ImputationError(
                f"{label} has shape {shape} and there are {shape[1]:,} items, so it seems to have a column for each "
                f"item. Transpose it. If it does have {shape[0]:,} items, pass a sparse matrix with as many columns."
            )
        return []
    if is_matrix:
        numbers = [key for key in map(id_key, given.ids) if isinstance(key, int)]
        if max(numbers, default=-1) >= len(pairs.item_ids):
            check_users_by_items(pairs.train, label, max(numbers) + 1)
    return leftover_notes(given.ids, match_rows(label, given.ids, shape[0], pairs.item_ids))


def _all_items(pairs: Pairs, given: Mapping[str, Rows]) -> Sequence[Any]:
    """Every item that has an interaction or a row, in ascending order, and spelled as the interactions spell it."""
    sizes = {name: len(rows.values) for name, rows in given.items() if rows.ids is None}
    if len(sizes) == len(given) and isinstance(pairs.item_ids, range):
        return range(max(len(pairs.item_ids), *sizes.values()))

    spellings: dict[ItemId, Any] = {}
    for items in (*(rows.ids or () for rows in given.values()), pairs.item_ids):
        spellings.update(zip(map(id_key, items), items))
    numbers = sorted(key for key in spellings if isinstance(key, int))
    keys: Sequence[ItemId] = [*numbers, *sorted(key for key in spellings if isinstance(key, str))]
    if sizes:
        for name, n_rows in sizes.items():
            _check_row_numbers(f"'{name}'", n_rows, keys)
        keys = range(max(numbers[-1] + 1, *sizes.values()))
    if isinstance(pairs.item_ids[0], (str, bytes)):
        return [spellings[key] if isinstance(spellings.get(key), (str, bytes)) else str(key) for key in keys]
    return keys


def _check_row_numbers(label: str, n_rows: int, keys: Sequence[Any]) -> None:
    # An id of `n_rows` passes, since ids that start at 1 have a message of their own.
    strangers = [key for key in keys if not (isinstance(key, int) and 0 <= key <= n_rows)]
    if strangers:
        raise ImputationError(
            f"{label} has {n_rows:,} rows and no ids, and {len(strangers):,} of the {len(keys):,} item ids are not its "
            f"row numbers, such as {reprlib.repr(strangers[:3])}. Say which item each row belongs to: pass a "
            "DataFrame with a named index of item ids, or a mapping from id to vector."
        )
