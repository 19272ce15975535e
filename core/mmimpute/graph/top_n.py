"""Top-N sparsification: keeping the largest entries of each row of a sparse product, by the graph's tie rule."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np
import scipy.sparse as sp

from ..parallel import run_blocks

# The entries that one block of a product may have. This bounds memory however many items a user has.
BLOCK_PAIRS = 2**18


class TopN:
    """Keeps each row's largest entries. A tie goes to the item with fewer interactions, then to the lower id."""

    def __init__(self, popularity: np.ndarray) -> None:
        self._item_of_rank = np.argsort(popularity, kind="stable").astype(np.int32)
        self._rank_of_item = np.argsort(self._item_of_rank).astype(np.int32)

    def __call__(self, scores: sp.csr_matrix, top_n: int, without: np.ndarray | None = None) -> sp.csr_matrix:
        """The `top_n` largest of each row's whole-number `scores`, largest first, except in column `without[row]`.

        Each entry's row, score and rank among ties are packed into the bits of one integer, in that order. A single
        sort of those integers then orders all the rows at once.
        """
        lengths = candidates = np.diff(scores.indptr)
        if without is not None:
            excluded = np.flatnonzero(scores.indices == np.repeat(without.astype(np.int32), lengths))
            scores.data[excluded] = 0
            candidates = lengths - np.diff(np.searchsorted(excluded, scores.indptr))
        highest = int(scores.data.max(initial=0))
        rank_bits, score_bits = scores.shape[1].bit_length(), highest.bit_length()
        bits = rank_bits + score_bits + len(lengths).bit_length()
        if bits > 64:
            halves = slice(len(lengths) // 2), slice(len(lengths) // 2, None)
            parts = [self(scores[half], top_n, None if without is None else without[half]) for half in halves]
            return sp.vstack(parts, format="csr")

        integer: Any = np.uint32 if bits <= 32 else np.uint64
        keys = np.repeat(np.arange(len(lengths), dtype=integer) << integer(score_bits), lengths)
        keys |= (highest - scores.data).astype(integer)  # so that a higher score sorts first
        keys <<= integer(rank_bits)
        keys |= self._rank_of_item.astype(integer).take(scores.indices)
        keys.sort()

        kept, indptr = first_entries(scores.indptr, np.minimum(candidates, top_n))
        best = keys[kept]
        values = highest - ((best >> integer(rank_bits)) & integer(2**score_bits - 1)).astype(np.int32)
        columns = self._item_of_rank[best & integer(2**rank_bits - 1)]
        return sp.csr_matrix((values, columns, indptr), scores.shape)


def blockwise_product(
    left: sp.csr_matrix, right: sp.csr_matrix, reduce: Callable[[slice, sp.csr_matrix], sp.csr_matrix]
) -> sp.csr_matrix:
    """`left @ right`, where each block of rows is replaced by `reduce(rows, block)` as soon as it is made."""
    n_items = right.shape[1]
    # A row of the product has at most one entry for each item of each of its users.
    entries_so_far = np.concatenate([[0], np.cumsum(np.diff(right.indptr)[left.indices], dtype=np.int64)])
    row_sizes = np.minimum(np.diff(entries_so_far[left.indptr]), n_items) + 1
    # Each SciPy product also takes time in proportion to the items, so large catalogues get larger blocks.
    block_of_row = np.cumsum(row_sizes) // max(BLOCK_PAIRS, 2 * n_items)
    starts = np.flatnonzero(np.diff(block_of_row, prepend=-1)).tolist() or [0]
    blocks = [slice(start, stop) for start, stop in zip(starts, [*starts[1:], left.shape[0]])]
    parts = run_blocks(lambda rows: reduce(rows, left[rows] @ right), blocks, "graph", parallel=len(blocks) > 2)
    return sp.vstack(list(parts), format="csr")


def first_entries(indptr: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the first `lengths[r]` entries of each row r of a CSR matrix, and their row pointers."""
    pointers = np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
    return np.repeat(indptr[:-1] - pointers[:-1], lengths) + np.arange(pointers[-1]), pointers
