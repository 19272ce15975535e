"""One set of invariants over the table of methods."""

import importlib.util
import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import mmimpute
from mmimpute import blocks, parallel
from mmimpute.diffusion import routes
from mmimpute.graph import top_n
from mmimpute.methods import METHODS
from mmimpute.testing import CHECKS
from support import small

pytestmark = pytest.mark.filterwarnings("ignore:Zero rows")
NO_TORCH = pytest.mark.skipif(importlib.util.find_spec("torch") is None, reason="torch is not installed")
GRAPH = [name for name, method in METHODS.items() if "variant" in method.parameters]
QUICK = [{"method": name} for name, method in METHODS.items() if not method.trains]
QUICK += [{"method": name, "variant": "released"} for name in GRAPH]
LEARNED = [pytest.param({"method": name}, marks=NO_TORCH) for name, method in METHODS.items() if method.trains]
every_method = pytest.mark.parametrize("method", QUICK + LEARNED, ids=lambda keys: "-".join(keys.values()))
DATA = small()


@pytest.fixture(autouse=True)
def short_training(monkeypatch):
    if importlib.util.find_spec("torch"):
        monkeypatch.setattr("mmimpute.methods.network.MAX_EPOCHS", 3)


@every_method
@pytest.mark.parametrize("check", CHECKS)
def test_the_common_invariants(method, check):
    check(method)


@every_method
def test_more_neighbours_than_items(method):
    keys = {"top_n": 500} if "top_n" in METHODS[method["method"]].parameters else {}
    assert np.isfinite(DATA.imputed(method, **keys).features["text"]).all()


@given(method=st.sampled_from(QUICK), seed=st.integers(0, 100))
def test_renumbering_users_changes_nothing(method, seed):
    shuffled = DATA.train[np.random.RandomState(seed).permutation(200)]
    np.testing.assert_equal(mmimpute.impute(shuffled, DATA.features, method).features, DATA.imputed(method).features)


@given(method=st.sampled_from(QUICK), jobs=st.integers(2, 5), size=st.integers(3, 40), series=st.booleans())
def test_threads_and_block_sizes_change_nothing(method, jobs, size, series):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(routes, "DENSE_CELLS", 0 if series else 10**6)
        usual = DATA.imputed(method).features
        for module, name, value in [
            (blocks, "COLUMN_BLOCK", size),
            (blocks, "COLUMN_BLOCK_CELLS", 120 * size),
            (blocks, "ROW_BLOCK_CELLS", 1024 * size),
            (top_n, "BLOCK_PAIRS", 100 * size),
        ]:
            patch.setattr(module, name, value)
        with parallel.workers(1):
            alone = DATA.imputed(method).features
        with parallel.workers(jobs):
            np.testing.assert_equal(DATA.imputed(method).features, alone)
    for name, values in alone.items():
        # Sums are rounded in another order.
        np.testing.assert_allclose(values, usual[name], atol=2e-5 * abs(values).max())


@given(method=st.sampled_from(GRAPH), scale=st.sampled_from([-3, 1e-6, 0.5, 1e8]), shift=st.floats(-100, 100))
def test_centred_methods_follow_scale_and_shift(method, scale, shift):
    moved = {name: (values + shift) * scale for name, values in DATA.features.items()}
    for name, values in mmimpute.impute(DATA.train, moved, method).features.items():
        np.testing.assert_allclose(values / scale - shift, DATA.imputed(method).features[name], atol=1e-4)


def test_the_baselines():
    text, gaps = DATA.features["text"], DATA.missing("text")
    with pytest.warns(UserWarning, match="NaN loss"):
        assert not DATA.imputed("zeros").features["text"][gaps].any()
    np.testing.assert_allclose(DATA.imputed("mean").features["text"][gaps] - text[~gaps].mean(axis=0), 0, atol=1e-6)
    first, second = (DATA.imputed("random", seed=seed).features["text"][gaps] for seed in (0, 1))
    assert 0 <= first.min() < 0.05 and 0.95 < first.max() < 1 and (first != second).all()


def test_drop_and_none():
    kept = ~(DATA.missing("image") | DATA.missing("text"))
    result = mmimpute.impute(DATA.train, DATA.features, "drop")
    np.testing.assert_array_equal(result.kept, kept)
    np.testing.assert_array_equal(result.features["text"], DATA.features["text"][kept])
    np.testing.assert_equal(DATA.imputed("none").features, DATA.features)


def test_truth_puts_the_hidden_rows_back_and_gives_the_others_the_mean():
    truth, heat = (mmimpute.impute(DATA.train, DATA.features, name, simulate=0.4) for name in ("truth", "heat"))
    np.testing.assert_equal(truth.features, DATA.imputed("mean").features)
    np.testing.assert_equal((truth.missing, truth.hidden), (heat.missing, heat.hidden))
    np.testing.assert_array_equal(truth.hidden["text"], truth.missing["text"] & ~DATA.missing("text"))
    assert truth.outcomes["text"].agreement == 1


def test_a_large_user_id_takes_no_memory():
    train = sp.coo_matrix(([1, 1, 1, 1], ([0, 0, 400_000_000, 400_000_000], [0, 1, 1, 2])))
    tracemalloc.start()
    result = mmimpute.impute(train, {"x": np.array([[1.0], [np.nan], [5.0]])}, "neigh_mean")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.features["x"][1] == 3 and peak < 50e6


@pytest.mark.parametrize(
    "simulate, image, text, draws",
    [
        (0.25, [2, 7, 8, 13, 18], [2, 7, 8, 13, 18], [10852741, 12578700, 3433878]),
        ({"image": 0.2, "text": 0.2}, [4, 12, 14, 19], [6, 7, 11, 15], [1783705, 15338655, 16620767]),
    ],
)
def test_hidden_items_and_random_draws_are_those_of_the_first_release(simulate, image, text, draws):
    features = {"image": np.arange(1.0, 41).reshape(20, 2) ** 2, "text": np.arange(1.0, 61).reshape(20, 3) ** 2}
    features["text"][3] = np.nan
    result = mmimpute.impute(sp.identity(20), features, "random", simulate=simulate, seed=7)
    assert [np.flatnonzero(rows).tolist() for rows in result.hidden.values()] == [image, text]
    assert (result.features["text"][3] * 2**24).tolist() == draws
