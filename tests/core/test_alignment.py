"""Item ids and feature rows that are one apart."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import mmimpute
from mmimpute import ImputationError
from mmimpute.data import alignment
from mmimpute.toolkit import Catalogue, make_catalogue
from support import real

TRAIN, FEATURES = make_catalogue(1500, 400)
TEXT = FEATURES["text"]
NAN_ROW = np.full_like(TEXT[:1], np.nan)


def from_one(train):
    return sp.hstack([sp.csr_matrix((train.shape[0], 1)), train]).tocsr()


def without_item(train, item):
    return train @ sp.diags(1.0 * (np.arange(train.shape[1]) != item))


@pytest.mark.parametrize(
    "train, text",
    [
        (from_one(TRAIN), TEXT),
        (from_one(TRAIN[:, :-1]), TEXT),
        (from_one(TRAIN[:, :-5]), TEXT),
        (from_one(TRAIN), np.vstack([TEXT, NAN_ROW])),
        (from_one(TRAIN), np.where(np.arange(400)[:, None] % 3, TEXT, np.nan)),
        (from_one(TRAIN), np.random.RandomState(0).randn(400, 8)),
    ],
    ids=["one row short", "idle last item", "five idle items", "NaN row at the end", "with gaps", "no homophily"],
)
def test_ids_from_one_stop(train, text):
    with pytest.raises(ImputationError, match=r"start at 1, but the rows of 'text' start at 0.*before the first row"):
        mmimpute.impute(train, {"text": text})


def test_ids_from_one_stop_where_rows_are_matched_by_id():
    users, items = TRAIN.nonzero()
    with pytest.raises(ImputationError, match="start at 1"):
        mmimpute.impute(pd.DataFrame({"user": users, "item": items + 1}).astype(str), {"text": dict(enumerate(TEXT))})


def test_the_advice_mends_it():
    gappy = np.vstack([TEXT[:-1], NAN_ROW])
    mended = mmimpute.impute(from_one(TRAIN), {"text": np.vstack([NAN_ROW, gappy])}).features["text"]
    np.testing.assert_allclose(mended[1:], mmimpute.impute(TRAIN, {"text": gappy}).features["text"], atol=1e-5)


def test_a_padding_row_before_ids_from_zero_stops():
    with pytest.raises(ImputationError, match="Remove the first row"):
        mmimpute.impute(TRAIN, {"text": np.vstack([0 * TEXT[:1], TEXT])})


def test_a_lost_last_row_is_not_blamed_on_the_ids():
    with pytest.raises(ImputationError, match="has 399 rows, but there are 400 items"):
        mmimpute.impute(without_item(TRAIN, 0), {"text": TEXT[:-1]})


def test_an_idle_first_item_passes_and_is_mentioned_only_if_homophily_cannot_tell():
    train = without_item(TRAIN, 0)
    assert Catalogue(train, {"text": TEXT}).notes == {"text": []}
    for seed in range(20):
        noise = np.random.RandomState(seed).randn(400, 1 + seed)
        assert "cannot tell whether the ids start at 1" in Catalogue(train, {"x": noise}).notes["x"][0]


def test_ordinary_data_is_not_compared(monkeypatch):
    monkeypatch.delattr(alignment, "_compare")
    assert Catalogue(TRAIN, FEATURES).notes == {"image": [], "text": []}


@pytest.mark.parametrize(
    "name, modality", [("office", "description"), ("beauty", "text"), ("tiktok", "image"), ("tiktok", "audio")]
)
def test_real_sets(shared, name, modality):
    data = real(name, x=modality)
    assert Catalogue(without_item(data.train, 0), data.features).notes == {"x": []}
    with pytest.raises(ImputationError, match="start at 1"):
        Catalogue(from_one(data.train[:, :-1]), data.features)
