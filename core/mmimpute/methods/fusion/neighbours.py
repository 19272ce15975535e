"""Co-interactions, weighted so that neither heavy users nor popular items dominate."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from ...graph import Graph

NEIGHBOURS = 50
# The weights are raised to this power, so that the closest few neighbours set an item apart from its category.
SHARPNESS = 1.5
# Weights are whole numbers, so that ties never depend on the order of users. A user with one interaction has this.
USER_STEPS = 2**7
# The sum of an item's weights over all its users comes to about this at most, which int32 holds.
HEAVIEST = 2**30


class Neighbours:
    """Item i's weight on item j is the sum of 1 / sqrt(a user's interactions) over their shared users.

    It is divided by the square root of that sum over all of j's users. Only the items `among` get any weight.
    """

    def __init__(self, graph: Graph, among: np.ndarray) -> None:
        train = graph.train
        activity = np.diff(train.indptr)
        users = np.repeat(np.ceil(USER_STEPS / np.sqrt(np.maximum(activity, 1))), activity)
        totals = np.maximum(np.bincount(train.indices, users, graph.n_items), 1)
        items = np.ceil(HEAVIEST / np.sqrt(totals.max() * totals)) * among
        weights = (users * items[train.indices]).astype(np.int32)
        self._graph = graph
        self._weights = sp.csr_matrix((weights, train.indices, train.indptr), train.shape, copy=True)
        self._weights.eliminate_zeros()

    def weights(self, items: np.ndarray) -> sp.csr_matrix:
        """The sharpened weights of each of `items` on its strongest neighbours. Shape (len(items), all items)."""
        top = self._graph.top_products(self._graph.users_of[items], self._weights, NEIGHBOURS, items)
        return top.astype(np.float32).power(SHARPNESS)
