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
import scipy.sparse as sp

from . import blocks, limits
from .kernel import Kernel
from .modality import ALL, Modality, Rows

# A multiplication in a sparse product takes as long as this many in a dense one.
SPARSE_COST = 10
# The most kernel entries that are held densely.
DENSE_CELLS = 2**26
# Fewer sparse multiplications than this are not worth starting threads for.
THREADED_WORK = 10**8


@dataclass(frozen=True)
class _Unformed:
    """K[rows][:, columns], applied through its series."""

    kernel: Kernel
    rows: np.ndarray
    columns: np.ndarray

    def __matmul__(self, values: np.ndarray) -> np.ndarray:
        return self.kernel.apply(self.columns, values)[self.rows]


def propagate(
    kernel: Kernel, modality: Modality, hops: Sequence[int], center: bool
) -> Iterator[tuple[slice, list[np.ndarray]]]:
    """Yield blocks of columns, each with the missing rows' values after each of `hops` rounds."""
    sources, outer, inner = _split(kernel, modality, max(hops))
    stranded = unreached(kernel, modality.missing, hops)
    dense = isinstance(outer, np.ndarray)
    cuts = blocks.column_blocks(len(modality.missing), modality.width, 1024 if dense else None)
    if sp.issparse(outer):
        work = (outer.nnz + (max(hops) - 1) * inner.nnz) * modality.width
    else:
        work = 0 if dense else kernel.degree * kernel.matrix.nnz * modality.width
    results = blocks.run_blocks(
        partial(_rounds, sources, outer, inner, hops, center, stranded),
        [modality.columns(cut) for cut in cuts],
        modality.name,
        parallel=work > THREADED_WORK,
        portable=not dense,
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


def _split(kernel: Kernel, modality: Modality, hops: int) -> tuple[Rows, Any, Any]:
    """The rows to read, and the cheapest form of the outer and the inner part of K."""
    gaps, observed = np.flatnonzero(modality.missing), np.flatnonzero(~modality.missing)
    if kernel.single_step:
        edges = kernel.matrix[gaps]
        sources = observed[np.bincount(edges.indices, minlength=edges.shape[1])[observed] > 0]
        return sources, edges[:, sources], edges[:, gaps]

    # The series can run once a missing item, to form K's rows, or once a feature column and round.
    n, m, width = len(modality.missing), len(gaps), modality.width
    run = SPARSE_COST * kernel.degree * kernel.matrix.nnz
    outer_is_dense = m * n <= min(run, DENSE_CELLS)
    formed = m * run + width * ((m * n if outer_is_dense else run) + (hops - 1) * m * m)
    if m * m > DENSE_CELLS or formed > width * hops * run:
        return observed, _Unformed(kernel, gaps, observed), _Unformed(kernel, gaps, gaps)

    kept: Rows = ALL if outer_is_dense else gaps
    transposed = Kernel(kernel.matrix.T.tocsr(), kernel.weights)
    parts = blocks.run_blocks(
        lambda cut: transposed.columns(gaps[cut])[kept],
        blocks.column_blocks(n, m),
        f"{modality.name} kernel",
        parallel=m * run > SPARSE_COST * THREADED_WORK,
    )
    rows = np.hstack(list(parts))
    if outer_is_dense:
        return ALL, rows.T, rows[gaps].T
    return observed, _Unformed(kernel, gaps, observed), rows.T


def _rounds(
    sources: Rows,
    outer: Any,
    inner: Any,
    hops: Sequence[int],
    center: bool,
    stranded: list[np.ndarray],
    block: Modality,
) -> list[np.ndarray]:
    observed = block.centered(sources)
    if not center:
        observed[~block.missing[sources]] += block.mean
    values = constant = outer @ observed
    del observed
    results = {}
    for done in range(1, max(hops) + 1):
        if done > 1:
            values = inner @ values
            values += constant
        if done in hops:
            results[done] = values + block.mean if center else values.copy()
            results[done][stranded[hops.index(done)]] = block.mean
    return [results[rounds] for rounds in hops]
