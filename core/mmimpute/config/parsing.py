"""The one parser of the `imputation` value, for the hosts, Python and the command line."""

from __future__ import annotations

import itertools
from typing import Any, Iterator, Mapping, Sequence

from .. import limits
from ..errors import ImputationError
from ..methods import METHODS
from ..methods.contract import Method
from ..methods.lookup import find_method
from ..names import match, simplified
from ..parameters import REQUIRED, Parameter, as_list, limited, scalar
from .settings import Action, Settings
from .shared_keys import SHARED_KEYS

# The words that stand where a method's name does, but name no method.
_ACTIONS = {action.value: action for action in Action if action is not Action.FILL}
_OFF = ("", "off", "false")


def parse(value: Any, folders: Sequence[object] = ()) -> list[Settings]:
    """The settings that `value` names, in order and without repeats.

    Parameters
    ----------
    value : str, callable, mapping, Settings, or a list of these
        The value of the `imputation` line.
    folders : sequence of paths
        Where to look for the file of a method such as 'mine.py:shrunk', before the working directory.

    Examples
    --------
    >>> parse(["mean", {"method": "Heat", "top-n": [10, 20]}])
    [mean, {method: heat, top_n: 10}, heat]
    """
    every = (settings for entry in _entries(value) for settings in _expand(entry, folders))
    return list(dict.fromkeys(limited(every)))


def parse_one(value: Any, folders: Sequence[object] = ()) -> Settings:
    """Like `parse`, where a sweep is an error."""
    sweep = parse(value, folders)
    if len(sweep) > 1:
        raise ImputationError(
            f"One setting is needed here, but these make {len(sweep)}. Give each key one value; "
            "to compare settings, use evaluate or a sweep in a host's config."
        )
    return sweep[0]


def parse_gap_keys(value: Any) -> dict[str, Any]:
    """The keys `missing` and `detect` of the first entry of `value`, as typed. No method is looked up or imported."""
    entry = _entries(value)[0]
    return {simplified(word): given for word, given in entry.items() if simplified(word) in ("missing", "detect")}


def with_keys(value: Any, keys: Mapping[str, Any]) -> list[Any]:
    """`value` with more `keys`, which replace its own. This is how Python and the command line give settings."""
    if not any(isinstance(entry, (Mapping, Settings)) for entry in as_list(value)):
        # As one entry, a key need only apply to some of the methods.
        return [{"method": value, **keys}]
    replaced = {simplified(key) for key in keys}
    return [
        {**{word: given for word, given in entry.items() if simplified(word) not in replaced}, **keys}
        for entry in _entries(value)
    ]


def parse_hiding(hide: Any, seeds: Any) -> tuple[list[float], int]:
    """The shares and the number of seeds that `evaluate` is given."""
    share = Parameter.number(0.3, "", lambda value: 0 < value < 1, "a share between 0 and 1, such as 0.3")
    count = Parameter.whole(3, "", 1, limits.SEEDS)
    return sorted(set(share.read("hide", hide))), max(count.read("seeds", seeds))


def _entries(value: Any) -> list[Mapping[Any, Any]]:
    """Each entry of the value as a mapping."""

    def as_mapping(entry: Any) -> Mapping[Any, Any]:
        if isinstance(entry, Settings):
            return {**entry.changed(), "method": entry.implementation or entry.method}
        if isinstance(entry, Mapping):
            return entry or {"method": None}
        return {"method": entry}

    return [as_mapping(entry) for entry in as_list(value)] or [{"method": None}]


def _expand(entry: Mapping[Any, Any], folders: Sequence[object]) -> Iterator[Settings]:
    """Every combination of one entry's methods and values."""
    named = [given for word, given in entry.items() if simplified(word) == "method"]
    if not named:
        raise ImputationError("The settings name no method. Add one, as in {method: heat, top_n: 30}.")
    methods = Parameter(None, "", lambda key, value: _method(value, folders)).read("method", named[0])
    given = _known_keys(entry, [method for method in methods if isinstance(method, Method)])

    used = {"method"}
    for method in methods:
        for settings in _grid(method, given):
            used.update(settings.used_keys())
            yield settings
    for key in given:
        if key not in used:
            raise ImputationError(
                f"'{key}' has no effect on {settings}. Remove it; "
                f"the keys that apply are: {', '.join(['method', *settings.used_keys()])}."
            )


def _method(value: Any, folders: Sequence[object]) -> Method | Action:
    word = simplified(scalar("method", value))
    if value is None or word in _OFF:
        return Action.NONE
    if word in _ACTIONS:
        return _ACTIONS[word]
    method = find_method(value, folders, other_words=_ACTIONS)
    for name in method.parameters:
        if simplified(name) in ("method", *SHARED_KEYS):
            raise ImputationError(
                f"{method.name} has a parameter '{name}', but that key belongs to all methods. Rename the "
                "parameter; the seed and the missing rows are in task.seed and task.missing."
            )
    return method


def _known_keys(entry: Mapping[Any, Any], methods: Sequence[Method]) -> dict[str, Any]:
    """`entry` with each key in its proper spelling."""
    # Our other methods' keys are known too, so that a misplaced one is not called a misspelling.
    declared = [name for method in (*METHODS.values(), *methods) for name in method.parameters]
    given: dict[str, Any] = {}
    for word, value in entry.items():
        key = match("key", word, ["method", *declared, *SHARED_KEYS])
        if key in given:
            raise ImputationError(f"The key '{key}' is given twice. Remove one.")
        given[key] = value
    return given


def _grid(method: Method | Action, given: Mapping[str, Any]) -> Iterator[Settings]:
    declared = method.parameters if isinstance(method, Method) else {}
    readers = {**{name: parameter.read for name, parameter in declared.items()}, **SHARED_KEYS}
    axes = {key: readers[key](key, value) for key, value in given.items() if key in readers}
    for values in limited(itertools.product(*axes.values())):
        yield _settings(method, dict(zip(axes, values)))


def _settings(method: Method | Action, point: Mapping[str, Any]) -> Settings:
    shared = {key: value for key, value in point.items() if key in SHARED_KEYS}
    if isinstance(method, Action):
        settings = Settings(method.value, **shared)
    else:
        parameters = {name: point.get(name, each.default) for name, each in method.parameters_given(point).items()}
        for name, value in parameters.items():
            if value is REQUIRED:
                raise ImputationError(f"{method.name} needs a value for '{name}'. Add that key to the settings.")
        settings = Settings(method.name, parameters, implementation=method, **shared)
    if settings.missing and "lists" not in settings.detect:
        raise ImputationError("'missing' lists items, but 'detect' leaves out 'lists'. Add it there.")
    return settings.without(*(key for key in shared if key not in settings.used_keys()))
