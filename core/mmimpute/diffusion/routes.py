"""Running Eq. 10 on a modality by the cheapest of three routes, one block of columns at a time.

- If K is one sparse step, its missing rows are sparse too.
- If few items are missing, their rows of K are formed densely, and the rounds are dense products.
- Otherwise K is applied to the features as a series: see `series.py`.
"""

from __future__ import annotations

from functools import partial
from typing import Callable, Iterator, Sequence

import numpy as np

from .. import blocks, limits, parallel
from ..data.modality import ALL, Modality, Rows
from .kernel import Kernel
from .rounds import Matrix, rounds
from .series import TOLERANCE, SeriesRounds

# One multiplication in a sparse product takes as long as this many in a dense one.
SPARSE_COST = 10
# The most entries of K that are held densely.
DENSE_CELLS = 2**26
# A block of columns with fewer values than this would spend its time in Python.
SMALLEST_BLOCK_CELLS = 2**19

# Takes a block of columns and what was subtracted from them. It returns shape (hops, missing items, columns).
Route = Callable[[np.ndarray, np.ndarray], np.ndarray]


def propagate(
    kernel: Kernel, modality: Modality, hops: Sequence[int], center: bool
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield blocks of columns, each with the missing rows after each number of `hops`.

    Parameters
    ----------
    kernel : Kernel
    modality : Modality
    hops : sequence of int
    center : bool
        Whether to propagate the deviations from the mean, in place of the values.

    Yields
    ------
    columns : slice
    values : float32 array of shape (hops, missing items, columns)
    """
    missing, n_items = np.flatnonzero(modality.missing), len(modality.missing)
    widest = blocks.COLUMN_BLOCK
    route: Route
    if kernel.is_one_step:
        rows = kernel.matrix[missing]
        is_neighbour = np.bincount(rows.indices, minlength=n_items) > 0
        sources: Rows = np.flatnonzero(is_neighbour & ~modality.missing)
        route = partial(_after_hops, rows[:, sources], rows[:, missing], hops)
        rows_read = int(np.count_nonzero(is_neighbour | modality.missing))
        widest = max(SMALLEST_BLOCK_CELLS // rows_read, widest)
    elif _dense_rows_are_cheaper(kernel, len(missing), modality.width, max(hops)):
        rows = _dense_rows(kernel, missing, modality.name)
        # The missing rows of X are zero, so it is quicker to leave them in the first product.
        route, sources = partial(_after_hops, rows, rows[:, missing], hops), ALL
    else:
        route, sources = SeriesRounds(kernel, missing, hops), ALL

    cuts = blocks.column_blocks(n_items, modality.width, widest)
    work, parts = partial(_run, route, sources, center), [modality.columns(cut) for cut in cuts]
    results = parallel.run_blocks(work, parts, modality.name, picklable=isinstance(route, SeriesRounds))
    for values, cut in zip(results, cuts):
        yield cut, values


def unreached(kernel: Kernel, missing: np.ndarray, hops: Sequence[int]) -> np.ndarray:
    """Which missing items no observed item reaches in each number of `hops`. The shape is (hops, missing items)."""
    edges, reached = kernel.matrix[missing], ~missing
    distance = np.full(edges.shape[0], np.inf)
    # A series follows paths of any length in a single round.
    longest_paths = [count if kernel.is_one_step else limits.HOPS for count in hops]
    for step in range(1, max(longest_paths) + 1):
        newly_reached = (edges @ reached.astype(np.float32) > 0) & np.isinf(distance)
        if not newly_reached.any():
            break
        distance[newly_reached] = step
        reached[missing] = np.isfinite(distance)
    return distance > np.array(longest_paths)[:, None]


def _run(route: Route, sources: Rows, center: bool, block: Modality) -> np.ndarray:
    with np.errstate(all="ignore"):  # An overflow is reported when the method's rows are checked.
        values, offset = block.centered(sources), block.mean
        if not center:
            values[~block.missing[sources]] += block.mean
            offset = np.zeros_like(offset)
        filled = route(values, offset)
        filled += offset
        return filled.astype(np.float32, copy=False)


def _after_hops(
    from_observed: Matrix, between_missing: Matrix, hops: Sequence[int], values: np.ndarray, offset: np.ndarray
) -> np.ndarray:
    numbered = zip(range(1, max(hops) + 1), rounds(from_observed, between_missing, values))
    wanted = {done: rows for done, rows in numbered if done in hops}
    return np.stack([wanted[count] for count in hops])


def _dense_rows(kernel: Kernel, items: np.ndarray, label: str) -> np.ndarray:
    """K[items], formed as columns of K's transpose."""
    transposed, n_items = kernel.transposed(), kernel.matrix.shape[0]
    columns = np.empty((n_items, len(items)), kernel.matrix.dtype)

    def form(cut: slice) -> None:
        columns[:, cut] = transposed.columns(items[cut])

    list(parallel.run_blocks(form, blocks.column_blocks(n_items, len(items)), f"{label} kernel"))
    return columns.T


def _dense_rows_are_cheaper(kernel: Kernel, n_missing: int, width: int, hops: int) -> bool:
    """The series can run once for each missing item, to form its row of K, or for each column and term."""
    n_items = kernel.matrix.shape[0]
    one_series = SPARSE_COST * kernel.matrix.nnz * (len(kernel.weights) - 2.5)
    forming_rows = n_missing * one_series
    dense_rounds = width * n_missing * (n_items + (hops - 1) * n_missing)
    # Each term is about the missing share of the one before, and its series is shorter to match.
    series_lengths = np.maximum(1 - np.arange(hops) * np.log(n_missing / n_items) / np.log(TOLERANCE), 0)
    series_on_features = width * one_series * series_lengths.sum()
    return n_missing * n_items <= DENSE_CELLS and forming_rows + dense_rounds < series_on_features
