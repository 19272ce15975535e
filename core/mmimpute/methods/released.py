"""`variant: released`: where the authors' code, which made the paper's tables, differs from their equations."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Iterable, Mapping

import numpy as np
import scipy.sparse as sp

from .. import limits
from ..blocks import column_blocks
from ..diffusion import Kernel, power_series
from ..errors import ImputationError
from ..graph import Graph
from ..parallel import run_blocks
from .contract import Parameters

DEFAULTS = {"time": 5.0, "alpha": 0.1}


def own_defaults(parameters: Parameters, given: Mapping[str, Any]) -> Parameters:
    """The authors' code has other defaults, and never centres."""
    if given.get("variant") != "released":
        return parameters
    return {
        name: replace(parameter, default=DEFAULTS.get(name, parameter.default))
        for name, parameter in parameters.items()
        if name != "center"
    }


def other_neighbours(top_n: int) -> int:
    """The item itself takes one of its `top_n` places."""
    return top_n - 1


def adjacency_with_self(graph: Graph, top_n: int) -> sp.csr_matrix:
    return graph.adjacency(other_neighbours(top_n)) + sp.identity(graph.n_items, np.float32, "csr")


def sparsified_kernel(graph: Graph, top_n: int, weights: Iterable[float]) -> Kernel:
    """The series on (A + I) / (top_n + 1), with each column cut to its `top_n` largest entries and scaled to sum 1."""
    if graph.n_items > limits.RELEASED_ITEMS:
        raise ImputationError(
            f"{graph.n_items:,} items are past the limit of {limits.RELEASED_ITEMS:,} for ppr and heat with "
            "variant: released, whose time grows with the square of the items. Use variant: paper."
        )
    with_loops = adjacency_with_self(graph, top_n) + sp.identity(graph.n_items, np.float32, "csr")
    full = power_series(with_loops * np.float32(1 / (top_n + 1)), weights)
    return graph.remembered(("released", top_n, full.weights), lambda: _sparsified(graph, full, top_n))


def _sparsified(graph: Graph, full: Kernel, top_n: int) -> Kernel:
    n = graph.n_items

    def largest_of_columns(items: slice) -> sp.csr_matrix:
        columns = np.ascontiguousarray(full.columns(np.arange(n)[items]).T, np.float32)
        # Positive floats are in the same order as their bits, so the graph's tie rule can serve here too.
        bits = columns.view(np.int32)
        cut = max(n - top_n, 0)
        lowest_kept = np.partition(bits, cut, axis=1)[:, [cut]]
        candidates = np.nonzero(bits >= np.maximum(lowest_kept, 1))
        kept = graph.largest(sp.csr_matrix((bits[candidates], candidates), bits.shape), top_n)
        kept.data = kept.data.view(np.float32)
        kept.data /= np.repeat(kept @ np.ones(n, np.float32), np.diff(kept.indptr))
        return kept

    parts = run_blocks(largest_of_columns, column_blocks(n, n), "released kernel")
    return Kernel(sp.vstack(list(parts)).T.tocsr())
