"""Eq. 9: each item's neighbours are the `top_n` items that share the most users with it."""

from __future__ import annotations

from typing import Any, Callable, Hashable, TypeVar

import numpy as np
import scipy.sparse as sp

from ..blocks import row_blocks, slices
from .heavy_users import heavy_users, top_products_with_heavy_users
from .top_n import TopN, blockwise_product, first_entries

Value = TypeVar("Value")


class Graph:
    """The training interactions, and the neighbour lists that are drawn from them when first needed.

    Parameters
    ----------
    train : CSR matrix of shape (users, items)
        R, which stores a 1 for each interaction.

    Attributes
    ----------
    users_of : CSR matrix of shape (items, users)
        The transpose of R.
    popularity : array of shape (items,)
        Each item's number of interactions.
    """

    def __init__(self, train: sp.csr_matrix) -> None:
        self.train = train
        self.users_of = train.T.tocsr()
        self.n_items: int = train.shape[1]
        self.popularity = np.diff(self.users_of.indptr)
        self.largest = TopN(self.popularity)
        # The longest neighbour lists built so far, strongest neighbour first, and their `top_n`.
        self._lists = sp.csr_matrix((self.n_items, self.n_items), dtype=np.int32)
        self._longest = 0
        self._remembered: tuple[Hashable, Any] = (None, None)

    def adjacency(self, top_n: int, items: np.ndarray | None = None) -> sp.csr_matrix:
        """Eq. 9: A[i, j] is 1 if (R^T R)[i, j] is among the `top_n` largest of row i, and j is not i.

        Parameters
        ----------
        top_n : int
        items : integer array, optional
            If only these items' rows will be read, in ascending order, the other rows may be left empty.

        Returns
        -------
        CSR matrix of shape (items, items), which the caller may change
        """
        if top_n > self._longest and items is not None:
            counts = self.top_products(self.users_of[items], self.train, top_n, items)
            rows_before = np.searchsorted(items, np.arange(self.n_items + 1))
            return self._ones(counts.indices, counts.indptr[rows_before])
        if top_n > self._longest:
            self._lists, self._longest = self.top_products(self.users_of, self.train, top_n), top_n
        # A shorter list is the start of a longer one.
        indptr = self._lists.indptr
        kept, indptr = first_entries(indptr, np.minimum(np.diff(indptr), top_n))
        return self._ones(self._lists.indices[kept], indptr)

    def degrees(self, top_n: int) -> np.ndarray:
        """D: the row sums of A. Counting neighbours is far quicker than ranking them."""
        # An item of a user with more than `top_n` items has a full row. The other rows are cheap to count.
        has_many_items = np.diff(self.train.indptr) > top_n
        is_full = self.users_of @ has_many_items.astype(np.int32) > 0
        degrees, others = np.full(self.n_items, top_n), np.flatnonzero(~is_full)
        for block in slices(len(others), 4096):
            counts = self.users_of[others[block]] @ self.train
            degrees[others[block]] = np.diff(counts.indptr) - 1
        return degrees.clip(0, top_n)

    def top_products(
        self, left: sp.csr_matrix, right: sp.csr_matrix, top_n: int, items: np.ndarray | None = None
    ) -> sp.csr_matrix:
        """The `top_n` largest entries in each row of `left @ right`, largest first, without the item itself.

        Parameters
        ----------
        left : CSR matrix of shape (rows, users)
            Row r marks the users of the item `items[r]`.
        right : CSR matrix of shape (users, items)
            Whole numbers of 0 or more whose sums stay below 2**31, so that no rounding can decide a tie.
        top_n : int
        items : integer array of shape (rows,), optional
            By default, row r is item r.
        """
        own = np.arange(left.shape[0]) if items is None else items
        heavy = heavy_users(left, right)
        if len(heavy):
            return top_products_with_heavy_users(left, right, heavy, self.largest, top_n, own)
        return blockwise_product(left, right, lambda rows, scores: self.largest(scores, top_n, own[rows]))

    def remembered(self, key: Hashable, build: Callable[[], Value]) -> Value:
        """What `build` gives. The latest result is kept under `key`, so that the next modality can share it."""
        if self._remembered[0] != key:
            self._remembered = key, build()
        return self._remembered[1]

    def _ones(self, indices: np.ndarray, indptr: np.ndarray) -> sp.csr_matrix:
        return sp.csr_matrix((np.ones(len(indices), np.float32), indices, indptr), (self.n_items, self.n_items))


def normalized(adjacency: sp.csr_matrix, degrees: np.ndarray | None = None, dtype: type = np.float32) -> sp.csr_matrix:
    """S = D^-1/2 A D^-1/2 for a binary A. If some rows of A were left empty, give all the `degrees`."""
    lengths = np.diff(adjacency.indptr)
    scale = np.maximum(lengths if degrees is None else degrees, 1) ** -0.5
    # Each weight is rounded only once. Most weights are equal, so their errors add up along a path.
    weights = np.repeat(scale, lengths)
    for entries in row_blocks(len(weights), 1):
        weights[entries] *= scale[adjacency.indices[entries]]
    return sp.csr_matrix((weights, adjacency.indices, adjacency.indptr), adjacency.shape, dtype)
