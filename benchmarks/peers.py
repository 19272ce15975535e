"""In memory, against the best short SciPy that we can write for each method. Needs sparse_dot_topn.

The peers do the same work as we do: find the NaN rows, copy the features, build the graph, centre, and fill. They
compute the missing rows only. They look for no other kind of gap, and break the graph's ties as they come.
"""

from __future__ import annotations

import argparse
import math
import warnings
from functools import partial
from pathlib import Path
from typing import Callable

import numpy as np
import scipy.sparse as sp
from scipy.sparse.linalg import expm_multiply
from sparse_dot_topn import sp_matmul_topn

import mmimpute
from mmimpute.toolkit import Catalogue
from timing import paper_sized, seconds

TOP_N, HOPS, THREADS = 20, 10, 2
# With this many terms, the series of the default heat and ppr kernels are as exact as ours.
HEAT_WEIGHTS = [math.exp(-1) / math.factorial(k) for k in range(8)]
PPR_WEIGHTS = [0.5 ** (k + 1) for k in range(17)]


def neighbours(train: sp.csr_matrix) -> sp.csr_matrix:
    counts = sp_matmul_topn(train.T.tocsr(), train, top_n=TOP_N + 1, n_threads=THREADS)
    return ((counts - sp.diags(counts.diagonal())) > 0).astype(np.float32)


def normalized(adjacency: sp.csr_matrix, left: float, right: float) -> sp.csr_matrix:
    degrees = np.maximum(np.diff(adjacency.indptr), 1).astype(np.float32)
    return (sp.diags(degrees**-left) @ adjacency @ sp.diags(degrees**-right)).tocsr()


def sparse_rows(s: sp.csr_matrix, missing: np.ndarray) -> sp.csr_matrix:
    return s[missing]


def expm_rows(s: sp.csr_matrix, missing: np.ndarray) -> np.ndarray:
    identity = sp.identity(s.shape[0], np.float32, "csr")
    return expm_multiply((s - identity).T.tocsr(), identity[:, missing].toarray()).T


def series_rows(weights: list[float], s: sp.csr_matrix, missing: np.ndarray) -> np.ndarray:
    columns, transposed = np.zeros((s.shape[0], len(missing)), np.float32), s.T.tocsr()
    for done, weight in enumerate(reversed(weights)):
        columns = transposed @ columns if done else columns
        columns[missing, np.arange(len(missing))] += weight
    return columns.T


def propagation(
    kernel_rows: Callable, train: sp.csr_matrix, features: dict, hops: int = HOPS, graph: Callable = neighbours
) -> dict:
    s = normalized(graph(train), *((1, 0) if hops == 1 else (0.5, 0.5)))
    filled = {}
    for name, values in features.items():
        is_missing = np.isnan(values[:, 0])
        missing, x = np.flatnonzero(is_missing), values.copy()
        x[missing] = 0
        mean = x.sum(axis=0) / np.float32(len(x) - len(missing))
        rows = kernel_rows(s, missing)
        between_missing = rows[:, missing]
        current = inflow = rows @ x - np.outer(rows @ (~is_missing).astype(np.float32), mean)
        for _ in range(hops - 1):
            current = inflow + between_missing @ current
        x[missing] = current + mean
        filled[name] = x
    return filled


def baseline(rows: Callable, train: sp.csr_matrix, features: dict) -> dict:
    filled = {name: values.copy() for name, values in features.items()}
    for x in filled.values():
        missing = np.flatnonzero(np.isnan(x[:, 0]))
        x[missing] = rows(x, missing)
    return filled


def mean_row(x: np.ndarray, missing: np.ndarray) -> np.ndarray:
    x[missing] = 0
    return x.sum(axis=0) / (len(x) - len(missing))


def random_rows(x: np.ndarray, missing: np.ndarray) -> np.ndarray:
    return np.random.default_rng(0).random((len(missing), x.shape[1]), np.float32)


PEERS = {
    ("heat", "`expm_multiply`"): partial(propagation, expm_rows),
    ("heat", "a series cut by hand"): partial(propagation, partial(series_rows, HEAT_WEIGHTS)),
    ("fusion", "`heat` by `expm_multiply`"): partial(propagation, expm_rows),
    ("ppr", "a series cut by hand"): partial(propagation, partial(series_rows, PPR_WEIGHTS)),
    ("multi_hop", "sparse products"): partial(propagation, sparse_rows),
    ("neigh_mean", "a sparse product"): partial(propagation, sparse_rows, hops=1),
    ("mean", "NumPy"): partial(baseline, mean_row),
    ("random", "NumPy"): partial(baseline, random_rows),
    ("zeros", "NumPy"): partial(baseline, lambda x, missing: 0),
}


def check_peers(folder: Path) -> None:
    """Given our graph, each peer gives our rows. `fusion` has no peer, and is timed against SciPy's `heat`."""
    data = paper_sized(folder, "baby")
    train, features = data.train, {"text": data.features["text"][:, :16]}
    adjacency = Catalogue(train, features).graph.adjacency(TOP_N)
    for (method, _), peer in PEERS.items():
        if peer.func is propagation and method != "fusion":
            ours = mmimpute.impute(train, features, method).features["text"]
            np.testing.assert_allclose(peer(train, features, graph=lambda _: adjacency)["text"], ours, atol=2e-4)


def compare(folder: Path, name: str, shares: list[float], methods: list[str]) -> None:
    """Print a Markdown table. A share of 0 stands for the paper's gaps."""
    cells: dict[tuple[str, str], list[str]] = {key: [] for key in PEERS if key[0] in methods}
    for share in shares:
        data = paper_sized(folder, name, share)
        train, features = data.train.astype(np.float32), data.features
        ours = {method: seconds(partial(mmimpute.impute, train, features, method), 15, 3) for method in methods}
        for (method, label), row in cells.items():
            theirs = seconds(partial(PEERS[method, label], train, features), 15, 3)
            row.append(f"{ours[method]:.3g} s, {theirs / ours[method]:.1f}x")
    print(f"| {name} | Peer |", " | ".join(f"{share:.0%}" if share else "the paper's gaps" for share in shares), "|")
    for (method, label), row in cells.items():
        print(f"| `{method}` | {label} |", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data sets")
    parser.add_argument("sets", nargs="*", default=["baby", "sports"])
    parser.add_argument("--shares", type=float, nargs="+", default=[0, 0.01, 0.1, 0.5])
    parser.add_argument("--methods", nargs="+", default=list(dict.fromkeys(method for method, _ in PEERS)))
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "Zero rows")
    check_peers(args.data)
    for each in args.sets:
        compare(args.data, each, args.shares, args.methods)
