"""The commands follow the `imputation` line of an Elliot config, and a copy's config changes only in its paths."""

import numpy as np
import pytest
import yaml

from support import ROOT, small


@pytest.fixture
def config(tmp_path):
    small().save_elliot(tmp_path / "data" / "shop")
    (tmp_path / "configs").mkdir()

    def write(line="heat", more=""):
        text = (ROOT / "docs" / "examples" / "elliot.yml").read_text()
        (tmp_path / "configs" / "shop.yml").write_text(text.replace("imputation: heat", f"imputation: {line}") + more)
        return tmp_path / "configs" / "shop.yml"

    return write


LINE = "{method: ppr, alpha: 0.3, missing: {visual: [0, 2]}, simulate: 0.2, seed: 4, save: kept}"
GAPS = {"missing": {"image": [0, 2]}, "simulate": 0.2, "seed": 4}


@pytest.mark.parametrize(
    "options, method, keys",
    [
        ([], "ppr", {"alpha": 0.3, **GAPS}),
        (["--alpha", 0.5, "--seed", 1], "ppr", {**GAPS, "alpha": 0.5, "seed": 1}),
        (["--method", "mean"], "mean", GAPS),
        (["--method", "{method: mean, missing: {image: [3]}}"], "mean", {"missing": {"image": [3]}}),
    ],
)
def test_options_go_on_top_of_the_line(cli, config, tmp_path, options, method, keys):
    cli("impute", config(LINE), *options, "--out", tmp_path / "out")
    written = [np.load(tmp_path / "out" / "image" / f"{item}.npy") for item in range(120)]
    np.testing.assert_array_equal(written, small(["image"]).imputed(method, **keys).features["image"])


def test_inspect_and_evaluate_see_the_lines_gaps(cli, config, tmp_path):
    (tmp_path / "configs" / "shop.txt").write_text("0\n2\n")
    listing = config("[{method: ppr, missing: {visual: '{0}.txt'}}, mean]")
    assert cli.json("inspect", listing)["modalities"]["visual"]["missing"] == 19
    (score,) = cli.json("evaluate", listing, "--method", "heat")["scores"]
    assert score["settings"]["missing"] == {"image": str(tmp_path / "configs" / "shop.txt")}


@pytest.mark.parametrize("line", ["[mean, heat]", "drop", "off"])
def test_a_line_that_makes_no_single_copy_asks_for_a_method(cli, config, tmp_path, line):
    assert "--method" in cli.error("impute", config(line), "--out", tmp_path / "out")
    assert "imputed by mean" in cli("impute", config(line), "--method", "mean", "--out", tmp_path / "out")


def test_a_copy_changes_only_paths(cli, config, tmp_path):
    more = "  version: 0.3.1\n  note: see paper.pdf\n  negative_sampling: {strategy: fixed, files: ./n.tsv}\n"
    before = yaml.safe_load(config(more=more).read_text())["experiment"]
    cli("impute", config(more=more), "--out", tmp_path / "out")
    after = yaml.safe_load((tmp_path / "out" / "shop.yml").read_text())["experiment"]
    assert {key for key in before if before[key] != after[key]} == {"imputation", "data_config", "negative_sampling"}
    assert after["negative_sampling"]["files"] == str(tmp_path / "configs" / "n.tsv")


def test_nested_merges_are_read_at_once(cli, config):
    merges = "".join(f"  m{at + 1}: &m{at + 1} {{<<: [{', '.join([f'*m{at}'] * 10)}]}}\n" for at in range(12))
    assert cli.json("inspect", config(more=f"  m0: &m0 {{a: 1}}\n{merges}"))["all"]["items"] == 120


@pytest.mark.parametrize("key", ["train_path", "test_path", "visual_features", "dataset", "dataloader", "strategy"])
@pytest.mark.parametrize("value", ["[./a]", "{a: b}", "&me [*me]", "3.5"])
def test_a_value_of_the_wrong_kind_gets_a_message(cli, config, key, value):
    path = config()
    path.write_text(path.read_text().replace(f" {key}: ", f" {key}: {value} # "))
    assert key in cli.error("inspect", path)
