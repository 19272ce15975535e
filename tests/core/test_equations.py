"""The fast paths against the paper's equations, written out densely in float64."""

from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import mmimpute
from mmimpute import propagation
from mmimpute.catalogue import Catalogue
from mmimpute.graph import Graph


def interactions(seed, users=60, items=50, pairs=200):
    """With repeated pairs, ratings, many ties, and five cold items."""
    draws = np.random.RandomState(seed)
    where = draws.randint(users, size=pairs), (draws.rand(pairs) ** 2 * (items - 5)).astype(int)
    return sp.coo_matrix((draws.randint(1, 6, pairs), where), (users, items))


def dense_adjacency(train, top_n):
    binary = (train.toarray() != 0).astype(int)
    counts, popularity = binary.T @ binary, binary.sum(axis=0)
    adjacency = np.zeros(counts.shape)
    for i, row in enumerate(counts):
        others = [j for j in np.flatnonzero(row) if j != i]
        adjacency[i, sorted(others, key=lambda j: (-row[j], popularity[j], j))[:top_n]] = 1
    return adjacency


def dense_impute(train, features, method, top_n, center, hops=1, time=None, alpha=None):
    adjacency = dense_adjacency(train, top_n)
    degree, eye = np.maximum(adjacency.sum(axis=1), 1), np.eye(len(adjacency))
    s = adjacency / np.sqrt(np.outer(degree, degree))
    kernel = {
        "neigh_mean": lambda: adjacency / degree[:, None],
        "multi_hop": lambda: s,
        "ppr": lambda: alpha * np.linalg.inv(eye - (1 - alpha) * s),
        "heat": lambda: scipy.linalg.expm(-time * (eye - s)),
    }[method]()
    missing = np.isnan(features).any(axis=1)
    mean = features[~missing].mean(axis=0)
    x, reached = np.where(missing[:, None], 0, features - center * mean), ~missing
    for _ in range(hops):
        x[missing] = (kernel @ x)[missing]
    for _ in range(hops if method in ("neigh_mean", "multi_hop") else len(x)):
        reached = reached | (adjacency @ reached > 0)
    return np.where(reached[:, None], x + center * mean, mean)


CASES = [
    {"method": "neigh_mean"},
    *({"method": "multi_hop", "hops": hops} for hops in (1, 2, 20)),
    *({"method": "ppr", "alpha": alpha, "hops": hops} for alpha in (0.05, 0.5, 0.99) for hops in (1, 20)),
    *({"method": "heat", "time": time, "hops": hops} for time in (0.01, 1.0, 5.0, 20.0) for hops in (2, 20)),
]


@pytest.mark.parametrize("keys", CASES, ids=str)
@pytest.mark.parametrize("route", ["chosen", "series", "dense rows", "dense among the missing"])
def test_equations_11_to_14(keys, route, monkeypatch):
    if route != "chosen":
        monkeypatch.setattr(propagation, "SPARSE_COST", 10**6)
    for seed, (share, top_n) in enumerate([(0.05, 20), (0.3, 1), (0.5, 3), (0.85, 2), (0.85, 20)]):
        train, draws = interactions(seed), np.random.RandomState(seed)
        features = draws.uniform(-1, 1, (50, 40))
        gaps = draws.permutation(50)[: round(50 * share)]
        features[gaps] = np.nan
        cells = {"series": 0, "dense among the missing": len(gaps) ** 2}.get(route, 10**6)
        monkeypatch.setattr(propagation, "DENSE_CELLS", cells)
        for center in (True, False):
            ours = mmimpute.impute(train, {"x": features}, top_n=top_n, center=center, **keys).features["x"]
            expected = dense_impute(train, features, top_n=top_n, center=center, **keys)
            np.testing.assert_allclose(ours, expected, atol=1e-4, rtol=0)


@given(seed=st.integers(0, 1000), top_ns=st.lists(st.integers(1, 60), min_size=1, max_size=3))
def test_the_graph_and_its_tie_rule(seed, top_ns):
    train = interactions(seed)
    graph = Catalogue(train, {"x": np.ones((50, 1))}).graph
    for top_n in top_ns:
        np.testing.assert_array_equal(graph.adjacency(top_n).toarray(), dense_adjacency(train, top_n))


def test_scores_too_wide_for_one_key_are_still_ranked():
    graph = Graph(sp.csr_matrix((1, 2**22), dtype=np.int32))
    rows = np.repeat(np.arange(2**12), 3)
    scores = sp.csr_matrix((np.tile([5, 2**30, 7], 2**12), (rows, np.tile([1, 2, 3], 2**12))), (2**12, 2**22))
    assert graph.largest(scores, 2).indices.tolist() == [2, 3] * 2**12


def test_a_stored_zero_is_no_interaction():
    train = sp.csr_matrix(([1, 1, 0], [0, 1, 2], [0, 3]))
    result = mmimpute.impute(train, {"x": np.array([[np.nan], [1], [9]])}, "neigh_mean")
    assert result.features["x"][0] == 1


def test_an_item_that_nothing_reaches_gets_the_mean_and_is_counted():
    chain = sp.csr_matrix([[1, 1, 0, 0, 0], [0, 1, 1, 0, 0]])
    features = {"x": np.array([[2], [np.nan], [np.nan], [np.nan], [6]])}
    for hops, unreached in [(1, [2, 3]), (2, [3])]:
        result = mmimpute.impute(chain, features, "multi_hop", hops=hops, center=False)
        assert np.flatnonzero(result.features["x"] == 4).tolist() == unreached
        assert result.outcomes["x"].unreached == len(unreached)


@pytest.mark.parametrize("method", ["neigh_mean", "multi_hop", "ppr", "heat"])
def test_the_released_variant_matches_the_authors_code(method):
    """The file holds made-up inputs, and what the authors' impute.py (c29f97f) returned for them."""
    with np.load(Path(__file__).with_name("released_code.npz")) as saved:
        train = sp.csr_matrix((np.ones(len(saved["user"])), (saved["user"], saved["item"])))
        features = {name: saved[name] for name in ("visual", "textual")}
        hops = {} if method == "neigh_mean" else {"hops": 3}
        result = mmimpute.impute(train, features, method, variant="released", top_n=8, **hops)
        for name, values in result.features.items():
            np.testing.assert_allclose(values, saved[f"{method}_{name}"], atol=1e-4, rtol=0)


def test_homophily():
    train, features = interactions(0), np.random.RandomState(0).rand(50, 200)
    features[::4] = np.nan
    found = mmimpute.homophily(train, {"x": features}, top_n=[3, 20])["x"]
    for top_n in (3, 20):
        observed = ~np.isnan(features[:, 0])
        i, j = np.nonzero(dense_adjacency(train, top_n) * np.outer(observed, observed))
        starts, ends = (features[end] - features[np.r_[i, j]].mean(axis=0) for end in (i, j))
        expected = (starts * ends).sum() / np.sqrt((starts**2).sum() * (ends**2).sum())
        assert found[top_n] == pytest.approx(expected, abs=1e-5)
    assert mmimpute.homophily(sp.identity(3), {"x": np.eye(3)}) == {"x": {20: None}}
