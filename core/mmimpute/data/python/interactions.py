"""The interactions in Python: a sparse users x items matrix, or a DataFrame with a row for each interaction."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Sequence, Union

import numpy as np
import scipy.sparse as sp

from ...errors import ImputationError
from ..columns import TRAIN, find_columns, refuse_unnamed_split, split_labels
from ..ids import first_spellings, positions
from .kinds import DataFrame, Tensor, is_frame, is_tensor, tensor_values

Interactions = Union[sp.spmatrix, DataFrame, Tensor]

# A table of interactions has no more columns than this.
_MOST_COLUMNS = 8
_TABLE = "the interactions table"


@dataclass(frozen=True)
class Pairs:
    """The training interactions, and the item of each of their columns.

    Attributes
    ----------
    train : sparse matrix of shape (users, len(item_ids))
    item_ids : sequence of ids
        A range if a matrix was given. For a table, the items of all its splits, as they first appear.
    """

    train: sp.spmatrix
    item_ids: Sequence[Any]

    def matrix(self, ids: Sequence[Any]) -> sp.spmatrix:
        """`train` with a column for each of `ids`, which include `item_ids`."""
        if isinstance(self.item_ids, range) and isinstance(ids, range):
            return self.train
        pairs = self.train.tocoo()
        columns = positions(self.item_ids, ids).astype(pairs.col.dtype)[pairs.col]
        return sp.coo_matrix((pairs.data, (pairs.row, columns)), (pairs.shape[0], len(ids)))


def read_interactions(given: Interactions) -> Pairs:
    if is_frame(given):
        return _from_table(given)
    if is_tensor(given) and str(given.layout) != "torch.strided" and given.ndim == 2:
        entries = (given if given.is_sparse else given.to_sparse()).coalesce()
        given = sp.coo_matrix((tensor_values(entries.values() != 0), tensor_values(entries.indices())), given.shape)
    if not sp.issparse(given) or len(given.shape) != 2:
        raise ImputationError(
            f"The interactions must be a SciPy sparse users x items matrix or a DataFrame, not {type(given).__name__}. "
            "Put pairs of a user and an item in pandas.DataFrame(pairs, columns=['user', 'item']). Only a matrix "
            "with a row for each user and a column for each item goes in scipy.sparse.csr_matrix."
        )
    return Pairs(given, range(given.shape[1]))


def check_users_by_items(train: sp.spmatrix, label: str, n_items: int) -> None:
    """Raise an error if `train` is a table of pairs, or transposed. The features `label` have `n_items` items."""
    rows, columns = train.shape
    if columns == n_items:
        return
    sizes = f"The interactions have shape {(rows, columns)} and {label} has {n_items:,} items"
    if_right = f"If it is users x items after all, give it {n_items:,} columns."
    is_narrow_and_full = min(rows, columns) <= _MOST_COLUMNS and 2 * train.nnz >= rows * columns > 0
    if is_narrow_and_full and train.tocoo().data.max() > 1:
        raise ImputationError(
            f"{sizes}, so the matrix seems to be a table with a user id and an item id for each interaction. "
            f"Pass that table as a DataFrame with the columns user and item. {if_right}"
        )
    # The last few items may have no interaction. One column too many points to ids that start at 1 instead.
    rows_fit_far_better = 0 <= n_items - rows <= abs(n_items - columns) / 10
    if rows_fit_far_better and columns != n_items + 1:
        raise ImputationError(f"{sizes}, so the matrix seems to be items x users. Transpose it. {if_right}")


def _from_table(table: DataFrame) -> Pairs:
    header = list(table.columns)
    places = find_columns(_TABLE, header)
    for place, name in enumerate(header):
        if place not in places.values():
            refuse_unnamed_split(_TABLE, name, table.iloc[:, place])
    users, user_ids = first_spellings(table.iloc[:, places["user"]])
    items, item_ids = first_spellings(table.iloc[:, places["item"]])
    if "split" in places:
        training = split_labels(_TABLE, header[places["split"]], table.iloc[:, places["split"]]) == TRAIN
        users, items = users[training], items[training]
    if not len(users):
        raise ImputationError("There are no training interactions to build the graph from. Check the split.")
    return Pairs(sp.coo_matrix((np.ones(len(users), bool), (users, items)), (len(user_ids), len(item_ids))), item_ids)
