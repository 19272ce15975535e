"""Item graphs that a model caches under a path of its own, which the overlay cannot redirect."""

from __future__ import annotations

import os
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from mmimpute import ImputationError
from mmimpute_adapters.files import side_files

from .source import Source
from .watching import Use, stop_watching, watch


@contextmanager
def no_stray_caches(source: Source, overlay: Path) -> Iterator[None]:
    """While a model is built: refuse an old graph outside `overlay`, and leave no new one for a later run."""
    # A model asks whether its cache exists, but opens an input outright. This says whether each file did exist.
    asked_for: dict[Path, bool] = {}

    def notice(path: Path, use: Use) -> None:
        if use is Use.ASK and path not in asked_for and overlay not in path.parents:
            asked_for[path] = os.path.isfile(path)

    everything = Path(Path.cwd().anchor)
    watch(everything, notice)
    try:
        yield
    finally:
        stop_watching(everything)
        graphs = [path for path in asked_for if side_files.holds_item_graph(path, source.n_users, source.n_items)]
        for path in graphs:
            if not asked_for[path]:
                path.unlink()
    for path in graphs:
        if asked_for[path] and not source.names(path):
            raise ImputationError(
                f"{source.model} reads the item graph {path}, which may have been built from other features. If it is "
                f"a cache, delete it. If it is an input, name it in the config, as in `my_input: {path.name}`."
            )
