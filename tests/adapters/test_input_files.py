"""Files as people really save them give the same result, and bad ones a message naming file and cause."""

import numpy as np
import pytest
import scipy.sparse as sp

from mmimpute import ImputationError
from mmimpute_adapters.files.id_lists import read_ids
from support import small

TABLE = small().table
CLEAN = TABLE.to_csv(index=False, sep="\t")
WORDS = TABLE.x_label.map({0: "Train", 1: "valid", 2: "TEST"})
USER_LINES = [(user, " ".join(map(str, items))) for user, items in TABLE[TABLE.x_label == 0].groupby("userID").itemID]
LINE_FORMS = ["{} {}\n", "u{} {} \r\n", "{}\t{}\n", '{},"[{}]"\n', "{}: {}\n"]
TABLES = {
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "blank lines": "\n\n" + CLEAN.replace("\n", "\n\n", 9) + "\t\t\n \n",
    "commas": TABLE.to_csv(index=False),
    "quoted": TABLE.to_csv(index=False, quoting=1),
    "semicolons and spaces": CLEAN.replace("\t", " ; "),
    "aligned": TABLE.to_string(index=False),
    "other columns": TABLE.assign(note="a, b", rating=5)[["note", "x_label", "itemID", "rating", "userID"]].to_csv(),
    "other names": TABLE.set_axis(["User ID", "ITEM_ID:token", "Split"], axis=1).to_csv(index=False, sep=";"),
    "title": 'Office, "2014; export\n\n' + CLEAN,
    "padded title": "Interactions,,\n,,\n" + TABLE.to_csv(index=False),
    "floats": TABLE.astype(float).to_csv(index=False),
    "some floats": CLEAN + TABLE[:50].astype(float).to_csv(index=False, header=False, sep="\t"),
    "repeated rows": CLEAN + CLEAN.partition("\n")[2],
    "named splits": TABLE.assign(x_label=WORDS).to_csv(index=False),
    "named users": TABLE.assign(userID="é" + TABLE.userID.astype(str)).to_csv(index=False),
    "savetxt": TABLE.astype(float).to_csv(index=False, float_format="%.18e"),
    "movielens": CLEAN.replace("\t", "::"),
    "a flag": TABLE.assign(is_train=TABLE.x_label == 0).drop(columns="x_label").to_csv(index=False),
    "folds in words": TABLE.assign(fold=WORDS).drop(columns="x_label").to_csv(index=False),
    **{f"user lines {form!r}": "".join(form.format(*line) for line in USER_LINES) for form in LINE_FORMS},
    "user lines, padded": "".join(f"{user} {items}".replace(" ", ",") + ",,\n" for user, items in USER_LINES),
    "user lines, titled": "user items\n" + "".join(f"u{user} {items}\n" for user, items in USER_LINES) + "idle\n",
    "training only": "Training pairs\n" + TABLE[TABLE.x_label == 0].assign(x_label=1).to_csv(index=False, header=False),
}


def imputed(cli, shop):
    cli("impute", shop, "--out", shop.parent / "out")
    return np.load(shop.parent / "out" / "text_feat.npy")


@pytest.mark.parametrize("form", TABLES)
def test_tables(cli, shop, form):
    (shop / "shop.inter").write_bytes(TABLES[form].encode())
    np.testing.assert_array_equal(imputed(cli, shop), small().imputed().features["text"])


@pytest.mark.parametrize("suffix", [".csv.gz", ".csv.bz2", ".csv.xz", ".zip", ".parquet", ".npz"])
def test_compressed_and_binary_tables(cli, shop, suffix):
    path = shop / f"ratings{suffix}"
    if suffix == ".npz":
        sp.save_npz(path, small().train)
    elif suffix == ".parquet":
        pytest.importorskip("pyarrow")
        TABLE.assign(tags=[["a"]] * len(TABLE)).set_index("userID").to_parquet(path)
    else:
        TABLE.to_csv(path, index=False)
    options = "--interactions", path, "--features", f"text={shop / 'text_feat.npy'}"
    cli("impute", *options, "--out", shop.parent / "out")
    np.testing.assert_array_equal(np.load(shop.parent / "out" / "text_feat.npy"), small().imputed().features["text"])
    path.write_bytes(path.read_bytes()[:-30])
    assert path.name in cli.error("inspect", *options)


@pytest.mark.parametrize("change", [np.asfortranarray, lambda values: values.astype(">f4")])
def test_array_orders(cli, shop, change):
    np.save(shop / "text_feat.npy", change(small().features["text"]))
    filled = imputed(cli, shop)
    assert filled.dtype == np.float32
    np.testing.assert_array_equal(filled, small().imputed().features["text"])


def test_held_out_interactions_change_no_value(cli, shop):
    small().with_other_held_out().save_mmrec(shop)
    np.testing.assert_array_equal(imputed(cli, shop), small().imputed().features["text"])


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "no training interactions"),
        ("userID,itemID,x_label\n", "no training interactions"),
        ("userID,itemID,x_label\n0,1,2\n", "no training interactions"),
        (CLEAN + "0\t-1\t0\n", "item id -1"),
        (CLEAN + "0\t1.5\t0\n", "item id '1.5'"),
        (CLEAN + "0\t99999999999\t0\n", "item id 99999999999"),
        (CLEAN + f"0\t{10**25}\t0\n", f"item id {10**25}"),
        (CLEAN + "0\t\t0\n", "lacks its item"),
        (CLEAN + "0\t1\n", "lacks its split"),
        (CLEAN + "0\t1\t3\n", "'3' in its split column"),
        (CLEAN.partition("\n")[2], "may or may not be the split"),
        (CLEAN.replace("x_label", "fold"), "may or may not be the split"),
        (CLEAN.replace("userID\titemID", "a\tb"), "Cannot tell the user and item columns"),
        (CLEAN.replace("x_label", "item"), "several item columns"),
        (CLEAN.replace("\tx_label", ""), "more cells than its header"),
        ("userID,itemID,keep\n" + "0,1,1\n" * 500 + "0,2,0\n", "may or may not be the split"),
        ("0 1\n0 5 7\n2 3 4 8\n", "may be a user and their items"),
        ("user item\n0 1\n1 5 7\n", "make the header `user items`"),
        ("buyer,sku,held\nann,B1,False\nann,B2,True\n", "Cannot tell the user and item columns"),
        ("user_id,song\nann,B1\nann,B2\n", "Cannot tell the user and item columns"),
        ("0 1 2\n1 5 7\n2 3 4\n", "may be a user and their items"),
        (CLEAN + "1,400\t1\t0\n", "['1,400'] in its user column"),
        (CLEAN + "0\tNaN\t0\n", "['NaN'] in its item column"),
        (CLEAN + "1.23457E+12\t0.5\t0\n", "['1.23457E+12'] in its user column"),
        ("1\n2\n", "has one column"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
    ids=lambda value: str(value)[-25:],
)
def test_bad_tables(cli, shop, text, message):
    (shop / "shop.inter").write_bytes(text if isinstance(text, bytes) else text.encode())
    error = cli.error("impute", shop, "--out", shop.parent / "out")
    assert message in error and "shop.inter" in error
    assert list(shop.parent.iterdir()) == [shop]


@pytest.mark.parametrize("per_item", [False, True])
@pytest.mark.parametrize(
    "damage, message",
    [
        (lambda path: path.write_bytes(b""), "is empty, cut short"),
        (lambda path: path.write_bytes(path.read_bytes()[:-4]), "is empty, cut short"),
        (lambda path: path.write_text("1,2,3\n" * 9), "not .npy"),
        (lambda path: np.save(path, np.array([{}], object)), "holds Python objects"),
        (lambda path: np.save(path, np.full((120, 2), "a")), "holds <U1 values"),
    ],
)
def test_bad_feature_files(cli, shop, damage, message, per_item):
    source = small().save_elliot(shop) / "text" if per_item else shop / "text_feat.npy"
    path = source / "5.npy" if per_item else source
    damage(path)
    error = cli.error(
        "impute", "--interactions", shop / "shop.inter", "--features", f"text={source}", "--out", shop.parent / "out"
    )
    assert message in error and str(path) in error
    assert list(shop.parent.iterdir()) == [shop]


def test_a_short_matrix_gives_both_numbers(cli, shop):
    np.save(shop / "text_feat.npy", small().features["text"][:100])
    assert "text_feat.npy has 100 rows, but there are 120 items" in cli.error("inspect", shop)


def test_a_folder_named_by_other_ids_is_refused(cli, shop):
    small().save_elliot(shop, lambda item: item + 1000)
    error = cli.error("inspect", "--interactions", shop / "shop.inter", "--features", f"text={shop / 'text'}")
    assert "is named after an item" in error


@pytest.mark.parametrize(
    "text",
    [
        "3\n12\n7",
        "\ufeff3\r\n\r\n12.0\r\n7\r\n3\r\n",
        "3, 12, 7\n",
        "3;12;7",
        "3 12 7",
        "3,\n12,\n7,\n",
        "ID\n3\n12\n7\n",
        "Items with no image, 2014\n\nITEMID\n3\n12\n7\n",
        "# checked on 3 May\n3\n12\n7\n",
        "reason;Item ID\nblank;3\nblank;12\n;7\n",
        "itemID,reason\n3,no image\n12,no image\n7\n",
        ",itemID\n0,3\n1,12\n2,7\n",
        "3.000000000000000000e+00\n1.200000000000000000e+01\n7.000000000000000000e+00\n",
    ],
)
def test_id_lists(tmp_path, text):
    (tmp_path / "ids").write_bytes(text.encode())
    assert set(read_ids(tmp_path / "ids", range(20))) == {3, 7, 12}


@pytest.mark.parametrize(
    "text, ids", [("", []), ("\n\n", []), ("itemID\n", []), ("Toy Story\npear\n", ["Toy Story", "pear"])]
)
def test_empty_and_named_id_lists(tmp_path, text, ids):
    (tmp_path / "ids").write_text(text)
    assert read_ids(tmp_path / "ids", ["Toy Story", "pear"]) == ids


@pytest.mark.parametrize(
    "text, message",
    [
        ("3\n25\n", r"\[25\]"),
        ("l2\n3\n", "l2"),
        ("3\nnone\n", "none"),
        ("2.5\n", "2.5"),
        ("apple\n", "apple"),
        ("0\n1\n" * 10, "a mark for each item"),
        ("0,3\n1,12\n", "several columns"),
    ],
)
def test_bad_id_lists(tmp_path, text, message):
    (tmp_path / "ids").write_text(text)
    with pytest.raises(ImputationError, match=f"/ids .*{message}"):
        read_ids(tmp_path / "ids", range(20))
