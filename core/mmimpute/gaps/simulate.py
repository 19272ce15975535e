"""Rows that `simulate` hides. Users publish numbers that rest on these draws, so they must never change."""

from __future__ import annotations

from typing import Mapping

import numpy as np

from ..config.settings import Settings
from ..names import match_modality, modality_seed


def hidden_rows(observed: Mapping[str, np.ndarray], settings: Settings) -> dict[str, np.ndarray]:
    """For each modality, which of its `observed` rows to hide. A larger share hides the same items and more."""
    if isinstance(settings.simulate, tuple):
        shares = {match_modality(word, observed): share for word, share in settings.simulate}
        seed = settings.fixed_seed()
        return {name: _draw(observed[name], share, [seed, modality_seed(name)]) for name, share in shares.items()}
    if not settings.simulate:
        return {}
    has_every_modality = np.logical_and.reduce(list(observed.values()))
    return dict.fromkeys(observed, _draw(has_every_modality, settings.simulate, [settings.fixed_seed()]))


def _draw(candidates: np.ndarray, share: float, seed: list[int]) -> np.ndarray:
    shuffled = np.random.RandomState(seed).permutation(np.flatnonzero(candidates))
    hidden = np.zeros(len(candidates), bool)
    hidden[shuffled[: round(share * len(shuffled))]] = True
    return hidden
