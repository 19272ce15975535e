"""In memory, against the best that other libraries offer. Needs sparse_dot_topn and torch_geometric."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Callable

import numpy as np
import scipy.sparse as sp
import torch
from scipy.sparse.linalg import expm_multiply
from sparse_dot_topn import sp_matmul_topn
from torch_geometric.data import Data as TorchGraph
from torch_geometric.transforms import FeaturePropagation

import mmimpute
from timing import paper_sized, seconds

TOP_N, HOPS, THREADS = 20, 10, 2


def neighbours(train: sp.csr_matrix) -> sp.csr_matrix:
    counts = sp_matmul_topn(train.T.tocsr(), train, top_n=TOP_N + 1, n_threads=THREADS)
    return ((counts - sp.diags(counts.diagonal())) > 0).astype(np.float32)


def with_scipy(train: sp.csr_matrix, features: dict[str, np.ndarray], step: Callable[..., np.ndarray]) -> None:
    adjacency = neighbours(train)
    scale = sp.diags(np.maximum(np.diff(adjacency.indptr), 1).astype(np.float32) ** -0.5)
    s = (scale @ adjacency @ scale).tocsr()
    for values in features.values():
        missing = np.isnan(values[:, 0])
        x = np.where(missing[:, None], 0, values)
        for _ in range(HOPS):
            x[missing] = step(s, x)[missing]


def heat_step(s: sp.csr_matrix, x: np.ndarray) -> np.ndarray:
    return expm_multiply(s - sp.identity(s.shape[0], np.float32), x)


def with_pyg(train: sp.csr_matrix, features: dict[str, np.ndarray]) -> None:
    edges = torch.from_numpy(np.vstack(neighbours(train).nonzero()[::-1]).astype(np.int64))
    for values in features.values():
        x = torch.from_numpy(values)
        FeaturePropagation(x.isnan(), HOPS)(TorchGraph(x=x, edge_index=edges))


def compare(folder: Path, name: str) -> None:
    data = paper_sized(folder, name)
    train, features = data.train.astype(np.float32), data.features
    ours = {
        method: seconds(lambda method=method: mmimpute.impute(train, features, method).features)
        for method in ("heat", "ppr", "multi_hop")
    }
    print(f"{name}: ppr {ours['ppr']:.3f} s, {ours['ppr'] / ours['heat']:.2f} times heat")
    for method, peer, work in [
        ("heat", "expm_multiply", lambda: with_scipy(train, features, heat_step)),
        ("multi_hop", "SciPy products", lambda: with_scipy(train, features, lambda s, x: s @ x)),
        ("multi_hop", "PyG", lambda: with_pyg(train, features)),
    ]:
        theirs = seconds(work)
        print(f"{name}: {method} {ours[method]:.3f} s, {peer} {theirs:.2f} s, {theirs / ours[method]:.0f} times")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data sets")
    parser.add_argument("sets", nargs="*", default=["baby", "sports"])
    args = parser.parse_args()
    for each in args.sets:
        compare(args.data, each)
