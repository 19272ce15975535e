"""The item-item graph and its tie rule."""

import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import mmimpute
from mmimpute.data.catalogue import Catalogue
from mmimpute.graph import Graph, neighbours
from mmimpute.graph import top_n as top_n_module
from mmimpute.methods.fusion.neighbours import Neighbours
from reference import dense_adjacency, interactions


def graph_of(train):
    return Catalogue(train, {"x": np.ones((train.shape[1], 1))}).graph


@given(seed=st.integers(0, 1000), top_ns=st.lists(st.integers(1, 60), min_size=1, max_size=3))
def test_the_graph_and_its_tie_rule(seed, top_ns):
    train = interactions(seed)
    graph = graph_of(train)
    for top_n in top_ns:
        np.testing.assert_array_equal(graph.adjacency(top_n).toarray(), dense_adjacency(train, top_n))


@given(seed=st.integers(0, 1000), top_n=st.integers(1, 60), aside=st.sets(st.integers(0, 9), min_size=1))
def test_setting_users_aside_changes_no_neighbour(seed, top_n, aside):
    draws = np.random.RandomState(seed)
    train = sp.vstack([sp.csr_matrix(draws.rand(6, 50) < draws.rand(6, 1)), interactions(seed)])
    items, among = np.flatnonzero(draws.rand(50) < 0.5), draws.rand(50) < 0.7
    weighted = Neighbours(graph_of(train), among).weights(items).toarray()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "heavy_users", lambda *_: np.array(sorted(aside)))
        patch.setattr(top_n_module, "BLOCK_PAIRS", 200)
        graph, expected = graph_of(train), dense_adjacency(train, top_n)
        np.testing.assert_array_equal(graph.adjacency(top_n, items)[items].toarray(), expected[items])
        np.testing.assert_array_equal(graph.adjacency(top_n).toarray(), expected)
        np.testing.assert_array_equal(Neighbours(graph, among).weights(items).toarray(), weighted)


@pytest.mark.parametrize("top_n", [1, 2, 5])
def test_long_rows_beside_short_and_empty_ones(top_n):
    draws = np.random.RandomState(top_n)
    marks = draws.rand(40, 120) < np.resize([0.4, 0, 0.3, 0.01], 120)
    marks[:, -2:] = False
    train = sp.block_diag([marks, [[1, 1, 0]]])
    np.testing.assert_array_equal(graph_of(train).adjacency(top_n).toarray(), dense_adjacency(train, top_n))


def test_a_part_of_the_graph_is_cut_from_the_whole(monkeypatch):
    graph, depths = graph_of(interactions(0)), []
    build = graph.top_products
    monkeypatch.setattr(graph, "top_products", lambda *arguments: depths.append(arguments[2]) or build(*arguments))
    whole, part = graph.adjacency(5), graph.adjacency(4, np.array([1, 2]))
    assert depths == [5]
    assert (part[1].nnz, whole[1].nnz) == (4, 5)


def test_a_user_with_50_000_interactions():
    graph = graph_of(sp.csr_matrix(np.ones((1, 50_000))))
    tracemalloc.start()
    adjacency = graph.adjacency(20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6
    assert sorted(adjacency[3].indices) == [0, 1, 2, *range(4, 21)]
    assert sorted(adjacency[49_999].indices) == list(range(20))


def test_scores_too_wide_for_one_key_are_still_ranked():
    graph = Graph(sp.csr_matrix((1, 2**22), dtype=np.int32))
    rows = np.repeat(np.arange(2**12), 3)
    scores = sp.csr_matrix((np.tile([5, 2**30, 7], 2**12), (rows, np.tile([1, 2, 3], 2**12))), (2**12, 2**22))
    assert graph.largest(scores, 2).indices.tolist() == [2, 3] * 2**12


def test_a_stored_zero_is_no_interaction():
    train = sp.csr_matrix(([1, 1, 0], [0, 1, 2], [0, 3]))
    result = mmimpute.impute(train, {"x": np.array([[np.nan], [1], [9]])}, "neigh_mean")
    assert result.features["x"][0] == 1


def test_the_callers_interactions_are_left_as_they_were():
    given = [2.0, 0.0, 1.0, 5.0], [2, 1, 0, 2], [0, 4]
    train = sp.csr_matrix(given)
    assert graph_of(train).train.toarray().tolist() == [[1, 0, 1]]
    assert (train.data.tolist(), train.indices.tolist(), train.indptr.tolist()) == given
