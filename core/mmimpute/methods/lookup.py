"""From what stands under `method` to the method: one of ours, a user's function, or a package's entry point."""

from __future__ import annotations

import importlib
import importlib.machinery
import sys
import zlib
from dataclasses import replace
from functools import lru_cache
from types import ModuleType
from typing import Any, Iterable, Sequence

from ..errors import ImputationError, unknown
from ..names import simplified
from . import METHODS
from .contract import Method, declare

ENTRY_POINT_GROUP = "mmimpute.methods"


def find_method(value: Any, folders: Sequence[object] = (), other_words: Iterable[str] = ()) -> Method:
    """The method that `value` names.

    Parameters
    ----------
    value : str or callable
        One of our names, 'file.py:function', 'package.module:function', an entry point's name, or the function.
    folders : sequence of paths
        Where to look for a file, before the working directory.
    other_words : iterable of str
        Further words that the caller accepts, for the error message.
    """
    if isinstance(value, Method):
        return value
    if callable(value):
        return declare()(value)
    text = str(value).strip()
    for method in METHODS.values():
        if simplified(text) in map(simplified, [method.name, *method.aliases]):
            return method
    if isinstance(value, str) and ":" in text:
        return _named(import_named(text, folders), text)

    installed = entry_points(ENTRY_POINT_GROUP)
    matches = {point.value: point for point in installed if simplified(point.name) == simplified(text)}
    if not matches:
        raise unknown("method", value, [*METHODS, *(point.name for point in installed), *other_words])
    if len(matches) > 1:
        raise ImputationError(f"Several packages have a method '{text}'. Name one of {sorted(matches)} in its place.")
    (point,) = matches.values()
    return _named(import_named(point.value, ()), point.name)


def _named(function: Any, name: str) -> Method:
    if not callable(function):
        raise ImputationError(f"{name} is a {type(function).__name__}, not a function. Name a function.")
    return replace(find_method(function), name=name)


def import_named(text: str, folders: Sequence[object] = (), kind: str = "method") -> Any:
    """What 'file.py:name' or 'package.module:name' names. `kind` says what it is, for error messages."""
    source, _, name = (part.strip() for part in text.rpartition(":"))
    found = _file_module(source, folders, kind) if source.lower().endswith(".py") else _package_module(source, kind)
    for attribute in name.split("."):
        if not hasattr(found, attribute):
            raise ImputationError(f"{source} has no '{name}'. Name what it defines, as in '{source}:my_{kind}'.")
        found = getattr(found, attribute)
    return found


def _package_module(name: str, kind: str) -> ModuleType:
    advice = f"Install its package, or name a file, as in 'mine.py:my_{kind}'."
    if not all(part.isidentifier() for part in name.split(".")):
        raise ImputationError(f"{name!r} is not the name of a module. {advice}")
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise ImputationError(f"The {kind}'s module {name} cannot be imported ({error}). {advice}") from error


def _file_module(name: str, folders: Sequence[object], kind: str) -> ModuleType:
    places = [f"{folder}/{name}" for folder in folders if not name.startswith("/")] + [name]
    for place in places:
        try:
            source = importlib.machinery.SourceFileLoader("", place).get_data(place)
        except (OSError, ValueError):
            continue
        return _executed(place, source)
    raise ImputationError(f"The {kind}'s file is not there: tried {' and '.join(places)}. Correct its path.")


@lru_cache(maxsize=None)
def _executed(path: str, source: bytes) -> ModuleType:
    """The file as a module. It runs again only once it has been edited, and leaves no __pycache__ beside it."""
    module = ModuleType(f"mmimpute_method_{zlib.crc32(path.encode() + source):08x}")
    module.__file__ = path
    sys.modules[module.__name__] = module  # Dataclasses and pickle look a module up by its name.
    folder = path.rpartition("/")[0] or "."
    sys.path.insert(0, folder)  # The file may import its neighbours.
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    finally:
        sys.path.remove(folder)
    return module


def entry_points(group: str) -> list[Any]:
    """The entry points that the installed packages declare in `group`."""
    metadata = importlib.import_module("importlib.metadata" if sys.version_info >= (3, 8) else "importlib_metadata")
    points = (point for package in metadata.distributions() for point in package.entry_points)
    return [point for point in points if point.group == group]
