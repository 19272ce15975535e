"""Finding the `imputation` line in a host's config. Hosts ignore unknown keys, so slips are caught here."""

from __future__ import annotations

import difflib
from typing import TYPE_CHECKING, Any, Iterator, Mapping, Sequence

from .patching import stop

if TYPE_CHECKING:
    from mmimpute import Settings

KEY = "imputation"


def read_sweep(
    section: Mapping[Any, Any], whole: Mapping[Any, Any], place: str, folders: Sequence[object] = ()
) -> list[Settings]:
    """The settings that `section` asks for, or none. A line anywhere else in the `whole` config is an error."""
    for owner, path, key in _keys(whole, ()):
        if not _means_imputation(key, owner[key]):
            continue
        if key.lower() != KEY:
            stop(f"the config has the key '{key}'. Did you mean '{KEY}'? It goes {place}.")
        if owner is not section:
            stop(f"'{'.'.join((*path, key))}' would not be read there. Move the line: it goes {place}.")
    values = [value for key, value in section.items() if str(key).lower() == KEY]
    if len(values) > 1:
        stop(f"the config has '{KEY}' twice, in different letter case. Remove one.")
    if not values:
        return []

    from mmimpute.toolkit import Action, parse

    sweep = parse(values[0], folders)
    return sweep if any(settings.action is not Action.NONE for settings in sweep) else []


def _keys(node: Any, path: tuple[str, ...]) -> Iterator[tuple[Mapping[Any, Any], tuple[str, ...], str]]:
    if len(path) > 8:  # YAML anchors can make a config contain itself
        return
    if isinstance(node, dict):
        for key, value in node.items():
            if isinstance(key, str):
                yield node, path, key
            if str(key).lower() != KEY:
                yield from _keys(value, (*path, str(key)))
    elif isinstance(node, list):
        for index, value in enumerate(node):
            yield from _keys(value, (*path, str(index)))


def _means_imputation(key: str, value: Any) -> bool:
    """Whether this is our line, even misspelt, and not a model's own key such as `imputation_rate: 0.3`."""
    if key.lower() == KEY:
        return True
    likeness = difflib.SequenceMatcher(None, key.lower(), KEY).ratio()
    if likeness < 0.6 or not value or not isinstance(value, (str, list, dict)):
        return False
    if likeness >= 0.9:
        return True
    if not key.lower().lstrip("m_").startswith(("imp", "inp")) and likeness < 0.8:
        return False

    from mmimpute import ImputationError
    from mmimpute.toolkit import Action, parse

    try:
        return any(settings.action is not Action.NONE for settings in parse(value))
    except ImputationError:
        return False
