"""The item-item graph (Eq. 9): each item's strongest co-interactions."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np
import scipy.sparse as sp

from .blocks import row_blocks, slices
from .heavy_users import Circles, heavy_users
from .running import run_blocks

# Co-interaction pairs in a block of rows. This bounds memory however heavy a user is.
BLOCK_PAIRS = 2**18
# Rows this many times as long as what is kept of them are thinned before they are sorted.
LONG_ROWS = 4


class Graph:
    """The training interactions, and the neighbour lists drawn from them when first needed."""

    def __init__(self, train: sp.csr_matrix) -> None:
        """`train` is users x items, and stores a 1 for each interaction."""
        self.train = train
        self.users_of = train.T.tocsr()
        self.n_items: int = train.shape[1]
        self.popularity = np.diff(self.users_of.indptr)
        # Ties go to the item with fewer interactions, then to the lower id.
        self._by_rank = np.argsort(self.popularity, kind="stable").astype(np.int32)
        self._rank = np.argsort(self._by_rank).astype(np.int32)
        self._lists = np.empty(0, np.int32), np.zeros(self.n_items + 1, np.int32)
        self._depth = self._expected = 0

    def expect(self, top_n: int) -> None:
        """All of A will be asked for at `top_n`, so build no smaller part of it first."""
        self._expected = top_n

    def adjacency(self, top_n: int, items: np.ndarray | None = None) -> sp.csr_matrix:
        """A: row i marks the `top_n` other items that share the most users with item i.

        Given `items`, in ascending order, the other rows may be left empty to save time.
        """
        if top_n > self._depth and items is not None and not self._expected:
            rows = self.top_products(self.users_of[items], self.train, top_n, items)
            return self._marks(rows.indices, rows.indptr[np.searchsorted(items, np.arange(self.n_items + 1))])
        if top_n > self._depth:
            self._list_neighbours(max(top_n, self._expected))
        indices, indptr = self._lists
        if top_n == self._depth:
            return self._marks(indices.copy(), indptr.copy())
        # The lists are strongest first, so a shorter one is the start of a longer one.
        kept, indptr = _heads(indptr, np.minimum(np.diff(indptr), top_n))
        return self._marks(indices[kept], indptr)

    def _list_neighbours(self, depth: int) -> None:
        counts = self.top_products(self.users_of, self.train, depth)
        self._lists, self._depth = (counts.indices, counts.indptr), depth

    def _marks(self, indices: np.ndarray, indptr: np.ndarray) -> sp.csr_matrix:
        return sp.csr_matrix((np.ones(len(indices), np.float32), indices, indptr), (self.n_items, self.n_items))

    def degrees(self, top_n: int) -> np.ndarray:
        """D: the row sums of A, without ranking anything."""
        # One user with more than `top_n` items fills the rows of them all, and the other rows are cheap to count.
        full = self.users_of @ (np.diff(self.train.indptr) > top_n).astype(np.int32) > 0
        degrees, rest = np.full(self.n_items, top_n), np.flatnonzero(~full)
        for block in slices(len(rest), BLOCK_PAIRS // 64):
            degrees[rest[block]] = np.diff((self.users_of[rest[block]] @ self.train).indptr) - 1
        return degrees.clip(0, top_n)

    def top_products(
        self, left: sp.csr_matrix, right: sp.csr_matrix, top_n: int, items: np.ndarray | None = None
    ) -> sp.csr_matrix:
        """The `top_n` largest entries in each row of `left @ right`, largest first, the item itself left out.

        Row r of `left` marks the users of item `items[r]` (by default r). `right` holds non-negative integers
        whose sums are below 2**31, so that no rounding can decide a tie.
        """
        own, heavy = np.arange(left.shape[0]) if items is None else items, heavy_users(left, right)
        if not len(heavy):
            return self._product(left, right, lambda rows, scores: self.largest(scores, top_n, own[rows]))
        circles = Circles(left, right, heavy)
        # One more, as the item itself may be among them.
        best = self._product(circles.sets, right, lambda rows, scores: self.largest(scores, top_n + 1))

        def cut(rows: slice, scores: sp.csr_matrix) -> sp.csr_matrix:
            return self.largest(circles.completed(rows, scores, best), top_n, own[rows])

        return self._product(circles.others, right, cut)

    def _product(
        self, left: sp.csr_matrix, right: sp.csr_matrix, cut: Callable[[slice, sp.csr_matrix], sp.csr_matrix]
    ) -> sp.csr_matrix:
        """`left @ right`, each block of rows being `cut` down as soon as it is made."""

        def work(rows: slice) -> sp.csr_matrix:
            return cut(rows, left[rows] @ right)

        reach = np.concatenate([[0], np.cumsum(np.diff(right.indptr)[left.indices], dtype=np.int64)])
        pairs = np.cumsum(np.minimum(np.diff(reach[left.indptr]), self.n_items) + 1)
        # Each SciPy product also pays for a row of full width, so large catalogues take larger blocks.
        starts = np.flatnonzero(np.diff(pairs // max(BLOCK_PAIRS, 2 * self.n_items), prepend=-1)).tolist()
        blocks = [slice(start, stop) for start, stop in zip(starts, [*starts[1:], len(pairs)])]
        parts = run_blocks(work, blocks or [slice(0, 0)], "graph", parallel=len(blocks) > 2)
        return sp.vstack(list(parts), format="csr")

    def largest(self, scores: sp.csr_matrix, top_n: int, without: np.ndarray | None = None) -> sp.csr_matrix:
        """Keep each row's `top_n` largest integer `scores`, largest first, except column `without[row]`."""
        lengths = counted = np.diff(scores.indptr)
        if without is not None:
            own = np.flatnonzero(scores.indices == np.repeat(without.astype(np.int32), lengths))
            scores.data[own] = 0
            counted = lengths - np.diff(np.searchsorted(own, scores.indptr))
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
        keys |= (highest - scores.data).astype(key)
        keys <<= key(rank_bits)
        keys |= self._rank.astype(key).take(scores.indices)
        starts = scores.indptr
        if len(keys) > LONG_ROWS * top_n * len(lengths) > 0:
            keys, starts = _contenders(keys, starts, top_n)
        keys.sort()
        kept, indptr = _heads(starts, np.minimum(counted, top_n))
        best = keys[kept]
        values = highest - ((best >> key(rank_bits)) & key(2**score_bits - 1)).astype(np.int32)
        columns = self._by_rank[best & key(2**rank_bits - 1)]
        return sp.csr_matrix((values, columns, indptr), scores.shape)


def normalized(adjacency: sp.csr_matrix, degrees: np.ndarray | None = None, dtype: type = np.float32) -> sp.csr_matrix:
    """S = D^-1/2 A D^-1/2 for a binary A, whose row sums are `degrees` if some of its rows were left out."""
    lengths = np.diff(adjacency.indptr)
    scale = np.maximum(lengths if degrees is None else degrees, 1) ** -0.5
    # Rounded once: most entries are equal, so their rounding does not cancel along a long path.
    values = np.repeat(scale, lengths)
    for entries in row_blocks(len(values), 1):
        values[entries] *= scale[adjacency.indices[entries]]
    return sp.csr_matrix((values, adjacency.indices, adjacency.indptr), adjacency.shape, dtype)


def _contenders(keys: np.ndarray, indptr: np.ndarray, top_n: int) -> tuple[np.ndarray, np.ndarray]:
    """Some of each row's keys, its `top_n` lowest among them, and the row pointers that they make."""
    lengths = np.diff(indptr)
    # Cut into `top_n` parts, a row has that many keys no higher than the highest of the parts' minima.
    parts = indptr[:-1, None] + lengths[:, None] * np.arange(top_n, dtype=np.int64) // top_n
    minima = np.minimum.reduceat(keys, parts.clip(0, len(keys) - 1).ravel())
    kept = np.flatnonzero(keys <= np.repeat(minima.reshape(parts.shape).max(axis=1), lengths))
    return keys[kept], np.searchsorted(kept, indptr)


def _heads(indptr: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the first `lengths[r]` entries of each row r, and the row pointers that they make."""
    pointers = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
    return np.repeat(indptr[:-1] - pointers[:-1], lengths) + np.arange(pointers[-1]), pointers
