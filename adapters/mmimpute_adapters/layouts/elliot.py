"""Elliot's layout: a config that names a table for each split, and a folder of per-item files for each modality."""

from __future__ import annotations

import os
import shlex
from pathlib import Path
from typing import Any, Sequence

import numpy as np
import yaml

from mmimpute import ImputationError

from ..files import names_in_copy, read_split_tables, side_files, write_items
from ..files.interactions import TEST, TRAIN, VALID
from ..hosts.config_line import KEY, slips
from .contract import Converted, Dataset, Layout
from .elliot_config import LOADERS, entries_of, feature_folders, feature_keys, one_path, read_experiment, with_dataset
from .slots import assign_slots, describe_slots

_SPLIT_KEYS = {TRAIN: "train_path", VALID: "validation_path", TEST: "test_path"}
_SPLIT_FILES = {TRAIN: "train.tsv", VALID: "val.tsv", TEST: "test.tsv"}
_SLOTS = ("visual", "textual", "audio")
_EXTERNAL_MODELS = "external/models/__init__.py"


class Elliot(Layout):
    name = "Elliot"
    needs_validation = False

    def detect(self, path: Path) -> bool:
        return _config_at(path) is not None

    def read(self, path: Path) -> Dataset:
        config = _config_at(path) or path
        experiment = read_experiment(config)
        data = experiment["data_config"]
        if data.get("strategy") != "fixed":
            raise ImputationError(
                f"{config} splits its data at run time, so there is no training set to impute from yet. "
                "Use strategy: fixed, or add the imputation line and let Elliot impute each fold."
            )
        entries = entries_of(data, "side_information")
        features = feature_folders(entries)
        splits = {split: one_path(data, key) for split, key in _SPLIT_KEYS.items() if split == TRAIN or data.get(key)}
        line = _take_line(experiment, config)

        def complete_copy(folder: Path, n_items: int) -> Sequence[str]:
            # The config of a copy names the files beside it.
            tables = {_SPLIT_KEYS[split]: table for split, table in splits.items()}
            names = {**names_in_copy(tables), **names_in_copy(features)}
            for key, table in tables.items():
                side_files.copy(table, folder / names[key])
                data[key] = f"./{names[key]}"
            for entry in entries:
                entry.update({key: f"./{names[name]}" for key, name in feature_keys(entry).items()})
            reason = "Nothing is left to fill. The imputation line keeps Elliot from mixing up the items' rows."
            _write_config(folder / config.name, reason, "{method: mean, detect: [nan]}", experiment)
            return []

        return Dataset(self.name, read_split_tables(splits), features, complete_copy, path, line=line)

    def write(self, data: Converted, folder: Path) -> None:
        paths = {}
        for split, name in _SPLIT_FILES.items():
            rows = data.split(split)
            if "timestamp" in rows:
                # Elliot tells the columns by their places, and takes an empty rating for 1.
                rows = rows.reindex(columns=["userID", "itemID", "rating", "timestamp"])
            if len(rows):
                rows.to_csv(folder / name, sep="\t", header=False, index=False)
                paths[_SPLIT_KEYS[split]] = f"./{name}"
        for name, values in data.features.items():
            # Here, a gap is an item without a file.
            items = np.flatnonzero(~data.gaps(name)).tolist()
            write_items(folder / name, values, [(item, f"{item}.npy") for item in items])
        comment = "FREEDOM is in Elliot's multimodal forks. For upstream Elliot, name one of its models, such as VBPR."
        _write_config(folder / f"{data.name}.yml", comment, data.line, _experiment(data, paths))

    def finish(self, data: Converted) -> str:
        code = f"from elliot.run import run_experiment; run_experiment({str(data.destination / f'{data.name}.yml')!r})"
        command = f'"{code}"' if not set(code) & set('"$`\\!') else shlex.quote(code)
        return f"{describe_slots(_slots(data))}To train, run this in Elliot's folder:\n  python -c {command}"


def _config_at(path: Path) -> Path | None:
    """`path` if it is a config, or the only config in a folder that has a training table."""
    if path.is_dir():
        configs = [*path.glob("[!.]*.yml"), *path.glob("[!.]*.yaml")]
        has_table = (path / _SPLIT_FILES[TRAIN]).is_file() and not any(path.glob("*.inter"))
        return configs[0] if has_table and len(configs) == 1 else None
    return path if path.suffix.lower() in (".yml", ".yaml") else None


def _take_line(experiment: dict[str, Any], config: Path) -> Any:
    """Remove the `imputation` line from `experiment`, and return its value."""
    for slip in slips(experiment, {"experiment": experiment}, "directly under 'experiment:'"):
        raise ImputationError(f"In {config}, {slip}")
    keys = [key for key in experiment if str(key).lower() == KEY]
    if len(keys) > 1:
        raise ImputationError(f"{config} has '{KEY}' twice, in different letter case. Remove one.")
    line = experiment.pop(keys[0]) if keys else None
    # As in a run of Elliot, a file under `missing` is sought beside the config first.
    for entry in line if isinstance(line, list) else [line]:
        lists = entry.get("missing") if isinstance(entry, dict) else None
        if not isinstance(lists, dict):
            continue
        for modality, ids in lists.items():
            if isinstance(ids, str):
                name = with_dataset(ids, str(experiment["dataset"]))
                lists[modality] = str(config.parent / name) if os.path.isfile(config.parent / name) else name
    return line


def _write_config(path: Path, comment: str, line: str, experiment: dict[str, Any]) -> None:
    whole = {"experiment": {KEY: yaml.safe_load(line), **experiment}}
    path.write_text(f"# {comment}\n{yaml.safe_dump(whole, sort_keys=False)}", "utf-8")


def _slots(data: Converted) -> dict[str, str]:
    return assign_slots("Elliot", data.features, _SLOTS)


def _experiment(data: Converted, split_paths: dict[str, str]) -> dict[str, Any]:
    slots = _slots(data)
    loader_of = {slot: loader for loader, keys in LOADERS.items() for slot in keys.values()}
    sides = [{"dataloader": loader_of[slot], f"{slot}_features": f"./{name}"} for slot, name in slots.items()]
    # Elliot's folder is the nearest one above that has external models, and otherwise the one that holds data/.
    above = [level for level, each in enumerate(data.destination.parents, 1) if (each / _EXTERNAL_MODELS).is_file()]
    freedom = {
        "meta": {"verbose": False, "validation_metric": "Recall@20"},
        "epochs": 200,
        "batch_size": 1024,
        "lr": 0.001,
        "factors": 64,
        # The forks read these three as Python text.
        "modalities": str(list(slots)),
        "loaders": str([side["dataloader"] for side in sides]),
        "mw": str([0.1, 0.9] if list(slots) == ["visual", "textual"] else [round(1 / len(slots), 2)] * len(slots)),
    }
    return {
        "dataset": data.name,
        "backend": "pytorch",
        "data_config": {"strategy": "fixed", **split_paths, "side_information": sides},
        "binarize": True,
        "top_k": 20,
        "evaluation": {"simple_metrics": ["Recall", "nDCG"]},
        "external_models_path": "../" * min(above, default=2) + _EXTERNAL_MODELS,
        "path_output_rec_result": "./results/{0}/recs",
        "path_output_rec_weight": "./results/{0}/weights",
        "path_output_rec_performance": "./results/{0}/performance",
        "models": {"external.FREEDOM": freedom},
    }
