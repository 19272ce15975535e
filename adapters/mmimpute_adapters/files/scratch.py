"""Folders that belong to one process and go when it ends: overlays, and outputs not yet whole."""

from __future__ import annotations

import atexit
import errno
import os
import shutil
import signal
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Iterator

import numpy as np

from mmimpute import ImputationError
from mmimpute.toolkit import float_dtype, run_blocks, slices, workers

# Arrays larger than this live in a temporary file.
IN_MEMORY_BYTES = 2**30
# Unlinking a flushed file waits for the disk, so more threads than CPUs pay.
UNLINKING_THREADS = 8

_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_ADVICE: dict[int | None, str] = {
    **dict.fromkeys(_FULL, "Free some space, or choose another folder."),
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), "Check the permissions, or choose another folder."),
    errno.ENOENT: "If that is a broken link, mend or remove it.",
    errno.ELOOP: "A link on that path leads back to itself. Mend it, or choose another folder.",
    errno.ENAMETOOLONG: "Choose a shorter name.",
    errno.ENOTDIR: "A part of that path is a file. Choose another folder.",
}

# The process that made each folder. A forked worker inherits this table, but owns nothing in it.
_owners: dict[Path, int] = {}


def make_folder(prefix: str = "mmimpute-", parent: Path | None = None) -> Path:
    """A new private folder, by default in the temporary folder."""
    _catch_signals()
    with writing(parent or Path(tempfile.gettempdir())):
        folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent)).resolve()
    _owners[folder] = os.getpid()
    return folder


def remove(folder: Path, on_threads: bool = False) -> None:
    """`on_threads` is quicker for many files, but not safe at exit or in a signal handler."""
    if _owners.get(folder) == os.getpid():
        if on_threads:
            _unlink_files(folder)
        # After a signal, threads may still be writing there. Under another name they can add nothing.
        doomed = folder.with_name(f"{folder.name}-removed")
        with suppress(OSError):
            folder.rename(doomed)
        for each in (folder, doomed):
            shutil.rmtree(each, ignore_errors=True)
        _owners.pop(folder, None)


def _unlink_files(folder: Path) -> None:
    paths = [os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names]
    with workers(UNLINKING_THREADS), suppress(OSError):
        list(run_blocks(lambda block: list(map(os.unlink, paths[block])), slices(len(paths), 512), "cleaning up"))


@atexit.register
def remove_all() -> None:
    for folder in list(_owners):
        remove(folder)


def _catch_signals() -> None:
    """These signals skip `atexit`. A handler that the host or the user set decides for itself how to exit."""
    if threading.current_thread() is threading.main_thread():
        for name in ("SIGTERM", "SIGHUP"):
            if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
                signal.signal(getattr(signal, name), _terminate)


def _terminate(number: int, frame: object) -> None:
    remove_all()
    signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)
    # Process 1 of a container is not ended by a signal that it does not handle.
    os._exit(128 + number)


@contextmanager
def writing(place: Path) -> Iterator[None]:
    """Turn the system's errors while writing in `place` into messages with advice that fits the cause."""
    try:
        yield
    except OSError as error:
        advice = _ADVICE.get(error.errno, "Check that path.")
        if error.errno in _FULL and Path(tempfile.gettempdir()) in (place, place.parent):
            advice += " TMPDIR sets where temporary files go."
        raise ImputationError(f"Cannot write in {place}: {error}. {advice}") from error


def zeros(shape: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
    size = int(np.prod(shape, dtype=np.int64)) * dtype.itemsize
    if size <= IN_MEMORY_BYTES:
        return np.zeros(shape, dtype)
    with writing(Path(tempfile.gettempdir())), tempfile.TemporaryFile() as file:
        # Claimed now, a full disk is an error; claimed through the map, it would be a crash.
        if hasattr(os, "posix_fallocate"):
            os.posix_fallocate(file.fileno(), 0, size)
        return np.memmap(file, dtype, "w+", shape=shape)


def copy_of(name: str, features: np.ndarray) -> np.ndarray:
    copy = zeros(features.shape, float_dtype(features))
    copy[:] = features
    return copy
