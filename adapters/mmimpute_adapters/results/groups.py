"""Recall, nDCG and exposure of the imputed and of the observed items, from a host's own top-K lists."""

from __future__ import annotations

from itertools import chain
from typing import Any, Collection, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from mmimpute.toolkit import ItemId, id_key


class Rankings:
    """The users' top-K lists, with the places at which they hit a held-out item.

    Parameters
    ----------
    top_k : array of shape (users, K), or a sequence with a list of item ids for each user
        The best item comes first. Lists may differ in length.
    held_out : sequence with one entry for each of the same users
        The user's held-out item ids, or a mapping from each of them to its gain in nDCG.
    """

    def __init__(self, top_k: Sequence[Any] | np.ndarray, held_out: Sequence[Collection[Any]]) -> None:
        if len(top_k) != len(held_out):
            raise ValueError(f"There are {len(top_k)} top-K lists, but held-out items for {len(held_out)} users.")
        self._n_users = len(held_out)
        self._list_users, listed = _flatten(top_k)
        self._list_ranks = _ranks(self._list_users)
        users, wanted = _flatten(held_out)
        gains = _gains(held_out, len(wanted))

        # Number the items that occur. 12 and 12.0 are one item.
        (listed, listed_ids), (wanted, wanted_ids) = pd.factorize(listed), pd.factorize(wanted)
        keys = [id_key(item) for item in (*listed_ids.tolist(), *wanted_ids.tolist())]
        numbers, self._ids = pd.factorize(np.array(keys, object))
        self._list_items, items = numbers[listed], numbers[len(listed_ids) + wanted]

        # A pair that is held out twice counts twice in the hosts' Recall, so it stays twice.
        pairs = pd.Index(users * len(self._ids) + items)
        first = ~pairs.duplicated()
        found = pairs[first].get_indexer(self._list_users * len(self._ids) + self._list_items)
        self._hits = np.flatnonzero(found >= 0)
        self._hit_gains = gains[first][found[self._hits]]
        ideal_order = np.lexsort((-gains, users))
        self._users, self._items, self._gains = users[ideal_order], items[ideal_order], gains[ideal_order]

    def by_group(self, imputed: Collection[ItemId], cutoffs: Iterable[int]) -> dict[str, dict[str, float]]:
        """The metrics of the groups `imputed` and `observed`, at each of the `cutoffs`."""
        is_imputed = np.array([item in imputed for item in self._ids], bool)
        groups = {"imputed": is_imputed, "observed": ~is_imputed}
        return {name: self._metrics(members, list(cutoffs)) for name, members in groups.items()}

    def recall(self, cutoff: int) -> float:
        """Recall over all items, or NaN if nothing is held out."""
        return self._metrics(np.ones(len(self._ids), bool), [cutoff]).get(f"recall@{cutoff}", np.nan)

    def fingerprint(self) -> str:
        """A short text that tells these held-out items from others, in whatever order the users came."""
        hashes = pd.util.hash_array(np.array([str(item) for item in self._ids], object))
        by_user = np.zeros(self._n_users, np.uint64)
        np.add.at(by_user, self._users, hashes[self._items])
        return f"{int(pd.util.hash_array(by_user[np.unique(self._users)]).sum()):016x}"

    def _metrics(self, members: np.ndarray, cutoffs: Sequence[int]) -> dict[str, float]:
        """Count only the held-out items among `members`, and average over the users who have any."""
        own = members[self._items]
        users, gains = self._users[own], self._gains[own]
        n_held_out = np.bincount(users, minlength=self._n_users)
        counted = n_held_out > 0
        ideal_ranks = _ranks(users)

        is_member = members[self._list_items]
        own_hits = is_member[self._hits]
        hit_users, hit_ranks = self._list_users[self._hits[own_hits]], self._list_ranks[self._hits[own_hits]]
        hit_gains = self._hit_gains[own_hits]

        def per_user(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
            return np.bincount(rows, values, self._n_users)[counted]

        metrics = {}
        for k in cutoffs:
            if counted.any():
                n_hits = per_user(hit_users, hit_ranks < k)
                dcg = per_user(hit_users, (hit_ranks < k) * hit_gains / np.log2(hit_ranks + 2))
                ideal_dcg = per_user(users, (ideal_ranks < k) * gains / np.log2(ideal_ranks + 2))
                metrics[f"recall@{k}"] = float(np.mean(n_hits / n_held_out[counted]))
                metrics[f"ndcg@{k}"] = float(np.mean(dcg / ideal_dcg))
            if len(is_member):
                metrics[f"exposure@{k}"] = float(is_member[self._list_ranks < k].mean())
        return metrics


def _flatten(lists: Sequence[Any] | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The user and the item of every entry of `lists`, which has one list for each user."""
    if isinstance(lists, np.ndarray) and lists.ndim == 2:
        return np.repeat(np.arange(len(lists), dtype=np.int64), lists.shape[1]), lists.ravel()
    users = np.repeat(np.arange(len(lists), dtype=np.int64), [len(each) for each in lists])
    if len(lists) and all(isinstance(each, np.ndarray) and each.dtype.kind == "i" for each in lists):
        return users, np.concatenate(list(lists))
    return users, np.array(list(chain.from_iterable(lists)), object)


def _gains(held_out: Sequence[Collection[Any]], n_pairs: int) -> np.ndarray:
    if len(held_out) and isinstance(held_out[0], Mapping):
        return np.array([gain for gains in held_out for gain in gains.values()], float)  # type: ignore[attr-defined]
    return np.ones(n_pairs)


def _ranks(users: np.ndarray) -> np.ndarray:
    """The place of each entry among those of its user, from 0. `users` is in ascending order."""
    counts = np.bincount(users)
    return np.arange(len(users)) - (np.cumsum(counts) - counts)[users]
