"""The layout of LATTICE and MICRO: MMSSL's JSON files in 5-core/, below the features."""

from __future__ import annotations

from pathlib import Path

from mmimpute import ImputationError

from .contract import Converted, Dataset, Layout
from .folders import folder_dataset, write_feature_files
from .mmrec import MMRec
from .mmssl import MMSSL, read_json_splits, write_json_splits


class Lattice(Layout):
    name = "LATTICE"

    def detect(self, path: Path) -> bool:
        # Folders made from LATTICE's for another host often still hold its 5-core/.
        return bool(_training_files(path)) and not (MMSSL().detect(path) or MMRec().detect(path))

    def read(self, path: Path) -> Dataset:
        found = _training_files(path)
        if len(found) > 1:
            raise ImputationError(
                f"{path} has several splits: {[each.parent.name for each in found]}. "
                "Name the files to read with --interactions and --features."
            )
        return folder_dataset(self.name, path, read_json_splits(found[0]))

    def write(self, data: Converted, folder: Path) -> None:
        (folder / "5-core").mkdir()
        write_json_splits(data, folder / "5-core")
        write_feature_files(data, folder)


def _training_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("*-core/train.json")) if folder.is_dir() else []
