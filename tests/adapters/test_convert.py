"""`convert` keeps what it is given, draws what is lacking, and can be undone."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import yaml

from mmimpute_adapters.layouts import LAYOUTS
from support import small, snapshot


@pytest.fixture
def raw(tmp_path):
    """Loose files with names for ids and no split, and the options that name them."""

    def save(table=None, extra_ids=()):
        data = small(["text"])
        table = data.table.drop(columns="x_label") if table is None else table
        named = table.assign(userID=table.userID.map("u{:03}".format), itemID=table.itemID.map("B{:03}".format))
        named.to_csv(tmp_path / "ratings.csv", index=False)
        rows = np.random.RandomState(0).permutation(np.flatnonzero(~data.missing("text")))
        np.save(tmp_path / "text.npy", np.r_[data.features["text"][rows], np.ones((len(extra_ids), 16), "f4")])
        (tmp_path / "ids.txt").write_text("\n".join([*map("B{:03}".format, rows), *extra_ids]))
        files = [tmp_path / "ratings.csv", f"text={tmp_path / 'text.npy'}", f"text={tmp_path / 'ids.txt'}"]
        return [word for pair in zip(["--interactions", "--features", "--ids"], files) for word in pair]

    return save


def table_of(folder):
    return pd.read_csv(folder / f"{folder.name}.inter", sep="\t")


def in_order(table):
    return table.sort_values(["x_label", "userID", "itemID"]).reset_index(drop=True)


def old_ids(folder, name="item"):
    return list(json.loads((folder / f"{name}_ids.json").read_text("utf-8")).values())


def test_raw_files_for_mmrec(cli, raw, tmp_path):
    out = tmp_path / "data" / "shop"
    found = cli.json("convert", *raw(), "--to", "mmrec", "--out", out)
    assert "no validation and test split" in cli.err and "seed 0" in cli.err
    assert found["without_a_row"] == {"text": 17}
    assert old_ids(out) == [f"B{item:03}" for item in range(120)]
    assert old_ids(out, "user") == [f"u{user:03}" for user in range(200)]
    np.testing.assert_array_equal(np.load(out / "text_feat.npy"), small(["text"]).features["text"])
    table = table_of(out)
    assert table[["userID", "itemID"]].equals(small().table[["userID", "itemID"]].astype("i8"))
    assert (pd.crosstab(table.userID, table.x_label)[[1, 2]] == 1).all(axis=None)
    assert yaml.safe_load((out / "shop.yaml").read_text())["imputation"] == "heat"


def test_a_drawn_split_depends_on_the_seed_alone(cli, raw, tmp_path):
    def split(name, table, seed):
        cli("convert", *raw(table), "--to", "mmrec", "--out", tmp_path / name, "--seed", seed)
        return in_order(table_of(tmp_path / name))

    table = small().table.drop(columns="x_label")
    first = split("first", table, 0)
    assert first.equals(split("shuffled", table.sample(frac=1, random_state=0), 0))
    assert not first.equals(split("other", table, 1))


def test_a_drawn_split_leaks_no_repeated_pair_and_spares_small_users(cli, raw, tmp_path):
    table = small().table.drop(columns="x_label")
    few = pd.DataFrame({"userID": [200, 201, 201] + [202] * 100, "itemID": [0, 0, 2, *range(100)]})
    cli("convert", *raw(pd.concat([table, table, few])), "--to", "mmrec", "--out", tmp_path / "shop")
    written = table_of(tmp_path / "shop")
    assert written.groupby(["userID", "itemID"]).x_label.nunique().max() == 1
    assert pd.crosstab(written.userID, written.x_label).loc[200:].to_numpy().tolist() == [
        [1, 0, 0],
        [2, 0, 0],
        [80, 10, 10],
    ]


def test_a_given_split_stays_and_only_mmrec_gets_validation_drawn(cli, raw, tmp_path):
    table = small().table
    options = raw(table.assign(is_test=table.x_label == 2).drop(columns="x_label"))
    found = cli.json("convert", *options, "--to", "elliot", "--out", tmp_path / "elliot")
    assert found["interactions"] == {"train": len(table) - 200, "valid": 0, "test": 200}
    cli("convert", *options, "--to", "mmrec", "--out", tmp_path / "shop")
    assert "no validation split" in cli.err
    written = table_of(tmp_path / "shop")
    assert (written.x_label == 2).equals(table.x_label == 2) and (written.x_label == 1).sum() == 200


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("names", [("image", "text"), ("title", "description", "audio")])
def test_there_and_back(cli, tmp_path, layout, names):
    data = small(names)
    data.features[names[0]][0, :3] = np.nan
    data.features[names[0]][3] = 0
    # Item 8 has no interaction, and lacks a modality.
    table = data.table[(data.table.itemID != 8) & (data.table.userID != 5)]
    if layout in ("mmrec", "elliot"):
        table = table.assign(rating=table.itemID % 5 + 0.5, timestamp=10**17 + table.index)
    shop = replace(data, table=table).save_mmrec(tmp_path / "shop")
    cli("convert", shop, "--to", layout, "--out", tmp_path / "there")
    assert cli.json("inspect", tmp_path / "there")["layout"].lower() == layout
    cli("convert", tmp_path / "there", "--to", "mmrec", "--out", tmp_path / "back")
    assert in_order(table_of(tmp_path / "back")).equals(in_order(table_of(shop)))
    for name in names:
        assert (tmp_path / "back" / f"{name}_feat.npy").read_bytes() == (shop / f"{name}_feat.npy").read_bytes()


def test_the_first_ids_and_spare_rows_survive_further_conversions(cli, raw, tmp_path):
    cli("convert", *raw(extra_ids=["=A1", "é 1"]), "--to", "elliot", "--out", tmp_path / "there")
    assert "2 items have features but no interaction" in cli.err
    cli("convert", tmp_path / "there" / "there.yml", "--to", "mmrec", "--out", tmp_path / "a" / "shop")
    cli("convert", *raw(extra_ids=["=A1", "é 1"]), "--to", "mmrec", "--out", tmp_path / "b" / "shop")
    for name in ("item_ids.json", "user_ids.json", "text_feat.npy", "shop.yaml"):
        assert snapshot(tmp_path / "a" / "shop")[name] == snapshot(tmp_path / "b" / "shop")[name]
    with np.load(tmp_path / "a" / "shop" / "items_without_interactions" / "text.npz") as spare:
        assert spare["ids"].tolist() == ["=A1", "é 1"] and (spare["features"] == 1).all()


def test_zero_padded_ids_keep_their_zeros_in_the_maps(cli, tmp_path):
    folder = small(["text"]).save_elliot(tmp_path / "in", "{:04}".format)
    options = "--interactions", folder / "train.tsv", "--features", f"text={folder / 'text'}"
    cli("convert", *options, "--to", "mmrec", "--out", tmp_path / "shop")
    assert old_ids(tmp_path / "shop") == [f"{item:04}" for item in range(120)]


def test_listed_items_stay_missing(cli, shop, tmp_path):
    image = small().features["image"]
    image[[0, 2]] = np.nanmean(image[3:], axis=0)
    np.save(shop / "image_feat.npy", image)
    (shop / "missed_img_itemIDs.csv").write_text("0\n2\n")
    (shop / "blank.txt").write_text("4\n")
    cli("convert", shop, "--missing", "text=blank.txt", "--to", "elliot", "--out", tmp_path / "there")
    found = cli.json("impute", tmp_path / "there", "--out", tmp_path / "out")["modalities"]
    assert {0, 2} < set(found["visual"]["ids"]) and 4 in found["textual"]["ids"]


def test_mmrecs_config_is_installed_but_never_over_another(cli, shop, tmp_path):
    installed = tmp_path / "MMRec" / "src" / "configs" / "dataset" / "shop.yaml"
    installed.parent.mkdir(parents=True)
    options = "convert", shop, "--to", "mmrec", "--out", tmp_path / "MMRec" / "data" / "shop", "--force"
    assert "python main.py -m FREEDOM -d shop" in cli(*options)
    assert yaml.safe_load(installed.read_text())["inter_file_name"] == "shop.inter"
    installed.write_text("mine")
    assert "was left as it is" in cli(*options)
    assert installed.read_text() == "mine"


def test_the_output_is_as_safe_as_imputes(cli, shop, tmp_path):
    shutil.copytree(shop, tmp_path / "mine")
    assert "overlaps the input" in cli.error("convert", shop, "--to", "elliot", "--out", shop, "--force")
    assert "did not write" in cli.error("convert", shop, "--to", "elliot", "--out", tmp_path / "mine", "--force")
    assert snapshot(tmp_path / "mine") == snapshot(shop)


def test_a_huge_user_id_is_renumbered(cli, shop, tmp_path):
    table = small().table
    replace(small(), table=table.assign(userID=table.userID + 400_000_000)).save_mmrec(shop)
    cli("convert", shop, "--to", "mmrec", "--out", tmp_path / "shop")
    assert table_of(tmp_path / "shop").userID.max() == 199
    assert old_ids(tmp_path / "shop", "user")[0] == 400_000_000
