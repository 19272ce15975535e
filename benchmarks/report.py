"""The CPU time of `mmimpute report` on a large sweep, against a plain pandas script.

python benchmarks/report.py
"""

import logging
import tempfile
import time
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.stats

from mmimpute_adapters.results import summarise_results
from mmimpute_adapters.results.rows import COLUMNS, append_rows

CUTOFFS = (5, 10, 20, 50)
HOST_METRICS = [f"{name}@{k}" for name in ("recall", "ndcg", "precision", "map") for k in CUTOFFS]
GROUP_METRICS = [f"{name}@{k}" for name in ("recall", "ndcg", "exposure") for k in CUTOFFS]
MEASURES = [*product(["all"], HOST_METRICS), *product(["imputed", "observed"], GROUP_METRICS)]


def write_sweep(folder):
    """The paper's grid of 200 settings of heat beside mean and truth, at 3 shares, 4 learning rates and 5 seeds."""
    random = np.random.RandomState(0)
    grid = [("heat", f"top_n: {n}, hops: {hops}, ") for n in range(10, 101, 10) for hops in range(1, 21)]
    for (method, keys), share, rate, seed in product(
        [("mean", ""), ("truth", ""), *grid], [0.1, 0.5, 0.9], range(4), range(5)
    ):
        settings = f"{{method: {method}, {keys}simulate: {share}}}"
        cells = "shop", "FREEDOM", f"{{lr: {10.0**-rate}}}", method, settings, share, seed, seed, None
        training = {
            **dict(zip(COLUMNS, cells)),
            "valid_metric": "recall@20",
            "gaps": f"{share}-{seed}",
            "ended": time.time(),
        }
        rows = [
            {**training, "split": split, "held_out": split, "group": group, "metric": metric, "value": random.rand()}
            for split, (group, metric) in product(["valid", "test"], MEASURES)
        ]
        append_rows(folder / f"imputation-seed{seed}.csv", rows)


def plain_pandas(folder):
    """The same choice, means and tests, with no check of the files or of what may be compared."""
    rows = pd.concat(map(pd.read_csv, folder.glob("*.csv")))
    rows = rows[(rows.group == "all") & (rows.metric == "recall@20")]
    point = ["method", "simulate", "settings", "hyper"]
    valid = rows[rows.split == "valid"].groupby(point).value.mean().reset_index()
    best = valid.loc[valid.groupby(["method", "simulate"]).value.idxmax(), point]
    test = rows[rows.split == "test"].merge(best).sort_values("train_seed")
    for _, own in test.groupby("simulate"):
        scipy.stats.ttest_rel(own.value[own.method == "heat"].to_numpy(), own.value[own.method == "mean"].to_numpy())
    return test.groupby(["method", "simulate"]).value.agg(["mean", "std", "count"])


def timed(label, work):
    seconds = []
    for _ in range(3):
        began = time.process_time()
        result = work()
        seconds.append(time.process_time() - began)
    print(f"{label}: {min(seconds):.3f} s")
    return result


def main():
    logging.disable(logging.WARNING)  # the notes on these random scores
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_sweep(folder)
        print(f"{sum(len(path.read_bytes().splitlines()) - 1 for path in folder.glob('*.csv')):,} rows")
        ours = timed("mmimpute report", lambda: summarise_results(folder))
        plain = timed("plain pandas", lambda: plain_pandas(folder))
        assert np.allclose(ours.sort_values(["method", "simulate"])[["mean", "std", "count"]], plain)


if __name__ == "__main__":
    main()
