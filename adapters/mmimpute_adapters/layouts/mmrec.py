"""MMRec's layout: a folder with one table, NAME.inter, and a matrix for each modality."""

from __future__ import annotations

import shlex
from pathlib import Path

import yaml

from mmimpute import ImputationError

from ..files import read_interactions, scratch
from .contract import Converted, Dataset, Layout
from .folders import folder_dataset, write_feature_files
from .slots import assign_slots, describe_slots

# Each is the start of a key SLOT_feature_file. Only some forks read audio.
_SLOTS = ("vision", "text", "audio")


class MMRec(Layout):
    name = "MMRec"

    def detect(self, path: Path) -> bool:
        return bool(_tables(path))

    def read(self, path: Path) -> Dataset:
        tables = _tables(path)
        if len(tables) > 1:
            raise ImputationError(
                f"{path} has several tables: {[table.name for table in tables]}. "
                "Name the files to read with --interactions and --features."
            )
        return folder_dataset(self.name, path, read_interactions(tables[0]))

    def write(self, data: Converted, folder: Path) -> None:
        data.table.to_csv(folder / f"{data.name}.inter", sep="\t", index=False)
        write_feature_files(data, folder)
        (folder / f"{data.name}.yaml").write_text(_config(data), "utf-8")

    def finish(self, data: Converted) -> str:
        """MMRec reads data sets from data/ and their configs from src/configs/dataset/, so the config goes there."""
        config = data.destination / f"{data.name}.yaml"
        source = data.destination.parent.parent / "src"
        installed = source / "configs" / "dataset" / config.name
        if data.destination.parent.name != "data" or not installed.parent.is_dir():
            step = f"Put the folder in MMRec's data/, and copy {config} to its src/configs/dataset/."
        elif installed.exists() and installed.read_bytes() != config.read_bytes():
            step = f"{installed} exists and was left as it is. To use the new config, copy {config} over it."
        else:
            if not installed.exists():
                with scratch.writing(installed.parent), installed.open("xb") as file:
                    file.write(config.read_bytes())
            step = f"The config is also in {installed}."
        train = f"To train, run this in MMRec's src/:\n  python main.py -m FREEDOM -d {shlex.quote(data.name)}"
        return f"{describe_slots(_slots(data))}{step}\n{train}"


def _tables(folder: Path) -> list[Path]:
    return sorted(folder.glob("[!.]*.inter")) if folder.is_dir() else []


def _slots(data: Converted) -> dict[str, str]:
    return assign_slots("MMRec", data.features, _SLOTS)


def _config(data: Converted) -> str:
    slots = _slots(data)
    keys = {
        "USER_ID_FIELD": "userID",
        "ITEM_ID_FIELD": "itemID",
        "field_separator": "\t",
        "inter_file_name": f"{data.name}.inter",
        # MMRec needs both of these keys, and passes over a file that is not there.
        "vision_feature_file": "image_feat.npy",
        "text_feature_file": "text_feat.npy",
        **{f"{slot}_feature_file": f"{name}_feat.npy" for slot, name in slots.items()},
        "user_graph_dict_file": "user_graph_dict.npy",
    }
    return f"imputation: {data.line}\n\n{yaml.safe_dump(keys, sort_keys=False, allow_unicode=True)}"
