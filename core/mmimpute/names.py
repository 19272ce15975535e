"""How typed words are matched: case, '-' and '_' do not count, and some things have several names."""

from __future__ import annotations

import zlib
from typing import Iterable, Mapping

from .errors import unknown

_MODALITY_ALIASES = {"visual": "image", "vision": "image", "textual": "text"}


def plain(word: object) -> str:
    return str(word).strip().lower().replace("-", "").replace("_", "")


def match(kind: str, word: object, valid: Iterable[str], aliases: Mapping[str, str] = {}) -> str:
    """The one of `valid` that `word` spells. The keys of `aliases` are plain."""
    names = {plain(name): name for name in valid}
    found = {**aliases, **names}.get(plain(word))
    if found is None:
        raise unknown(kind, word, names.values())
    return found


def modality_key(name: str) -> str:
    """One spelling for all the names of a modality."""
    return _MODALITY_ALIASES.get(plain(name), plain(name))


def match_modality(word: str, modalities: Iterable[str]) -> str:
    names = {modality_key(name): name for name in modalities}
    if modality_key(word) not in names:
        raise unknown("modality", word, names.values())
    return names[modality_key(word)]


def modality_seed(name: str) -> int:
    """Gives each modality random draws of its own, whatever its spelling and its place among the others."""
    return zlib.crc32(modality_key(name).encode())
