"""Matching the rows of a feature matrix to items by their ids, for files and DataFrames alike."""

from __future__ import annotations

import reprlib
from collections import Counter
from typing import Any, Sequence

import numpy as np

from ..blocks import row_blocks
from ..errors import ImputationError
from .ids import id_key
from .modality import float_dtype


def match_rows(label: object, row_ids: Sequence[Any], n_rows: int, item_ids: Sequence[Any]) -> np.ndarray:
    """For each of `item_ids`, its row in a feature matrix, or -1 if it has none.

    Parameters
    ----------
    label : str or path
        Names the features in error messages.
    row_ids : sequence of ids
        The item of each row. Some may be items without interactions.
    n_rows : int
        How many rows the matrix has.
    item_ids : sequence of ids
        The items of the interactions.
    """
    if len(row_ids) != n_rows:
        raise ImputationError(
            f"{label} has {n_rows:,} rows, but its list has {len(row_ids):,} ids, such as {_examples(row_ids)}. "
            "List one id for each row, in the rows' order."
        )
    keys = [id_key(item) for item in row_ids]
    row_of = dict(zip(keys, range(n_rows)))
    if len(row_of) < n_rows:
        repeated = [row_ids[row_of[key]] for key, count in Counter(keys).items() if count > 1]
        raise ImputationError(
            f"{label} has {n_rows:,} rows for {len(row_of):,} distinct ids. Repeated: {_examples(repeated)}. "
            "Keep one row for each item."
        )
    rows = np.array([row_of.get(id_key(item), -1) for item in item_ids], np.int64)
    matched = np.count_nonzero(rows >= 0)
    # Either side may have many more items than the other. But if most of both are left over, they are two kinds of id.
    if 2 * matched < min(n_rows, len(item_ids)) or not matched:
        spare_rows = [row_ids[row] for row in np.setdiff1d(np.arange(n_rows), rows)[:5]]
        spare_items = [item_ids[item] for item in np.flatnonzero(rows < 0)[:5]]
        raise ImputationError(
            f"{matched:,} of the {n_rows:,} ids of {label} are among the {len(item_ids):,} items of the interactions. "
            f"It has ids such as {_examples(spare_rows)}, and they have {_examples(spare_items)}. "
            "Use the same ids in both, or leave out the rows of other items."
        )
    return rows


def leftover_notes(row_ids: Sequence[Any], rows: np.ndarray) -> list[str]:
    """A note if some rows match no item while some items have no row. `rows` is what `match_rows` gave."""
    is_spare = np.ones(len(row_ids), bool)
    is_spare[rows[rows >= 0]] = False
    if not is_spare.any() or (rows >= 0).all():
        return []
    spare_ids = [row_ids[row] for row in np.flatnonzero(is_spare)[:3]]
    return [
        f"{is_spare.sum():,} of its {len(row_ids):,} ids are in no interaction (such as {_examples(spare_ids)}), "
        f"while {(rows < 0).sum():,} items have no row. If those are the same items, spell their ids alike."
    ]


def gather_rows(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A new float array of the `rows` of `matrix`, with NaN where `rows` is -1."""
    gathered = np.empty((len(rows), *matrix.shape[1:]), float_dtype(matrix))
    # The matrix is read in its own order, which matters on disk and for a DataFrame, whose columns lie apart.
    items = np.argsort(rows)[np.count_nonzero(rows < 0) :]
    for block in row_blocks(len(items), matrix[0].size):
        gathered[items[block]] = matrix[rows[items[block]]]
    gathered[rows < 0] = np.nan
    return gathered


def _examples(ids: Sequence[Any]) -> str:
    return ", ".join(reprlib.repr(item.item() if isinstance(item, np.generic) else item) for item in ids[:3]) or "none"
