"""Gaps in disguise: one vector, up to rounding, that stands in for many unrelated items.

`repeats` finds the blocks of equal rows. A block is a placeholder if its vector is a fill (`fills`), or if its items
are many and unrelated (`evidence`). A false alarm would overwrite real rows, so in doubt a block is kept and named.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice
from typing import Mapping

import numpy as np

from ...blas import single_blas
from ...graph import Graph
from ..values import Scan
from .evidence import Likeness, SharedUsers
from .fills import constant_blocks, mean_block
from .repeats import Buckets, equal_rows, has_own_values

# Only this many of a modality's largest blocks are judged, and none smaller than this.
MOST_BLOCKS, SMALLEST_BLOCK = 8, 5
# The least size of a placeholder's block. If only the users can be consulted, it is 20 rows or a tenth of all items.
MANY, MANY_BY_USERS_ALONE = 10, 20
# Items are related if they share users this many times as often as by chance, or have this cosine in another modality.
RELATED_BY_USERS, RELATED_BY_COSINE = 2.0, 0.25
# Few products have this many variants, so a larger block is named even if its items are related.
MOST_VARIANTS = 50
# Outside the blocks, this share of the rows must be unique, or else rows repeat by nature. Below the second share,
# as with embedded categories, blocks are not even named.
MOSTLY_UNIQUE, PARTLY_UNIQUE = 0.8, 0.5
# Natural repeats come in all sizes. Placeholders are at least this many times as large as the next repeat.
STANDS_OUT = 3


@dataclass(frozen=True)
class Block:
    """Rows that hold one vector, the verdict on them, and its grounds as a clause."""

    rows: np.ndarray
    is_placeholder: bool
    grounds: str


def find_placeholders(scans: Mapping[str, Scan], graph: Graph) -> dict[str, list[Block]]:
    """For each modality, the blocks that are placeholders, and those that may be."""
    with np.errstate(all="ignore"), single_blas():
        searches = {name: _Search(scan) for name, scan in scans.items()}
        for name, search in searches.items():
            if search.undecided:
                others = {other: each for other, each in searches.items() if other != name}
                likeness = {other: Likeness(each.scan.values, each.unblocked) for other, each in others.items()}
                search.judge(SharedUsers(graph), likeness)
    return {name: search.blocks for name, search in searches.items()}


class _Search:
    """The search in one modality. Making it finds the fills and the other blocks, which `judge` then decides.

    Attributes
    ----------
    blocks : list of Block
    undecided : list of arrays of rows
    unblocked : boolean array of shape (items,)
        The usable rows that are in none of these.
    """

    def __init__(self, scan: Scan) -> None:
        self.scan, self.unblocked = scan, scan.usable
        self.blocks: list[Block] = []
        self.undecided: list[np.ndarray] = []
        self._take_mean(self.unblocked)
        constants = constant_blocks(scan, self.unblocked)
        for rows in constants:
            self._take(rows, f"it is {scan.values[rows[0], 0]:g} in every column")
        if constants:  # They pulled the mean towards themselves.
            self._take_mean(self.unblocked)

        self._buckets = Buckets(scan)
        self._gather_repeats()

    def _gather_repeats(self) -> None:
        scan, usable = self.scan, self.scan.usable
        for bucket in islice(self._buckets.crowded(self.unblocked), MOST_BLOCKS):
            # If a block makes up most of its bucket, the row with the median sum is in it.
            row = bucket[np.argsort(scan.sums[bucket])[len(bucket) // 2]]
            outside = self._buckets.hashes != self._buckets.hashes[row]
            if has_own_values(scan, row, usable & outside):
                rows = equal_rows(scan, row, self.unblocked)
                # A few rows that are only nearly equal are common among similar items.
                exact_copies = (scan.sketch[rows] == scan.sketch[row]).all(axis=1).sum()
                if len(rows) >= MANY or exact_copies >= SMALLEST_BLOCK:
                    self.undecided.append(rows)
                    self.unblocked[rows] = False

    def judge(self, users: SharedUsers, likeness: Mapping[str, Likeness]) -> None:
        """Give each undecided block its verdict. Blocks of variants, and natural repeats, are dropped unnamed."""
        evidence = [_Evidence.of(rows, users, likeness) for rows in self.undecided]
        doubtful = [each for each in evidence if not each.shows_variants]
        if not doubtful:
            return
        sizes = self._buckets.sizes(self.unblocked)
        unique_rows = np.count_nonzero(sizes == 1)
        if unique_rows < max(PARTLY_UNIQUE * sizes.sum(), 0.05 * self.scan.usable.sum(), MANY):
            return
        variants = [each for each in evidence if each.shows_variants]
        outstanding = _smallest_outstanding([len(each.rows) for each in doubtful], sizes.max())
        for each in doubtful:
            stands_out = unique_rows >= MOSTLY_UNIQUE * sizes.sum() and len(each.rows) >= outstanding
            verdict = stands_out and each.shows_placeholder(len(self.unblocked), variants)
            self.blocks.append(Block(each.rows, verdict, str(each)))
        self._look_again()

    def _look_again(self) -> None:
        """A large placeholder pulls the mean towards itself, and so can hide a mean fill."""
        if any(block.is_placeholder for block in self.blocks):
            real = self.scan.usable
            for block in self.blocks:
                real[block.rows] = not block.is_placeholder
            self._take_mean(real)

    def _take_mean(self, among: np.ndarray) -> None:
        rows = mean_block(self.scan, among)
        if rows is not None:
            self.blocks = [block for block in self.blocks if rows[0] not in block.rows]
            self._take(rows, "it is the mean of the other rows, or a multiple of it")

    def _take(self, rows: np.ndarray, grounds: str) -> None:
        self.blocks.append(Block(rows, True, grounds))
        self.unblocked[rows] = False


def _smallest_outstanding(block_sizes: list[int], largest_other: int) -> float:
    """The smallest of `block_sizes` that is large, and far above the next smaller repeat. Infinity if none is."""
    sizes = sorted([largest_other, *(size for size in block_sizes if size > largest_other)])
    after_a_jump = [size for smaller, size in zip(sizes, sizes[1:]) if size >= max(STANDS_OUT * smaller, MANY)]
    return min(after_a_jump, default=np.inf)


@dataclass(frozen=True)
class _Evidence:
    """How related the items of a block are. Whatever could not be measured is None or left out."""

    rows: np.ndarray
    shared_users: float | None
    cosines: Mapping[str, float]

    @classmethod
    def of(cls, rows: np.ndarray, users: SharedUsers, likeness: Mapping[str, Likeness]) -> _Evidence:
        measured = {name: each.against_chance(rows) for name, each in likeness.items()}
        cosines = {name: cosine for name, cosine in measured.items() if cosine is not None}
        without_users = cls(rows, None, cosines)
        return without_users if without_users.shows_variants else cls(rows, users.against_chance(rows), cosines)

    @property
    def looks_alike(self) -> bool:
        return max(self.cosines.values(), default=0) >= RELATED_BY_COSINE

    @property
    def is_related(self) -> bool:
        return self.looks_alike or (self.shared_users or 0) >= RELATED_BY_USERS

    @property
    def shows_variants(self) -> bool:
        return self.is_related and len(self.rows) < MOST_VARIANTS

    def shows_placeholder(self, n_items: int, variants: list[_Evidence]) -> bool:
        """Whether the items are unrelated. `variants` are the blocks of variants in the same modality."""
        if self.is_related:
            return False
        # Another modality can be believed unless it overlooks the largest block of variants, as noise would.
        if self.cosines and (not variants or max(variants, key=lambda each: len(each.rows)).looks_alike):
            return True
        # Variants do not always share users, so here the block must also be too large to be variants.
        larger_than_variants = all(len(self.rows) > len(each.rows) for each in variants)
        is_large = len(self.rows) >= min(MANY_BY_USERS_ALONE, n_items / 10)
        return self.shared_users is not None and is_large and larger_than_variants

    def __str__(self) -> str:
        users = "the items have too few interactions to compare their users"
        if self.shared_users is not None:
            users = f"the items share users {self.shared_users:.1f} times as often as random ones"
        cosines = [f"their centred cosine in '{name}' is {cosine:.2f}" for name, cosine in self.cosines.items()]
        return ", and ".join([users, *cosines])
