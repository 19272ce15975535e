"""The item-item graph (Eq. 9): each item's strongest co-interactions."""

from __future__ import annotations

from typing import Any

import numpy as np
import scipy.sparse as sp

from .blocks import run_blocks

# Co-interaction pairs in a block of rows. This bounds memory however heavy a user is.
BLOCK_PAIRS = 2**18


class Graph:
    """The training interactions, and the neighbour lists drawn from them when first needed."""

    def __init__(self, train: sp.csr_matrix) -> None:
        """`train` is users x items, and stores a 1 for each interaction."""
        self.train = train
        self.n_items: int = train.shape[1]
        self.popularity = np.bincount(train.indices, minlength=self.n_items)
        # Ties go to the item with fewer interactions, then to the lower id.
        self._by_rank = np.argsort(self.popularity, kind="stable").astype(np.int32)
        self._rank = np.argsort(self._by_rank).astype(np.int32)
        self._neighbours = sp.csr_matrix((self.n_items, self.n_items))
        self._depth = 0

    def adjacency(self, top_n: int) -> sp.csr_matrix:
        """A: row i marks the `top_n` other items that share the most users with item i."""
        if top_n > self._depth:
            self._neighbours = self.top_products(self.train.T.tocsr(), self.train, top_n)
            self._depth = top_n
        # The lists are strongest first, so a shorter one is the start of a longer one.
        kept, indptr = _heads(self._neighbours.indptr, np.minimum(np.diff(self._neighbours.indptr), top_n))
        ones = np.ones(len(kept), np.float32)
        return sp.csr_matrix((ones, self._neighbours.indices[kept], indptr), self._neighbours.shape)

    def top_products(
        self, left: sp.csr_matrix, right: sp.csr_matrix, top_n: int, items: np.ndarray | None = None
    ) -> sp.csr_matrix:
        """The `top_n` largest entries in each row of `left @ right`, largest first, the item itself left out.

        Row r of `left` stands for item `items[r]` (by default r). Both matrices hold non-negative integers
        whose products sum to below 2**31, so that no rounding can decide a tie.
        """
        own = np.arange(left.shape[0]) if items is None else items

        def work(rows: slice) -> sp.csr_matrix:
            return self.largest(left[rows] @ right, top_n, without=own[rows])

        reach = np.concatenate([[0], np.cumsum(np.diff(right.indptr)[left.indices], dtype=np.int64)])
        pairs = np.cumsum(np.minimum(np.diff(reach[left.indptr]), self.n_items) + 1)
        # Each SciPy product also pays for a row of full width, so large catalogues take larger blocks.
        starts = np.flatnonzero(np.diff(pairs // max(BLOCK_PAIRS, 2 * self.n_items), prepend=-1)).tolist()
        blocks = [slice(start, stop) for start, stop in zip(starts, [*starts[1:], len(pairs)])]
        return sp.vstack(list(run_blocks(work, blocks or [slice(0, 0)], "graph")), format="csr")

    def largest(self, scores: sp.csr_matrix, top_n: int, without: np.ndarray | None = None) -> sp.csr_matrix:
        """Keep each row's `top_n` largest integer `scores`, largest first, except column `without[row]`."""
        lengths = np.diff(scores.indptr)
        highest = int(scores.data.max(initial=0))
        # One sort of packed (row, lowness of score, rank) keys orders every row at once.
        rank_bits, score_bits = self.n_items.bit_length(), highest.bit_length()
        bits = rank_bits + score_bits + len(lengths).bit_length()
        if bits > 64:
            halves = slice(len(lengths) // 2), slice(len(lengths) // 2, None)
            parts = [self.largest(scores[h], top_n, None if without is None else without[h]) for h in halves]
            return sp.vstack(parts, format="csr")
        key: Any = np.uint32 if bits <= 32 else np.uint64
        keys = np.repeat(np.arange(len(lengths), dtype=key) << key(score_bits), lengths)
        lowness = (highest - scores.data).astype(key)
        if without is not None:
            own = np.flatnonzero(scores.indices == np.repeat(without.astype(np.int32), lengths))
            lowness[own] = highest
            lengths[np.searchsorted(scores.indptr, own, side="right") - 1] -= 1
        keys |= lowness
        keys <<= key(rank_bits)
        keys |= self._rank.astype(key).take(scores.indices)
        keys.sort()
        kept, indptr = _heads(scores.indptr, np.minimum(lengths, top_n))
        best = keys[kept]
        values = highest - ((best >> key(rank_bits)) & key(2**score_bits - 1)).astype(np.int32)
        columns = self._by_rank[best & key(2**rank_bits - 1)]
        return sp.csr_matrix((values, columns, indptr), scores.shape)


def normalized(adjacency: sp.csr_matrix, left: float = 0.5, right: float = 0.5) -> sp.csr_matrix:
    """D^-left A D^-right for a binary A. An empty row stays empty, and passes nothing on."""
    degree = np.diff(adjacency.indptr)

    def scale(power: float) -> np.ndarray:
        return np.where(degree > 0, np.maximum(degree, 1.0) ** -power, not power).astype(np.float32)

    values = np.repeat(scale(left), degree) * scale(right)[adjacency.indices]
    return sp.csr_matrix((values, adjacency.indices, adjacency.indptr), adjacency.shape)


def _heads(indptr: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the first `lengths[r]` entries of each row r, and the row pointers that they make."""
    pointers = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
    return np.repeat(indptr[:-1] - pointers[:-1], lengths) + np.arange(pointers[-1]), pointers
