"""Item ids are whole numbers or names. 12, 12.0 and '12' are one item."""

from __future__ import annotations

import re
from typing import Any, Iterable, Sequence, Union

import numpy as np

from ..errors import ImputationError

ItemId = Union[int, str]
# One column of a table: an array, or a pandas Series, which is faster.
Column = Any

_WHOLE = re.compile(r"(-?[0-9]{1,30})(?:\.0*)?")


def id_key(item: Any) -> ItemId:
    """One value for all the spellings of an id."""
    if isinstance(item, int):
        return item
    text = item.strip() if type(item) is str else _text(item)
    if text[:1].isalpha():  # Most names end here, which matters with a million of them.
        return text
    whole = _WHOLE.fullmatch(text)
    return int(whole[1]) if whole else text


def ascending(items: Iterable[ItemId]) -> list[ItemId]:
    """Numbers by value, then names: the order in which ties are broken."""
    numbers: list[ItemId] = []
    names: list[ItemId] = []
    for item in items:
        (names if isinstance(id_key(item), str) else numbers).append(item)
    return sorted(numbers, key=id_key) + sorted(names, key=id_key)


def positions(items: Iterable[Any], ids: Sequence[ItemId]) -> np.ndarray:
    """Where each of `items` stands in `ids`, or -1."""
    keys = [id_key(item) for item in items]
    if isinstance(ids, range):
        return np.array([key if isinstance(key, int) and key in ids else -1 for key in keys], np.int64)
    rows = {id_key(item): row for row, item in enumerate(ids)} if keys else {}
    return np.array([rows.get(key, -1) for key in keys], np.int64)


def factorize(column: Column) -> tuple[np.ndarray, list[Any]]:
    """Each value's place among the distinct values, or -1 for None and NaN, and those values as they first appear."""
    if hasattr(column, "factorize"):
        codes, values = column.factorize()
        return codes, values.tolist()
    places: dict[Any, int] = {}
    cells = column.tolist() if isinstance(column, np.ndarray) else column
    codes = [-1 if cell is None or cell != cell else places.setdefault(cell, len(places)) for cell in cells]
    return np.array(codes, np.int64), list(places)


def first_spellings(column: Column) -> tuple[np.ndarray, list[Any]]:
    """Each value's place among the distinct ids, and those ids as they were first given."""
    codes, values = factorize(column)
    keys = [id_key(value) for value in values]
    if (codes < 0).any() or "" in keys:
        raise ImputationError("An interaction has an empty user or item id. Remove that row, or complete it.")
    if len(set(keys)) == len(keys):
        return codes, values
    merged, _ = factorize(keys)
    firsts = np.unique(merged, return_index=True)[1]
    return merged[codes], [values[first] for first in firsts]


def distinct(column: Column) -> tuple[np.ndarray, list[ItemId]]:
    """Each value's place among the distinct ids, and those ids: numbers if all are, otherwise as written."""
    if getattr(column, "dtype", None) in (np.int32, np.int64):
        return factorize(column)
    codes, values = first_spellings(column)
    numbered = all(isinstance(id_key(value), int) for value in values)
    return codes, [id_key(value) if numbered else _text(value) for value in values]


def _text(item: Any) -> str:
    return (item.decode(errors="replace") if isinstance(item, bytes) else str(item)).strip()
