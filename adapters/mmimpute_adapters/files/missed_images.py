"""MMRec's preprocessing gives the mean to the items without an image, and lists them in a file beside the features."""

from __future__ import annotations

import reprlib
from functools import partial
from pathlib import Path
from typing import Mapping, Sequence

import numpy as np

from mmimpute import ImputationError
from mmimpute.toolkit import Catalogue, ItemId, modality_key, positions

from .id_lists import read_ids

MISSED_IMAGES = "missed_img_itemIDs.csv"
# How many rows, spread over the catalogue, show how far apart real rows are.
SAMPLED_ROWS = 4000
# A listed row is a filler if it is within this share of a real row's usual distance from the mean.
NEAR = 0.25


def missed_images_file(name: str, features: Path) -> Path | None:
    """The list that belongs to the modality `name`, if there is one."""
    path = features.parent / MISSED_IMAGES
    return path if modality_key(name) == "image" and path.is_file() else None


def list_missed_images(catalogue: Catalogue, features: Mapping[str, Path]) -> None:
    """Make the items in a missed_img_itemIDs.csv beside the image `features` count as missing in `catalogue`."""
    for name, path in features.items():
        found = missed_images_file(name, path)
        if found:
            catalogue.listed[name] = partial(_read_checked, found, catalogue, name)


def _read_checked(path: Path, catalogue: Catalogue, name: str, confirmed: Sequence[ItemId]) -> list[ItemId]:
    """The listed ids. Unless the user has `confirmed` them under `missing`, none may have real features."""
    ids = read_ids(path, [*catalogue.ids, *catalogue.other_ids] if catalogue.other_ids else catalogue.ids)
    listed = np.setdiff1d(positions(ids, catalogue.ids), [-1])
    real = np.setdiff1d(_real_rows(catalogue.matrix(name), listed), positions(confirmed, catalogue.ids))
    if len(real):
        raise ImputationError(
            f"{path} lists {len(real):,} items whose rows look real, such as "
            f"{reprlib.repr([catalogue.ids[row] for row in real[:3]])}: they are neither the mean nor copies of one "
            "another. If the features are newer than the list, delete or rename the list. To replace those rows all "
            f"the same, name it: `missing: {{{name}: {path}}}` in the config, or `--missing {name}={path}`."
        )
    return ids


def _real_rows(values: np.ndarray, listed: np.ndarray) -> np.ndarray:
    """Those of the `listed` rows that are near neither the mean of the others nor the usual listed row."""
    others = np.setdiff1d(np.arange(len(values)), listed)
    _, sample = _usable(values, others[:: len(others) // SAMPLED_ROWS + 1])
    listed, rows = _usable(values, listed)
    if not (len(rows) and len(sample)):
        return listed[:0]
    is_filler = np.zeros(len(rows), bool)
    # The rows may have been scaled to unit length after they were filled.
    for scale in (np.asarray, _unit_length):
        mean = scale(sample.mean(axis=0, keepdims=True))
        usual_distance = np.median(np.linalg.norm(scale(sample) - mean, axis=1))
        # A single row is always its own median.
        fillers = [mean, np.median(scale(rows), axis=0)] if len(rows) > 1 else [mean]
        for filler in fillers:
            is_filler |= np.linalg.norm(scale(rows) - filler, axis=1) <= NEAR * usual_distance
    return listed[~is_filler]


def _usable(values: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The `rows` that have no NaN and are not all zeros, and their values."""
    block = values[rows].astype(np.float64)
    usable = np.isfinite(block).all(axis=1) & block.any(axis=1)
    return rows[usable], block[usable]


def _unit_length(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.finfo(float).tiny)
