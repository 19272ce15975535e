"""Co-interactions weighted so that neither heavy users nor popular items dominate."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from ...blocks import column_blocks, row_blocks, run_blocks
from ...graph import Graph

USER_POWER = 0.5
# Weights are whole numbers of these steps, so that ties never depend on the order of users.
USER_STEPS = 2**7
ITEM_STEPS = 2**15


class Neighbours:
    """Item i's weight on item j: the sum of 1 / sqrt(interactions) over their shared users, divided by
    the square root of that sum over all of j's users. Only the items marked in `among` get any weight."""

    def __init__(self, graph: Graph, among: np.ndarray) -> None:
        train = graph.train
        activity = np.diff(train.indptr)
        users = np.repeat(np.ceil(USER_STEPS / np.maximum(activity, 1) ** USER_POWER), activity)
        totals = np.bincount(train.indices, users, graph.n_items)
        items = np.ceil(ITEM_STEPS / np.sqrt(np.maximum(totals, 1))) * among
        weights = (users * items[train.indices]).astype(np.int32)
        self._graph = graph
        self._own = totals * items
        self._users_of = train.T.tocsr()
        self._weights = sp.csr_matrix((weights, train.indices, train.indptr), train.shape, copy=True)
        self._weights.eliminate_zeros()

    def strongest(self, items: np.ndarray, count: int) -> sp.csr_matrix:
        """The `count` largest weights of each of `items` on other items, as rows of length 1."""
        top = self._graph.top_products(self._users_of[items], self._weights, count, items)
        rows, values = _entry_rows(top), top.data.astype(np.float64)
        return with_values(top, values / np.sqrt(np.bincount(rows, values**2))[rows])

    def total(self, items: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """For each of `items`, the weighted sum of all other items' `vectors`, by way of their users."""
        users_of = self._users_of[items]
        users = np.unique(users_of.indices)
        weights = self._weights[users].astype(np.float32)
        # In float64 the order of users leaves no trace in a float32 result.
        gather = users_of[:, users].astype(np.float64)

        def work(columns: slice) -> np.ndarray:
            sums = gather @ (weights @ vectors[:, columns])
            own = self._own[items, None] * vectors[items, columns]
            # Where no other item has any weight, all that remains is rounding.
            return np.where(np.abs(sums - own) > 1e-5 * np.abs(own), sums - own, 0).astype(np.float32)

        blocks = column_blocks(len(users), vectors.shape[1], 32)
        return np.hstack(list(run_blocks(work, blocks, "fusion")))


def support(weights: sp.csr_matrix, sums: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """For each stored weight, the dot product of that neighbour's vector with the rest of its row's sum.

    `sums` is `weights @ vectors`.
    """
    rows, vectors = _entry_rows(weights), np.ascontiguousarray(vectors)
    dots = np.empty(weights.nnz, np.float32)
    for block in row_blocks(weights.nnz, 8 * vectors.shape[1]):
        dots[block] = np.einsum("ij,ij->i", sums[rows[block]], vectors[weights.indices[block]])
    return dots - weights.data * np.einsum("ij,ij->i", vectors, vectors)[weights.indices]


def with_values(weights: sp.csr_matrix, values: np.ndarray) -> sp.csr_matrix:
    return sp.csr_matrix((values.astype(np.float32), weights.indices, weights.indptr), weights.shape)


def _entry_rows(matrix: sp.csr_matrix) -> np.ndarray:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
