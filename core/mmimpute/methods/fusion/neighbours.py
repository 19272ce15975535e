"""Co-interactions weighted so that neither heavy users nor popular items dominate."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from ...blocks import column_blocks, row_blocks
from ...graph import Graph
from ...parallel import run_blocks
from .space import lengths

# Weights are whole numbers, so that ties never depend on the order of users. A lone user's is this many.
USER_STEPS = 2**7
# The sum of an item's weights over all its users comes to about this at most, which int32 holds.
HEAVIEST = 2**30
# How strongly the consensus favours a neighbour that resembles the others.
SHARPNESS = 9


class Neighbours:
    """Item i's weight on item j is the sum of 1 / sqrt(a user's interactions) over their shared users.

    It is divided by that sum over all of j's users, to the power `discount`. Only items `among` get any.
    """

    def __init__(self, graph: Graph, among: np.ndarray, discount: float) -> None:
        train = graph.train
        activity = np.diff(train.indptr)
        users = np.repeat(np.ceil(USER_STEPS / np.sqrt(np.maximum(activity, 1))), activity)
        totals = np.maximum(np.bincount(train.indices, users, graph.n_items), 1)
        items = np.ceil(HEAVIEST / totals.max() ** (1 - discount) / totals**discount) * among
        weights = (users * items[train.indices]).astype(np.int32)
        self._graph = graph
        self._weights = sp.csr_matrix((weights, train.indices, train.indptr), train.shape, copy=True)
        self._weights.eliminate_zeros()

    def strongest(self, items: np.ndarray, count: int) -> sp.csr_matrix:
        """The `count` largest weights of each of `items` on other items, as rows of length 1."""
        top = self._graph.top_products(self._graph.users_of[items], self._weights, count, items)
        rows, values = _entry_rows(top), top.data.astype(np.float64)
        return _with_values(top, values / np.sqrt(np.bincount(rows, values**2))[rows])


def through_users(graph: Graph, items: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """For each of `items`, the sum over its users of their other items' `vectors`, each user counting once.

    Nothing is cut off, so this also hears a heavy user, whose items all tie for a place among the strongest.
    """
    train = graph.train
    shares = 1 / np.maximum(np.diff(train.indptr), 1)
    totals = train.T @ shares
    users_of = graph.users_of[items]
    users = np.unique(users_of.indices)
    scatter = (train[users] @ sp.diags(np.maximum(totals, 1e-9) ** -0.5)).astype(np.float32)
    # In float64 the order of users leaves no trace in a float32 result.
    gather = users_of[:, users] @ sp.diags(shares[users])

    def work(columns: slice) -> np.ndarray:
        own = np.sqrt(totals[items, None]) * vectors[items, columns]
        rest = gather @ (scatter @ vectors[:, columns]) - own
        # Where no other item has any weight, all that remains is rounding.
        return (rest * (np.abs(rest) > 1e-5 * np.abs(own))).astype(np.float32)

    return np.hstack(list(run_blocks(work, column_blocks(len(users), vectors.shape[1], 32), "fusion")))


def consensus(weights: sp.csr_matrix, vectors: np.ndarray) -> sp.csr_matrix:
    """`weights`, raised for each neighbour by the cosine of its unit vector with the other neighbours' sum."""
    rows, sums = _entry_rows(weights), weights @ vectors
    dots = np.empty(weights.nnz, np.float32)
    for block in row_blocks(weights.nnz, 8 * vectors.shape[1]):
        dots[block] = np.einsum("ij,ij->i", sums[rows[block]], vectors[weights.indices[block]])
    cosines = np.clip((dots - weights.data) / np.maximum(lengths(sums), 1e-3)[rows, 0], -1, 1)
    return _with_values(weights, weights.data**1.5 * np.exp(SHARPNESS * cosines))


def squared(weights: sp.csr_matrix) -> sp.csr_matrix:
    return _with_values(weights, weights.data**2)


def _with_values(weights: sp.csr_matrix, values: np.ndarray) -> sp.csr_matrix:
    return sp.csr_matrix((values.astype(np.float32), weights.indices, weights.indptr), weights.shape)


def _entry_rows(matrix: sp.csr_matrix) -> np.ndarray:
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
