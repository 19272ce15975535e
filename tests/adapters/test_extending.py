"""A user's own method and own layout on the command line, from a file and from a package's entry point."""

import re
import shlex
import sys

import numpy as np
import pytest

from support import ROOT, small

EXAMPLES = ROOT / "docs" / "examples"
METHOD = """
import numpy as np

def shrunk(task, weight=0.5):
    mean = np.nanmean(task.features, axis=0)
    graph = task.graph(top_n=20)[task.missing]
    return mean + weight * (graph @ np.nan_to_num(task.features - mean)) / 20
"""


@pytest.fixture(autouse=True)
def package(tmp_path, monkeypatch):
    """An installed package with a method and a layout, and the same two as files in the working directory."""
    info = tmp_path / "site" / "lab-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: lab\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(
        "[mmimpute.methods]\nshrunk = lab_method:shrunk\n[mmimpute.layouts]\nlightgcn = lab_layout:LightGCN\n"
    )
    for method, layout in [("site/lab_method.py", "site/lab_layout.py"), ("mine.py", "lightgcn.py")]:
        (tmp_path / method).write_text(METHOD)
        (tmp_path / layout).write_text((EXAMPLES / "lightgcn.py").read_text())
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.chdir(tmp_path)
    yield
    for name in ("lab_method", "lab_layout"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("name", ["mine.py:shrunk", "shrunk", "lab_method:shrunk"])
def test_an_own_method_fills_and_is_swept(cli, shop, name):
    cli("impute", shop, "--method", name, "--weight", 0.2, "--out", "out")
    expected = small().imputed("mine.py:shrunk", weight=0.2).features["text"]
    np.testing.assert_array_equal(np.load("out/text_feat.npy"), expected)
    scores = cli.json("evaluate", shop, "--method", f"{name},mean", "--weight", "0.2,0.5")["scores"]
    assert {score["settings"].get("weight") for score in scores if score["agreement"]} == {0.2, 0.5}
    assert "Did you mean 'weight'" in cli.error("impute", shop, "--method", name, "--wieght", 1, "--out", "other")


@pytest.mark.parametrize("name", ["beside.py:shrunk", "shrunk"])
def test_inspect_imports_no_method_but_impute_does(cli, tmp_path, name):
    small().save_elliot(tmp_path / "data" / "shop")
    (tmp_path / "configs").mkdir()
    for path in ("configs/beside.py", "site/lab_method.py"):
        (tmp_path / path).write_text(f"open({str(tmp_path / 'imported')!r}, 'w').close()\n{METHOD}")
    line = f"imputation: {{method: '{name}', weight: 0.2, missing: {{visual: [0]}}}}"
    (tmp_path / "configs" / "shop.yml").write_text(
        (EXAMPLES / "elliot.yml").read_text().replace("imputation: heat", line)
    )
    assert cli.json("inspect", "configs/shop.yml")["modalities"]["visual"]["missing"] == 18
    cli("convert", "configs/shop.yml", "--to", "mmrec", "--out", "converted")
    assert not (tmp_path / "imported").exists()
    assert cli.json("impute", "configs/shop.yml", "--out", "out")["settings"]["weight"] == 0.2
    assert (tmp_path / "imported").exists()


def test_the_guide_to_adding_a_layout(cli):
    guide = (ROOT / "docs" / "own-layout.md").read_text()
    assert (EXAMPLES / "lightgcn.py").read_text() in guide
    for line in re.search(r"```sh\n(.*?)```", guide, re.DOTALL)[1].splitlines():
        cli(*shlex.split(line)[1:])
    cli("impute", "demo", "--out", "direct")
    np.testing.assert_array_equal(np.load("filled/text_feat.npy"), np.load("direct/text_feat.npy"))
    assert cli.json("inspect", "filled")["all"] == cli.json("inspect", "demo")["all"]


def test_an_installed_layout_is_named_and_detected(cli, shop):
    cli("convert", shop, "--to", "lightgcn", "--out", "there")
    assert cli.json("inspect", "there")["layout"] == "LightGCN"


@pytest.mark.parametrize(
    "name, message",
    [("mmrek", "Name one of mmrec"), ("mine.py:shrunk", "is not a layout"), ("absent.py:Mine", "layout's file is not")],
)
def test_a_wrong_layout(cli, shop, name, message):
    assert message in cli.error("convert", shop, "--to", name, "--out", "there")
