"""Choosing settings without training: hide observed rows, and see which settings bring them back best."""

from __future__ import annotations

import time
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Iterator, Sequence

import numpy as np

from .config.settings import Settings
from .data.catalogue import Catalogue
from .data.modality import Copier, Modality, copy_in_memory
from .errors import ImputationError
from .filling import for_each_task
from .gaps import find_gaps
from .methods import METHODS
from .methods.contract import Method
from .methods.task import Task
from .parallel import progress
from .scores import Agreement

QUICK_METHODS = tuple(name for name, method in METHODS.items() if not method.trains)


@dataclass(frozen=True)
class Score:
    """How well one setting brought back the hidden rows.

    Attributes
    ----------
    settings : Settings
    hide : float
        The share of each modality's observed rows that was hidden.
    agreement : float
        The mean over modalities and seeds: 0 for mean fill and 1 for the truth.
    spread : float
        The standard deviation over seeds.
    modalities : dict of str to float
        Each modality's mean over seeds.
    seconds : float
        For one seed. Settings that differ only in `hops` share a run, and its time.
    """

    settings: Settings
    hide: float
    agreement: float
    spread: float
    modalities: dict[str, float]
    seconds: float


def rank(
    catalogue: Catalogue, sweep: Sequence[Settings], shares: Sequence[float], seeds: int, copy: Copier = copy_in_memory
) -> list[Score]:
    """A score for each setting and share: the shares ascending, and within each the best setting first."""
    # Settings that differ only in `hops` are one run, which is scored after each of those rounds.
    runs: dict[Settings, list[Settings]] = defaultdict(list)
    for settings in sweep:
        if not settings.implementation or settings.simulate or settings.save:
            raise ImputationError(
                f"{settings} cannot be evaluated. Name methods that fill rows, and set the share with 'hide'."
            )
        settings.check(catalogue.features)
        one_hop = {"hops": 1} if settings.implementation.takes_many_hops else {}
        run = replace(settings, parameters={**settings.parameters, **one_hop})
        runs[run].append(settings)

    scores: list[Score] = []
    # The widest graph comes first, since the narrower ones are cut from it.
    for run in progress(sorted(runs, key=_top_n, reverse=True), len(runs), "settings"):
        scores += _scores(catalogue, runs[run], shares, seeds, copy)
    return sorted(scores, key=lambda score: (score.hide, -score.agreement))


def _top_n(settings: Settings) -> int:
    top_n = settings.parameters.get("top_n")
    return top_n if isinstance(top_n, int) else 0


def _scores(
    catalogue: Catalogue, run: Sequence[Settings], shares: Sequence[float], seeds: int, copy: Copier
) -> Iterator[Score]:
    names = list(catalogue.features)
    for share in shares:
        began = time.perf_counter()
        by_seed = [_agreements(catalogue, run, share, seed, copy) for seed in range(seeds)]
        seconds = (time.perf_counter() - began) / seeds
        for settings, values in zip(run, np.array(by_seed).T):  # values has shape (modalities, seeds)
            by_modality = dict(zip(names, values.mean(axis=1).tolist()))
            yield Score(settings, share, float(values.mean()), float(values.mean(axis=0).std()), by_modality, seconds)


def _agreements(
    catalogue: Catalogue, run: Sequence[Settings], share: float, seed: int, copy: Copier
) -> list[list[float | None]]:
    """The agreement for each modality, and within it for each setting of the run."""
    first, method = run[0], run[0].implementation
    assert isinstance(method, Method)
    hiding = tuple((name, share) for name in catalogue.features)
    gaps = find_gaps(catalogue, replace(first, simulate=hiding, seed=seed))
    modalities = []
    for name in catalogue.features:
        if not gaps.hidden(name).any():
            raise ImputationError(f"A share of {share} hides no row of '{name}'. Raise 'hide'.")
        modalities.append(Modality(name, copy(name, catalogue.matrix(name)), gaps.missing(name)))

    def score(task: Task) -> list[float | None]:
        agreements = [Agreement(task.modality, catalogue.matrix(task.name), gaps.hidden(task.name)) for _ in run]
        if method.takes_many_hops:
            hops = [settings.parameters["hops"] for settings in run]
            blocks = method.blocks(task, {**first.parameters, "hops": hops}, leading=(len(hops),))
        else:
            blocks = ((columns, values[np.newaxis]) for columns, values in method.blocks(task, first.parameters))
        for columns, by_setting in blocks:
            for agreement, values in zip(agreements, by_setting):
                agreement.add(columns, values)
        return [agreement.value() for agreement in agreements]

    return for_each_task(score, method, modalities, catalogue, first.fixed_seed())
