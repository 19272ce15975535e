"""Finding the `imputation` line in a host's config. Hosts ignore unknown keys, so slips are caught here."""

from __future__ import annotations

import difflib
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING, Any, Iterator, Mapping, Sequence

from .checkout import reads_key
from .patching import stop

if TYPE_CHECKING:
    from mmimpute import Settings

KEY = "imputation"


def read_sweep(
    section: object, whole: object, place: str, folders: Sequence[object] = (), source: Path | None = None
) -> list[Settings]:
    """The settings that the line asks for, or none. A line that is misspelt or in the wrong place stops the run.

    Parameters
    ----------
    section : mapping
        The part of the config in which the line belongs. Anything but a mapping has no line.
    whole : mapping
        The whole config, which may be `section` itself.
    place : str
        Where the line belongs, in words that end the sentence "It goes ...".
    folders : sequence of paths
        Where a user's `mine.py:method` is sought before the working directory.
    source : Path, optional
        The folder of the host's code. A key that this code reads is the host's own, however like ours it looks.
    """
    for slip in slips(section, whole, place, source):
        stop(slip)
    if not isinstance(section, Mapping):
        return []
    values = [value for key, value in section.items() if isinstance(key, str) and key.lower() == KEY]
    if len(values) > 1:
        stop(f"the config has '{KEY}' twice, in different letter case. Remove one.")
    return _parse(values[0], folders) if values else []


def slips(section: object, whole: object, place: str, source: Path | None = None) -> Iterator[str]:
    """A message for each key that is our line, but misspelt or misplaced. The parameters are those of `read_sweep`."""
    for owner, path, key in _keys(whole):
        is_line = owner is section and key.lower() == KEY
        if is_line or not _is_slip(key, owner[key], source):
            continue
        if key.lower() == KEY:
            yield f"'{path}{key}' would not be read there. Move the line: it goes {place}."
        else:
            yield f"the config has the key '{key}'. Did you mean '{KEY}'? It goes {place}."


def _parse(value: object, folders: Sequence[object] = ()) -> list[Settings]:
    from mmimpute.toolkit import Action, parse

    sweep = parse(value, folders)
    return sweep if any(settings.action is not Action.NONE for settings in sweep) else []


def _keys(config: object) -> Iterator[tuple[dict[Any, Any], str, str]]:
    """Each key of the config, with the mapping that has it and the path to that mapping."""
    # YAML anchors can repeat a part a billion times, or put it inside itself. Each part is visited once.
    waiting, seen = deque([(config, "")]), {id(config)}
    while waiting:
        node, path = waiting.popleft()
        children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
        for key, value in children:
            if isinstance(node, dict) and isinstance(key, str):
                yield node, path, key
            if isinstance(value, (dict, list)) and id(value) not in seen and str(key).lower() != KEY:
                seen.add(id(value))
                waiting.append((value, f"{path}{key}."))


def _is_slip(key: str, value: object, source: Path | None) -> bool:
    """Whether this is our line, misspelt or misplaced, and not a key of the host such as `imputation_rate: 0.3`."""
    try:
        return _looks_like_line(key.lower(), value) and not (source and reads_key(source, key))
    except Exception:  # What cannot be read as our line is not ours, and must not stop its program.
        return False


def _looks_like_line(key: str, value: object) -> bool:
    if key == KEY:
        return True
    if len(key) > 3 * len(KEY) or not isinstance(value, (str, list, dict)) or not value:
        return False
    likeness = difflib.SequenceMatcher(None, key, KEY).ratio()
    if likeness >= 0.9:
        return True
    starts_alike = key.lstrip("m_").startswith(("imp", "inp"))
    return likeness >= (0.6 if starts_alike else 0.8) and _names_a_method(value)


def _names_a_method(value: object) -> bool:
    # Parsing 'mine.py:shrunk' or 'package:name' would run that code, which must not happen just to judge a key.
    with_colon = [text for text in _texts(value) if ":" in text]
    return any(".py:" in text for text in with_colon) if with_colon else bool(_parse(value))


def _texts(value: object, depth: int = 3) -> Iterator[str]:
    """The texts in a value, as deep as a method's name can stand."""
    if isinstance(value, str):
        yield value
    elif depth and isinstance(value, (dict, list)):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part, depth - 1)
