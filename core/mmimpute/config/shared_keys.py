"""Reading the keys that all methods share. Each reader returns the values that a sweep runs through."""

from __future__ import annotations

import itertools
from typing import Any, Callable, KeysView, Mapping

from ..data.ids import ItemId
from ..data.python.kinds import has_ids, is_series
from ..errors import ImputationError
from ..names import match, modality_key, simplified
from ..parameters import Parameter, as_list, each_value, invalid, limited, scalar
from .settings import DETECTORS, HOST_SEED

_SHARE = Parameter.number(0.0, "", lambda share: 0 <= share < 1, "a share from 0 to below 1, such as 0.3")
_SEED_NUMBER = Parameter.whole(0, "", 0, 2**32 - 1)


def _missing(key: str, given: Any) -> list[Any]:
    is_unset = not hasattr(given, "ndim") and not given
    by_modality = _by_modality(key, {} if is_unset else given)
    return [tuple((name, _ids_or_file(key, ids)) for name, ids in by_modality.items())]


def _ids_or_file(key: str, given: Any) -> str | tuple[ItemId, ...]:
    """A file's name, item ids, or a mask as a tuple of booleans."""
    if isinstance(given, str) or hasattr(given, "__fspath__"):
        return str(given)
    values = _flat_list(given)
    if values and all(isinstance(value, bool) for value in values):
        mask = values
    else:
        ids = [_item_id(key, value) for value in values]
        # Nobody lists items 0 and 1 over and over.
        if len(ids) <= 2 or not set(ids) <= {0, 1}:
            return tuple(ids)
        mask = [bool(mark) for mark in ids]
    if is_series(given) and has_ids(given):
        return tuple(_item_id(key, item) for item in itertools.compress(given.index.tolist(), mask))
    return tuple(mask)


def _flat_list(given: Any) -> list[Any]:
    """The plain values in any one-dimensional collection, or in what `numpy.where` or `torch.nonzero` gives."""
    if isinstance(given, tuple) and len(given) == 1 and getattr(given[0], "ndim", 0) == 1:
        given = given[0]
    if getattr(given, "ndim", 0) == 2 and given.shape[1] == 1 and hasattr(given, "reshape"):
        given = given.reshape(-1)
    if hasattr(given, "tolist"):
        given = given.tolist()
    values = () if given is None else given if isinstance(given, KeysView) else as_list(given)
    return [value.item() if getattr(value, "ndim", None) == 0 else value for value in values]


def _item_id(key: str, value: Any) -> ItemId:
    if isinstance(value, str):
        return value
    is_whole = isinstance(value, int) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not is_whole:
        raise invalid(key, value, "item ids (whole numbers or names), a file of them, or a mask with one mark an item")
    return int(value)


def _detect(key: str, given: Any) -> list[Any]:
    words = [scalar(key, word) for word in each_value(given)]
    # A mean fill is one kind of placeholder.
    words = ["placeholder" if simplified(word) == "meanfill" else word for word in words]
    chosen = {match("sign", word, [*DETECTORS, "all"]) for word in words}
    return [tuple(name for name in DETECTORS if name in chosen or "all" in chosen)]


def _simulate(key: str, given: Any) -> list[Any]:
    if not isinstance(given, Mapping):
        return _SHARE.read(key, given)
    axes = {name: _SHARE.read(key, shares) for name, shares in _by_modality(key, given).items()}
    return limited(tuple(zip(axes, point)) or 0.0 for point in itertools.product(*axes.values()))


def _seed(key: str, value: Any) -> int | str:
    return HOST_SEED if simplified(scalar(key, value)) == HOST_SEED else _SEED_NUMBER.convert(key, value)


def _save(key: str, given: Any) -> list[Any]:
    if not (isinstance(given, str) or hasattr(given, "__fspath__")) or not str(given).strip():
        raise invalid(key, given, "the name of one folder")
    return [str(given)]


def _by_modality(key: str, given: Any) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise invalid(key, given, "given for each modality, as in {text: ...}")
    named = {modality_key(name): each for name, each in given.items()}
    if len(named) < len(given):
        raise ImputationError(f"'{key}' names one modality twice among {list(given)}. Remove one.")
    return {name: named[name] for name in sorted(named)}


SHARED_KEYS: dict[str, Callable[[str, Any], list[Any]]] = {
    "missing": _missing,
    "detect": _detect,
    "simulate": _simulate,
    "seed": Parameter(0, "", _seed).read,
    "save": _save,
}
