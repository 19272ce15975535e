"""Rows that the user, or the data set itself, lists as missing."""

from __future__ import annotations

import itertools
import reprlib
from typing import Sequence

import numpy as np

from ..config.settings import Settings
from ..data.catalogue import Catalogue
from ..data.ids import ItemId, positions
from ..errors import ImputationError
from ..names import match_modality


def listed_rows(catalogue: Catalogue, name: str, settings: Settings) -> np.ndarray:
    """Which items the user or the data set lists as lacking the modality `name`."""
    listed = _named_ids(catalogue, name, settings)
    if name in catalogue.listed:
        listed += catalogue.listed[name](listed)
    return _mask(catalogue, name, listed)


def named_rows(catalogue: Catalogue, name: str, settings: Settings) -> np.ndarray:
    """Which items the key `missing` names for the modality `name`."""
    return _mask(catalogue, name, _named_ids(catalogue, name, settings))


def _named_ids(catalogue: Catalogue, name: str, settings: Settings) -> list[ItemId]:
    named: list[ItemId] = []
    for word, ids in settings.missing:
        if match_modality(word, catalogue.features) == name:
            if isinstance(ids, str):
                named += catalogue.read_list(ids)
            else:
                named += _marked_ids(catalogue, name, ids) if ids and isinstance(ids[0], bool) else ids
    return named


def _marked_ids(catalogue: Catalogue, name: str, mask: Sequence[object]) -> list[ItemId]:
    if name in catalogue.reordered:
        raise ImputationError(
            f"'missing' gives a mask for '{name}', but its rows are matched to items by id, so the order of the mask "
            "cannot be told. List the ids instead."
        )
    if len(mask) != len(catalogue.ids):
        raise ImputationError(
            f"'missing' gives a mask of {len(mask):,} marks for '{name}', but there are {len(catalogue.ids):,} items. "
            "Give one mark for each item, or list the ids of the missing items, each once."
        )
    return list(itertools.compress(catalogue.ids, mask))


def _mask(catalogue: Catalogue, name: str, listed: list[ItemId]) -> np.ndarray:
    rows = positions(listed, catalogue.ids)
    known = (rows >= 0) | (positions(listed, catalogue.other_ids) >= 0)
    if not known.all():
        unknown = [item for item, is_known in zip(listed, known) if not is_known]
        raise ImputationError(
            f"{len(unknown)} ids listed as missing '{name}' are not items of this data set: {reprlib.repr(unknown)}. "
            f"Its ids run from {catalogue.ids[0]!r} to {catalogue.ids[-1]!r}; correct the list."
        )
    mask = np.zeros(len(catalogue.ids), bool)
    mask[rows[rows >= 0]] = True
    return mask
