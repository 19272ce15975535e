"""What is particular to `fusion`. The invariants that all methods share are tested with them."""

from __future__ import annotations

import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp

import mmimpute
from mmimpute.graph import Graph
from mmimpute.methods import fusion
from mmimpute.methods.fusion import regression
from mmimpute.methods.fusion.neighbours import Neighbours, through_users
from mmimpute.methods.fusion.space import unit
from mmimpute.synthetic import make_catalogue

PAPER = ["neigh_mean", "multi_hop", "ppr", "heat"]


def agreement(train, features, method="fusion", share=0.3):
    return mmimpute.impute(train, features, method, simulate={"text": share}).outcomes["text"].agreement


def filled(train, features, gaps):
    """The rows that `fusion` gives to the items `gaps` of the text modality."""
    text = features["text"].copy()
    text[gaps] = np.nan
    return mmimpute.impute(train, {**features, "text": text}, "fusion", detect="nan").features["text"][gaps]


def without(train, items):
    return (train @ sp.diags(1.0 - np.isin(np.arange(train.shape[1]), items))).tocsr()


def normal(*shape):
    return np.random.RandomState(0).standard_normal(shape).astype(np.float32)


def small_graph():
    """Item 0 has no user, and item 1 has one who has nothing else."""
    pairs = np.random.RandomState(0).random_sample((60, 30)) < 0.15
    pairs[0], pairs[:, :2] = False, False
    pairs[0, 1] = True
    return pairs.astype(float), Graph(sp.csr_matrix(pairs.astype(np.int32)))


@pytest.mark.parametrize(
    ("catalogue", "share"),
    [
        ({}, 0.1),
        ({}, 0.5),
        ({}, 0.9),
        ({"users": 3000, "items": 400, "per_user": 40}, 0.3),
        ({"users": 1500, "items": 300, "widths": {"image": 4096, "text": 4096}}, 0.3),
    ],
    ids=["10%", "50%", "90%", "dense", "wide"],
)
def test_beats_the_papers_methods(catalogue, share):
    train, features = make_catalogue(**catalogue)
    assert agreement(train, features, share=share) > max(agreement(train, features, each, share) for each in PAPER)


def test_another_modality_helps_and_an_unrelated_one_does_no_harm():
    train, features = make_catalogue()
    alone = agreement(train, {"text": features["text"]})
    assert agreement(train, features) > alone + 0.1
    assert agreement(train, {"text": features["text"], "image": normal(1000, 64)}) > alone - 0.02


def test_a_cold_item_is_filled_from_its_other_modality():
    train, features = make_catalogue()
    cold, mean = np.arange(100), features["text"][100:].mean(axis=0)
    rows = filled(without(train, cold), features, cold)
    assert (unit(rows - mean) * unit(features["text"][cold] - mean)).sum(axis=1).mean() > 0.5


def test_an_item_with_nothing_to_go_on_gets_the_mean():
    train, features = make_catalogue(widths={"text": 32})
    rows = filled(without(train, [0]), features, [0, 1])
    np.testing.assert_allclose(rows[0], features["text"][2:].mean(axis=0), atol=1e-5)


def test_deviations_are_about_as_long_as_observed_ones():
    train, features = make_catalogue()
    observed = features["text"][300:]
    mean = observed.mean(axis=0)
    relative = np.linalg.norm(filled(train, features, np.arange(300)) - mean, axis=1)
    relative /= np.linalg.norm(observed - mean, axis=1).mean()
    assert relative.min() > fusion.SHORTEST - 1e-3
    assert relative.max() < fusion.LONGEST + 1e-3


def test_detail_brings_items_bought_together_closer(monkeypatch):
    train, features = make_catalogue(widths={"text": 32})
    gaps = np.arange(0, 1000, 2)
    together = (train.T @ train)[gaps][:, gaps].toarray() * (1 - np.eye(len(gaps)))

    def shared_users_with_nearest():
        rows = unit(filled(train, features, gaps))
        return together[np.arange(len(gaps)), np.argsort(rows @ rows.T)[:, -2]].mean()

    with_detail = shared_users_with_nearest()
    monkeypatch.setattr(fusion, "DETAIL", 0)
    assert with_detail > 1.1 * shared_users_with_nearest()


def test_batches_change_nothing(monkeypatch):
    train, features = make_catalogue()
    whole = filled(train, features, np.arange(300))
    monkeypatch.setattr(fusion, "BATCH", 128)
    np.testing.assert_allclose(filled(train, features, np.arange(300)), whole, atol=5e-3)


@pytest.mark.parametrize("scale", [1e-25, 1e25])
def test_the_unit_of_the_features_changes_nothing(scale):
    train, features = make_catalogue(users=600, items=200)
    scaled = {name: values * np.float32(scale) for name, values in features.items()}
    np.testing.assert_allclose(filled(train, scaled, [3, 4]) / scale, filled(train, features, [3, 4]), atol=1e-2)


@pytest.mark.parametrize("observed", [1, 2, 5])
@pytest.mark.parametrize("widths", [{"text": 1}, {"text": 600}, {"text": 8, "image": 1, "audio": 600}])
def test_very_few_observed_items(observed, widths):
    train, features = make_catalogue(users=100, items=40, widths=widths)
    assert np.isfinite(filled(train, features, np.arange(observed, 40))).all()


def test_no_two_items_share_a_user():
    _, features = make_catalogue(users=100, items=200)
    assert agreement(sp.identity(200, format="csr"), features) > 0.4


def test_no_item_has_both_modalities():
    train, features = make_catalogue(users=600, items=200)
    features["image"][100:] = np.nan
    assert np.isfinite(filled(train, features, np.arange(100))).all()


@pytest.mark.parametrize("columns", [slice(3), slice(None)])
def test_constant_columns_stay_constant(columns):
    train, features = make_catalogue(users=600, items=200)
    features["text"][:, columns] = 7
    np.testing.assert_allclose(filled(train, features, np.arange(50))[:, columns], 7, atol=1e-3)


def test_a_user_of_every_item_takes_no_items_by_items_memory():
    items = 8000
    train, features = make_catalogue(users=2000, items=items, widths={"text": 8})
    tracemalloc.start()
    try:
        filled(sp.vstack([train, np.ones((1, items))]).tocsr(), features, np.arange(100))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 4 * items**2


def test_neighbour_weights_follow_the_formula():
    pairs, graph = small_graph()
    among = np.arange(30) % 3 > 0
    shared = pairs.T @ (pairs / np.sqrt(np.maximum(pairs.sum(axis=1, keepdims=True), 1)))
    expected = shared / np.sqrt(np.maximum(np.diag(shared), 1e-9)) * among * (1 - np.eye(30))
    weights = Neighbours(graph, among, discount=0.5).strongest(np.arange(30), 30)
    np.testing.assert_allclose(weights.toarray(), unit(expected), atol=0.01)


def test_the_weights_of_very_popular_items_do_not_overflow():
    graph = Graph(sp.csr_matrix(np.ones((300_000, 3), np.int32)))
    weights = Neighbours(graph, np.ones(3, bool), discount=0.25).strongest(np.arange(3), 2)
    np.testing.assert_allclose(weights.toarray(), unit(1 - np.eye(3)), atol=1e-6)


def test_the_sum_through_users_leaves_the_item_itself_out():
    pairs, graph = small_graph()
    shared = pairs.T @ (pairs / np.maximum(pairs.sum(axis=1, keepdims=True), 1))
    weights = shared / np.sqrt(np.maximum(np.diag(shared), 1e-9)) * (1 - np.eye(30))
    sums = through_users(graph, np.arange(30), normal(30, 40))
    np.testing.assert_allclose(sums, weights @ normal(30, 40), atol=1e-4)
    # Scaled to length 1, the least trace of its own row would give an item's truth away.
    assert not sums[:2].any()


def test_ridge_predicts_a_known_row_as_a_fit_without_it_would(monkeypatch):
    monkeypatch.setattr(regression, "PENALTIES", np.array([1.0]))
    inputs, truth = np.split(normal(40, 9), [6], axis=1)
    penalty = (inputs[:30] ** 2).sum() / 30
    predicted = regression.ridge(inputs, truth[:30])
    for row in (0, 29, 35):
        rest = np.setdiff1d(np.arange(30), row)
        fit = np.linalg.solve(inputs[rest].T @ inputs[rest] + penalty * np.eye(6), inputs[rest].T @ truth[rest])
        np.testing.assert_allclose(predicted[row], inputs[row] @ fit, atol=1e-4)


def test_lookalikes_never_use_the_row_itself():
    predicted = regression.lookalikes(unit(normal(700, 5)), np.eye(600, dtype=np.float32))
    assert not np.diag(predicted).any()
    np.testing.assert_allclose(predicted.sum(axis=1), 1, atol=1e-4)


def test_blend_finds_the_estimate_that_suits_each_group():
    truth, noise = np.split(normal(2000, 12), 2, axis=1)
    group = np.arange(2000) % 2 == 0
    estimates = [np.where(group[:, None], truth, noise), np.where(group[:, None], noise, 3 * truth)]
    assert np.abs(regression.blend(estimates, truth[:1500], group) - truth).mean() < 0.05
