"""The trainings in the rows, sorted into experiments within which they may be compared."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Dict, Hashable, Mapping, NamedTuple, Sequence

import numpy as np
import pandas as pd

from .cells import mapping_of
from .reading import codes, number_combinations
from .rows import SPLITS, TRAINING


class Repeat(NamedTuple):
    """What tells apart the trainings that are averaged."""

    mask_seed: str
    train_seed: str
    fold: str


class Measure(NamedTuple):
    """One kind of score."""

    split: str
    group: str
    metric: str


@dataclass
class Training:
    """One training: its cells in the results file, and its scores."""

    dataset: str
    model: str
    hyper: str
    method: str
    settings: str
    simulate: str
    repeat: Repeat
    valid_metric: str
    gaps: str
    held_out: Mapping[str, str]  # the fingerprint of each split that the training has
    places: Mapping[Measure, int]  # where each score stands in `values`
    values: np.ndarray

    def score(self, measure: Measure) -> float | None:
        value = float(self.values[self.places[measure]]) if measure in self.places else np.nan
        return value if -np.inf < value < np.inf else None


# What some trainings show of their data, such as the fingerprint of fold 2's test set.
Conditions = Dict[Hashable, object]


@dataclass
class Experiment:
    """Trainings of one model on one data set that met the same gaps and test set wherever seeds and fold agree."""

    conditions: Conditions = field(default_factory=dict)
    trainings: list[Training] = field(default_factory=list)
    difference: str = ""  # from the first experiment with the same data set and model

    @property
    def title(self) -> str:
        first = self.trainings[0]
        return f"{first.model} on {first.dataset}" + (f" ({self.difference})" if self.difference else "")


def read_trainings(rows: pd.DataFrame) -> list[Training]:
    """The trainings in what `read_rows` gave, in the order in which they ended."""
    _, first_rows, training = np.unique(rows["training"].to_numpy(), return_index=True, return_inverse=True)
    measure = number_combinations(codes(rows[name]) for name in Measure._fields)
    measures = rows.loc[~pd.Index(measure).duplicated(), list(Measure._fields)]
    places = {Measure(*cells): place for place, cells in enumerate(measures.itertuples(index=False))}
    values = np.full((len(first_rows), len(places)), np.nan)
    values[training, measure] = rows["value"]

    held_out: list[dict[str, str]] = [{} for _ in first_rows]
    for split in SPLITS:
        in_split = np.flatnonzero(rows["split"] == split)
        in_split = in_split[~pd.Index(training[in_split]).duplicated()]
        for number, fingerprint in zip(training[in_split].tolist(), rows["held_out"].iloc[in_split].tolist()):
            held_out[number][split] = fingerprint

    trainings = []
    cells = zip(*(rows[name].iloc[first_rows].tolist() for name in (*TRAINING, "valid_metric", "gaps")))
    for number, (dataset, model, hyper, method, settings, simulate, *repeat, valid_metric, gaps) in enumerate(cells):
        what = dataset, model, hyper, method, settings or method, simulate
        trainings.append(Training(*what, Repeat(*repeat), valid_metric, gaps, held_out[number], places, values[number]))
    return trainings


def sort_into_experiments(trainings: Sequence[Training]) -> list[Experiment]:
    """Put two trainings into one experiment only if nothing that they show of their data disagrees."""
    # A setting's trainings stay together for as long as they agree, since a single one shows little.
    stretches: dict[tuple[str, ...], list[Experiment]] = {}
    for training in trainings:
        own = stretches.setdefault((training.dataset, training.model, training.settings), [])
        conditions = _conditions(training)
        if not own or _disagreements(own[-1].conditions, conditions):
            own.append(Experiment())
        own[-1].conditions.update(conditions)
        own[-1].trainings.append(training)

    by_model: dict[tuple[str, ...], list[Experiment]] = {}
    # The settings that keep every item come first, so that they make the main table.
    for key in sorted(stretches, key=lambda key: stretches[key][0].trainings[0].method in ("drop", "none")):
        experiments = by_model.setdefault(key[:2], [])
        for stretch in stretches[key]:
            fitting = [each for each in experiments if not _disagreements(each.conditions, stretch.conditions)]
            if fitting:
                fitting[0].conditions.update(stretch.conditions)
                fitting[0].trainings += stretch.trainings
            else:
                stretch.difference = _difference(stretch, experiments)
                experiments.append(stretch)
    return [experiment for experiments in by_model.values() for experiment in experiments]


def _conditions(training: Training) -> Conditions:
    """Each key starts with the name of what differs if two trainings have other values for it."""
    fold, drops = training.repeat.fold, training.method == "drop"
    hiding = (training.simulate, training.repeat.mask_seed) if training.simulate else None
    conditions: Conditions = {("test", "items dropped"): drops}
    for split, fingerprint in training.held_out.items():
        if fingerprint:
            conditions[split, fold, hiding if drops else None] = fingerprint
    if "test" in training.held_out:
        conditions["test", "has folds"] = bool(fold)
    if training.gaps:
        conditions["gaps", fold, hiding] = training.gaps
    elif training.method != "none":
        keys = mapping_of(training.settings)
        conditions["gaps", "keys"] = repr([keys.get("missing"), keys.get("detect")])
    return conditions


def _disagreements(known: Conditions, new: Conditions) -> list[Any]:
    return [key for key, value in new.items() if known.get(key, value) != value]


def _difference(new: Experiment, earlier: Sequence[Experiment]) -> str:
    if not earlier:
        return ""
    kinds = {key[0] for key in _disagreements(earlier[0].conditions, new.conditions)}
    words = {"test": "other test set", "valid": "other validation set", "gaps": "other gaps"}
    difference = next(text for kind, text in words.items() if kind in kinds)
    n_alike = sum(each.difference.startswith(difference) for each in earlier)
    return f"{difference} {n_alike + 1}" if n_alike else difference
