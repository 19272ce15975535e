"""MMSSL's layout: a JSON file for each split, from user to list of items, beside a matrix for each modality."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from mmimpute import ImputationError

from ..files import Interactions
from ..files.interactions import TEST, TRAIN, VALID
from ..files.reading import text_file
from ..files.tables import held_out_files
from .contract import Converted, Dataset, Layout
from .diffmm import write_pickle
from .folders import folder_dataset, write_feature_files

FILES = {TRAIN: "train.json", VALID: "val.json", TEST: "test.json"}


class MMSSL(Layout):
    name = "MMSSL"

    def detect(self, path: Path) -> bool:
        return (path / FILES[TRAIN]).is_file()

    def read(self, path: Path) -> Dataset:
        return folder_dataset(self.name, path, read_json_splits(path / FILES[TRAIN]))

    def write(self, data: Converted, folder: Path) -> None:
        write_json_splits(data, folder)
        # Its trainer reads the training split a second time, from here.
        write_pickle(data, TRAIN, folder / "train_mat", "csr")
        write_feature_files(data, folder)


def read_json_splits(train: Path) -> Interactions:
    """The interactions in `train`, and those of the held-out splits beside it."""
    paths = {TRAIN: train, **held_out_files(train)}
    found = Interactions.of_splits(train, {split: _pairs(path) for split, path in paths.items()})
    return replace(found, files=list(paths.values()))


def write_json_splits(data: Converted, folder: Path) -> None:
    for split, name in FILES.items():
        rows = data.split(split)
        lists: dict[int, list[int]] = {}
        for user, item in zip(rows["userID"].tolist(), rows["itemID"].tolist()):
            lists.setdefault(user, []).append(item)
        (folder / name).write_text(json.dumps(lists))


def _pairs(path: Path) -> tuple[np.ndarray, np.ndarray]:
    advice = 'It must map each user to a list of items, as in {"0": [3, 14]}.'
    with text_file(path) as file:
        try:
            lists = json.load(file)
        except (json.JSONDecodeError, RecursionError) as error:
            raise ImputationError(f"{path} is not JSON ({error}). {advice}") from error
    if not isinstance(lists, dict) or not all(isinstance(items, list) for items in lists.values()):
        raise ImputationError(f"{path} is not in MMSSL's form. {advice}")
    users = np.repeat(np.array(list(lists), object), [len(items) for items in lists.values()])
    return users, np.array([str(item) for items in lists.values() for item in items], object)
