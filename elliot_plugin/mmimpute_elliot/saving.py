"""`save: DIR` in Elliot: one fold's splits, with a config that trains on them and the saved features again."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Mapping, Sequence

import numpy as np
import pandas as pd
import yaml

from mmimpute.toolkit import ItemId
from mmimpute_adapters.hosts import KEY
from mmimpute_adapters.layouts import feature_keys

CONFIG = "config.yml"
_SPLIT_FILES = {"train_path": "train.tsv", "validation_path": "val.tsv", "test_path": "test.tsv"}
# The saved data is filtered and split already, and its results must not mix with those of the run that saved it.
_LEFT_OUT = (KEY, "prefiltering", "splitting", "path_output_")


@dataclass(frozen=True)
class Fold:
    """One training set with its held-out sets."""

    number: int | None  # None if it is the only one
    data: Any  # Elliot's DataSet
    tables: Sequence[pd.DataFrame]  # of training, perhaps validation, and test. Only `save` needs and has them.

    def items(self) -> list[ItemId]:
        """The items that have a training interaction, in the order of Elliot's internal index."""
        return [self.data.private_items[index] for index in range(self.data.num_items)]


class Saver:
    """Writes folds of the experiment whose section of the config is `config`, and Elliot's reading of it `base`."""

    def __init__(self, base: Any, config: Mapping[str, Any]) -> None:
        self._base, self._config = base, config

    def write(self, folder: Path, fold: Fold, names: Mapping[str, str], seed: int | None) -> None:
        """Write the fold's splits and config into `folder`, where `names` are the modalities' folders.

        If the gaps followed a training seed, `seed` is that one.
        """
        splits = list(_SPLIT_FILES) if len(fold.tables) == 3 else ["train_path", "test_path"]
        for key, table in zip(splits, fold.tables):
            table.to_csv(folder / _SPLIT_FILES[key], sep="\t", header=False, index=False)

        # Elliot's reading has the paths made absolute.
        kept = {key: value for key, value in self._config.items() if not key.lower().startswith(_LEFT_OUT)}
        experiment = {key: _plain(getattr(self._base, key, value)) for key, value in kept.items()}
        sides = experiment["data_config"]["side_information"]
        for side in sides:
            side.update({key: f"./{names[name]}" for key, name in feature_keys(side).items()})
        paths = {key: f"./{_SPLIT_FILES[key]}" for key in splits}
        experiment["data_config"] = {"strategy": "fixed", **paths, "side_information": sides}
        if hasattr(fold.data, "test_mask"):
            _write_candidates(folder / "negative.tsv", fold)
            experiment["negative_sampling"] = {"strategy": "fixed", "files": "./negative.tsv"}
        if seed is not None:
            for params in experiment["models"].values():
                params["seed"] = seed

        line = {KEY: {"method": "mean", "detect": ["nan"]}}
        text = yaml.safe_dump({"experiment": {**line, **experiment}}, sort_keys=False)
        reason = "# Nothing is left to fill. The imputation line keeps Elliot from mixing up the items' rows.\n"
        (folder / CONFIG).write_text(reason + text, "utf-8")


def _write_candidates(path: Path, fold: Fold) -> None:
    """The items among which Elliot ranks for each user, in the form of its files of sampled negative items."""
    items = np.array([int(item) for item in fold.items()])
    with path.open("w") as file:
        for user, is_candidate in enumerate(fold.data.test_mask):
            print(f"({int(fold.data.private_users[user])},)", *items[is_candidate], sep="\t", file=file)


def _plain(node: Any) -> Any:
    """`node` with Elliot's namespaces turned back into mappings."""
    if isinstance(node, (dict, SimpleNamespace)):
        return {key: _plain(value) for key, value in (node if isinstance(node, dict) else vars(node)).items()}
    return [_plain(value) for value in node] if isinstance(node, (list, tuple)) else node
