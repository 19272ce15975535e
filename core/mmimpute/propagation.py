"""The rounds that all of the paper's graph methods share (Eq. 10).

Observed rows are reset after each round, so with K split into what missing rows take from observed rows
(outer) and from each other (inner), a round is  x <- outer @ observed + inner @ x.  The first term is the
same every time, and is computed once.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any, Iterator, Sequence

import numpy as np

from . import blocks, limits
from .kernel import Kernel, Moves
from .modality import ALL, Modality, Rows

# A multiplication in a sparse product takes as long as this many in a dense one.
SPARSE_COST = 11
# The most kernel entries that are held densely.
DENSE_CELLS = 2**26
# Fewer dense multiplications than this are not worth starting threads for.
THREADED_WORK = 10**9


@dataclass(frozen=True)
class _Plan:
    """The parts of K in their cheapest form, each a dense array or `Moves`."""

    sources: Rows  # the rows that `outer` reads
    outer: Any
    inner: Any
    staying: float  # K's weight on the identity, which `inner` leaves out


def propagate(
    kernel: Kernel, modality: Modality, hops: Sequence[int], center: bool
) -> Iterator[tuple[slice, list[np.ndarray]]]:
    """Yield blocks of columns, each with the missing rows' values after each of `hops` rounds."""
    plan = _plan(kernel, modality, max(hops))
    work = (_cost(plan.outer) + (max(hops) - 1) * _cost(plan.inner)) * modality.width
    # Narrow blocks keep a long product in cache; for a short one they only add calls.
    threaded = work > THREADED_WORK
    cuts = blocks.column_blocks(len(modality.missing), modality.width, None if threaded else 4 * blocks.COLUMN_BLOCK)
    results = blocks.run_blocks(
        partial(_rounds, plan, hops, center, unreached(kernel, modality.missing, hops)),
        [modality.columns(cut) for cut in cuts],
        modality.name,
        parallel=threaded,
        portable=isinstance(plan.outer, Moves),
    )
    for values, cut in zip(results, cuts):
        yield cut, values


def unreached(kernel: Kernel, missing: np.ndarray, hops: Sequence[int]) -> list[np.ndarray]:
    """For each of `hops`, which of the missing items no observed item reaches."""
    edges, reached = kernel.matrix[missing], ~missing
    steps = np.full(edges.shape[0], np.inf)
    # A series follows paths of any length in one round, though the longest carry no weight to speak of.
    lengths = [rounds if kernel.single_step else limits.HOPS for rounds in hops]
    for step in range(1, max(lengths) + 1):
        new = (edges @ reached.astype(np.float32) > 0) & np.isinf(steps)
        if not new.any():
            break
        steps[new] = step
        reached[missing] = np.isfinite(steps)
    return [steps > length for length in lengths]


def _plan(kernel: Kernel, modality: Modality, hops: int) -> _Plan:
    gaps, staying = np.flatnonzero(modality.missing), kernel.weights[0]
    sources: Rows = ALL
    if kernel.single_step:
        sources = np.setdiff1d(kernel.matrix[gaps].indices, gaps)
    outer, inner = Moves(kernel, gaps, sources), Moves(kernel, gaps, gaps)

    # The series can run for each feature column and round, or once for each missing item to form K's rows.
    n, m, width = len(modality.missing), len(gaps), modality.width
    all_rows = m * n <= min(_cost(outer), DENSE_CELLS)
    forming = m * _cost(inner) + width * (hops - 1) * m * m
    saved = width * ((hops - 1) * _cost(inner) + (_cost(outer) - m * n if all_rows else 0))
    if kernel.single_step or m * m > DENSE_CELLS or forming >= saved:
        return _Plan(sources, outer, inner, staying)

    transposed = Moves(Kernel(kernel.matrix.T.tocsr(), kernel.weights), ALL if all_rows else gaps, gaps)
    cuts = blocks.column_blocks(n, m)
    threaded = m * _cost(transposed) > THREADED_WORK
    formed = np.hstack(list(blocks.run_blocks(transposed.dense, cuts, f"{modality.name} kernel", parallel=threaded)))
    return _Plan(ALL, formed.T, formed[gaps].T, staying) if all_rows else _Plan(ALL, outer, formed.T, staying)


def _cost(part: Moves | np.ndarray) -> int:
    """The time to apply `part` to one column, in dense multiplications."""
    return SPARSE_COST * part.cost if isinstance(part, Moves) else part.size


def _rounds(
    plan: _Plan, hops: Sequence[int], center: bool, stranded: list[np.ndarray], block: Modality
) -> list[np.ndarray]:
    observed = block.centered(plan.sources)
    if not center:
        observed[~block.missing[plan.sources]] += block.mean
    values = constant = plan.outer @ observed
    del observed
    results = {}
    for done in range(1, max(hops) + 1):
        if done > 1:
            moved = plan.inner @ values
            moved += constant
            if plan.staying:
                moved += plan.staying * values
            values = moved
        if done in hops:
            results[done] = values + block.mean if center else values.copy()
            results[done][stranded[hops.index(done)]] = block.mean
    return [results[rounds] for rounds in hops]
