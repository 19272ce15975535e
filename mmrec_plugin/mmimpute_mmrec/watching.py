"""Noticing which files of a folder a model looks for. Python has no event for that, so its functions are wrapped."""

from __future__ import annotations

import builtins
import functools
import io
import os
import threading
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Iterator

# The functions through which all others look for a file, or list a folder. Before Python 3.11, `Path` bypasses `os`.
_LOOKING = [(builtins, "open"), (io, "open"), (os, "open"), (os, "stat"), (os, "lstat"), (os, "access"), (Path, "stat")]
_LISTING = [(os, "listdir"), (os, "scandir"), (Path, "iterdir"), (Path, "glob"), (Path, "rglob")]

# It is given the absolute path, and whether that is being listed.
Watcher = Callable[[Path, bool], None]
_watchers: dict[str, Watcher] = {}
_thread = threading.local()


def watch(folder: Path, watcher: Watcher) -> None:
    """Call `watcher` just before anything in `folder` is opened, looked for or listed."""
    _wrap_file_functions()
    _watchers[os.path.join(folder, "")] = watcher


def stop_watching(folder: Path) -> None:
    _watchers.pop(os.path.join(folder, ""), None)


@contextmanager
def paused() -> Iterator[None]:
    """For our own use of a watched folder."""
    was_paused, _thread.paused = getattr(_thread, "paused", False), True
    try:
        yield
    finally:
        _thread.paused = was_paused


@functools.lru_cache(maxsize=None)
def _wrap_file_functions() -> None:
    for owner, name in _LOOKING + _LISTING:
        original = getattr(owner, name)
        watched = _watched(original, lists=(owner, name) in _LISTING)
        setattr(owner, name, watched)
        # `shutil` looks a function up in these sets to learn which arguments it takes.
        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if original in able:
                able.add(watched)


def _watched(original: Callable[..., Any], lists: bool) -> Callable[..., Any]:
    @functools.wraps(original)
    def call(*args: Any, **kwargs: Any) -> Any:
        path = args[0] if args else kwargs.get("file", kwargs.get("path"))
        if _watchers and isinstance(path, (str, bytes, os.PathLike)) and kwargs.get("dir_fd") is None:
            _tell(os.path.join(os.path.abspath(os.fsdecode(path)), ""), lists)
        return original(*args, **kwargs)

    return call


def _tell(path: str, lists: bool) -> None:
    for folder, watcher in list(_watchers.items()):
        if path.startswith(folder) and not getattr(_thread, "paused", False):
            with paused():
                watcher(Path(path), lists)
