"""The inputs in tests/cases, each with its right result."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp
import yaml

from support import ROOT, small, snapshot

EVERY_TENTH = list(range(3, 60, 10))


@pytest.fixture
def case(tmp_path, monkeypatch):
    """Go into a copy of one case's folder."""
    return lambda name: monkeypatch.chdir(shutil.copytree(ROOT / "tests" / "cases" / name, tmp_path / name))


def filled_ids(cli, *arguments):
    report = cli.json("impute", *arguments, "--out", "out")
    return {name: found["ids"] for name, found in report["modalities"].items()}


def test_a_user_and_then_their_items(cli, case):
    case("user-then-items")
    found = cli.json("inspect", "--interactions", "train.txt", "--features", "image=image_feat.npy")
    assert found["all"]["interactions"] == 357


@pytest.mark.parametrize(
    "name, counts",
    [("is_test.csv", (40, 30)), ("zipped.csv.gz", (40, 30)), ("double-colon.dat", (30, 30)), ("train.npz", (40, 40))],
)
def test_tables(cli, case, name, counts):
    case("tables")
    found = cli.json("inspect", "--interactions", name, "--features", "text=text.npy")["all"]
    assert (found["interactions"], found["training"]) == counts


def test_ids_from_one(cli, case):
    case("one-based-ids")
    error = cli.error("inspect", "shop")
    assert "start at 1" in error and "subtract 1 from every item id" in error


@pytest.mark.parametrize(
    "options, ids", [(["--missing", "image=shop/missed_img_itemIDs.csv"], EVERY_TENTH), (["--detect", "nan"], [])]
)
def test_a_stale_list_of_missing_images(cli, case, options, ids):
    case("stale-missed-list")
    error = cli.error("impute", "shop", "--out", "out")
    assert "delete or rename the list" in error and "--missing image=shop/missed_img_itemIDs.csv" in error
    assert filled_ids(cli, "shop", *options)["image"] == ids


def test_a_zipped_feature_file(cli, case):
    case("zipped-feature-skipped")
    assert filled_ids(cli, "shop")["image"] == EVERY_TENTH
    assert np.isfinite(np.load("out/image_feat.npy")).all()
    assert "image_feat.npy.zip" not in os.listdir("out")


def test_a_copy_has_the_held_out_splits(cli, case):
    case("copy-lacks-held-out")
    filled_ids(cli, "--interactions", "shop/5-core/train.json", "--features", "image=shop/image_feat.npy")
    assert snapshot(Path("shop/5-core")).items() <= snapshot(Path("out")).items()


def test_lattice(cli, case):
    case("core-subfolder")
    assert filled_ids(cli, "shop") == {"image": EVERY_TENTH, "text": []}
    assert snapshot(Path("shop/5-core")) == snapshot(Path("out/5-core"))
    assert cli.json("inspect", "out")["layout"] == "LATTICE"


def test_an_id_list_as_npy(cli, case):
    case("npy-id-list")
    assert filled_ids(cli, "shop", "--missing", "image=gaps.npy")["image"] == np.load("gaps.npy").tolist()


def test_the_hint_fits_the_data(cli, case):
    case("blank-hint-names-image")
    cli("impute", "shop", "--out", "out")
    assert "--missing image=" in cli.err
    assert "text" not in cli.err and "{method" not in cli.err


def test_a_mean_fill_that_was_then_scaled(cli, case):
    case("mean-fill-then-unit-length")
    assert filled_ids(cli, "shop")["image"] == EVERY_TENTH


def test_identical_placeholder_rows(cli, case):
    case("identical-placeholder-rows")
    ids = filled_ids(cli, "shop")["text"]
    assert len(ids) == 15 and len(np.unique(np.load("shop/text_feat.npy")[ids], axis=0)) == 1


def test_a_configs_own_line(cli, case):
    case("elliot-configs")
    report = cli.json("impute", "own-line.yml", "--out", "out")
    assert report["settings"]["method"] == "fusion"
    assert {2, 5} < set(report["modalities"]["visual"]["ids"])


def test_only_paths_are_rewritten(cli, case):
    case("elliot-configs")
    cli("impute", "version.yml", "--out", "out")
    experiment = yaml.safe_load(Path("out/version.yml").read_text())["experiment"]
    assert experiment["version"] == "0.3.1"
    assert experiment["external_models_path"] == os.path.abspath("../external/models/__init__.py")


@pytest.mark.parametrize("name", ["recursive.yml", "nested-anchors.yml"])
def test_anchors(cli, case, name):
    case("elliot-configs")
    assert len(filled_ids(cli, name)["visual"]) == 2
    assert Path("out", name).stat().st_size < 5000


def test_a_list_where_a_path_belongs(cli, case):
    case("elliot-configs")
    assert "visual_features must be one path, but it is a list" in cli.error("impute", "list-as-path.yml", "--out", "o")


@pytest.mark.parametrize(
    "line, message",
    [
        ("  imputaton: fusion", "Did you mean 'imputation'"),
        ("  impute: mine.py:shrunk", "Did you mean 'imputation'"),
        ("      imputation: fusion", "'experiment.models.VBPR.imputation' would not be read"),
    ],
)
def test_a_slip_in_a_configs_line_is_not_taken_for_no_line(cli, case, line, message):
    case("elliot-configs")
    Path("mine.py").write_text("open('ran', 'w')")
    Path("slip.yml").write_text(Path("own-line.yml").read_text().rpartition("  imputation")[0] + line)
    assert message in cli.error("impute", "slip.yml", "--out", "out")
    assert not os.path.exists("ran")


def test_a_transposed_matrix_of_interactions_is_refused(cli, tmp_path):
    sp.save_npz(tmp_path / "pairs.npz", small().train[:50].T)
    np.save(tmp_path / "text.npy", small().features["text"])
    given = "--interactions", tmp_path / "pairs.npz", "--features", f"text={tmp_path / 'text.npy'}"
    assert "Transpose it" in cli.error("inspect", *given)
