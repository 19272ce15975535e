"""Elliot's layout: a config that names the splits and a folder of per-item files for each modality."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any, Iterable, Mapping

from mmimpute import ImputationError

from ..files.interactions import Interactions
from ..files.tables import read_columns, text_file
from ..hosts.config_line import KEY
from .dataset import Dataset, names_in_copy

# For each of Elliot's feature loaders, its keys and the modality that each names.
LOADERS = {
    "VisualAttribute": {
        "visual_features": "visual",
        "visual_pca_features": "visual_pca",
        "visual_feat_map_features": "visual_feat_map",
    },
    "TextualAttribute": {"textual_features": "textual"},
    "AudioAttribute": {"audio_features": "audio"},
}
_SPLITS = ("train_path", "validation_path", "test_path")


def feature_keys(entry: Mapping[str, Any]) -> dict[str, str]:
    """The feature keys that one `side_information` entry sets, each with its modality."""
    return {key: name for key, name in LOADERS.get(entry.get("dataloader", ""), {}).items() if entry.get(key)}


def feature_folders(entries: Iterable[Mapping[str, Any]]) -> dict[str, Path]:
    """Each modality's folder, from the entries of `side_information`."""
    folders: dict[str, Path] = {}
    loaders = set()
    for entry in entries:
        if entry.get("images_src_folder"):
            raise ImputationError(
                "Raw images (images_src_folder) cannot be imputed. Remove that key and use extracted "
                "visual_features, or remove the imputation line."
            )
        if feature_keys(entry) and entry["dataloader"] in loaders:
            raise ImputationError(f"side_information has two {entry['dataloader']} entries. Join them.")
        loaders.add(entry.get("dataloader"))
        folders.update({name: Path(entry[key]) for key, name in feature_keys(entry).items()})
    if not folders:
        raise ImputationError(
            "There are no features to impute. Under data_config, side_information must be a list with an entry "
            "such as {dataloader: VisualAttribute, visual_features: FOLDER}; the older mapping form cannot be used."
        )
    return folders


def open_config(path: Path) -> Dataset:
    import yaml

    with text_file(path) as file:
        try:
            config = yaml.safe_load(file)
            experiment = _anchored(config["experiment"], path.parent, str(config["experiment"]["dataset"]))
            data = experiment["data_config"]
            fixed = data["strategy"] == "fixed" and data["train_path"]
        except (yaml.YAMLError, KeyError, TypeError) as error:
            raise ImputationError(
                f"{path} is not an Elliot config ({type(error).__name__}: {error}). It needs experiment, with "
                "dataset and data_config."
            ) from error
    if not fixed:
        raise ImputationError(
            f"{path} splits its data at run time, so there is no training set to impute from yet. "
            "Use strategy: fixed, or add the imputation line and let Elliot impute each fold."
        )
    entries = data.get("side_information")
    entries = [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []
    features = feature_folders(entries)
    splits = {key: Path(data[key]) for key in _SPLITS if data.get(key)}
    tables = [read_columns(split, one_split=True) for split in splits.values()]
    interactions = Interactions.of_splits(splits["train_path"], [(each["user"], each["item"]) for each in tables])

    # The config of a copy names the files beside it.
    names = {**names_in_copy(splits), **names_in_copy(features)}
    data.update({key: f"./{names[key]}" for key in splits})
    for entry in entries:
        entry.update({key: f"./{names[name]}" for key, name in feature_keys(entry).items()})
    experiment = {key: value for key, value in experiment.items() if str(key).lower() != KEY}
    text = yaml.safe_dump({"experiment": {KEY: {"method": "mean", "detect": ["nan"]}, **experiment}}, sort_keys=False)
    reason = "# Nothing is left to fill. The imputation line keeps Elliot from mixing up the items' rows.\n"
    copied = {names[key]: split for key, split in splits.items()}
    return Dataset("Elliot", interactions, features, [path, *splits.values()], copied, {path.name: reason + text})


def _anchored(node: Any, folder: Path, dataset: str) -> Any:
    """`node` with its paths made absolute as Elliot would: {0} is the data set, and the config's folder the base."""
    if isinstance(node, dict):
        # Elliot takes its output folders from the working directory, and models' strings are not paths.
        kept = {key for key in node if key in ("models", "dataset") or str(key).startswith("path_output")}
        return {key: value if key in kept else _anchored(value, folder, dataset) for key, value in node.items()}
    if isinstance(node, list):
        return [_anchored(value, folder, dataset) for value in node]
    if not isinstance(node, str):
        return node
    text = node.replace("{0}", dataset).replace("{}", dataset)
    if text.startswith(".") or re.search(r"\D[\w-]+\.[\w-]+", text):
        return os.path.abspath(folder / text)
    return text
