"""`impute` on DataFrames with string ids, against plain pandas code that renumbers them and calls it on arrays."""

from __future__ import annotations

import argparse
import time
from typing import Callable

import numpy as np
import pandas as pd
import scipy.sparse as sp

import mmimpute


def tables(users: int, items: int, interactions: int, width: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Ratings with a split, and shuffled embeddings for 80% of the items."""
    draws = np.random.default_rng(0)
    user_ids, item_ids = (
        pd.Index([f"{kind}{number:09}" for number in range(count)]) for kind, count in (("U", users), ("B", items))
    )
    ratings = pd.DataFrame(
        {
            "user": user_ids[draws.integers(users, size=interactions)],
            "item": item_ids[draws.integers(items, size=interactions)],
            "rating": draws.integers(1, 6, interactions),
            "timestamp": draws.integers(2**31, size=interactions),
            "split": pd.Index(["train"] * 8 + ["valid", "test"])[draws.integers(10, size=interactions)],
        }
    )
    described = item_ids[draws.permutation(items)[: items * 4 // 5]]
    return ratings, pd.DataFrame(draws.standard_normal((len(described), width), np.float32), described)


def plain_pandas(ratings: pd.DataFrame, text: pd.DataFrame, method: str) -> pd.DataFrame:
    ids = text.index.union(ratings["item"].unique())
    training = ratings.loc[ratings["split"] == "train", ["user", "item"]]
    users, items = pd.factorize(training["user"])[0], ids.get_indexer(training["item"])
    train = sp.coo_matrix((np.ones(len(users), bool), (users, items)), (users.max() + 1, len(ids)))
    result = mmimpute.impute(train, {"text": text.reindex(ids).to_numpy()}, method)
    return pd.DataFrame(result.features["text"], ids, copy=False)


def ours(ratings: pd.DataFrame, text: pd.DataFrame, method: str) -> pd.DataFrame:
    return mmimpute.impute(ratings, {"text": text}, method).features["text"]


def main(interactions: int, clock: Callable[[], float]) -> None:
    ratings, text = tables(interactions // 10, interactions // 25, interactions, 384)
    for method in ("mean", "neigh_mean"):
        seconds, results = {ours: [], plain_pandas: []}, {}
        for way in 3 * list(seconds):
            began = clock()
            results[way] = way(ratings, text, method)
            seconds[way].append(clock() - began)
        pd.testing.assert_frame_equal(results[ours], results[plain_pandas], check_exact=True)
        print(f"{method}: {min(seconds[ours]):.2f} s, against {min(seconds[plain_pandas]):.2f} s with plain pandas")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--interactions", type=int, default=5_000_000)
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    args = parser.parse_args()
    main(args.interactions, time.process_time if args.cpu_time else time.perf_counter)
