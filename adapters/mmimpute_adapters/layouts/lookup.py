"""Finding a layout by its name or by the files on disk: one of ours, a user's class, or a package's entry point."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Mapping, Sequence

from mmimpute import ImputationError
from mmimpute.toolkit import entry_points, import_named

from ..files import Interactions, names_in_copy, read_interactions, side_files
from ..files.reading import reading, suffix_of
from .contract import Dataset, Layout
from .diffmm import DiffMM, read_pickles
from .elliot import Elliot
from .lattice import Lattice
from .mmrec import MMRec
from .mmssl import MMSSL, read_json_splits

ENTRY_POINT_GROUP = "mmimpute.layouts"
LAYOUTS: dict[str, Layout] = {each.name.lower(): each for each in (MMRec(), Elliot(), MMSSL(), DiffMM(), Lattice())}


def find_layout(word: str) -> Layout:
    """The layout that `word` names: one of ours, an entry point, 'file.py:Class' or 'package.module:Class'."""
    if word.lower() in LAYOUTS:
        return LAYOUTS[word.lower()]
    installed = _installed()
    if ":" not in word and word.lower() not in installed:
        raise ImputationError(
            f"Unknown layout '{word}'. Name one of {', '.join([*LAYOUTS, *installed])}, or your own as FILE.py:CLASS."
        )
    found = import_named(installed.get(word.lower(), word), kind="layout")
    if (
        not (isinstance(found, type) and issubclass(found, Layout) and hasattr(found, "name"))
        or found.__abstractmethods__
    ):
        raise ImputationError(
            f"{word} is not a layout. Name a subclass of mmimpute_adapters.layouts.Layout that has a name and the "
            "methods detect, read and write."
        )
    return found()


def open_dataset(path: Path, layout: Layout | None = None) -> Dataset:
    """The data set at `path`, in the given `layout` or else in the one that detects it."""
    with reading(path):
        path.stat()
        candidates = [layout] if layout else list(LAYOUTS.values())
        if not layout and not any(each.detect(path) for each in candidates):
            candidates += map(find_layout, _installed())
        found = [each for each in candidates if each.detect(path)]
        if len(found) > 1:
            names = " and ".join(each.name for each in found)
            raise ImputationError(f"{path} has the files of both {names}. Choose one with --layout.")
        if not found:
            raise ImputationError(
                f"{path} is not a data set in the layout of {' or '.join(each.name for each in candidates)}. "
                "Give its folder or its Elliot config, or name its files with --interactions and --features."
            )
        return found[0].read(path)


def open_files(interactions: Path, features: Mapping[str, Path]) -> Dataset:
    """The data set of loose files. A copy holds the file of each split beside the features."""
    pairs = _read_any(interactions)

    def complete_copy(folder: Path, n_items: int) -> Sequence[str]:
        for path in pairs.files:
            if path.name in names_in_copy(features).values():
                raise ImputationError(f"A copy cannot hold both {path} and features of that name. Rename one.")
            side_files.copy(path, folder / path.name)
        return []

    return Dataset("files", pairs, features, complete_copy)


def _read_any(path: Path) -> Interactions:
    if not os.path.isfile(path):
        raise ImputationError(f"There is no file of interactions at {path}. Check the path.")
    readers = {".json": read_json_splits, ".pkl": read_pickles}
    return readers.get(suffix_of(path), read_interactions)(path)


def _installed() -> dict[str, str]:
    return {point.name.lower(): point.value for point in entry_points(ENTRY_POINT_GROUP)}
