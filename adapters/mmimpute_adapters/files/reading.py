"""What every reader needs: opening text, optional libraries, and errors that name the file."""

from __future__ import annotations

import bz2
import gzip
import importlib
import io
import lzma
import zipfile
import zlib
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Callable, Iterator

from mmimpute import ImputationError


def zipped_file(path: Path) -> IO[bytes]:
    """The one file in a zip archive."""
    with zipfile.ZipFile(path) as archive:
        # macOS adds hidden files of its own.
        names = [name for name in archive.namelist() if not name.endswith("/") and Path(name).name[0] != "."]
        if len(names) != 1:
            raise ImputationError(f"{path} holds {len(names)} files. Unzip it, and name the one to read.")
        return archive.open(names[0])


_COMPRESSED: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": zipped_file,
}


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the errors of opening, unpacking and decoding `path` into messages."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise ImputationError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        if isinstance(error, OSError) and error.strerror:
            raise ImputationError(f"Cannot read {error.filename or path}: {error.strerror}. Check the path.") from error
        raise ImputationError(f"{path} is cut short or not a {path.suffix} file ({error}). Copy it again.") from error


@contextmanager
def text_file(path: Path) -> Iterator[IO[str]]:
    """Open UTF-8 text, which is compressed if its name says so."""
    unpack = _COMPRESSED.get(path.suffix.lower())
    with reading(path), io.TextIOWrapper(unpack(path) if unpack else path.open("rb"), encoding="utf-8-sig") as file:
        yield file


def suffix_of(path: Path) -> str:
    """The suffix that gives the format: '.csv' for both ratings.csv and ratings.CSV.gz."""
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path).suffix.lower()


def optional(module: str, purpose: str) -> Any:
    """Import a library that only an extra installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImputationError(f"{purpose} needs {module}. Install it with `pip install {module}`.") from error
