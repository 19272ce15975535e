"""Choosing settings without training: hide observed rows, and see which settings bring them back best."""

from __future__ import annotations

import time
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Iterator, Mapping, Sequence

import numpy as np

from .catalogue import Catalogue
from .errors import ImputationError
from .filling import Filler
from .methods import METHODS
from .modality import Modality
from .running import progress
from .scores import Agreement
from .settings import Settings

QUICK_METHODS = tuple(name for name, method in METHODS.items() if (method.fill or method.kernel) and not method.learned)


@dataclass(frozen=True)
class Score:
    settings: Settings
    hide: float  # the share of each modality's observed rows that was hidden
    agreement: float  # the mean over modalities and seeds
    spread: float  # the standard deviation over seeds
    modalities: dict[str, float]  # each modality's mean over seeds
    seconds: float  # for one seed; settings that differ only in `hops` share a run, and its time


def rank(catalogue: Catalogue, sweep: Sequence[Settings], shares: Sequence[float], seeds: int) -> list[Score]:
    """A score for each setting and share: shares ascending, and within each the best first."""
    families: dict[Settings, list[Settings]] = defaultdict(list)
    for settings in sweep:
        if settings.method in ("drop", "none") or settings.simulate:
            raise ImputationError(
                f"{settings} cannot be evaluated. Name methods that fill rows, and set the share with 'hide'."
            )
        settings.check(catalogue.features)
        families[replace(settings, hops=1)].append(settings)
    scores: list[Score] = []
    # Widest graph first, since the narrower ones are cut from it.
    ordered = sorted(families.values(), key=lambda family: -family[0].top_n)
    for family in progress(ordered, len(ordered), "settings"):
        scores += _score(catalogue, family, shares, seeds)
    return sorted(scores, key=lambda score: (score.hide, -score.agreement))


def _score(catalogue: Catalogue, family: list[Settings], shares: Sequence[float], seeds: int) -> Iterator[Score]:
    filler = Filler(catalogue.graph, family[0])
    hops = [each.hops for each in family] if "hops" in METHODS[family[0].method].keys else [1]
    names = list(catalogue.features)
    for share in shares:
        began = time.perf_counter()
        values = np.empty((len(family), len(names), seeds))
        for seed in range(seeds):
            signs = catalogue.signs(replace(family[0], simulate=tuple((n, share) for n in names), seed=seed))
            hidden = {name: found["simulate"] for name, found in signs.items()}
            for name, rows in hidden.items():
                if not rows.any():
                    raise ImputationError(f"A share of {share} hides no row of '{name}'. Raise 'hide'.")
            values[:, :, seed] = _agreements(filler, catalogue.modalities(signs), hidden, hops)
        seconds = (time.perf_counter() - began) / seeds
        for settings, each in zip(family, values):
            by_modality = dict(zip(names, each.mean(axis=1).tolist()))
            yield Score(settings, share, float(each.mean()), float(each.mean(axis=0).std()), by_modality, seconds)


def _agreements(
    filler: Filler, modalities: Sequence[Modality], hidden: Mapping[str, np.ndarray], hops: Sequence[int]
) -> np.ndarray:
    """Shape (hops, modalities)."""

    def of(target: Modality) -> list[float | None]:
        agreements = [Agreement(target, hidden[target.name]) for _ in hops]
        for columns, rounds in filler.blocks(target, modalities, hops):
            for agreement, filled in zip(agreements, rounds):
                agreement.add(columns, filled)
        return [agreement.value() for agreement in agreements]

    return np.array(filler.each(of, modalities)).T
