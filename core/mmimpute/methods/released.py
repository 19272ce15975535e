"""Where the authors' code, which made the paper's tables, differs from their equations."""

from __future__ import annotations

from typing import Iterable

import numpy as np
import scipy.sparse as sp

from .. import limits
from ..blocks import column_blocks
from ..errors import ImputationError
from ..graph import Graph
from ..kernel import Kernel, series
from ..running import run_blocks


def others(top_n: int) -> int:
    """The item itself takes one of its `top_n` places."""
    return top_n - 1


def with_self(graph: Graph, top_n: int) -> sp.csr_matrix:
    return graph.adjacency(others(top_n)) + sp.identity(graph.n_items, np.float32, "csr")


def sparsified(graph: Graph, top_n: int, weights: Iterable[float]) -> Kernel:
    """The series on (A + I) / (top_n + 1), with each column cut to its `top_n` largest and scaled to sum 1."""
    n = graph.n_items
    if n > limits.RELEASED_ITEMS:
        raise ImputationError(
            f"{n:,} items are past the limit of {limits.RELEASED_ITEMS:,} for ppr and heat with "
            "variant: released, whose time grows with the square of the items. Use variant: paper."
        )
    step = (with_self(graph, top_n) + sp.identity(n, np.float32, "csr")) * np.float32(1 / (top_n + 1))
    full = series(step.tocsc(), weights)

    def cut(items: slice) -> sp.csr_matrix:
        columns = np.ascontiguousarray(full.columns(np.arange(n)[items]).T)
        columns *= full.moving
        np.fill_diagonal(columns[:, items], columns[:, items].diagonal() + (1 - full.moving))
        # Positive floats are in the same order as their bits, so the graph's tie rule can serve here too.
        bits = columns.view(np.int32)
        lowest = np.partition(bits, max(n - top_n, 0), axis=1)[:, [max(n - top_n, 0)]]
        where = np.nonzero(bits >= np.maximum(lowest, 1))
        kept = graph.largest(sp.csr_matrix((bits[where], where), bits.shape), top_n)
        kept.data = kept.data.view(np.float32)
        kept.data /= np.repeat(kept @ np.ones(n, np.float32), np.diff(kept.indptr))
        return kept

    return Kernel(sp.vstack(list(run_blocks(cut, column_blocks(n, n), "released kernel"))).T.tocsr())
