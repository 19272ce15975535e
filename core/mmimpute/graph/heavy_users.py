"""Building the same graph without listing the n * n co-interactions of a user who has n items.

Items that have the same heavy users form a group, and those users give all of its items the same scores. So an
item's best neighbours are among those that its ordinary users bring and the best of its group, which are ranked once.
"""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp

from .top_n import TopN, blockwise_product

# A user with fewer items is never worth treating apart.
FEWEST_ITEMS = 512
MOST_USERS = 32
# Each user who is treated apart makes the ordinary users' pairs dearer by this share.
EXTRA_COST = 0.3


def heavy_users(left: sp.csr_matrix, right: sp.csr_matrix) -> np.ndarray:
    """The users to treat apart so that `left @ right` is cheapest. As a rule there are none."""
    lengths = np.diff(right.indptr)
    users = np.flatnonzero(lengths >= FEWEST_ITEMS)
    if not len(users):
        return users
    pairs = np.bincount(left.indices, minlength=len(lengths)) * lengths
    users = users[np.argsort(-pairs[users])[:MOST_USERS]]
    pairs_left = pairs.sum() - np.cumsum([0, *pairs[users]])
    costs = pairs_left * (1 + EXTRA_COST * np.arange(len(pairs_left)))
    return users[: np.argmin(costs)]


def top_products_with_heavy_users(
    left: sp.csr_matrix, right: sp.csr_matrix, heavy: np.ndarray, largest: TopN, top_n: int, own: np.ndarray
) -> sp.csr_matrix:
    """What `Graph.top_products` gives, where row r of `left` is the item `own[r]`."""
    # Both are dense, with a row for each heavy user.
    heavy_left, heavy_right = left[:, heavy].T.toarray(), right[heavy].toarray()
    ordinary = left.copy()
    ordinary.data[np.isin(left.indices, heavy)] = 0
    ordinary.eliminate_zeros()

    users_as_bits = (1 << np.arange(len(heavy), dtype=np.int64)) @ heavy_left
    _, first_of_group, group_of = np.unique(users_as_bits, return_index=True, return_inverse=True)
    groups = left[first_of_group] - ordinary[first_of_group]
    # One more is kept, because the item itself may be among them.
    best_of_group = blockwise_product(groups, right, lambda rows, scores: largest(scores, top_n + 1))

    def complete_and_cut(rows: slice, scores: sp.csr_matrix) -> sp.csr_matrix:
        lengths = np.diff(scores.indptr)
        for has_user, weights in zip(heavy_left, heavy_right):
            scores.data += np.repeat(has_user[rows], lengths) * weights.take(scores.indices)
        return largest(scores.maximum(best_of_group[group_of[rows]]), top_n, own[rows])

    return blockwise_product(ordinary, right, complete_and_cut)
