"""Who interacted with what, from any source."""

from __future__ import annotations

import reprlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Mapping, Sequence

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mmimpute import ImputationError
from mmimpute.toolkit import ItemId, distinct, id_key, limits, positions

TRAIN, VALID, TEST = 0, 1, 2


@dataclass(frozen=True)
class Interactions:
    """Pairs of a user and an item, in every split. `of` and `of_splits` make them.

    Attributes
    ----------
    source : str
        Names them in messages.
    users, items : int arrays of shape (interactions,)
        Places in `user_ids` and `item_ids`.
    user_ids, item_ids : list of ids
    split : int array of shape (interactions,)
        0 for training, 1 for validation and 2 for testing.
    padded_users, padded_items : mapping of int to str
        How the source writes the ids that have leading zeros, as in {7: '007'}.
    files : sequence of Path
        The files that they were read from.
    notes : sequence of str
        What the user should know about how they were read.
    read_details : callable
        Reads the source's further columns, such as `rating` and `timestamp`, as a DataFrame with a row for each
        interaction. Only `convert` needs them.
    matrix : sparse matrix, optional
        The matrix that they were read from, whose shape can show that it is not users x items.
    """

    source: str
    users: np.ndarray
    items: np.ndarray
    user_ids: list[ItemId]
    item_ids: list[ItemId]
    split: np.ndarray
    padded_users: Mapping[ItemId, str]
    padded_items: Mapping[ItemId, str]
    files: Sequence[Path] = ()
    notes: Sequence[str] = ()
    read_details: Callable[[], pd.DataFrame] = pd.DataFrame
    matrix: sp.spmatrix | None = None

    @classmethod
    def of(cls, source: object, users: Any, items: Any, split: Any = TRAIN) -> Interactions:
        """From a column of user ids and one of item ids, and each pair's split (0, 1 or 2)."""
        split = np.broadcast_to(split, len(users))
        if not (split == TRAIN).any():
            raise ImputationError(f"{source} has no training interactions. Check the file and its split.")
        users, items = (each if isinstance(each, pd.Series) else pd.Series(np.asarray(each)) for each in (users, items))
        (user_places, user_ids), (item_places, item_ids) = distinct(users), distinct(items)
        places = user_places.astype(np.int32), item_places.astype(np.int32)
        return cls(str(source), *places, user_ids, item_ids, split, _zero_padded(users), _zero_padded(items))

    @classmethod
    def of_splits(cls, source: object, splits: Mapping[int, tuple[Any, Any]]) -> Interactions:
        """From the columns (users, items) of each split (0, 1 or 2)."""
        sizes = [len(users) for users, _ in splits.values()]
        # An empty column has no type of its own, and would turn the others' whole numbers into floats.
        filled = [pair for pair in splits.values() if len(pair[0])] or [([0], [0])]
        users, items = (pd.concat([pd.Series(pair[side]) for pair in filled])[: sum(sizes)] for side in (0, 1))
        return cls.of(source, users, items, np.repeat(np.array(list(splits), np.int8), sizes))

    @property
    def training(self) -> np.ndarray:
        """Which interactions are for training."""
        return self.split == TRAIN

    def item_count(self) -> int:
        """How many rows a feature matrix needs, the ids being its row numbers."""
        for item in self.item_ids:
            row = id_key(item)
            if not (isinstance(row, int) and 0 <= row < limits.ITEMS):
                raise ImputationError(
                    f"{self.source} has the item id {reprlib.repr(item)}, which is no row number (whole, from 0 and "
                    f"below {limits.ITEMS:,}). Say which item each row of a matrix belongs to with --ids NAME=FILE; "
                    "`mmimpute convert` then renumbers the items for a host."
                )
        return int(max(self.item_ids)) + 1

    def rows(self, ids: Sequence[ItemId]) -> np.ndarray:
        """For each interaction, its item's place in `ids`."""
        return positions(self.item_ids, ids)[self.items]

    def train_matrix(self, ids: Sequence[ItemId]) -> sp.coo_matrix:
        """The training interactions, of shape (users, len(ids))."""
        pairs = self.users[self.training], self.rows(ids)[self.training]
        return sp.coo_matrix((np.ones(len(pairs[0]), bool), pairs), (len(self.user_ids), len(ids)))


def _zero_padded(ids: pd.Series) -> dict[ItemId, str]:
    if ids.dtype.kind in "iuf":
        return {}
    texts = (each.strip() for each in ids.unique().tolist() if isinstance(each, str))
    return {id_key(text): text for text in texts if text.startswith("0") and text[1:].isdigit()}
