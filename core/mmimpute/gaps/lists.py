"""Rows that the user, or the data set itself, lists as missing."""

from __future__ import annotations

import reprlib

import numpy as np

from ..config.settings import Settings
from ..data.catalogue import Catalogue
from ..data.ids import positions
from ..errors import ImputationError
from ..names import match_modality


def listed_rows(catalogue: Catalogue, name: str, settings: Settings) -> np.ndarray:
    """Which items are listed as lacking the modality `name`."""
    listed = list(catalogue.listed.get(name, ()))
    for word, ids in settings.missing:
        if match_modality(word, catalogue.features) == name:
            listed += catalogue.read_list(ids) if isinstance(ids, str) else ids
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
