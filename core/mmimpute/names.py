"""How typed words are matched: case, '-' and '_' do not count, and some things have several names."""

from __future__ import annotations

import zlib
from typing import Iterable

from .errors import unknown

_MODALITY_ALIASES = {"visual": "image", "vision": "image", "textual": "text"}


def simplified(word: object) -> str:
    """`word` in lower case, without '-' and '_'."""
    return str(word).strip().lower().replace("-", "").replace("_", "")


def match(kind: str, word: object, valid: Iterable[str]) -> str:
    """The one of `valid` that `word` spells. `kind` says what it is, for the error message."""
    names = {simplified(name): name for name in valid}
    if simplified(word) not in names:
        raise unknown(kind, word, names.values())
    return names[simplified(word)]


def modality_key(name: str) -> str:
    """One spelling for all the names of a modality: 'Visual' and 'vision' both give 'image'."""
    return _MODALITY_ALIASES.get(simplified(name), simplified(name))


def match_modality(word: str, modalities: Iterable[str]) -> str:
    """The one of `modalities` that `word` names."""
    names = {modality_key(name): name for name in modalities}
    if modality_key(word) not in names:
        raise unknown("modality", word, names.values())
    return names[modality_key(word)]


def modality_seed(name: str) -> int:
    """Gives each modality random draws of its own, whatever its spelling and its place among the others."""
    return zlib.crc32(modality_key(name).encode())
