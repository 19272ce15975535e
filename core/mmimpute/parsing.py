"""The one parser of the `imputation` value, for both hosts, Python and the command line."""

from __future__ import annotations

import itertools
import math
import re
import reprlib
from typing import Any, Callable, Iterable, Iterator, Mapping

from . import limits
from .errors import ImputationError
from .methods import ALIASES, METHODS
from .names import match, modality_key, plain
from .settings import RELEASED_DEFAULTS, SIGNS, Settings

_RANGE = re.compile(r"(\d{1,12})\s*\.\.\s*(\d{1,12})(?:\s+by\s+([1-9]\d{0,11}))?")
_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}

# A reader turns a key and its value into the values that the grid runs through.
Reader = Callable[[str, Any], "list[Any]"]


def parse(value: Any) -> list[Settings]:
    """The settings that `value` names, in order and without repeats.

    >>> parse(["mean", {"method": "Heat", "top-n": [10, 20]}])
    [mean, {method: heat, top_n: 10}, heat]
    """
    entries = (list(value) if _is_list(value) else [value]) or [None]
    every = (settings for entry in entries for settings in _expand(entry))
    return list(dict.fromkeys(_limited(every)))


def parse_one(value: Any) -> Settings:
    sweep = parse(value)
    if len(sweep) > 1:
        raise ImputationError(
            f"One setting is needed here, but these make {len(sweep)}. Give each key one value; "
            "to compare settings, use evaluate or a sweep in a host's config."
        )
    return sweep[0]


def with_keys(value: Any, keys: Mapping[str, Any]) -> list[Any]:
    """`value` with more `keys`, which is how Python and the command line give settings."""
    entries = list(value) if _is_list(value) else [value]
    if any(isinstance(entry, Mapping) for entry in entries):
        return [{**(entry if isinstance(entry, Mapping) else {"method": entry}), **keys} for entry in entries]
    return [{"method": value, **keys}]


def parse_hiding(hide: Any, seeds: Any) -> tuple[list[float], int]:
    """The shares and the number of seeds that `evaluate` is given."""
    shares = _number(lambda share: 0 < share < 1, "a share between 0 and 1, such as 0.3")("hide", hide)
    return sorted(set(shares)), max(_whole(1, limits.SEEDS)("seeds", seeds))


def _expand(entry: Any) -> Iterator[Settings]:
    given = (entry or {"method": None}) if isinstance(entry, Mapping) else {"method": entry}
    axes: dict[str, list[Any]] = {}
    for word, value in given.items():
        key = match("key", word, READERS)
        if key in axes:
            raise ImputationError(f"The key '{key}' is given twice. Remove one.")
        axes[key] = READERS[key](key, value)
    if "method" not in axes:
        raise ImputationError("The settings name no method. Add one, as in {method: heat, top_n: 30}.")

    used = {"method"}
    for values in _limited(itertools.product(*axes.values())):
        point = dict(zip(axes, values))
        keys = Settings(**point).used_keys()
        used.update(keys)
        point = {key: value for key, value in point.items() if key in ("method", *keys)}
        settings = Settings(**{**(RELEASED_DEFAULTS if point.get("variant") == "released" else {}), **point})
        if settings.missing and "lists" not in settings.detect:
            raise ImputationError("'missing' lists items, but 'detect' leaves out 'lists'. Add it there.")
        yield settings
    for key in axes:
        if key not in used:
            raise ImputationError(
                f"'{key}' has no effect on {settings}. Remove it; "
                f"the keys that apply are: {', '.join(['method', *keys])}."
            )


def _limited(values: Iterable[Any]) -> list[Any]:
    taken = list(itertools.islice(values, limits.SWEEP + 1))
    if len(taken) > limits.SWEEP:
        raise ImputationError(f"The sweep has over {limits.SWEEP:,} settings, the limit. Use fewer values.")
    return taken


def _is_list(value: Any) -> bool:
    return isinstance(value, (list, tuple, range, set, frozenset)) or getattr(value, "ndim", 0) == 1


def _invalid(key: str, value: Any, expected: str) -> ImputationError:
    return ImputationError(f"'{key}' must be {expected}, not {reprlib.repr(value)}.")


def _each(value: Any) -> Iterator[Any]:
    """The values in a list, in 'a,b,c', in 'first..last by step', or a lone value."""
    for part in value if _is_list(value) else value.split(",") if isinstance(value, str) else [value]:
        found = _RANGE.fullmatch(part.strip()) if isinstance(part, str) else None
        if found:
            yield from range(int(found[1]), int(found[2]) + 1, int(found[3] or 1))
        else:
            yield part


def _axis(convert: Callable[[str, Any], Any]) -> Reader:
    def read(key: str, value: Any) -> list[Any]:
        values = _limited(convert(key, each) for each in _each(value))
        if not values:
            raise _invalid(key, value, "one value or more")
        return values

    return read


def _number(accepts: Callable[[float], bool], expected: str, kind: type = float) -> Reader:
    def convert(key: str, value: Any) -> Any:
        try:
            number = math.nan if isinstance(value, bool) else float(value)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not accepts(number):
            raise _invalid(key, value, expected)
        return kind(number)

    return _axis(convert)


def _whole(low: int, high: int) -> Reader:
    return _number(lambda n: low <= n <= high and n % 1 == 0, f"a whole number from {low} to {high:,}", int)


def _method(key: str, value: Any) -> str:
    return "none" if value is None or plain(value) in ("", "off", "false") else match(key, value, METHODS, ALIASES)


def _truth(key: str, value: Any) -> bool:
    if plain(value) not in _TRUTH:
        raise _invalid(key, value, "true or false")
    return _TRUTH[plain(value)]


def _by_modality(key: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise _invalid(key, value, "given for each modality, as in {text: ...}")
    named = {modality_key(name): each for name, each in value.items()}
    if len(named) < len(value):
        raise ImputationError(f"'{key}' names one modality twice among {list(value)}. Remove one.")
    return {name: named[name] for name in sorted(named)}


def _missing(key: str, value: Any) -> list[Any]:
    def ids(given: Any) -> Any:
        if isinstance(given, str) or hasattr(given, "__fspath__"):
            return str(given)
        listed = [] if given is None else list(given) if _is_list(given) else [given]
        listed = [each.item() if hasattr(each, "item") else each for each in listed]
        for each in listed:
            if isinstance(each, bool) or not (isinstance(each, (int, str)) or _is_whole(each)):
                raise _invalid(key, each, "item ids (whole numbers or names) or a file of them")
        return tuple(each if isinstance(each, str) else int(each) for each in listed)

    return [tuple((name, ids(given)) for name, given in _by_modality(key, value or {}).items())]


def _is_whole(value: Any) -> bool:
    return isinstance(value, float) and value.is_integer()


def _detect(key: str, value: Any) -> list[Any]:
    chosen = {match("sign", word, [*SIGNS, "all"]) for word in _each(value)}
    return [tuple(sign for sign in SIGNS if chosen & {sign, "all"})]


def _simulate(key: str, value: Any) -> list[Any]:
    shares = _number(lambda share: 0 <= share < 1, "a share from 0 to below 1, such as 0.3")
    if not isinstance(value, Mapping):
        return shares(key, value)
    axes = {name: shares(key, each) for name, each in _by_modality(key, value).items()}
    return _limited(tuple(zip(axes, point)) or 0.0 for point in itertools.product(*axes.values()))


READERS: dict[str, Reader] = {
    "method": _axis(_method),
    "top_n": _whole(1, limits.TOP_N),
    "hops": _whole(1, limits.HOPS),
    "time": _number(lambda time: 0 < time <= limits.TIME, f"a number above 0, up to {limits.TIME:g}"),
    "alpha": _number(lambda a: limits.MIN_ALPHA <= a < 1, f"a number from {limits.MIN_ALPHA} to below 1"),
    "center": _axis(_truth),
    "variant": _axis(lambda key, value: match(key, value, ["paper", "released"])),
    "missing": _missing,
    "detect": _detect,
    "simulate": _simulate,
    "seed": _whole(0, 2**32 - 1),
}
