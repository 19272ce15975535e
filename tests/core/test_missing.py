"""Which rows count as missing, and which input is refused."""

import re

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

import mmimpute
from mmimpute import ImputationError
from mmimpute.synthetic import make_catalogue
from support import real, small


def missing(values, **keys):
    return mmimpute.impute(sp.identity(len(values)), {"x": values}, "mean", **keys).missing["x"]


def disguises(values, gaps):
    """The same gaps by every sign: (values, rows to keep)."""
    everything, filled = np.arange(len(values)), values.astype("f8")
    filled[gaps] = filled[~gaps].mean(axis=0)
    yield np.where(gaps[:, None], np.nan, values), everything
    yield np.where(gaps[:, None], 0, values), everything
    for dtype in ("f8", "f4", "f2"):
        half = len(values) // 2
        for rows in everything, everything[:half], everything[half:], everything[::2], everything[1::2]:
            yield filled.astype(dtype), rows


@pytest.mark.parametrize("count", [1, 3, 100, 540])
def test_every_disguise_is_seen_through_and_true_duplicates_stay(count):
    values = make_catalogue(items=600)[1]["image"]
    values[570:595] = values[599]
    gaps = np.isin(np.arange(600), np.random.RandomState(0).permutation(570 if count < 500 else 600)[:count])
    if count > 500:
        values = make_catalogue(items=600)[1]["image"]
    for disguised, rows in disguises(values, gaps):
        np.testing.assert_array_equal(missing(disguised[rows]), gaps[rows])


@pytest.mark.parametrize("modality, count", [("title", 3), ("description", 639)])
def test_office_in_every_disguise(shared, modality, count):
    office = real("office", x=modality)
    assert office.missing("x").sum() == count
    for disguised, rows in disguises(office.features["x"], office.missing("x")):
        np.testing.assert_array_equal(missing(disguised[rows]), office.missing("x")[rows])


@pytest.mark.parametrize("name, modality", [("tiktok", "image"), ("tiktok", "audio"), ("office_text", "text")])
def test_complete_real_sets_show_no_gaps(shared, name, modality):
    assert not missing(real(name, x=modality).features["x"]).any()


@given(seed=st.integers(0, 1000), rows=st.integers(2, 2000), width=st.integers(1, 40), levels=st.booleans())
def test_real_rows_near_the_mean_are_not_missing(seed, rows, width, levels):
    draws = np.random.RandomState(seed)
    values = draws.randint(1, 6, (rows, width)).astype(float) if levels else draws.randn(rows, width)
    assert not missing(values).any()


def test_detect_and_lists_choose_the_signs():
    values = np.random.RandomState(0).rand(30, 20)
    values[1], values[2] = np.nan, 0
    assert np.flatnonzero(missing(values, detect="nan")).tolist() == [1]
    result = mmimpute.impute(sp.identity(30), {"image": values}, missing={"Visual": np.array([2.0, 5.0])})
    assert result.outcomes["image"].signs == {"nan": 1, "zeros": 1, "lists": 1}


def test_simulate_depends_on_the_seed_the_shares_and_the_data_alone():
    data = small()

    def hidden(features=data.features, **keys):
        result = mmimpute.impute(data.train, features, **keys)
        return [result.missing[name] & ~np.isnan(features[name][:, 0]) for name in sorted(features)]

    image, text = hidden(simulate=0.5)
    complete = ~(data.missing("image") | data.missing("text"))
    assert (image == text).all() and image.sum() == round(0.5 * complete.sum())
    image, text = hidden(simulate={"text": 0.25})
    assert (image.sum(), text.sum()) == (0, 25)
    renamed = {"textual": data.features["text"], "image": data.features["image"]}
    assert (hidden(renamed, method="random", simulate={"image": 0.1, "text": 0.25})[1] == text).all()
    assert (hidden(simulate={"text": 0.25}, seed=1)[1] != text).any()


def test_agreement_is_the_centred_cosine_and_evaluate_gives_the_same():
    data = small()
    scores = mmimpute.evaluate(data.train, data.features, ["mean", "heat"], hide=0.3, seeds=1, top_n="3,9", hops="1..3")
    assert len(scores) == 7 and scores[-1].agreement == 0
    for score in scores[:-1]:
        keys = {**score.settings.as_dict(), "simulate": {"image": 0.3, "text": 0.3}}
        result = mmimpute.impute(data.train, data.features, keys)
        hidden, truth = result.missing["text"] & ~data.missing("text"), data.features["text"]
        a, b = (rows[hidden] - truth[~result.missing["text"]].mean(axis=0) for rows in (result.features["text"], truth))
        cosine = np.mean((a * b).sum(axis=1) / np.linalg.norm(a, axis=1) / np.linalg.norm(b, axis=1))
        assert score.modalities["text"] == pytest.approx(cosine, abs=1e-4)
        assert result.outcomes["text"].agreement == pytest.approx(cosine, abs=1e-4)


GOOD = np.array([[1.0], [np.nan], [4.0]])


@pytest.mark.parametrize(
    "train, features, keys, message",
    [
        (sp.identity(4), {"x": GOOD}, {}, "'x' has 3 rows, but there are 4 items"),
        (sp.identity(3), {"x": GOOD, "y": np.ones((4, 1))}, {}, "{'x': 3, 'y': 4}"),
        (sp.identity(3), {"x": GOOD * np.nan}, {}, "All 3 items lack 'x'"),
        (sp.identity(3), {"x": GOOD}, {"simulate": 0.9}, "All 3 items lack 'x'"),
        (sp.csr_matrix((3, 3)), {"x": GOOD}, {}, "no training interactions"),
        (np.eye(3), {"x": GOOD}, {}, "SciPy sparse"),
        (sp.coo_matrix(([1], ([0], [0])), (10**12, 3)), {"x": GOOD}, {}, "past the limit"),
        (sp.identity(3), GOOD, {}, "Pass them by modality"),
        (sp.identity(3), {"x": GOOD.astype(object)}, {}, "holds object values"),
        (sp.identity(3), {"x": GOOD[:, 0]}, {}, "has shape (3,)"),
        (sp.identity(3), {"x": np.broadcast_to(1.0, (3, 10**7))}, {}, "past the limit"),
        (sp.identity(3), {"x": np.broadcast_to(1.0, (10**9, 1))}, {}, "past the limit"),
        (sp.identity(3), {"x": GOOD * 1e300}, {}, "too large for float32"),
        (sp.identity(3), {"image": GOOD, "visual": GOOD}, {}, "mean one modality"),
        (sp.identity(3), {"x": GOOD}, {"detect": "zeros"}, "'detect' leaves out 'nan'"),
        (sp.identity(3), {"x": GOOD}, {"missing": {"x": [-1, 3]}}, "not items of this data set: [-1, 3]"),
        (sp.identity(3), {"x": GOOD}, {"missing": {"x": "ids.txt"}}, "takes ids and not the file"),
        (sp.identity(3), {"x": GOOD}, {"top_n": [1, 2]}, "One setting is needed"),
    ],
)
def test_bad_input(train, features, keys, message):
    with pytest.raises(ImputationError, match=re.escape(message)):
        mmimpute.impute(train, features, **keys)


def test_the_released_kernels_refuse_a_huge_catalogue():
    values = np.ones((200_001, 1))
    values[0] = np.nan
    with pytest.raises(ImputationError, match="Use variant: paper"):
        mmimpute.impute(sp.identity(len(values)), {"x": values}, variant="released")
