"""Data as people hold it in Python: every form gives the same fill, and comes back as it was given."""

import re

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

import mmimpute
from mmimpute import ImputationError
from support import ROOT, small

DATA = small()
TRAIN, TABLE, TEXT, LOST = DATA.train, DATA.table, DATA.features["text"], DATA.missing("text")
EXPECTED = mmimpute.impute(TRAIN, {"text": TEXT}).features["text"]
NAMES = np.array([f"B{item:03}" for item in range(len(TEXT))], object)
RATINGS = pd.DataFrame(
    {
        "rating": 5,
        "asin": NAMES[TABLE.itemID],
        "reviewerID": TABLE.userID.map("u{}".format),
        "split": TABLE.x_label.map({0: "train", 1: "valid", 2: "test"}),
        "tags": [["a"]] * len(TABLE),
    }
).sample(frac=1, random_state=0)
FRAME = pd.DataFrame(TEXT, pd.Index(NAMES, name="sku")).add_prefix("d").dropna().sample(frac=1, random_state=0)
VECTORS = dict(zip(FRAME.index, FRAME.to_numpy()))
PAIRS = TABLE[TABLE.x_label == 0].to_numpy()[:, :2]


def filled(train, text, **keys):
    return mmimpute.impute(train, {"text": text}, **keys).features["text"]


def test_the_guide_runs():
    names = {}
    exec(re.search("```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"), re.DOTALL)[1], names)
    assert names["best"].features["text"].shape == (4, 2) and len(names["scores"]) == 2


def test_a_frame_comes_back_with_a_row_for_every_item():
    before = RATINGS.copy(), FRAME.copy()
    result = mmimpute.impute(RATINGS, {"text": FRAME})
    expected = pd.DataFrame(EXPECTED, pd.Index(list(NAMES), name="sku"), FRAME.columns)
    pd.testing.assert_frame_equal(result.features["text"], expected, check_exact=True)
    assert list(result.ids) == list(NAMES) and (result.missing["text"] == LOST).all()
    assert RATINGS.equals(before[0]) and FRAME.equals(before[1])


@pytest.mark.parametrize(
    "text",
    [
        VECTORS,
        {**dict.fromkeys(NAMES), **{item: vector.tolist() for item, vector in VECTORS.items()}},
        FRAME.rename_axis("item_id").reset_index(),
        FRAME.rename_axis("Unnamed: 0").reset_index(),
        FRAME.astype({"d0": "float64"}).convert_dtypes().reindex(NAMES),
    ],
    ids=["mapping", "lists and None", "id column", "saved index", "nullable"],
)
def test_other_forms_with_ids_come_back_as_frames(text):
    np.testing.assert_allclose(filled(RATINGS, text).loc[NAMES].to_numpy(), EXPECTED, atol=1e-5)


def test_a_column_of_vectors_stays_one():
    series = pd.Series(VECTORS, name="embedding").reindex(NAMES[::-1])
    assert np.array_equal(np.stack(filled(RATINGS, series)[NAMES]), EXPECTED)
    assert np.array_equal(np.stack(filled(RATINGS, series.to_frame()).embedding[NAMES]), EXPECTED)


def test_forms_mix_where_ids_are_row_numbers():
    by_number = {item: TEXT[item] for item in np.flatnonzero(~LOST)[::-1]}
    assert np.array_equal(filled(TABLE, TEXT), EXPECTED)
    assert np.array_equal(filled(TABLE.astype(str), pd.DataFrame(TEXT)).loc["1"], EXPECTED[1])
    assert np.array_equal(filled(TRAIN, [by_number.get(item) for item in range(len(TEXT))]), EXPECTED)
    assert np.array_equal(filled(TRAIN, pd.DataFrame(TEXT).dropna()), EXPECTED)
    mapping = mmimpute.impute(TABLE, {"image": DATA.features["image"], "text": by_number}).features["text"]
    assert np.array_equal(mapping, EXPECTED)
    as_dict = filled(TRAIN, by_number)
    assert list(as_dict) == list(range(len(TEXT))) and np.array_equal(list(as_dict.values()), EXPECTED)


def test_ids_keep_their_spelling_and_items_without_interactions_their_rows():
    ratings = pd.DataFrame({"user": [1, 1, 1], "item": ["010", "002", "100"]})
    text = filled(ratings, pd.DataFrame([[1.0], [3.0], [8.0]], [2, 10, 7]), method="neigh_mean")
    assert text[0].to_dict() == {"002": 1, "7": 8, "010": 3, "100": 2}


def test_a_few_misspelled_ids_are_named():
    (note,) = mmimpute.impute(RATINGS, {"text": FRAME.rename({"B007": "b007"})}).notes["text"]
    assert note.startswith("1 of its 100 ids are in no interaction (such as 'b007'), while 21 items have no row.")


def test_drop_gives_the_rows_of_the_kept_items():
    pd.testing.assert_frame_equal(filled(RATINGS, FRAME, method="drop"), FRAME.sort_index())


def test_evaluate_and_homophily_take_the_same_forms():
    given = (RATINGS, {"text": FRAME}), (TRAIN, {"text": TEXT})
    assert mmimpute.homophily(*given[0]) == mmimpute.homophily(*given[1])
    by_id, by_row = (mmimpute.evaluate(*each, ["heat", "mean"], seeds=2) for each in given)
    assert [score.agreement for score in by_id] == [score.agreement for score in by_row]


@pytest.mark.parametrize(
    "split",
    [
        {"is_test": TABLE.x_label > 0},
        {"Is Train": 1 * (TABLE.x_label == 0)},
        {"fold": np.where(TABLE.x_label, "held-out", "Train")},
        {"split": TABLE.x_label.astype("category"), "timestamp": np.arange(len(TABLE))},
    ],
    ids=lambda split: next(iter(split)),
)
def test_held_out_rows_never_reach_the_graph(split):
    assert np.array_equal(filled(TABLE[["userID", "itemID"]].assign(**split), TEXT), EXPECTED)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
@pytest.mark.parametrize("trainable", [None, False, True])
def test_tensors_come_back_as_they_were(dtype, trainable):
    torch = pytest.importorskip("torch")
    given = torch.tensor(TEXT).to(getattr(torch, dtype))
    given = given if trainable is None else torch.nn.Parameter(given, trainable)
    text = filled(TRAIN, given)
    assert (type(text), text.dtype, text.requires_grad) == (type(given), given.dtype, given.requires_grad)
    assert torch.equal(text[~LOST], given[~LOST]) and given[LOST].isnan().all()
    np.testing.assert_allclose(text.detach().float(), EXPECTED, atol=0.03)


def test_other_tensors():
    torch = pytest.importorskip("torch")
    whole = torch.tensor(np.nan_to_num(100 * TEXT)).long()
    for given in whole, whole.float().to_sparse(), whole.to_sparse():
        assert np.allclose(filled(TRAIN, given), 100 * EXPECTED, atol=2)
    train = torch.tensor(TRAIN.toarray()).to_sparse()
    assert np.array_equal(filled(train, np.nan_to_num(TEXT, nan=1), missing={"text": torch.tensor(LOST)}), EXPECTED)
    mapping = filled(RATINGS, {item: torch.tensor(vector) for item, vector in VECTORS.items()})
    assert torch.equal(torch.stack([mapping[item] for item in NAMES]), torch.tensor(EXPECTED))


def test_masked_cells_are_missing():
    junk = np.where(LOST[:, None], np.random.RandomState(0).randn(*TEXT.shape), TEXT).astype("f4")
    text = filled(TRAIN, np.ma.MaskedArray(junk, np.isnan(TEXT)))
    assert not text.mask.any() and np.array_equal(text, EXPECTED)
    counts = np.ma.masked_equal([[1, 7], [-1, 4], [3, 9]], -1)
    assert filled(sp.identity(3), counts, method="mean")[1].tolist() == [2, 4]


@pytest.mark.parametrize(
    "listed",
    [
        LOST,
        LOST.tolist(),
        LOST.astype(int),
        LOST.astype("f4")[:, None],
        pd.Series(LOST),
        pd.Series(LOST).sample(frac=1, random_state=0),
        np.where(LOST),
        np.argwhere(LOST),
        dict.fromkeys(np.flatnonzero(LOST)).keys(),
    ],
)
def test_missing_takes_masks_and_what_numpy_makes_of_them(listed):
    junk = np.where(LOST[:, None], np.random.RandomState(0).randn(*TEXT.shape), TEXT).astype("f4")
    result = mmimpute.impute(TRAIN, {"text": junk}, missing={"text": listed})
    assert np.array_equal(result.features["text"], EXPECTED)
    assert np.array_equal(filled(TRAIN, junk, method=result.settings), EXPECTED)


def test_items_0_and_1_can_still_be_listed_and_a_series_marks_by_id():
    assert mmimpute.impute(TRAIN, {"x": EXPECTED}, missing={"x": [0, 1]}).missing["x"].nonzero()[0].tolist() == [0, 1]
    result = mmimpute.impute(RATINGS, {"text": FRAME}, missing={"text": FRAME.d0 == FRAME.d0["B000"]})
    assert (result.missing["text"] == LOST | (NAMES == "B000")).all()


def test_nan_in_a_pivot_table_is_no_interaction():
    assert np.array_equal(filled(sp.csr_matrix(np.where(TRAIN.toarray(), 4, np.nan)), TEXT), EXPECTED)


def test_notes_are_logged_and_returned(caplog):
    result = mmimpute.impute(RATINGS, {"text": FRAME.reindex(NAMES).fillna(-1)})
    assert result.notes["text"] == ["20 rows hold a placeholder (id B002, B008, B014, ...): it is -1 in every column."]
    assert caplog.messages == [f"mmimpute text: {result.notes['text'][0]}"]


@pytest.mark.parametrize(
    "train, text, message",
    [
        (PAIRS, TEXT, "pandas.DataFrame(pairs, columns=['user', 'item'])"),
        (sp.csr_matrix(PAIRS), TEXT, "seems to be a table"),
        (sp.csr_matrix(PAIRS.T), TEXT, "seems to be a table"),
        (sp.csr_matrix(TABLE.to_numpy()), TEXT, "seems to be a table"),
        (sp.csr_matrix(PAIRS), dict(enumerate(TEXT)), "seems to be a table"),
        (TRAIN.T, TEXT, "items x users. Transpose it"),
        (TRAIN[:50].T, TEXT, "items x users. Transpose it"),
        (TRAIN[:50, :-2].T, TEXT, "items x users. Transpose it"),
        (TRAIN[:50].T, dict(enumerate(TEXT)), "items x users. Transpose it"),
        (TRAIN, TEXT.T, "a column for each item. Transpose it"),
        (TRAIN, np.tile(TEXT, 8).T, "a column for each item. Transpose it"),
        (pd.DataFrame(PAIRS), TEXT, "Name them userID and itemID"),
        (TABLE.rename(columns={"x_label": "fold"}), TEXT, "may or may not be the split"),
        (TABLE.rename(columns={"x_label": "group"}), TEXT, "may or may not be the split"),
        (RATINGS.rename(columns={"split": "phase"}), FRAME, "may or may not be the split"),
        (RATINGS.assign(cv_fold=TABLE.userID % 5), FRAME, "may or may not be the split"),
        (RATINGS.assign(is_test=False), FRAME, "several split columns"),
        (RATINGS.assign(split="test"), FRAME, "no training interactions"),
        (RATINGS.assign(split=RATINGS.split.where(TABLE.userID > 0)), FRAME, "lacks its split"),
        (RATINGS.assign(asin=RATINGS.asin.where(TABLE.userID > 0)), FRAME, "empty user or item id"),
        (RATINGS, FRAME.rename(index=str.lower), "0 of the 100 ids of 'text' are among the 120 items"),
        (RATINGS, pd.concat([FRAME, FRAME.loc[["B007"]]]), "101 rows for 100 distinct ids. Repeated: 'B007'"),
        (RATINGS, FRAME.reset_index(drop=True), "100 rows and no ids, and 120 of the 120 item ids"),
        (TABLE, pd.DataFrame(TEXT[~LOST]), "100 rows and no ids, and 19 of the 120 item ids"),
        (RATINGS, FRAME.assign(title="pen"), "columns that are not numbers: ['title']"),
        (RATINGS, {**VECTORS, "B007": np.ones(3)}, "item 'B007' has float64 values of shape (3,)"),
        (RATINGS, {}, "no vector for any item"),
    ],
)
def test_bad_input(train, text, message):
    with pytest.raises(ImputationError, match=re.escape(message)):
        filled(train, text)


@pytest.mark.parametrize(
    "train, text, listed, message",
    [
        (TRAIN, TEXT, LOST[1:], "a mask of 119 marks for 'text', but there are 120 items"),
        (TRAIN, TEXT, np.isnan(TEXT), "a mask with one mark an item"),
        (TRAIN, TEXT, [True, 5], "a mask with one mark an item"),
        (RATINGS, FRAME.reindex(NAMES[::-1]), LOST, "the order of the mask cannot be told"),
    ],
)
def test_bad_masks(train, text, listed, message):
    with pytest.raises(ImputationError, match=re.escape(message)):
        filled(train, text, missing={"text": listed})
