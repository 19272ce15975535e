"""Noticing which files of a folder a model looks for. Python has no event for that, so its functions are wrapped."""

from __future__ import annotations

import builtins
import enum
import functools
import io
import os
import threading
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Iterator


class Use(enum.Enum):
    ASK = "ask whether it exists"
    OPEN = "open"
    LIST = "list"


# The functions through which all others use a file or a folder. Before Python 3.11, `Path` bypasses `os`.
_FUNCTIONS: dict[Use, list[tuple[object, str]]] = {
    Use.ASK: [(os, "stat"), (os, "lstat"), (os, "access"), (Path, "stat")],
    Use.OPEN: [(builtins, "open"), (io, "open"), (os, "open")],
    Use.LIST: [(os, "listdir"), (os, "scandir"), (Path, "iterdir"), (Path, "glob"), (Path, "rglob")],
}

# It is given an absolute path, and what is about to be done with it.
Watcher = Callable[[Path, Use], None]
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
    for use, functions in _FUNCTIONS.items():
        for owner, name in functions:
            original = getattr(owner, name)
            watched = _watched(original, use)
            setattr(owner, name, watched)
            # `shutil` looks a function up in these sets to learn which arguments it takes.
            for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids):
                if original in able:
                    able.add(watched)


def _watched(original: Callable[..., Any], use: Use) -> Callable[..., Any]:
    @functools.wraps(original)
    def call(*args: Any, **kwargs: Any) -> Any:
        path = args[0] if args else kwargs.get("file", kwargs.get("path"))
        if _watchers and isinstance(path, (str, bytes, os.PathLike)) and kwargs.get("dir_fd") is None:
            _tell(os.path.join(os.path.abspath(os.fsdecode(path)), ""), use)
        return original(*args, **kwargs)

    return call


def _tell(path: str, use: Use) -> None:
    for folder, watcher in list(_watchers.items()):
        if path.startswith(folder) and not getattr(_thread, "paused", False):
            with paused():
                watcher(Path(path), use)
