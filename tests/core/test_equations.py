"""The fast paths against the paper's equations, written out densely in float64."""

from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import example, given, settings
from hypothesis import strategies as st

import mmimpute
from mmimpute.diffusion import routes
from reference import dense_adjacency, dense_impute, interactions

CASES = [
    {"method": "neigh_mean"},
    *({"method": "multi_hop", "hops": hops} for hops in (1, 2, 20)),
    *({"method": "ppr", "alpha": alpha, "hops": hops} for alpha in (0.05, 0.5, 0.99) for hops in (1, 20)),
    *({"method": "heat", "time": time, "hops": hops} for time in (0.01, 1.0, 5.0, 20.0) for hops in (2, 20)),
]


@pytest.mark.parametrize("keys", CASES, ids=str)
@pytest.mark.parametrize("route", ["chosen", "series", "dense rows"])
def test_equations_11_to_14(keys, route, monkeypatch):
    if route != "chosen":
        monkeypatch.setattr(routes, "_dense_rows_are_cheaper", lambda *_: route == "dense rows")
    for seed, (share, top_n) in enumerate([(0.05, 20), (0.3, 1), (0.5, 3), (0.85, 2), (0.85, 20)]):
        train, draws = interactions(seed), np.random.RandomState(seed)
        features = draws.uniform(-1, 1, (50, 40))
        gaps = draws.permutation(50)[: round(50 * share)]
        features[gaps] = np.nan
        for center in (True, False):
            ours = mmimpute.impute(train, {"x": features}, top_n=top_n, center=center, **keys).features["x"]
            expected = dense_impute(train, features, top_n=top_n, center=center, **keys)
            np.testing.assert_allclose(ours, expected, atol=1e-4, rtol=0)


def baskets(*items_of):
    return sp.csr_matrix([np.isin(np.arange(50), items) for items in items_of])


# Where a series converges worst: values that swing between two sides, crawl along, or gather in a hub.
HARD_GRAPHS = {
    "pairs": baskets(*([i, i + 1] for i in range(0, 50, 2))),
    "chain": baskets(*([i, i + 1] for i in range(49))),
    "star": baskets(*([0, i] for i in range(1, 50))),
    "one basket": baskets(range(50)),
    "random": interactions(7),
}
EXTREMES = [
    {"method": "multi_hop"},
    *({"method": "ppr", "alpha": alpha} for alpha in (0.01, 0.1, 0.2, 0.5, 0.999)),
    *({"method": "heat", "time": time} for time in (1e-3, 1.0, 3.0, 10.0, 100.0)),
]


@settings(max_examples=150)
@given(
    graph=st.sampled_from(sorted(HARD_GRAPHS)),
    keys=st.sampled_from(EXTREMES),
    hops=st.sampled_from([1, 3, 10, 200]),
    top_n=st.sampled_from([1, 2, 20, 60]),
    gaps=st.sampled_from([1, 10, 25, 48]),
    center=st.booleans(),
    formed=st.booleans(),
)
@example("star", {"method": "ppr", "alpha": 0.01}, 200, 60, 48, False, True)
@example("star", {"method": "heat", "time": 100.0}, 200, 60, 48, False, False)
def test_every_column_keeps_the_tolerance_at_its_own_scale(graph, keys, hops, top_n, gaps, center, formed):
    draws = np.random.RandomState(gaps + hops)
    shapes = np.c_[draws.randn(50, 3), np.arange(50) % 2, np.arange(50) - 25, np.eye(50, 2), 1000 + draws.rand(50)]
    features = np.hstack([shapes * scale for scale in (1e-6, 1, 1e6)])
    features[draws.permutation(50)[:gaps]] = np.nan
    train, keys = HARD_GRAPHS[graph], {**keys, "hops": hops, "top_n": top_n, "center": center}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(routes, "_dense_rows_are_cheaper", lambda *_: formed)
        ours = mmimpute.impute(train, {"x": features}, detect="nan", **keys).features["x"]
    expected = dense_impute(train, features, **keys)
    assert (abs(ours - expected) <= 1e-4 * abs(expected).max(axis=0)).all()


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
