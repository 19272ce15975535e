"""Opening a data set in any layout that the command line knows."""

from __future__ import annotations

from pathlib import Path
from typing import Mapping

from mmimpute import ImputationError

from ..files.interactions import Interactions
from ..files.output import REPORT
from ..files.side_files import side_files
from ..files.tables import read_interactions
from . import diffmm, elliot, mmssl
from .dataset import MISSED_IMAGES, Dataset, feature_files, list_missed_images, names_in_copy, read_catalogue
from .elliot import feature_folders, feature_keys

__all__ = [
    "Dataset",
    "feature_folders",
    "feature_keys",
    "list_missed_images",
    "names_in_copy",
    "open_dataset",
    "read_catalogue",
]


def open_dataset(path: Path) -> Dataset:
    """A folder in the layout of MMRec, MMSSL or DiffMM, or an Elliot config."""
    if path.is_file() and path.suffix.lower() in (".yml", ".yaml"):
        return elliot.open_config(path)
    if not path.is_dir():
        raise ImputationError(f"{path} is not a data set folder or an Elliot config. Check the path.")
    found = [*sorted(path.glob("[!.]*.inter")), *path.glob(mmssl.TRAIN), *path.glob(diffmm.TRAIN)]
    if len(found) != 1:
        raise ImputationError(
            f"{path} must hold one of NAME.inter (MMRec), {mmssl.TRAIN} (MMSSL) or {diffmm.TRAIN} (DiffMM), but "
            f"has {[each.name for each in found] or 'none'}. Name the files with --interactions and --features."
        )
    features = feature_files(path)
    layout, interactions, notes = _read(found[0])
    # The old list of missing images and an old report would both be untrue of a filled copy.
    leave = {*features.values(), path / MISSED_IMAGES, path / REPORT}
    copied = {str(each.relative_to(path)): each for each in side_files(path, leave)}
    return Dataset(layout, interactions, features, [path], {**copied, found[0].name: found[0]}, notes=notes)


def open_files(interactions: Path, features: Mapping[str, Path]) -> Dataset:
    _, pairs, notes = _read(interactions)
    return Dataset("files", pairs, features, [interactions], {interactions.name: interactions}, notes=notes)


def _read(path: Path) -> tuple[str, Interactions, list[str]]:
    if path.suffix == ".json":
        return "MMSSL", mmssl.read(path), []
    if path.suffix == ".pkl":
        return "DiffMM", diffmm.read(path), []
    interactions, has_split = read_interactions(path)
    note = f"{path.name} has no split column, so every interaction is taken as training."
    return "MMRec", interactions, [] if has_split else [note]
