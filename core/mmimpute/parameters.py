"""A method's parameter: its default, its help text, and how the values that users type are read."""

from __future__ import annotations

import inspect
import itertools
import math
import re
import reprlib
from dataclasses import dataclass
from typing import Any, Callable, Iterable, Iterator, Sequence

from . import limits
from .errors import ImputationError
from .names import match, simplified

# The default of a parameter that has none.
REQUIRED = inspect.Parameter.empty

_RANGE = re.compile(r"(\d{1,12})\s*\.\.\s*(\d{1,12})(?:\s+by\s+([1-9]\d{0,11}))?")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def each_value(given: Any) -> Iterator[Any]:
    """The values in a list, in 'a,b,c', in 'first..last by step', or a lone value."""
    for part in given.split(",") if isinstance(given, str) else as_list(given):
        found = _RANGE.fullmatch(part.strip()) if isinstance(part, str) else None
        if found:
            yield from range(int(found[1]), int(found[2]) + 1, int(found[3] or 1))
        else:
            yield part


def is_list(value: Any) -> bool:
    return isinstance(value, (list, tuple, range, set, frozenset)) or getattr(value, "ndim", 0) == 1


def as_list(value: Any) -> Iterable[Any]:
    return value if is_list(value) else [value]


@dataclass(frozen=True)
class Parameter:
    """One key of the config line. Make it with `number`, `whole`, `boolean` or `choice`.

    Attributes
    ----------
    default
        The value that the method gets if the key is not given.
    help
        What it means, as the command line's help shows it.
    convert
        Takes the key and one typed value. It returns the value for the method, or raises `ImputationError`.
    split
        Takes what was typed, and yields each value of the sweep.
    """

    default: Any
    help: str
    convert: Callable[[str, Any], Any]
    split: Callable[[Any], Iterable[Any]] = each_value

    def read(self, key: str, given: Any) -> list[Any]:
        """The values that a sweep runs through."""
        values = limited(self.convert(key, value) for value in self.split(given))
        if not values:
            raise invalid(key, given, "one value or more")
        return values

    @classmethod
    def number(cls, default: float, help: str, accepts: Callable[[float], bool], expected: str) -> Parameter:
        """A number for which `accepts` is true. `expected` says the same in words, as in 'a number above 0'."""

        def convert(key: str, value: Any) -> float:
            if not accepts(_as_number(value)):
                raise invalid(key, value, expected)
            return _as_number(value)

        return cls(default, help, convert)

    @classmethod
    def whole(cls, default: int, help: str, lowest: int, highest: int) -> Parameter:
        """A whole number from `lowest` to `highest`."""
        expected = f"a whole number from {lowest} to {highest:,}"
        number = cls.number(default, help, lambda value: lowest <= value <= highest and value % 1 == 0, expected)
        return cls(default, help, lambda key, value: int(number.convert(key, value)))

    @classmethod
    def boolean(cls, default: bool, help: str) -> Parameter:
        """True or false."""

        def convert(key: str, value: Any) -> bool:
            if is_list(value) or simplified(value) not in _BOOLEANS:
                raise invalid(key, value, "true or false")
            return _BOOLEANS[simplified(value)]

        return cls(default, help, convert)

    @classmethod
    def choice(cls, words: Sequence[str], help: str) -> Parameter:
        """One of `words`, the first being the default."""
        return cls(words[0], help, lambda key, value: match(key, scalar(key, value), words))

    @classmethod
    def like(cls, default: Any) -> Parameter:
        """The parameter of an ordinary function, whose default is all that shows its type."""
        if isinstance(default, bool):
            return cls.boolean(default, "")
        if isinstance(default, (int, float)):
            number = cls.number(default, "", lambda value: not math.isnan(value), "a number")
            # People write `weight=1` for a parameter that takes 0.5 too.
            return cls(default, "", _whole_if_possible(number.convert)) if isinstance(default, int) else number
        if isinstance(default, str):
            return cls(default, "", lambda key, value: str(scalar(key, value)), as_list)
        if isinstance(default, (list, tuple)):
            return cls(tuple(default), "", _sequence, _each_sequence)
        return cls(default, "", _number_if_possible, as_list)


def limited(values: Iterable[Any]) -> list[Any]:
    """`values` as a list, unless there are more than a sweep may have."""
    taken = list(itertools.islice(values, limits.SWEEP + 1))
    if len(taken) > limits.SWEEP:
        raise ImputationError(f"The sweep has over {limits.SWEEP:,} settings, the limit. Use fewer values.")
    return taken


def invalid(key: str, value: Any, expected: str) -> ImputationError:
    return ImputationError(f"'{key}' must be {expected}, not {reprlib.repr(value)}.")


def scalar(key: str, value: Any) -> Any:
    """`value`, unless it is a collection. YAML anchors can nest those so deeply that printing one never ends."""
    if isinstance(value, dict) or is_list(value):
        raise invalid(key, value, "a single value")
    return value


def _as_number(value: Any) -> float:
    """NaN for what is not a number."""
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def _whole_if_possible(convert: Callable[[str, Any], float]) -> Callable[[str, Any], float]:
    def whole_or_not(key: str, value: Any) -> float:
        number = convert(key, value)
        return int(number) if number.is_integer() else number

    return whole_or_not


def _number_if_possible(key: str, value: Any) -> Any:
    """The command line gives every value as text, and PyYAML gives 1e-3 as text."""
    if not isinstance(value, str) or not math.isfinite(_as_number(value)):
        return scalar(key, value)
    return int(value) if value.strip().lstrip("-").isdigit() else float(value)


def _each_sequence(given: Any) -> Iterable[Any]:
    """Where one value is a list, such as the sizes of layers, it takes a list of lists to make a sweep."""
    return given if is_list(given) and any(map(is_list, given)) else [given]


def _sequence(key: str, value: Any) -> tuple[Any, ...]:
    return tuple(_number_if_possible(key, each) for each in limited(each_value(value)))
