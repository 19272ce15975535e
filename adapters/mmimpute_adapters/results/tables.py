"""The figures of one table: methods by hidden shares, for one metric and group."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Iterable, Mapping, Sequence

import numpy as np

from .cells import shares_of
from .choosing import Candidate, Choices, average, direction, paired
from .significance import FEWEST_PAIRS, LEVEL, holm, paired_p
from .trainings import Measure, Repeat


@dataclass
class Cell:
    """One method at one hidden share."""

    candidate: Candidate
    pairs: Mapping[Repeat, float]  # the scores under keys that match between methods
    mean: float
    std: float | None  # None for a single repeat
    count: int
    best: bool = False
    won_back: float | None = None
    p: float | None = None
    corrected_p: float | None = None


@dataclass
class Table:
    measure: Measure
    cells: dict[tuple[str, str], Cell]  # by row and `simulate`
    baseline: str
    notes: list[str] = field(default_factory=list)

    @property
    def rows(self) -> list[str]:
        """In the order in which they were trained, but with `truth` last."""
        methods = {row: cell.candidate.first.method for (row, _), cell in self.cells.items()}
        return sorted(methods, key=lambda row: methods[row] == "truth")

    @property
    def shares(self) -> list[str]:
        return ascending_shares(simulate for _, simulate in self.cells)

    def column(self, simulate: str) -> dict[str, Cell]:
        return {row: cell for (row, share), cell in self.cells.items() if share == simulate}


def make_table(choices: Choices, measure: Measure, baseline: str) -> Table:
    """The scores of the chosen candidates. Each comparison uses only the repeats that both sides have."""
    table = Table(measure, {}, baseline)
    for (row, simulate), candidate in choices.chosen.items():
        scores = candidate.scores(measure)
        if scores:
            values = list(scores.values())
            std = float(np.std(values, ddof=1)) if len(values) > 1 else None
            table.cells[row, simulate] = Cell(candidate, paired(scores, simulate), average(values), std, len(values))
    for simulate in table.shares:
        _mark_best(table, simulate)
        _add_won_back(table, simulate)
    _add_tests(table)
    return table


def ascending_shares(shares: Iterable[str]) -> list[str]:
    return sorted(set(shares), key=lambda share: (sorted(shares_of(share)), list(shares_of(share).values())))


def share_name(simulate: str) -> str:
    """As in `10% hidden`, or `text 50% hidden`."""
    parts = [f"{name} {100 * share:g}%".strip() for name, share in shares_of(simulate).items()]
    return f"{', '.join(parts)} hidden" if simulate else "nothing hidden"


def shared_scores(*scores: Mapping[Repeat, float]) -> list[list[float]]:
    """Each of `scores` on the repeats that all of them have, in one order."""
    shared = sorted(set.intersection(*map(set, scores)))
    return [[each[repeat] for repeat in shared] for each in scores]


def _contestants(column: Mapping[str, Cell]) -> dict[str, Cell]:
    """`truth` is a reference, and no method that could win."""
    return {row: cell for row, cell in column.items() if cell.candidate.first.method != "truth"}


def _mark_best(table: Table, simulate: str) -> None:
    column = table.column(simulate)
    if len({frozenset(cell.pairs) for cell in column.values()}) > 1:
        table.notes.append(
            f"With {share_name(simulate)}, the rows do not all have the same seeds and folds. Each mean is over the "
            "row's own, and each comparison only over those that the compared rows share."
        )
    cells, sign = list(_contestants(column).values()), direction(table.measure.metric)
    scores = shared_scores(*(cell.pairs for cell in cells)) if cells else []
    if len(cells) > 1 and scores[0] and sign:
        means = [sign * average(each) for each in scores]
        for cell, mean in zip(cells, means):
            cell.best = mean == max(means)


def _add_won_back(table: Table, simulate: str) -> None:
    """The share of what `mean` loses against `truth` that each method wins back."""
    column, sign = table.column(simulate), direction(table.measure.metric)
    if not (simulate and sign and "mean" in column and "truth" in column):
        return
    rivals = [cell for row, cell in _contestants(column).items() if row != "mean"]
    mean, truth = column["mean"].pairs, column["truth"].pairs
    for cell in rivals:
        own, low, high = map(sum, shared_scores(cell.pairs, mean, truth))
        if sign * (high - low) > 1e-12:
            cell.won_back = (own - low) / (high - low)

    lows, highs = shared_scores(mean, truth)
    where = f"With {share_name(simulate)}, {table.measure.metric} of {table.measure.group} items"
    if rivals and lows and sign * (sum(highs) - sum(lows)) <= 1e-12:
        table.notes.append(f"{where} is no better for truth than for mean, so there is nothing to win back.")
    elif rivals and (paired_p(highs, lows) or 0) >= LEVEL:
        table.notes.append(f"{where} differs between truth and mean within noise, so the shares won back are rough.")


def _add_tests(table: Table) -> None:
    """Test each method against the baseline at the same share, and correct for all the tests of the table."""
    tested: list[tuple[Cell, float]] = []
    too_few: list[int] = []
    for simulate in table.shares:
        column = table.column(simulate)
        rivals = [cell for row, cell in _contestants(column).items() if row != table.baseline]
        if table.baseline not in column:
            if len(rivals) > 1:
                table.notes.append(f"Where {table.baseline} has no score, nothing is tested. Name another --baseline.")
            continue
        for cell in rivals:
            scores, baseline = shared_scores(cell.pairs, column[table.baseline].pairs)
            cell.p = paired_p(scores, baseline)
            if cell.p is not None:
                tested.append((cell, cell.p))
            elif len(scores) < FEWEST_PAIRS:
                too_few.append(len(scores))
            else:
                table.notes.append(f"A row that differs from {table.baseline} by the same in every repeat has no test.")
    for (cell, _), corrected in zip(tested, holm([p for _, p in tested])):
        cell.corrected_p = corrected
    if too_few:
        table.notes.append(_too_few_note(table.baseline, too_few, some_tested=bool(tested)))


def _too_few_note(baseline: str, counts: Sequence[int], some_tested: bool) -> str:
    return (
        f"There are too few repeats to test {'some rows ' if some_tested else ''}against {baseline}: "
        f"{max(counts)} with the same seeds and fold, where {FEWEST_PAIRS} are needed. Train with more seeds."
    )
