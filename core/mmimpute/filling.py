"""One imputation from start to end: find the gaps, run the method, and write its values into a copy."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import Callable, Iterator, Sequence

import numpy as np

from .catalogue import Catalogue, complete_items, counts
from .errors import ImputationError
from .graph import Graph
from .kernel import Kernel
from .methods import METHODS
from .modality import Modality, float_dtype
from .propagation import propagate, unreached
from .running import Value, meanwhile, run_blocks
from .scores import Agreement
from .settings import Settings

# Makes the writable, C-ordered float copy of a modality's features that will be filled. A caller with no
# further use for the missing rows may give back the features themselves.
Copier = Callable[[str, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Outcome:
    """What happened to one modality."""

    signs: dict[str, int]  # how many items were missing, by sign
    unreached: int | None  # how many of them no neighbour reached, for the paper's graph methods
    agreement: float | None  # with the hidden truth, under `simulate`
    seconds: float


@dataclass(frozen=True)
class Result:
    """The complete features, and for each modality which rows were imputed and how it went."""

    features: dict[str, np.ndarray]
    missing: dict[str, np.ndarray]
    outcomes: dict[str, Outcome]
    settings: Settings
    kept: np.ndarray  # which items `features` has rows for: all of them, except under `drop`


class Filler:
    """Runs one method on any modality, with one kernel for them all."""

    def __init__(self, graph: Graph, settings: Settings, gaps: np.ndarray | None = None) -> None:
        """`gaps`, if known, are the only items that any modality will lack."""
        self._graph, self._settings, self._gaps, self._method = graph, settings, gaps, METHODS[settings.method]
        self._kernel: Kernel | None = None
        self.hops = settings.hops if "hops" in self._method.keys else 1
        self.unreached: int | None = None  # in the latest modality

    def each(self, work: Callable[[Modality], Value], modalities: Sequence[Modality]) -> list[Value]:
        """`work` on each modality, at once if that suits the method."""
        at_once = self._method.side_by_side and sum(each.missing.any() for each in modalities) > 1
        return list(run_blocks(work, modalities, "modalities") if at_once else map(work, modalities))

    def blocks(
        self, target: Modality, modalities: Sequence[Modality], hops: Sequence[int]
    ) -> Iterator[tuple[slice, np.ndarray]]:
        """Blocks of columns, each with the missing rows' values after each of `hops` rounds."""
        self.unreached = 0 if self._method.kernel else None
        if not target.missing.any():
            return
        if self._method.kernel:
            self._kernel = self._kernel or self._method.kernel(self._graph, self._settings, self._gaps)
            stranded = unreached(self._kernel, target.missing, hops)
            self.unreached = int(stranded[-1].sum())
            for columns, values in propagate(self._kernel, target, hops, self._settings.center):
                values[stranded] = target.mean[columns]
                yield columns, values
        elif self._method.fill:
            others = [other for other in modalities if other is not target]
            for columns, values in self._method.fill(target, others, self._graph, self._settings):
                yield columns, values[np.newaxis]


def fill(catalogue: Catalogue, settings: Settings, copy: Copier | None = None) -> Result:
    """Without `copy`, the result is in memory."""
    began = time.perf_counter()
    everything, dropping = np.ones(len(catalogue.ids), bool), settings.method == "drop"
    kept = complete_items(catalogue.signs(settings)) if dropping else everything
    copies = _copying({name: array[kept] if dropping else array for name, array in catalogue.features.items()}, copy)
    if settings.method == "none":
        return Result(copies(), dict.fromkeys(catalogue.features, ~everything), {}, settings, everything)

    signs = catalogue.signs(settings)
    modalities = catalogue.modalities(signs)
    filler = Filler(catalogue.graph, settings, np.flatnonzero(~complete_items(signs)))
    # Finding the gaps served all modalities alike.
    finding = (time.perf_counter() - began) / len(modalities)

    def fill_one(target: Modality) -> Outcome:
        name, started = target.name, time.perf_counter()
        agreement = Agreement(target, signs[name].get("simulate", ~everything) & (not dropping))
        for columns, (values,) in filler.blocks(target, modalities, [filler.hops]):
            if not np.isfinite(values).all():
                raise ImputationError(f"'{name}' has values too large for float32 arithmetic. Scale them down.")
            agreement.add(columns, values)
            _write(copies()[name].reshape(len(kept), -1), target, signs[name], columns, values)
        seconds = finding + time.perf_counter() - started
        return Outcome(counts(signs[name]), filler.unreached, agreement.value(), seconds)

    outcomes = dict(zip(signs, filler.each(fill_one, modalities)))
    return Result(copies(), {each.name: each.missing for each in modalities}, outcomes, settings, kept)


def _copying(features: dict[str, np.ndarray], copy: Copier | None) -> Callable[[], dict[str, np.ndarray]]:
    """A function that gives the copies. In memory, where a fault leaves no litter, they are made in the meantime."""
    if copy is None:
        return meanwhile(
            lambda: {name: np.array(each, float_dtype(each), order="C") for name, each in features.items()}
        )
    copies = {name: copy(name, each) for name, each in features.items()}
    return lambda: copies


def _write(out: np.ndarray, target: Modality, signs: dict[str, np.ndarray], columns: slice, values: np.ndarray) -> None:
    if out.dtype == np.float16:
        values = np.clip(values, np.finfo(np.float16).min, np.finfo(np.float16).max)
    # A row with NaN in only some cells keeps its other cells.
    rows = np.flatnonzero(signs.get("nan", []))
    given = target.values[rows, columns]
    intact = np.isfinite(given)
    out[target.missing, columns] = values
    if intact.any():
        out[rows, columns] = np.where(intact, given, out[rows, columns])
