"""A data set on disk, whatever its layout."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Mapping, Sequence

from mmimpute import ImputationError
from mmimpute.toolkit import Catalogue, modality_key

from ..files.id_lists import read_ids
from ..files.interactions import Interactions

# MMRec's preprocessing lists here the items whose image it replaced with the mean.
MISSED_IMAGES = "missed_img_itemIDs.csv"


@dataclass(frozen=True)
class Dataset:
    layout: str
    interactions: Interactions
    features: Mapping[str, Path]
    inputs: Sequence[Path]  # all that the user gave, which nothing may overwrite
    # What a copy holds besides the features, by name: files taken over, and files written anew.
    copied: Mapping[str, Path] = field(default_factory=dict)
    written: Mapping[str, str] = field(default_factory=dict)
    notes: Sequence[str] = ()


def read_catalogue(interactions: Interactions, features: Mapping[str, Path], n_items: int = 0) -> Catalogue:
    catalogue = interactions.catalogue(features, n_items)
    list_missed_images(catalogue, features)
    return catalogue


def list_missed_images(catalogue: Catalogue, features: Mapping[str, Path]) -> None:
    """Add to `catalogue` the items that a missed_img_itemIDs.csv beside the image features lists."""
    for name, path in features.items():
        if modality_key(name) == "image" and (path.parent / MISSED_IMAGES).is_file():
            catalogue.listed[name] = read_ids(path.parent / MISSED_IMAGES, [*catalogue.ids, *catalogue.other_ids])


def names_in_copy(features: Mapping[str, Path]) -> dict[str, str]:
    """Each modality keeps its file or folder name, unless two would then share one."""
    names = [path.name for path in features.values()]
    return {
        name: path.name if names.count(path.name) == 1 else f"{name}_{path.name}" for name, path in features.items()
    }


def feature_files(folder: Path) -> dict[str, Path]:
    found = {path.name[: -len("_feat.npy")]: path for path in sorted(folder.glob("[!.]*_feat.npy"))}
    if not found:
        raise ImputationError(
            f"{folder} has no MODALITY_feat.npy. Name the files with --interactions FILE --features NAME=PATH."
        )
    return found
