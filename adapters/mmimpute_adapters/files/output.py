"""Output folders. One appears whole or not at all, and replaces nothing but our own untouched files."""

from __future__ import annotations

import json
import os
import reprlib
import zlib
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Iterable, Iterator

from mmimpute import ImputationError

from . import scratch

# Lists what we wrote in a folder, with a checksum for each file.
MANIFEST = ".mmimpute_files.json"
REPORT = "mmimpute_report.json"


def check_output(folder: Path, replace: bool = False, inputs: Iterable[Path] = ()) -> None:
    """Raise an error unless `output_folder` could make `folder` now. Call it before any long work.

    Parameters
    ----------
    folder : Path
    replace : bool
        Whether an earlier output of ours may be replaced.
    inputs : iterable of Path
        Files and folders that the output may neither hold nor lie in.
    """
    final = _real(folder)
    for given in inputs:
        # Both where a link stands and where it leads.
        for path in (_real(given), _real(given.parent) / given.name):
            if final == path or final in path.parents or path in final.parents:
                raise ImputationError(f"The output {folder} overlaps the input {given}. Choose a folder apart from it.")
    with scratch.writing(folder):
        if _exists(final):
            _check_replaceable(final, replace)


@contextmanager
def output_folder(folder: Path, replace: bool = False) -> Iterator[Path]:
    """Yield an empty folder to fill. It becomes `folder` only if the block ends without an error.

    Parameters
    ----------
    folder : Path
    replace : bool
        Whether an earlier output of ours may be replaced. One in which a file was added or changed never is.
    """
    check_output(folder, replace)
    final = _real(folder)
    with scratch.writing(folder):
        final.parent.mkdir(parents=True, exist_ok=True)
        stage = scratch.make_folder(".mmimpute-partial-", final.parent)
        new, old = stage / "new", stage / "old"
        try:
            new.mkdir()
            yield new
            manifest = {name: _checksum(new, name) for name in _contents(new)}
            (new / MANIFEST).write_text(json.dumps(manifest, indent=0))
            # Much may have happened since the first check.
            if _exists(final):
                _check_replaceable(final, replace, new)
                final.rename(old)
            try:
                new.rename(final)
            except OSError as error:
                if _exists(final):
                    raise ImputationError(f"Another run has just made {folder}. Choose another folder.") from error
                raise
        finally:
            if old.exists() and not final.exists():
                old.rename(final)
            scratch.remove(stage)


def _check_replaceable(folder: Path, replace: bool, new: Path | None = None) -> None:
    if not replace:
        raise ImputationError(f"{folder} exists. Choose another folder, or add --force to replace an earlier output.")
    if not folder.is_dir() or folder in (Path.cwd(), *Path.cwd().parents):
        raise ImputationError(f"{folder} is a file or holds the folder you are in. Choose another folder.")
    if (folder / MANIFEST).is_file():
        foreign = _differing_from_manifest(folder)
    elif (folder / REPORT).is_file():
        foreign = _differing_from_first_release(folder, new)
    else:
        foreign = sorted(os.listdir(folder))
    if foreign:
        shown = reprlib.Repr()
        shown.maxstring = 80
        raise ImputationError(
            f"{folder} is not replaced, because it holds files that mmimpute did not write or that have changed "
            f"since: {shown.repr(foreign)}. Choose another folder, or move or delete them yourself."
        )


def _differing_from_manifest(folder: Path) -> list[str]:
    manifest = {}
    with suppress(ValueError, TypeError):  # A damaged manifest vouches for nothing.
        manifest = dict(json.loads((folder / MANIFEST).read_text()))
    return [name for name in _contents(folder) if name not in manifest or manifest[name] != _checksum(folder, name)]


def _differing_from_first_release(folder: Path, new: Path | None) -> list[str]:
    """Version 0.1.0 kept no manifest, but wrote its report last. Its files are older, and we write them again."""
    finished = (folder / REPORT).stat().st_mtime_ns
    names = [name for name in _contents(folder) if name != REPORT]
    changed = [name for name in names if (folder / name).lstat().st_ctime_ns > finished]
    return changed or [name for name in names if new and not (new / name).exists()]


def _contents(folder: Path) -> list[str]:
    """Every file, link and folder below `folder`, by its path from there."""
    names = []
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        names.append(entry.name)
        if entry.is_dir(follow_symlinks=False):
            names += [f"{entry.name}/{name}" for name in _contents(Path(entry))]
    return [name for name in names if name != MANIFEST]


def _checksum(folder: Path, name: str) -> str:
    path = os.path.join(folder, name)
    if os.path.islink(path):
        return f"link to {os.readlink(path)}"
    if not os.path.isfile(path):
        return "folder"
    size = crc = 0
    with open(path, "rb", buffering=0) as file:
        for block in iter(lambda: file.read(2**16), b""):
            size, crc = size + len(block), zlib.crc32(block, crc)
    return f"{size} bytes, CRC-32 {crc:08x}"


def _real(path: Path) -> Path:
    """Unlike `Path.resolve`, this leaves a loop of links for the next system call to report."""
    return Path(os.path.realpath(path))


def _exists(path: Path) -> bool:
    """Unlike `Path.exists`, this raises the error of a path that cannot exist."""
    try:
        path.stat()
    except FileNotFoundError:
        return False
    return True
