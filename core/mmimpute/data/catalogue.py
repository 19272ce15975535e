"""A data set in memory: checked input, and what all the settings of a sweep share."""

from __future__ import annotations

from typing import Any, Callable, Collection, Mapping, Sequence

import numpy as np
import scipy.sparse as sp

from .. import limits
from ..errors import ImputationError
from ..graph import Graph
from ..names import modality_key
from .alignment import check_alignment
from .ids import ItemId, id_key

# With more users than this who have no interaction, those users are left out, as each would take memory.
MOST_IDLE_USERS = 1_000_000


class Catalogue:
    """The training interactions and the features of one data set, or of one of its folds.

    Parameters
    ----------
    train : sparse matrix of shape (users, items)
        The training interactions. Every entry other than zero counts as one.
    features : mapping of str to array of shape (items, ...)
        The features of each modality.
    ids : sequence of int or str, optional
        The item of each row, in ascending order. By default, the rows' numbers.
    absent : mapping of str to boolean array of shape (items,), optional
        For each modality, the items that had no file or row at the source.
    sources : mapping of str to path, optional
        Where each modality was read from, for error messages.

    Attributes
    ----------
    listed : dict of str to callable
        For a modality, reads the ids that the data set itself calls missing. It is given those that `missing` names.
    read_list : callable
        Reads the ids in a file that the key `missing` names. Whoever has files sets it.
    other_ids : sequence of ids
        Items of the data set that have no row here, as in a fold. A list may name them, to no effect.
    reordered : collection of str
        The modalities whose rows were put in order by id, so that a mask of them would be ambiguous.
    notes : dict of str to list of str
        For each modality, what the user should know about the input. `find_gaps` passes these on.
    scans, blocks : dict
        What `gaps` has found in each modality's values, kept for the next setting.
    """

    def __init__(
        self,
        train: sp.spmatrix,
        features: Mapping[str, Any],
        *,
        ids: Sequence[ItemId] | None = None,
        absent: Mapping[str, np.ndarray] = {},
        sources: Mapping[str, object] = {},
    ) -> None:
        if len({modality_key(name) for name in features}) < len(features):
            raise ImputationError(f"Two of the names {list(features)} mean one modality. Rename one.")
        self.features = {name: np.asarray(array) for name, array in features.items()}
        labels = {name: str(sources.get(name, f"'{name}'")) for name in features}
        for name, array in self.features.items():
            check_features(labels[name], array, 0)
        n_items = max(train.shape[1], *(len(array) for array in self.features.values()))
        if n_items > limits.ITEMS:
            raise ImputationError(f"{n_items:,} items are past the limit of {limits.ITEMS:,}. Renumber them from 0.")
        self.graph = Graph(_binary(train, n_items))
        self.ids: Sequence[ItemId] = range(n_items) if ids is None else ids
        ids_are_rows = (id_key(self.ids[0]), id_key(self.ids[-1])) == (0, n_items - 1)
        self.notes: dict[str, list[str]] = {}
        for name, array in self.features.items():
            self.notes[name] = check_alignment(labels[name], array, self.graph) if ids_are_rows else []
            check_features(labels[name], array, train.shape[1])
        rows = {name: len(array) for name, array in self.features.items()}
        if len(set(rows.values())) > 1:
            raise ImputationError(
                f"The modalities differ in their number of rows: {rows}. Give each a row for every item, "
                "with NaN where the item has no feature."
            )
        self.absent = absent
        self.listed: dict[str, Callable[[Sequence[ItemId]], Sequence[ItemId]]] = {}
        self.read_list: Callable[[str], Sequence[ItemId]] = _refuse_file
        self.other_ids: Sequence[ItemId] = ()
        self.reordered: Collection[str] = () if isinstance(self.ids, range) else list(features)
        self.scans: dict[str, Any] = {}
        self.blocks: dict[str, Any] = {}

    def matrix(self, name: str) -> np.ndarray:
        """The features of one modality, of shape (items, width)."""
        return self.features[name].reshape(len(self.ids), -1)


def _refuse_file(name: str) -> Sequence[ItemId]:
    raise ImputationError(f"In Python, 'missing' takes ids and not the file '{name}'. Read it first.")


def check_features(label: str, array: np.ndarray, n_items: int) -> None:
    """Raise an error that names `label`, unless `array` has a row of numbers for each of `n_items` items."""
    if array.dtype.kind not in "fiub":
        raise ImputationError(f"{label} holds {array.dtype} values. Save the features as a dense array of numbers.")
    if array.ndim < 2 or not array.size:
        raise ImputationError(f"{label} has shape {array.shape}. It needs a row of features for each item.")
    if len(array) > limits.ITEMS or array[0].size > limits.WIDTH:
        raise ImputationError(
            f"{label} has shape {array.shape}, past the limit of {limits.ITEMS:,} items and "
            f"{limits.WIDTH:,} values an item. Use fewer."
        )
    if len(array) < n_items:
        raise ImputationError(
            f"{label} has {len(array):,} rows, but there are {n_items:,} items, and which of them have no "
            "row cannot be told. Give it a row for every item, with NaN where the item has no feature."
        )


def _binary(train: sp.spmatrix, n_items: int) -> sp.csr_matrix:
    """R of Eq. 9: a 1 for each pair of a user and an item that interacted."""
    if train.shape[0] > limits.USERS:
        raise ImputationError(f"{train.shape[0]:,} users are past the limit of {limits.USERS:,}. Renumber them.")
    if train.shape[0] - train.nnz > MOST_IDLE_USERS:
        pairs = train.tocoo()
        users, rows = np.unique(pairs.row, return_inverse=True)
        train = sp.coo_matrix((pairs.data, (rows, pairs.col)), (max(len(users), 1), train.shape[1]))
    marks = train.copy() if train.format == "csr" else train.tocoo(copy=True)
    # A stored zero is what removing a held-out pair leaves behind, and NaN what a pivot table has for no rating.
    marks.data = (marks.data != 0) & (marks.data == marks.data)
    marks = marks.tocsr()
    marks.sum_duplicates()
    marks.eliminate_zeros()
    if not marks.nnz:
        raise ImputationError("There are no training interactions to build the graph from. Check the split.")
    return sp.csr_matrix((np.ones(marks.nnz, np.int32), marks.indices, marks.indptr), (train.shape[0], n_items))
