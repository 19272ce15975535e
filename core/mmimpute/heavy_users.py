"""Sparing the n * n co-interactions of a user with n items, with no change to the graph.

Items with the same heavy users, a circle, all get the same scores from them. So an item's best neighbours are among
those that its other users bring, and the best of its circle's, which are ranked once for the whole circle.
"""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

# A user with fewer items is never worth setting aside.
FEWEST_ITEMS = 512
MOST_USERS = 32
# What each user set aside adds to the cost of the other users' pairs, as a share of it.
SURCHARGE = 0.3


def heavy_users(left: sp.csr_matrix, right: sp.csr_matrix) -> np.ndarray:
    """The users to set aside for `left @ right` to be cheapest. As a rule there are none."""
    lengths = np.diff(right.indptr)
    users = np.flatnonzero(lengths >= FEWEST_ITEMS)
    if not len(users):
        return users
    pairs = np.bincount(left.indices, minlength=len(lengths)) * lengths
    users = users[np.argsort(-pairs[users])[:MOST_USERS]]
    remaining = pairs.sum() - np.cumsum([0, *pairs[users]])
    return users[: np.argmin(remaining * (1 + SURCHARGE * np.arange(len(remaining))))]


class Circles:
    """A binary items x users matrix, split into its rows' distinct sets of heavy `users` and all the `others`."""

    def __init__(self, left: sp.csr_matrix, right: sp.csr_matrix, users: np.ndarray) -> None:
        self._members, self._weights = left[:, users].T.toarray(), right[users].toarray()
        codes = (1 << np.arange(len(users), dtype=np.int64)) @ self._members
        _, examples, self._circle_of = np.unique(codes, return_index=True, return_inverse=True)
        self.others = left.copy()
        self.others.data[np.isin(left.indices, users)] = 0
        self.others.eliminate_zeros()
        self.sets = left[examples] - self.others[examples]

    def completed(self, rows: slice, scores: sp.csr_matrix, best: sp.csr_matrix) -> sp.csr_matrix:
        """`scores`, of `others[rows]`, with the heavy users counted in, and each row's circle's `best` beside them."""
        lengths = np.diff(scores.indptr)
        for members, weights in zip(self._members, self._weights):
            scores.data += np.repeat(members[rows], lengths) * weights.take(scores.indices)
        return scores.maximum(best[self._circle_of[rows]])
