"""Running a kernel's rounds on a modality: which form of the kernel is cheapest, and in what blocks."""

from __future__ import annotations

from dataclasses import replace
from typing import Iterator, Sequence

import numpy as np
import scipy.sparse as sp

from . import blocks, limits, running
from .kernel import Kernel, Moves
from .modality import ALL, Modality
from .rounds import SLACK, Part, Rounds

# A multiplication in a sparse product takes as long as this many in a dense one.
SPARSE_COST = 10
# The most kernel entries that are held densely.
DENSE_CELLS = 2**26


def propagate(
    kernel: Kernel, modality: Modality, hops: Sequence[int], center: bool
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield blocks of columns, each with the missing rows' values after each of `hops` rounds."""
    outer, inner = _parts(kernel, modality, max(hops))
    series = isinstance(outer, Moves)
    if sp.issparse(outer):
        # Only the missing rows are ever held.
        cuts = blocks.column_blocks(outer.shape[0], modality.width, modality.width)
    else:
        # Narrow blocks keep a series in cache, and dense products prefer wider ones.
        cuts = blocks.column_blocks(outer.shape[1], modality.width, blocks.COLUMN_BLOCK * (1 if series else 3))
    rounds = Rounds(outer, inner, kernel.moving, hops, center)
    results = running.run_blocks(rounds, [modality.columns(cut) for cut in cuts], modality.name, portable=series)
    for values, cut in zip(results, cuts):
        yield cut, values


def unreached(kernel: Kernel, missing: np.ndarray, hops: Sequence[int]) -> np.ndarray:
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
    return steps > np.array(lengths)[:, None]


def _parts(kernel: Kernel, modality: Modality, hops: int) -> tuple[Part, Part]:
    """M's missing rows in their cheapest form, and those rows' missing columns."""
    gaps, n = np.flatnonzero(modality.missing), len(modality.missing)
    if len(kernel.weights) == 1:
        rows = kernel.matrix[gaps]
        outer = rows.copy()
        outer.data[modality.missing[outer.indices]] = 0
        outer.eliminate_zeros()
        return outer.tocsc(), rows[:, gaps]
    if not _worth_forming(kernel, len(gaps), modality.width, hops):
        return Moves(kernel, gaps, ALL), Moves(kernel, gaps, gaps)

    transposed, formed = replace(kernel, matrix=kernel.matrix.T), np.empty((n, len(gaps)), kernel.matrix.dtype)

    def form(cut: slice) -> None:
        formed[:, cut] = transposed.columns(gaps[cut])

    # Two blocks at least, unless they would be too narrow to pay.
    widest = min(blocks.COLUMN_BLOCK, max(len(gaps) // 2 + 1, 2 * blocks.NARROWEST))
    list(running.run_blocks(form, blocks.column_blocks(n, len(gaps), widest), f"{modality.name} kernel"))
    return formed.T, formed[gaps].T


def _worth_forming(kernel: Kernel, gaps: int, width: int, hops: int) -> bool:
    """The series can run for each feature column and round, or once for each missing item to form M's rows."""
    n = kernel.matrix.shape[0]
    series = SPARSE_COST * kernel.matrix.nnz * (len(kernel.weights) - 1.5)
    # Each round's term is about the missing share of the last, and its series is shorter to match.
    lengths = np.maximum(1 - np.arange(hops) * np.log(gaps / n) / np.log(SLACK), 0)
    forming = gaps * series + width * gaps * (n + (np.count_nonzero(lengths) - 1) * gaps)
    return gaps * n <= DENSE_CELLS and forming < width * series * lengths.sum()
