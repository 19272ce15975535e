"""Features in each form are filled as a plain matrix is, and the copy keeps the form."""

import os
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from mmimpute.toolkit import make_catalogue
from mmimpute_adapters.files import read_matrix
from support import Data, small

DATA = small(["text"])
VALUES, FILLED = DATA.features["text"], DATA.imputed().features["text"]
# The rows that a user has, in no special order.
ROWS = np.random.RandomState(0).permutation(np.flatnonzero(~DATA.missing("text")))
NAMES = [f"B{item:03}" for item in range(120)]
IDS = [NAMES[row] for row in ROWS]


def save_torch(path, make):
    torch = pytest.importorskip("torch")
    torch.save(make(torch), path)


def save_parquet(path, frame):
    pytest.importorskip("pyarrow")
    frame.to_parquet(path)


BY_ROW = {
    "plain.npz": lambda path: np.savez_compressed(path, embeddings=VALUES),
    "sparse.npz": lambda path: sp.save_npz(path, sp.csr_matrix(np.nan_to_num(VALUES))),
    "plain.pt": lambda path: save_torch(path, lambda torch: torch.nn.Parameter(torch.tensor(VALUES))),
    "state.pth": lambda path: save_torch(path, lambda torch: {"weight": torch.tensor(VALUES)}),
    "wide.parquet": lambda path: save_parquet(path, pd.DataFrame(VALUES).rename(columns=str)),
}
BY_ID = {
    "ids.npz": lambda path: np.savez(path, item_ids=IDS, embeddings=VALUES[ROWS]),
    "mapping.npz": lambda path: np.savez(path, **dict(zip(IDS, VALUES[ROWS]))),
    "ids.pt": lambda path: save_torch(path, lambda torch: {"ids": IDS, "x": torch.tensor(VALUES[ROWS])}),
    "mapping.pt": lambda path: save_torch(path, lambda torch: dict(zip(IDS, torch.tensor(VALUES[ROWS])))),
    "vectors.parquet": lambda path: save_parquet(
        path, pd.DataFrame({"asin": IDS, "title": "a", "x": list(VALUES[ROWS])})
    ),
    "nulls.parquet": lambda path: save_parquet(
        path, pd.DataFrame({"id": NAMES, "x": [None if np.isnan(row[0]) else row for row in VALUES]})
    ),
    "index.parquet": lambda path: save_parquet(path, pd.DataFrame(VALUES[ROWS], IDS).rename(columns=str)),
    "named_index.parquet": lambda path: save_parquet(
        path, pd.DataFrame(VALUES[ROWS], pd.Index(IDS, name="sku")).rename(columns=str)
    ),
}
ID_LISTS = {
    "ids.txt": lambda path: path.write_text("\n".join(IDS)),
    "ids.csv": lambda path: pd.DataFrame({"item_id": IDS, "title": "a, b"}).to_csv(path),
    "ids.txt.gz": lambda path: pd.Series(IDS, name="sku").to_csv(path, index=False),
    "ids.npy": lambda path: np.save(path, IDS),
    "bytes.npy": lambda path: np.save(path, np.array(IDS, "S")),
    "ids.json": lambda path: pd.Series(IDS).to_json(path, orient="values"),
    "ids.parquet": lambda path: save_parquet(path, pd.DataFrame({"asin": IDS, "title": "a"})),
}


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    DATA.table.to_csv("numbers.csv", index=False)
    DATA.table.assign(itemID=DATA.table.itemID.map(NAMES.__getitem__)).to_csv("names.csv", index=False)


@pytest.mark.parametrize("name", [*BY_ROW, *BY_ID])
def test_each_form(cli, tmp_path, name):
    {**BY_ROW, **BY_ID}[name](tmp_path / name)
    table = "numbers.csv" if name in BY_ROW else "names.csv"
    cli("impute", "--interactions", table, "--features", f"text={name}", "--out", "out")
    copy = read_matrix(tmp_path / "out" / name)
    assert copy.ids == (None if name in BY_ROW else NAMES)
    assert copy.values.dtype == np.float32
    np.testing.assert_array_equal(copy.values, FILLED)


@pytest.mark.parametrize("name", ID_LISTS)
def test_a_matrix_with_an_id_list(cli, tmp_path, name):
    np.save("text.npy", VALUES[ROWS])
    ID_LISTS[name](tmp_path / name)
    options = "--interactions", "names.csv", "--features", "text=text.npy", "--ids", f"text={name}"
    cli("impute", *options, "--out", "out")
    os.chdir("out")
    np.testing.assert_array_equal(np.load("text.npy"), FILLED)
    found = cli.json("inspect", *options)
    assert (found["all"]["items"], found["modalities"]["text"]["missing"]) == (120, 0)


@pytest.mark.parametrize("name, in_copy", [("ids.npy", "ids.npy"), ("lists/text_feat.npy", "ids_text_feat.npy")])
def test_an_id_list_inside_the_data_set_is_written_anew(cli, tmp_path, name, in_copy):
    shop = replace(DATA, features={"text": VALUES[ROWS]}).save_mmrec(tmp_path / "shop")
    (shop / "lists").mkdir()
    np.save(shop / name, ROWS)
    cli("impute", shop, "--ids", f"text={shop / name}", "--out", "out")
    np.testing.assert_array_equal(np.load("out/text_feat.npy"), FILLED)
    assert np.load(f"out/{in_copy}").tolist() == list(range(120))


@pytest.mark.parametrize(
    "ids, words",
    [
        (IDS[:-1], ["103 rows", "102 ids"]),
        ([*IDS[:-1], IDS[0]], ["103 rows", "102 distinct", IDS[0]]),
        ([f"X{item}" for item in ROWS], ["0 of the 103", "120 items", f"X{ROWS[0]}"]),
    ],
)
def test_a_wrong_id_list_gives_both_counts(cli, tmp_path, ids, words):
    np.save("text.npy", VALUES[ROWS])
    (tmp_path / "ids.txt").write_text("\n".join(ids))
    error = cli.error("inspect", "--interactions", "names.csv", "--features", "text=text.npy", "--ids", "text=ids.txt")
    assert all(word in error for word in [*words, "ids.txt"])


def test_names_without_an_id_list_are_told_to_give_one(cli):
    np.save("text.npy", VALUES[ROWS])
    assert "--ids NAME=FILE" in cli.error("inspect", "--interactions", "names.csv", "--features", "text=text.npy")


def test_bfloat16_stays_bit_for_bit(cli, tmp_path):
    torch = pytest.importorskip("torch")
    shop = replace(DATA, features={}).save_mmrec(tmp_path / "shop")
    torch.save(torch.tensor(VALUES).bfloat16(), shop / "text_feat.pt")
    cli("impute", shop, "--out", "out")
    copy = torch.load("out/text_feat.pt")
    assert copy.dtype == torch.bfloat16 and copy.isfinite().all()
    assert torch.equal(copy[ROWS], torch.tensor(VALUES[ROWS]).bfloat16())


def test_a_torch_file_runs_no_code(cli, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, ("made",)

    save_torch("text.pt", lambda torch: MakesFolder())
    assert "more than tensors" in cli.error("inspect", "--interactions", "numbers.csv", "--features", "text=text.pt")
    assert not os.path.exists("made")


@pytest.mark.parametrize("suffix", [".npz", ".npy.zip", ".pt", ".parquet", ".npy.gz", ".csv"])
@pytest.mark.parametrize("content", [b"", b"PK\3\4 cut short"])
def test_a_damaged_or_unknown_file_is_named(cli, tmp_path, suffix, content):
    (tmp_path / f"text{suffix}").write_bytes(content)
    assert f"text{suffix}" in cli.error("inspect", "--interactions", "numbers.csv", "--features", f"text=text{suffix}")


@pytest.mark.parametrize("module, name", [("torch", "text.pt"), ("pyarrow", "text.parquet")])
def test_a_missing_extra_is_named(cli, tmp_path, monkeypatch, module, name):
    (tmp_path / name).touch()
    monkeypatch.setitem(sys.modules, module, None)
    assert f"pip install {module}" in cli.error(
        "inspect", "--interactions", "numbers.csv", "--features", f"text={name}"
    )


def test_a_packed_feature_file_is_not_passed_over(cli, shop):
    (shop / "image_feat.npy").rename(shop / "image_feat.tar.gz")
    assert "image_feat.tar.gz is packed. Unpack it" in cli.error("impute", shop, "--out", "out")


@pytest.mark.parametrize("in_table, in_files", [("{:04}", "{:04}"), ("{}", "{:04}"), ("{:04}", "{}")])
def test_new_files_are_zero_padded_like_the_others(cli, tmp_path, in_table, in_files):
    DATA.save_elliot(tmp_path / "table", in_table.format)
    DATA.save_elliot(tmp_path / "files", in_files.format)
    cli("impute", "--interactions", "table/train.tsv", "--features", "text=files/text", "--out", "out")
    assert set(os.listdir("out/text")) == {f"{in_files.format(item)}.npy" for item in range(120)}


@pytest.mark.parametrize(
    "features", [["text=shop/text_feat.npy"], ["text=shop/text"], ["text=shop/text_feat.npy", "--ids", "text=ids.npy"]]
)
@pytest.mark.parametrize("last_is_used", [True, False])
def test_ids_from_one_against_features_from_zero(cli, tmp_path, features, last_is_used):
    train, values = make_catalogue(1500, 300, widths={"text": 16})
    table = pd.DataFrame(dict(zip(["userID", "itemID"], train.nonzero()), x_label=0))
    data = Data(table, values)
    data.save_elliot(data.save_mmrec(tmp_path / "shop"))
    np.save("ids.npy", np.arange(300))
    table = table[(table.itemID < 299) | last_is_used]
    table.assign(itemID=table.itemID + 1).to_csv("from_one.csv", index=False)
    assert "start at 1" in cli.error("inspect", "--interactions", "from_one.csv", "--features", *features)


@pytest.mark.parametrize("listed", [[0], [0, 2], [0, 2, 3, 4, 5]])
@pytest.mark.parametrize("scaled", [False, True])
def test_a_list_of_missing_images_counts_unless_it_is_stale(cli, shop, listed, scaled):
    def save(image):
        np.save(shop / "image_feat.npy", image / np.linalg.norm(image, axis=1, keepdims=True) if scaled else image)

    image = small().features["image"]
    (shop / "missed_img_itemIDs.csv").write_text("\n".join(map(str, listed)))
    save(image)
    assert f"lists {len(listed)} items whose rows look real" in cli.error("inspect", shop)
    image[listed] = np.nanmean(np.delete(image, listed, axis=0), axis=0)
    save(image)
    assert set(listed) < set(cli.json("impute", shop, "--out", "out")["modalities"]["image"]["ids"])
