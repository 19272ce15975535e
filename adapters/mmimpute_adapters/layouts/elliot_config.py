"""Reading an Elliot config: its feature folders, and its paths as Elliot resolves them."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any, Iterable, Mapping

import yaml

from mmimpute import ImputationError

from ..files.reading import text_file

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
# The keys of `experiment` that Elliot takes from the config's folder. Its output folders are not among them.
_PATH_KEYS = ("external_models_path", "external_posthoc_path", "path_logger_config", "path_log_folder")


def feature_keys(entry: Mapping[str, Any]) -> dict[str, str]:
    """The feature keys that one `side_information` entry sets, each with its modality."""
    loader = entry.get("dataloader")
    keys = LOADERS.get(loader, {}) if isinstance(loader, str) else {}
    return {key: name for key, name in keys.items() if entry.get(key)}


def feature_folders(entries: Iterable[Mapping[str, Any]]) -> dict[str, Path]:
    """Each modality's folder, from the entries of `side_information`."""
    folders: dict[str, Path] = {}
    loaders = []
    for entry in entries:
        if entry.get("images_src_folder"):
            raise ImputationError(
                "Raw images (images_src_folder) cannot be imputed. Remove that key and use extracted "
                "visual_features, or remove the imputation line."
            )
        if feature_keys(entry):
            if entry["dataloader"] in loaders:
                raise ImputationError(f"side_information has two {entry['dataloader']} entries. Join them.")
            loaders.append(entry["dataloader"])
        folders.update({name: one_path(entry, key) for key, name in feature_keys(entry).items()})
    if not folders:
        raise ImputationError(
            "There are no features to impute. Under data_config, side_information must be a list with an entry "
            "such as {dataloader: VisualAttribute, visual_features: FOLDER}; the older mapping form cannot be used."
        )
    return folders


def one_path(section: Mapping[str, Any], key: str) -> Path:
    value = section.get(key)
    if not isinstance(value, str) or "\0" in value:
        found = "it is not set" if value is None else f"it is a {type(value).__name__}"
        raise ImputationError(f"The config's {key} must be one path, but {found}. Write it as in `{key}: ./NAME`.")
    return Path(value)


def read_experiment(path: Path) -> dict[str, Any]:
    """The `experiment` section of the config at `path`, with its paths made absolute."""
    with text_file(path) as file:
        try:
            config = yaml.load(file, _Loader)
        except (yaml.YAMLError, RecursionError) as error:
            raise ImputationError(f"{path} is not YAML. Mend it:\n{error}") from error
    experiment = config.get("experiment") if isinstance(config, dict) else None
    if not (
        isinstance(experiment, dict)
        and isinstance(experiment.get("dataset"), (str, int))
        and isinstance(experiment.get("data_config"), dict)
    ):
        raise ImputationError(f"{path} is not an Elliot config. It needs experiment, with dataset and data_config.")

    def anchor(section: Any, keys: Iterable[str] | None = None) -> None:
        for key in (keys or section) if isinstance(section, dict) else ():
            if isinstance(section.get(key), str):
                section[key] = _anchored(section[key], path.parent, str(experiment["dataset"]))

    # Elliot looks for paths in these places only. Elsewhere, a value such as 0.3.1 stays as it is.
    anchor(experiment, _PATH_KEYS)
    for name in ("data_config", "splitting", "negative_sampling"):
        anchor(experiment.get(name))
    for name, key in (("data_config", "side_information"), ("evaluation", "complex_metrics")):
        for entry in entries_of(experiment.get(name), key):
            anchor(entry)
    return experiment


def entries_of(section: Any, key: str) -> list[dict[str, Any]]:
    """The mappings in the list under `key`."""
    entries = section.get(key) if isinstance(section, dict) else None
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def with_dataset(text: str, dataset: str) -> str:
    """In Elliot's paths, {0} stands for the data set's name."""
    return text.replace("{0}", dataset).replace("{}", dataset)


def _anchored(value: str, folder: Path, dataset: str) -> str:
    """Elliot takes for a path what starts with a dot or ends like a file name."""
    text = with_dataset(value, dataset)
    is_path = text.startswith(".") or re.search(r"\D[\w-]+\.[\w-]+", text)
    return os.path.abspath(folder / text) if is_path else text


class _Loader(yaml.SafeLoader):
    def flatten_mapping(self, node: Any) -> None:
        """Keep one copy of each merged key, as nested `<<` merges would otherwise multiply them."""
        super().flatten_mapping(node)
        node.value = list({id(key): (key, value) for key, value in reversed(node.value)}.values())[::-1]
