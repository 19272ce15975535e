"""What else in a data set folder goes into an overlay or a copy: every input, and no cache.

Models save graphs built from the features beside the data, under names that ignore the features. One that
passed between runs would undo imputation, or contaminate a plain run.
"""

from __future__ import annotations

import os
import re
import shutil
from pathlib import Path
from typing import Collection, Iterator

_CACHE_WORDS = re.compile(r"adj(acency|s)?|knn|cached?|sims?|similarity")
# A folder with more files than this holds per-item data, such as raw images, and is passed on whole.
_COLLECTION = 1000
# A smaller file is copied, so that a model that saves over it cannot reach the user's folder.
_LINK_BYTES = 2**25


def is_cache(path: Path, named: Collection[str]) -> bool:
    """Torch files are caches unless the config has `named` them as inputs."""
    words = re.findall("[a-z]+", path.stem.lower())
    return any(map(_CACHE_WORDS.fullmatch, words)) or (path.suffix in (".pt", ".pth") and path.name not in named)


def side_files(folder: Path, leave: Collection[Path], named: Collection[str] = ()) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path in leave or not path.exists() or is_cache(path, named) or path.name.startswith("."):
            continue
        if path.is_dir() and len(os.listdir(path)) <= _COLLECTION:
            if path.resolve() not in (folder.resolve(), *folder.resolve().parents):
                yield from side_files(path, leave, named)
        else:
            yield path


def copy(source: Path, target: Path) -> None:
    """Copy the contents only: the source may be read-only, and the copy must not be."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        for child in source.iterdir():
            copy(child, target / child.name)
    else:
        shutil.copyfile(source, target)


def offer(source: Path, target: Path) -> None:
    """Make `source` readable at `target`, by a link if it is large and the file system has links."""
    if source.is_dir() or source.stat().st_size > _LINK_BYTES:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            return target.symlink_to(source, source.is_dir())
        except OSError:
            pass
    copy(source, target)
