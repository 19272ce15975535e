"""Choosing a setting and the host's hyper-parameters by the mean validation score. Test scores never choose."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Callable, Collection, Hashable, Iterable, Sequence, TypeVar

from .cells import mapping_of
from .rows import mapping_text
from .trainings import Measure, Repeat, Training

Key = TypeVar("Key", bound=Hashable)

# Errors, popularity bias and unfairness, as Elliot and WarpRec name them.
LOWER_IS_BETTER = ("mae", "mse", "rmse", "arp", "popreo", "poprsp", "reo", "rsp", "usermad", "itemmad")
_NOT_PARAMETERS = ("method", "simulate", "missing", "detect")


def direction(metric: str) -> int:
    """1 if more of `metric` is better, -1 if less is, and 0 for exposure, which has no best."""
    name = metric.partition("@")[0].partition("_")[0].replace("rating", "").replace("ranking", "")
    return 0 if name == "exposure" else -1 if name in LOWER_IS_BETTER else 1


def average(values: Collection[float]) -> float:
    return math.fsum(values) / len(values)


@dataclass
class Candidate:
    """One setting at one of the host's grid points, with all of its repeats."""

    trainings: list[Training]
    hyper: str
    per_repeat: bool = False  # whether each repeat has a grid point of its own

    @property
    def first(self) -> Training:
        return self.trainings[0]

    @property
    def tested(self) -> set[Repeat]:
        return {training.repeat for training in self.trainings if "test" in training.held_out}

    def only(self, repeat: Repeat) -> Candidate:
        """The trainings behind one test score. A test without a fold may have had several validation folds."""
        own = [each for each in self.trainings if repeat in (each.repeat, each.repeat._replace(fold=""))]
        return Candidate(own, self.hyper)

    def scores(self, measure: Measure) -> dict[Repeat, float]:
        scores = [(training.repeat, training.score(measure)) for training in self.trainings]
        return {repeat: score for repeat, score in scores if score is not None}


@dataclass
class Choices:
    """The candidate that stands for each row and hidden share of a table."""

    valid: Measure
    chosen: dict[tuple[str, str], Candidate] = field(default_factory=dict)
    n_candidates: dict[tuple[str, str], int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def choose(trainings: Sequence[Training], valid_metric: str, by: str) -> Choices:
    """Choose among the `trainings` of one experiment, for each method or each setting, as `by` says."""
    choices = Choices(Measure("valid", "all", valid_metric))
    n_unfinished = 0

    def place(training: Training) -> tuple[str, str]:
        return training.method if by == "method" else setting_name(training), training.simulate

    for (row, simulate), rivals in grouped(trainings, place).items():
        candidates = [
            candidate
            for of_setting in grouped(rivals, lambda training: training.settings).values()
            for candidate in _candidates(of_setting, choices.valid)
        ]
        candidates = [candidate for candidate in candidates if candidate.tested] or candidates
        finished = _with_every_repeat(candidates, choices.valid)
        if finished:
            n_unfinished += len(candidates) - len(finished)
            choices.chosen[row, simulate] = best_on_validation(finished, choices.valid)
            choices.n_candidates[row, simulate] = len(finished)
        elif len(candidates) == 1:
            choices.chosen[row, simulate] = candidates[0]
        else:
            for candidate in candidates:
                choices.chosen[f"{setting_name(candidate.first)} {candidate.hyper}".strip(), simulate] = candidate

    if n_unfinished:
        choices.notes.append(
            f"Left out of the choice, for lack of seeds or folds that their rivals have: {n_unfinished:,} of the "
            "combinations of a setting and hyper-parameters."
        )
    if len(choices.chosen) > max(1, len(choices.n_candidates)):
        choices.notes.append(
            f"mmimpute chose no best setting where there is no validation {valid_metric}, since test scores never "
            "choose. Train with a validation split."
        )
    return choices


def best_on_validation(candidates: Sequence[Candidate], valid: Measure) -> Candidate:
    sign = direction(valid.metric) or 1
    # Ties go by name, so that the order of the files does not matter.
    ordered = sorted(candidates, key=lambda candidate: (candidate.first.settings, candidate.hyper))
    return max(ordered, key=lambda candidate: sign * average(candidate.scores(valid).values()))


def setting_name(training: Training) -> str:
    """The method and its parameters, as in `heat {hops: 2}`. The rows of a column all have the same gaps."""
    keys = {key: value for key, value in mapping_of(training.settings).items() if key not in _NOT_PARAMETERS}
    return f"{training.method} {mapping_text(keys)}".strip()


def grouped(trainings: Iterable[Training], key: Callable[[Training], Key]) -> dict[Key, list[Training]]:
    groups: dict[Key, list[Training]] = {}
    for training in trainings:
        groups.setdefault(key(training), []).append(training)
    return groups


def _candidates(trainings: Sequence[Training], valid: Measure) -> list[Candidate]:
    """One setting's grid points."""
    candidates = [Candidate(own, hyper) for hyper, own in grouped(trainings, lambda each: each.hyper).items()]
    tested = set().union(*(candidate.tested for candidate in candidates))
    if any(candidate.tested == tested for candidate in candidates):
        return candidates

    # A random search tries other points in each fold, and WarpRec tests only the winner of each seed. No point has
    # every repeat then, so each repeat's own validation has to choose.
    winners: list[Training] = []
    for repeat in sorted(tested):
        points = [candidate.only(repeat) for candidate in candidates if repeat in candidate.tested]
        validated = [point for point in points if point.scores(valid)]
        if not validated:
            return candidates
        winners += best_on_validation(validated, valid).trainings
    return [Candidate(winners, "the best of each seed and fold", per_repeat=True)]


def _with_every_repeat(candidates: Sequence[Candidate], valid: Measure) -> list[Candidate]:
    """The candidates with the largest set of validated repeats. One lucky seed must not beat a mean of three."""
    repeats = [frozenset(paired(candidate.scores(valid), candidate.first.simulate)) for candidate in candidates]
    counts = Counter(repeats)
    fullest = max(counts, key=lambda each: (len(each), counts[each], sorted(each)))
    return [candidate for candidate, own in zip(candidates, repeats) if own and own == fullest]


def paired(scores: dict[Repeat, float], simulate: str) -> dict[Repeat, float]:
    """The scores under keys that match between methods. Without `simulate`, a seed is the method's own affair."""
    if simulate:
        return scores
    shared: dict[Repeat, list[float]] = {}
    for repeat, score in scores.items():
        shared.setdefault(repeat._replace(mask_seed=""), []).append(score)
    return {repeat: average(values) for repeat, values in shared.items()}
