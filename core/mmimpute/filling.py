"""Filling the gaps: copy the features, run the method on each modality, and write its rows into the copy."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Any, Callable, Mapping, Sequence, TypeVar

import numpy as np

from .config.settings import Action, Settings
from .data.catalogue import Catalogue
from .data.ids import ItemId
from .data.modality import Copier, Modality, copy_in_memory
from .errors import ImputationError
from .gaps import Gaps
from .gaps.values import rows_where
from .methods.contract import Method
from .methods.mean import mean
from .methods.task import Task
from .parallel import run_blocks
from .scores import Agreement

Value = TypeVar("Value")


@dataclass(frozen=True)
class Outcome:
    """What happened to one modality.

    Attributes
    ----------
    signs : dict of str to int
        How many items were missing for each reason.
    unreached : int or None
        For how many of them the method had nothing to go on, if it says so.
    agreement : float or None
        With the rows that `simulate` hid: 0 for the mean and 1 for the truth.
    seconds : float
    """

    signs: dict[str, int]
    unreached: int | None
    agreement: float | None
    seconds: float


@dataclass(frozen=True)
class Result:
    """The complete features, and for each modality which rows were imputed and how it went.

    Attributes
    ----------
    features : dict of str to array of shape (kept items, ...)
        `impute` gives each modality in the form in which it came, such as a DataFrame or a tensor.
    missing : dict of str to boolean array of shape (items,)
        Which rows were missing or hidden.
    outcomes : dict of str to Outcome
    settings : Settings
    kept : boolean array of shape (items,)
        Which items `features` has rows for: all of them, except under `drop`.
    hidden : dict of str to boolean array of shape (items,)
        Which of the missing rows `simulate` hid.
    ids : sequence of length items
        The item that each entry of `missing`, `hidden` and `kept` stands for, in ascending order.
    notes : mapping of str to sentences
        For each modality: the placeholders that were found and why, and the rows that may be one.
    """

    features: dict[str, Any]
    missing: dict[str, np.ndarray]
    outcomes: dict[str, Outcome]
    settings: Settings
    kept: np.ndarray
    hidden: dict[str, np.ndarray]
    ids: Sequence[ItemId]
    notes: Mapping[str, Sequence[str]]


def fill(catalogue: Catalogue, settings: Settings, gaps: Gaps, copy: Copier = copy_in_memory) -> Result:
    """Do what `settings` say about the `gaps` of `catalogue`.

    Parameters
    ----------
    catalogue : Catalogue
    settings : Settings
    gaps : Gaps
        What `find_gaps` gave for the same catalogue and settings.
    copy : Copier
        Makes each modality's copy, which may be a mapped file. By default it is in memory.
    """
    features, kept = catalogue.features, np.ones(len(catalogue.ids), bool)
    if settings.action is Action.DROP:
        kept = gaps.complete()
        features = {name: values[kept] for name, values in features.items()}
    copies = {name: copy(name, values) for name, values in features.items()}

    outcomes = {}
    if settings.fills:
        outcomes = _fill_copies(catalogue, settings, gaps, copies)
    elif settings.action is Action.DROP:
        outcomes = {name: Outcome(gaps.counts(name), None, None, gaps.seconds / len(copies)) for name in copies}
    missing = {name: gaps.missing(name) for name in copies}
    hidden = {name: gaps.hidden(name) for name in copies}
    return Result(copies, missing, outcomes, settings, kept, hidden, catalogue.ids, gaps.notes)


def for_each_task(
    work: Callable[[Task], Value], method: Method, modalities: Sequence[Modality], catalogue: Catalogue, seed: int
) -> list[Value]:
    """Do `work` on the task of each modality, all at once if that suits the `method`."""
    tasks = [
        Task(modality, [other for other in modalities if other is not modality], catalogue.graph, seed)
        for modality in modalities
    ]
    if method.modalities_at_once and sum(task.missing.any() for task in tasks) > 1:
        return list(run_blocks(work, tasks, "modalities"))
    return [work(task) for task in tasks]


def _fill_copies(
    catalogue: Catalogue, settings: Settings, gaps: Gaps, copies: dict[str, np.ndarray]
) -> dict[str, Outcome]:
    method = settings.implementation or mean
    is_truth = settings.action is Action.TRUTH
    outputs = {
        name: _Output(name, catalogue.matrix(name), copied, gaps, keep_hidden=is_truth)
        for name, copied in copies.items()
    }

    def fill_one(task: Task) -> Outcome:
        began, output = time.perf_counter(), outputs[task.name]
        if task.missing.any():
            for columns, values in method.blocks(task, settings.parameters):
                output.write(columns, values, settings.method)
            output.restore_intact_cells()
        agreement = 1.0 if is_truth and gaps.hidden(task.name).any() else output.agreement.value()
        seconds = gaps.seconds / len(outputs) + time.perf_counter() - began
        return Outcome(gaps.counts(task.name), task.unreached, agreement, seconds)

    modalities = [output.modality for output in outputs.values()]
    return dict(zip(outputs, for_each_task(fill_one, method, modalities, catalogue, settings.fixed_seed())))


class _Output:
    """The copy of one modality while it is filled. The hidden rows stay here, out of the method's reach."""

    def __init__(self, name: str, source: np.ndarray, copied: np.ndarray, gaps: Gaps, keep_hidden: bool) -> None:
        self._values = copied.reshape(source.shape)
        missing, hidden = gaps.missing(name), gaps.hidden(name)
        if keep_hidden:
            missing, hidden = missing & ~hidden, np.zeros_like(hidden)
        # A caller may have the features filled in place, which would erase the rows to be scored.
        if hidden.any() and np.may_share_memory(source, copied):
            source = source.copy()
        # A row with NaN in only some cells keeps its other cells.
        with_nan = gaps.reasons[name].get("nan", np.zeros_like(missing))
        self._partial_rows = rows_where(source, with_nan, lambda rows: np.isfinite(rows).any(axis=1))
        self._partial_values = source[self._partial_rows]
        self.modality = Modality(name, self._values, missing)
        self.agreement = Agreement(self.modality, source, hidden)

    def write(self, columns: slice, values: np.ndarray, method: str) -> None:
        self.agreement.add(columns, values)
        largest = np.finfo(self._values.dtype).max
        if self._values.dtype == np.float16:
            # A sum of large observed values can pass float16's small range.
            values = np.clip(values, -largest, largest)
        elif values.itemsize > self._values.itemsize and np.abs(values).max() > largest:
            raise ImputationError(f"The method {method} gave values too large for {self._values.dtype}. Check it.")
        self._values[self.modality.missing, columns] = values

    def restore_intact_cells(self) -> None:
        given, rows = self._partial_values, self._partial_rows
        self._values[rows] = np.where(np.isfinite(given), given, self._values[rows])
