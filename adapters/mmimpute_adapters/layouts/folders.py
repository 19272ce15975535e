"""What the layouts share in which a data set is one folder, with a MODALITY_feat.npy for each modality."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Sequence

from mmimpute import ImputationError
from mmimpute.toolkit import id_key

from ..files import REPORT, Interactions, copy_to_file, side_files
from ..files.matrices import PACKED, SUFFIXES
from ..files.missed_images import MISSED_IMAGES
from .contract import Converted, Dataset

# Where a modality has several files, the first of these is read. A packed one is named so that it is not passed over.
_ENDINGS = [*SUFFIXES, ".zip", *(stem + packed for stem in (".npy", "", ".npy.tar", ".tar") for packed in PACKED)]
_FEATURE_FILE = re.compile(r"([^.].*)_feat(\..+)")


def folder_dataset(layout: str, folder: Path, interactions: Interactions) -> Dataset:
    """The data set in `folder`, with the feature files found there. A copy takes over the folder's other files."""
    files = _feature_files(folder)
    features = {name: paths[0] for name, paths in files.items()}
    notes = [
        f"{paths[0].name} is read, and {other.name} is neither read nor copied."
        for paths in files.values()
        for other in paths[1:]
    ]

    def complete_copy(target: Path, n_items: int) -> Sequence[str]:
        # The old list of missing images and an old report would both be untrue of a filled copy.
        leave = {*(path for paths in files.values() for path in paths), folder / MISSED_IMAGES, folder / REPORT}
        n_users = int(interactions.users.max()) + 1
        copied, left_out = side_files.files_to_copy(folder, {*leave, *interactions.files}, n_users, n_items)
        copied.update({str(path.relative_to(folder)): path for path in interactions.files})
        for name, source in copied.items():
            side_files.copy(source, target / name)
        return left_out

    return Dataset(layout, interactions, features, complete_copy, folder, notes=notes)


def write_feature_files(data: Converted, folder: Path) -> None:
    """Write a MODALITY_feat.npy for each modality of `data`."""
    for name, values in data.features.items():
        copy_to_file(folder / f"{name}_feat.npy", values)


def _feature_files(folder: Path) -> dict[str, list[Path]]:
    matches = filter(None, map(_FEATURE_FILE.fullmatch, os.listdir(folder)))
    known = [
        (found[1], _ENDINGS.index(found[2].lower()), found[0]) for found in matches if found[2].lower() in _ENDINGS
    ]
    files: dict[str, list[Path]] = {}
    for modality, _, name in sorted(known):
        files.setdefault(modality, []).append(folder / name)
    if not files:
        raise ImputationError(
            f"{folder} has no MODALITY_feat.npy. Name the files with --interactions FILE --features NAME=PATH."
        )
    return files


def _n_users(interactions: Interactions) -> int:
    """As a host counts them: by the largest id, if ids are numbers."""
    keys = [id_key(user) for user in interactions.user_ids]
    return max(len(keys), *(key + 1 for key in keys if isinstance(key, int)), 0)
