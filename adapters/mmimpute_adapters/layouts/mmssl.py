"""MMSSL's interactions: a JSON file for each split, from user to list of items."""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np

from mmimpute import ImputationError

from ..files.interactions import Interactions
from ..files.tables import text_file

TRAIN = "train.json"


def read(path: Path) -> Interactions:
    held_out = [path.with_name(name) for name in ("val.json", "test.json") if path.name == TRAIN]
    return Interactions.of_splits(path, [_pairs(each) for each in [path, *filter(Path.exists, held_out)]])


def _pairs(path: Path) -> tuple[np.ndarray, np.ndarray]:
    advice = 'It must map each user to a list of items, as in {"0": [3, 14]}.'
    with text_file(path) as file:
        try:
            lists = json.load(file)
        except json.JSONDecodeError as error:
            raise ImputationError(f"{path} is not JSON ({error}). {advice}") from error
    if not isinstance(lists, dict) or not all(isinstance(items, list) for items in lists.values()):
        raise ImputationError(f"{path} is not in MMSSL's form. {advice}")
    users = np.repeat(np.array(list(lists), object), [len(items) for items in lists.values()])
    return users, np.array([str(item) for items in lists.values() for item in items], object)
