"""Whether the items of a block are related, as the variants of one product are, or have nothing in common."""

from __future__ import annotations

import numpy as np

from ...data.modality import wide_enough
from ...graph import Graph
from ..values import sample_of

# With fewer shared users than this to be expected, their count says little, unless it is twice this.
FEWEST_EXPECTED = 5
# Of a large block, about this many rows are read in the other modalities, and fewer than this say little.
MOST_ROWS, FEWEST_ROWS = 200, 5


class SharedUsers:
    """Counts how often two items of a block have a user in common, in the training interactions."""

    def __init__(self, graph: Graph) -> None:
        self._users_of, self._popularity = graph.users_of, graph.popularity
        self._activity = np.diff(graph.train.indptr).astype(np.float64)
        # The number of pairs of items within a user's history, added up over users, in two ways of weighing them.
        self._all_pairs = self._activity @ (self._activity - 1), self._activity[self._activity > 1].sum()

    def against_chance(self, items: np.ndarray) -> float | None:
        """The count divided by what random items of the same popularity would give, or None if there are too few."""
        popularity = self._popularity[items]
        total = float(popularity.sum())
        share_of_pairs = (total**2 - np.square(popularity, dtype=float).sum()) / self._users_of.nnz**2
        starts = self._users_of.indptr[items] - (np.cumsum(popularity) - popularity)
        entries = np.repeat(starts, popularity) + np.arange(int(total))
        users, counts = np.unique(self._users_of.indices[entries], return_counts=True)
        pairs = counts * (counts - 1.0)
        expected, observed = share_of_pairs * self._all_pairs[0] / 2, pairs.sum() / 2
        if expected < FEWEST_EXPECTED and observed < 2 * FEWEST_EXPECTED:
            return None
        # One heavy user can inflate the plain count, and one light user the count that weighs all users alike.
        plain = pairs.sum() / self._all_pairs[0]
        weighed = (pairs / np.maximum(self._activity[users] - 1, 1)).sum() / self._all_pairs[1]
        return float(min(plain, weighed) / share_of_pairs)


class Likeness:
    """Measures how alike the items of a block are in one other modality.

    Parameters
    ----------
    values : array of shape (items, width)
    trusted : boolean array of shape (items,)
        The rows to read. Items that hold a placeholder in this modality too must not look alike for that reason.
    """

    def __init__(self, values: np.ndarray, trusted: np.ndarray) -> None:
        self._values, self._trusted = values, trusted
        sample = wide_enough(values[sample_of(trusted)])
        self._mean = sample.sum(axis=0) / len(sample)
        self._by_chance = self._mean_cosine(sample)

    def against_chance(self, items: np.ndarray) -> float | None:
        """Their mean centred cosine, less that of random items, or None if too few of them have this modality."""
        items = items[self._trusted[items]]
        if len(items) < FEWEST_ROWS:
            return None
        rows = wide_enough(self._values[items[:: len(items) // MOST_ROWS + 1]])
        cosine = self._mean_cosine(rows) - self._by_chance
        return float(cosine) if np.isfinite(cosine) else None

    def _mean_cosine(self, rows: np.ndarray) -> np.floating:
        rows = rows - self._mean
        total = np.einsum("ij,ij->i", rows, rows) ** -0.5 @ rows
        return (total @ total - len(rows)) / np.float64(len(rows) * (len(rows) - 1))
