"""From results files to tables: sort the trainings into experiments, choose by validation, and compare."""

from __future__ import annotations

import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterable, Sequence

import pandas as pd

from mmimpute import ImputationError

from .choosing import Choices, average, choose, direction, paired, setting_name
from .reading import LOG, read_rows
from .rows import GROUPS, SPLITS
from .tables import Table, ascending_shares, make_table, share_name, shared_scores
from .trainings import Experiment, Measure, read_trainings, sort_into_experiments

ROW_KINDS = ("method", "settings")


@dataclass
class Summary:
    """One experiment, with what validation chose in it and the tables that were asked for."""

    experiment: Experiment
    choices: Choices
    tables: list[Table]

    @property
    def notes(self) -> list[str]:
        notes = [*self.choices.notes, *(note for table in self.tables for note in table.notes)]
        if self.experiment.difference:
            example = self.experiment.trainings[0].settings
            notes.insert(0, f"These runs, such as {example}, met other data and do not compare with the others.")
        return list(dict.fromkeys(notes))

    def best_on_validation(self) -> list[str]:
        """For each hidden share with several methods, a sentence on the one that validation prefers."""
        valid, sentences = self.choices.valid, []
        for simulate in ascending_shares(share for _, share in self.choices.chosen):
            rivals = [
                candidate
                for (_, share), candidate in self.choices.chosen.items()
                if share == simulate and candidate.first.method != "truth"
            ]
            scores = shared_scores(*(paired(each.scores(valid), simulate) for each in rivals)) if rivals else []
            if len(rivals) > 1 and scores[0]:
                means = [(direction(valid.metric) or 1) * average(each) for each in scores]
                name = setting_name(rivals[means.index(max(means))].first)
                sentences.append(f"With {share_name(simulate)}, the best on validation is {name}.")
        return sentences


def make_summaries(
    paths: Sequence[Path], by: str = "method", choose_by: str | None = None, baseline: str | None = None
) -> list[Summary]:
    """A summary of each experiment in the results files, as yet without tables."""
    _check_word("The rows go by", by, ROW_KINDS)
    trainings = read_trainings(read_rows(paths))
    measures = list(trainings[0].places)
    if choose_by:
        validated = [each.metric for each in measures if (each.split, each.group) == ("valid", "all")]
        _check_word("The validation metrics in these runs are", choose_by.lower(), validated)
    summaries = []
    for experiment in sort_into_experiments(trainings):
        used = Counter(training.valid_metric for training in experiment.trainings if training.valid_metric)
        valid_metric = (choose_by or max(sorted(used), key=used.__getitem__, default=_usual_metric(measures))).lower()
        choices = choose(experiment.trainings, valid_metric, by)
        if len(used) > 1:
            choices.notes.append(f"The host chose these runs' epochs by different metrics: {', '.join(used)}.")
        summaries.append(Summary(experiment, choices, []))
    if baseline:
        rows = [row for summary in summaries for row, _ in summary.choices.chosen]
        _check_word("The baseline must be one of the rows", baseline, rows)
    return summaries


def add_tables(
    summaries: Sequence[Summary], metrics: Sequence[str], groups: Sequence[str], split: str, baseline: str | None
) -> None:
    """Give each summary a table for each metric and group. Without `metrics`, show the one that validation goes by."""
    _check_word("The splits are", split, SPLITS)
    recorded = summaries[0].experiment.trainings[0].places
    for group in groups:
        _check_word("The groups are", group, GROUPS)
    # Only the two groups have an exposure, so a metric need not exist in each of the groups, but in one of them.
    metrics = [metric.lower() for metric in metrics]
    in_any_group = [each.metric for each in recorded if each.split == split and each.group in groups]
    for metric in metrics:
        _check_word(f"The {split} metrics of {' or '.join(groups)} items in these runs are", metric, in_any_group)

    for group in groups:
        known = [each.metric for each in recorded if (each.split, each.group) == (split, group)]
        if not known:
            raise ImputationError(f"These runs have no {split} metrics of {group} items.")
        for summary in summaries:
            default = summary.choices.valid.metric
            if default not in known:
                default = _usual_metric(each for each in recorded if each.metric in known)
            for metric in [metric for metric in metrics or [default] if metric in known]:
                table = make_table(summary.choices, Measure(split, group, metric), baseline or "mean")
                if table.cells:
                    summary.tables.append(table)
                else:
                    summary.choices.notes.append(f"These runs have no {split} {metric} of {group} items.")


def summarise_results(
    *paths: str | os.PathLike[str],
    metric: str | Sequence[str] = (),
    group: str | Sequence[str] = "all",
    split: str = "test",
    by: str = "method",
    choose_by: str | None = None,
    baseline: str | None = None,
) -> pd.DataFrame:
    """The figures of `mmimpute report`, with a row for each cell of its tables.

    Parameters
    ----------
    *paths : str or path
        Results files, or their folders.
    metric : str or sequence of str, optional
        Such as `ndcg@20`. By default, the one that the host's validation goes by.
    group : str or sequence of str
        `all`, `imputed` or `observed`.
    split : str
        `test` or `valid`.
    by : str
        `method` gives each method's best setting, and `settings` gives every setting.
    choose_by : str, optional
        The validation metric that chooses. By default, the host's.
    baseline : str, optional
        The method that the others are tested against. By default, `mean`.
    """
    metrics, groups = ([names] if isinstance(names, str) else names for names in (metric, group))
    summaries = make_summaries([Path(path) for path in paths], by, choose_by, baseline)
    add_tables(summaries, metrics, groups, split, baseline)
    log_notes(summaries)
    return pd.DataFrame(records(summaries))


def log_notes(summaries: Iterable[Summary]) -> None:
    for summary in summaries:
        for note in summary.notes:
            LOG.warning("mmimpute, %s: %s", summary.experiment.title, note)


def records(summaries: Iterable[Summary]) -> list[dict[str, Any]]:
    """Every cell of every table, with all its figures."""
    return [
        {
            "dataset": cell.candidate.first.dataset,
            "model": cell.candidate.first.model,
            "conditions": summary.experiment.difference,
            **table.measure._asdict(),
            "method": cell.candidate.first.method,
            "simulate": simulate,
            "mean": cell.mean,
            "std": cell.std,
            "count": cell.count,
            "best": cell.best,
            "won_back": cell.won_back,
            "baseline": "" if cell.p is None else table.baseline,
            "p": cell.p,
            "p_holm": cell.corrected_p,
            "settings": cell.candidate.first.settings,
            "hyper": cell.candidate.hyper,
        }
        for summary in summaries
        for table in summary.tables
        for simulate in table.shares
        for cell in table.column(simulate).values()
    ]


def _usual_metric(measures: Iterable[Measure]) -> str:
    """For rows that do not say what validation went by: recall@20, or else another Recall, or else the first."""
    metrics = [measure.metric for measure in measures]
    return min(metrics, key=lambda metric: (metric != "recall@20", not metric.startswith("recall@")))


def _check_word(introduction: str, word: str, known: Sequence[str]) -> None:
    if word not in known:
        raise ImputationError(f"{introduction} {', '.join(list(dict.fromkeys(known))[:60]) or 'none'}, not '{word}'.")
