"""Item ids are whole numbers or names. 12, 12.0 and '12' are one item."""

from __future__ import annotations

import re
from typing import Any, Iterable, Sequence, Union

import numpy as np

ItemId = Union[int, str]

_WHOLE = re.compile(r"(-?[0-9]{1,30})(?:\.0*)?")


def id_key(item: Any) -> ItemId:
    """One value for all the spellings of an id."""
    if isinstance(item, int):
        return item
    text = str(item).strip()
    whole = _WHOLE.fullmatch(text)
    return int(whole[1]) if whole else text


def ascending(items: Iterable[ItemId]) -> list[ItemId]:
    """Numbers by value, then names: the order in which ties are broken."""
    return sorted(items, key=lambda item: (isinstance(id_key(item), str), id_key(item)))


def positions(items: Iterable[Any], ids: Sequence[ItemId]) -> np.ndarray:
    """Where each of `items` stands in `ids`, or -1."""
    keys = [id_key(item) for item in items]
    if isinstance(ids, range):
        return np.array([key if isinstance(key, int) and key in ids else -1 for key in keys], np.int64)
    rows = {id_key(item): row for row, item in enumerate(ids)} if keys else {}
    return np.array([rows.get(key, -1) for key in keys], np.int64)
