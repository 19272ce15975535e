"""One set of invariants over the table of methods."""

import importlib.util
import random
import sys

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


def global_state():
    torch = sys.modules.get("torch")
    settings = torch and (torch.get_num_threads(), torch.is_grad_enabled(), torch.get_rng_state().tolist())
    return random.getstate(), np.random.get_state(), settings


@every_method
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", ">f4"])
def test_invariants(method, dtype):
    features = {name: values.astype(dtype) for name, values in DATA.features.items()}
    features["image"] = np.asfortranarray(features["image"].reshape(-1, 2, 8))
    features["text"][0, 3] = np.inf
    train = DATA.train
    for array in (*features.values(), train.data, train.indices, train.indptr):
        array.flags.writeable = False
    state = global_state()
    result = mmimpute.impute(train, features, method)
    np.testing.assert_equal(global_state(), state)
    for name, values in features.items():
        filled, intact = result.features[name], np.isfinite(values)
        assert (filled.shape, filled.dtype) == (values.shape, np.dtype(dtype).newbyteorder("="))
        assert np.isfinite(filled).all()
        np.testing.assert_array_equal(filled[intact], values[intact])
        np.testing.assert_array_equal(result.missing[name], ~intact.reshape(120, -1).all(axis=1))
    np.testing.assert_equal(mmimpute.impute(train, features, method).features, result.features)


@every_method
def test_hidden_rows_do_not_leak_and_three_modalities_work_together(method):
    data = small(["image", "text", "audio"])
    result = mmimpute.impute(data.train, data.features, method, simulate={"text": 0.3, "audio": 0.2})
    erased = {name: np.where(result.missing[name][:, None], np.nan, v) for name, v in data.features.items()}
    np.testing.assert_equal(mmimpute.impute(data.train, erased, method).features, result.features)


@every_method
@pytest.mark.parametrize(
    "oddity", ["none missing", "one observed", "int", "bool", "large float16", "extra rows", "no edges"]
)
def test_ordinary_oddities(method, oddity):
    train, other = DATA.train, np.nan_to_num(DATA.features["image"], nan=1)
    values = {
        "none missing": other,
        "one observed": np.where(np.arange(120)[:, None] == 0, other, np.nan),
        "int": np.nan_to_num(DATA.features["text"] * 10).astype(int),
        "bool": np.nan_to_num(DATA.features["text"]) > 0,
        "large float16": (np.sign(DATA.features["text"]) * 65504).astype("f2"),
    }.get(oddity, DATA.features["text"])
    train = {"extra rows": train[:, :100], "no edges": sp.identity(120)}.get(oddity, train)
    keys = {"top_n": 500} if "top_n" in METHODS[method["method"]].parameters else {}
    result = mmimpute.impute(train, {"x": values, "other": other}, method, **keys)
    filled, missing = result.features["x"], result.missing["x"]
    assert filled.dtype.kind == "f" and np.isfinite(filled).all()
    np.testing.assert_array_equal(missing, ~np.nan_to_num(values).any(axis=1))
    np.testing.assert_array_equal(filled[~missing], values[~missing])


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
