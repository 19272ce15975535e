"""What is particular to `fusion`. The invariants that all methods share are tested with them."""

from __future__ import annotations

import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

import mmimpute
from mmimpute import blocks
from mmimpute.graph import Graph
from mmimpute.methods.fusion import neighbours, regression
from mmimpute.methods.fusion.space import unit
from mmimpute.parallel import workers
from mmimpute.synthetic import make_catalogue
from mmimpute.testing import check_method

CONTROL = f"{Path(__file__).parents[2]}/docs/examples/no_content.py:no_content"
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


def fill_half(train, text):
    """The filled rows of the even items, and the observed rows of the odd ones."""
    return filled(train, {"text": text}, np.arange(0, len(text), 2)), text[1::2]


def cosine(rows, truth, mean):
    return (unit(rows - mean) * unit(truth - mean)).sum(axis=1).mean()


def prices_and_years(items):
    draws = np.random.RandomState(0)
    return np.column_stack([draws.lognormal(3, 1.5, items), draws.randint(1990, 2020, items)]).astype(np.float32)


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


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
    assert cosine(rows, features["text"][cold], mean) > 0.5


def test_an_item_with_nothing_to_go_on_gets_the_mean():
    train, features = make_catalogue(widths={"text": 32})
    rows = filled(without(train, [0]), features, [0, 1])
    np.testing.assert_allclose(rows[0], features["text"][2:].mean(axis=0), atol=1e-5)


def test_items_with_nothing_to_go_on_are_counted():
    train, features = make_catalogue(widths={"text": 32})
    features["text"][:10] = np.nan
    assert mmimpute.impute(without(train, [0, 1, 2]), features, "fusion").outcomes["text"].unreached == 3


KINDS = {
    "embedding": lambda rows: rows,
    "ReLU": lambda rows: np.maximum(rows - 1, 0),
    "negative": lambda rows: -np.exp(rows),
    "genres": lambda rows: (rows > 1.5).astype(np.float32),
    "rating": lambda rows: np.column_stack([rows[:, 1:] / 100, np.clip(rows[:, 0].round() + 3, 1, 5)]),
}


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("kind", KINDS)
def test_every_column_keeps_its_range(kind, dtype):
    train, features = make_catalogue(users=600, items=200, widths={"text": 64})
    rows, observed = fill_half(train, (KINDS[kind](features["text"]).astype("f8") / 3).astype(dtype))
    assert (rows >= observed.min(axis=0)).all()
    assert (rows <= observed.max(axis=0)).all()


@pytest.mark.parametrize("length", [1, 20])
@pytest.mark.parametrize(("width", "dtype"), [(64, "f4"), (64, "f2"), (1500, "f4")])
@pytest.mark.parametrize("kind", ["embedding", "ReLU", "genres"])
def test_a_common_length_is_kept_with_the_range(kind, width, dtype, length):
    train, features = make_catalogue(users=600, items=200, widths={"text": width})
    rows, observed = fill_half(train, (length * unit(KINDS[kind](features["text"]))).astype(dtype))
    np.testing.assert_allclose(np.linalg.norm(rows.astype("f8"), axis=1), length, rtol=1e-3)
    assert ((rows >= observed.min(axis=0)) & (rows <= observed.max(axis=0))).all()


def test_each_embedding_in_a_joined_row_keeps_its_unit_length():
    train, features = make_catalogue(widths={"image": 700, "text": 32})
    extras = prices_and_years(1000)
    timestamps = 1.7e9 + 1e5 * extras[:, :1]
    joined = np.hstack([timestamps, extras[:, 1:], unit(features["image"]), unit(features["text"]), extras])
    _, image, text, _ = np.split(fill_half(train, joined)[0], [2, 702, 734], axis=1)
    np.testing.assert_allclose(np.linalg.norm(image, axis=1), 1, atol=1e-4)
    np.testing.assert_allclose(np.linalg.norm(text, axis=1), 1, atol=1e-4)


def test_a_price_and_a_year_cost_an_embedding_under_a_tenth_of_its_agreement():
    train, features = make_catalogue(widths={"text": 64})
    text = unit(features["text"])
    alone, observed = fill_half(train, text)
    beside = fill_half(train, np.hstack([text, prices_and_years(1000)]))[0][:, :64]
    mean = observed.mean(axis=0)
    assert cosine(beside, text[::2], mean) > 0.9 * cosine(alone, text[::2], mean)


def test_the_unit_of_one_column_changes_no_other():
    train, features = make_catalogue(widths={"text": 32})
    units = np.ones(32, np.float32)
    units[:2] = 1e6, 1e-6
    rows = fill_half(train, features["text"])[0]
    np.testing.assert_allclose(fill_half(train, features["text"] * units)[0] / units, rows, atol=1e-2)


def test_filled_rows_spread_as_observed_rows_do():
    train, features = make_catalogue(widths={"text": 32})
    rows, observed = fill_half(train, features["text"])
    ratios = np.linalg.eigvalsh(np.cov(rows.T)) / np.linalg.eigvalsh(np.cov(observed.T))
    assert ratios.min() > 0.7
    assert ratios.max() < 1.4


def test_popular_items_get_no_longer_rows():
    train, features = make_catalogue(widths={"text": 32})
    rows, observed = fill_half(train, features["text"])
    distances = np.linalg.norm(rows - observed.mean(axis=0), axis=1)
    by_popularity = distances[np.argsort(train.getnnz(axis=0)[::2])]
    assert by_popularity[-50:].mean() == pytest.approx(by_popularity[:50].mean(), rel=0.03)


def test_an_item_is_reached_through_a_missing_neighbour():
    train, features = make_catalogue(widths={"text": 32})
    only_user_of_item_0 = np.arange(1000) < 2
    rows = filled(sp.vstack([without(train, [0]), sp.csr_matrix(only_user_of_item_0)]), features, [0, 1])
    assert cosine(rows[:1], rows[1:], features["text"][2:].mean(axis=0)) > 0.8


def test_blocks_change_nothing(monkeypatch):
    train, features = make_catalogue()
    whole = filled(train, features, np.arange(300))
    monkeypatch.setattr(blocks, "ROW_BLOCK_CELLS", 4096)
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
    train = sp.vstack([train, np.ones((1, items))]).tocsr()
    assert peak_bytes(lambda: filled(train, features, np.arange(100))) < 4 * items**2


@pytest.mark.parametrize("missing", [30, 270])
def test_feature_maps_take_at_most_five_times_their_size(missing):
    train, _ = make_catalogue(users=900, items=300)
    maps = np.random.default_rng(0).random((300, 1024, 7, 7), np.float32)
    maps[:missing] = np.nan
    with workers(2):
        beside_the_input = peak_bytes(lambda: mmimpute.impute(train, {"image": maps}, "fusion"))
    assert beside_the_input < 4 * maps.nbytes


def test_neighbour_weights_follow_the_formula(monkeypatch):
    monkeypatch.setattr(neighbours, "NEIGHBOURS", 8)
    pairs = (np.random.RandomState(0).random_sample((60, 30)) < 0.1).astype(np.int32)
    among = np.arange(30) % 3 > 0
    shared = pairs.T @ (pairs / np.sqrt(np.maximum(pairs.sum(axis=1, keepdims=True), 1)))
    plain = shared / np.sqrt(np.maximum(np.diag(shared), 1e-9)) * among * (1 - np.eye(30))
    expected = np.sort(plain, axis=1)[:, -8:] ** 1.5
    weights = neighbours.Neighbours(Graph(sp.csr_matrix(pairs)), among).weights(np.arange(30)).toarray()
    np.testing.assert_allclose(unit(np.sort(weights, axis=1)[:, -8:]), unit(expected), atol=0.02)
    assert not weights[plain == 0].any()


def test_the_weights_of_very_popular_items_do_not_overflow():
    graph = Graph(sp.csr_matrix(np.ones((300_000, 3), np.int32)))
    weights = neighbours.Neighbours(graph, np.ones(3, bool)).weights(np.arange(3))
    np.testing.assert_allclose(unit(weights.toarray()), unit(1 - np.eye(3)), atol=1e-6)


def test_ridge_finds_a_linear_map_and_ignores_noise():
    inputs, noise = np.split(normal(2000, 12), 2, axis=1)
    inputs, linear_map = unit(inputs), normal(6, 6)
    np.testing.assert_allclose(regression.ridge(inputs, inputs @ linear_map), linear_map, atol=0.01)
    least_squares = np.linalg.lstsq(inputs, noise, rcond=None)[0]
    assert np.linalg.norm(regression.ridge(inputs, noise)) < 0.5 * np.linalg.norm(least_squares)


def test_the_control_is_a_sound_method():
    check_method(CONTROL)


def test_the_control_holds_the_interactions_and_no_content():
    train, features = make_catalogue(widths={"text": 200})
    result = mmimpute.impute(train, features, CONTROL, simulate=0.5)
    assert abs(result.outcomes["text"].agreement) < 0.03
    gaps = result.missing["text"]
    rows = unit(result.features["text"][gaps] - features["text"][~gaps].mean(axis=0))
    shared_users = (train.T @ train).toarray()[gaps][:, gaps]
    nearest = np.argsort(rows @ rows.T)[:, -2]
    assert shared_users[np.arange(len(rows)), nearest].mean() > 3 * shared_users.mean()
