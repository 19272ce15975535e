"""Our changes to MMRec's config, which the user's script may change too, or copy, at any time."""

from __future__ import annotations

from typing import Any, Iterable, Mapping


def change(config: Any, values: Mapping[str, object]) -> None:
    """Set `values` until `undo_changes`."""
    _changes(config).update({key: (config[key], value) for key, value in values.items()})
    config.final_config_dict.update(values)


def undo_changes(config: Any, keys: Iterable[str] | None = None) -> None:
    """Give `keys`, or all that we changed, the user's values again. What a script has set since stays."""
    changes = _changes(config)
    for key in set(changes).intersection(changes if keys is None else keys):
        theirs, ours = changes.pop(key)
        if config[key] == ours:
            config[key] = theirs


def _changes(config: Any) -> dict[str, tuple[object, object]]:
    # They are kept on the config, so that a copy of it can be put back too.
    return vars(config).setdefault("mmimpute_changes", {})
