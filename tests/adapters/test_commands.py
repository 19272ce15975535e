import json
import os
import pickle
import sys

import numpy as np
import pytest
import scipy.sparse as sp
import yaml

import mmimpute
from mmimpute.config.parsing import parse
from mmimpute.methods import METHODS
from mmimpute_adapters.cli.arguments import make_parser
from mmimpute_adapters.files import scratch
from support import ROOT, save_diffmm, save_mmssl, small, snapshot

OURS = {"mmimpute_report.json", ".mmimpute_files.json"}


def assert_filled(folder, data):
    for name, values in data.features.items():
        np.testing.assert_array_equal(np.load(folder / f"{name}_feat.npy"), values)


def test_inspect(cli, shop):
    data, found = small(), cli.json("inspect", shop, "--top-n", "5,20")
    left = data.table[~(data.missing("image") | data.missing("text"))[data.table.itemID]]
    for key, table in [("all", data.table), ("after_dropping", left)]:
        sizes = table.userID.nunique(), table.itemID.nunique(), len(table), (table.x_label == 0).sum()
        assert tuple(found[key].values()) == sizes
    assert found["modalities"]["text"]["signs"] == {"nan": 20}
    assert found["modalities"]["text"]["homophily"]["5"] == mmimpute.homophily(data.train, data.features, 5)["text"][5]
    assert "17 (17 NaN)" in cli("inspect", shop)


def test_inspect_on_real_data(cli, shared):
    def missing(name):
        return {key: each["missing"] for key, each in cli.json("inspect", shared / name)["modalities"].items()}

    assert missing("office") == {"description": 639, "title": 3}
    assert missing("tiktok") == {"audio": 0, "image": 0}
    assert missing("office_text") == {"text": 0}
    assert cli.json("inspect", shared / "tiktok")["no_neighbour"] >= 465


def test_impute_copies_inputs_but_no_cache(cli, shop, tmp_path):
    (shop / "5-core").mkdir()
    kept = ["user_graph_dict.npy", "item_graph_dict_2.npy", "5-core/mask.npy"]
    for name in [*kept, "mm_adj_freedomdsp_10_1.pt", "5-core/image_knn.npz", "new_model.pt"]:
        (shop / name).write_text(name)
    before, out = snapshot(shop), tmp_path / "new" / "shop"
    report = cli.json("impute", shop, "--method", "ppr", "--top-n", 5, "--jobs", 1, "--out", out)
    assert set(snapshot(out)) == {*kept, "shop.inter", "image_feat.npy", "text_feat.npy", *OURS}
    assert_filled(out, small().imputed("ppr", top_n=5))
    assert report == json.loads((out / "mmimpute_report.json").read_text())
    assert report["version"] == mmimpute.__version__
    assert snapshot(shop) == before
    assert os.listdir(out.parent) == ["shop"]


@pytest.mark.parametrize("save", [save_mmssl, save_diffmm])
def test_mmssl_and_diffmm_layouts(cli, tmp_path, save):
    folder = save(small(), tmp_path / "in")
    cli("impute", folder, "--out", tmp_path / "out")
    assert_filled(tmp_path / "out", small().imputed())
    assert set(snapshot(tmp_path / "out")) == {*snapshot(folder), *OURS}
    assert cli.json("inspect", folder)["all"]["interactions"] == len(small().table)


@pytest.mark.parametrize("form", [sp.coo_matrix, sp.csr_matrix, sp.csc_matrix])
@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_every_sparse_pickle(cli, tmp_path, form, protocol):
    folder = save_diffmm(small(), tmp_path / "in")
    (folder / "trnMat.pkl").write_bytes(pickle.dumps(form(small().train), protocol))
    cli("impute", folder, "--out", tmp_path / "out")
    assert_filled(tmp_path / "out", small().imputed())


def test_a_pickle_runs_no_code(cli, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    folder = save_diffmm(small(), tmp_path / "in")
    (folder / "trnMat.pkl").write_bytes(pickle.dumps(MakesFolder()))
    assert "asks to run" in cli.error("inspect", folder)
    assert not (tmp_path / "made").exists()


def test_per_item_files_with_odd_ids(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(scratch, "IN_MEMORY_BYTES", 0)
    data, odd = small(["image"]), {1: "../x", 8: "=A1", 15: "0012", 22: "NA"}
    folder = data.save_elliot(tmp_path / "in", lambda item: odd.get(item, f"B{item}"))
    np.save(folder / "image" / "B3.npy", data.features["image"][3][np.newaxis].astype("f8"))
    given = ["--interactions", folder / "train.tsv", "--features"]
    report = cli.json("impute", *given, f"image={folder / 'image'}", "--method", "mean", "--out", tmp_path / "out")
    assert "read from val.tsv and test.tsv" in cli.err
    assert set(odd.values()) <= set(report["modalities"]["image"]["ids"])
    assert {"image", "train.tsv", *OURS} <= set(os.listdir(tmp_path / "out"))
    assert {"%2E.%2Fx.npy", "=A1.npy", "0012.npy", "NA.npy"} <= set(os.listdir(tmp_path / "out" / "image"))
    np.testing.assert_array_equal(np.load(tmp_path / "out" / "image" / "B3.npy"), data.features["image"][3])
    again = cli.json("inspect", *given, f"image={tmp_path / 'out' / 'image'}", "--detect", "nan")
    assert (again["all"]["items"], again["modalities"]["image"]["missing"]) == (120, 0)


@pytest.mark.parametrize("method", ["heat", "multi_hop", "fusion", "random"])
def test_per_item_files_are_filled_as_arrays_are(cli, tmp_path, method):
    data = small()
    data.features["image"][0, :5] = np.nan
    folder = data.save_elliot(tmp_path / "in")
    before = snapshot(folder)
    given = ["--interactions", folder / "train.tsv", "--features", *(f"{n}={folder / n}" for n in data.features)]
    report = cli.json("impute", *given, "--method", method, "--simulate", 0.2, "--out", tmp_path / "out")
    expected = mmimpute.impute(data.train, data.features, method, simulate=0.2)
    for name, values in expected.features.items():
        written = [np.load(tmp_path / "out" / name / f"{item}.npy") for item in range(120)]
        np.testing.assert_array_equal(written, values)
        assert report["modalities"][name]["agreement"] == expected.outcomes[name].agreement
    assert snapshot(folder) == before


def test_an_elliot_config_is_copied_with_its_paths(cli, tmp_path):
    small().save_elliot(tmp_path / "data" / "shop")
    (tmp_path / "configs").mkdir()
    config = tmp_path / "configs" / "shop.yml"
    config.write_text((ROOT / "docs" / "examples" / "elliot.yml").read_text())
    cli("impute", config, "--out", tmp_path / "out")
    np.testing.assert_array_equal(np.load(tmp_path / "out/image/1.npy"), small().imputed().features["image"][1])
    assert cli.json("inspect", tmp_path / "out" / "shop.yml")["modalities"]["visual"]["missing"] == 0
    config.write_text(config.read_text().replace("fixed", "dataset"))
    assert "Use strategy: fixed" in cli.error("inspect", config)


def test_evaluate_ranks_and_ends_with_the_line(cli, shop):
    options = "--method", "mean,heat", "--top-n", "5,20", "--hops", "1..2", "--hide", "0.2,0.5"
    scores = cli.json("evaluate", shop, *options)["scores"]
    assert [score["hide"] for score in scores] == [0.2] * 5 + [0.5] * 5
    assert scores[0]["agreement"] > scores[3]["agreement"] > scores[4]["agreement"] == 0 < scores[0]["spread"]
    (best,) = parse(yaml.safe_load(cli("evaluate", shop, *options).splitlines()[-1])["imputation"])
    totals = [sum(b["agreement"] for b in scores if b["settings"] == a["settings"]) for a in scores]
    assert best.as_dict() == scores[np.argmax(totals)]["settings"]


@pytest.mark.parametrize("options", [[], ["--top-n", "5,20", "--hops", "1,2", "--hide", "0.2,0.5"]])
def test_plot(cli, shop, tmp_path, options):
    pytest.importorskip("matplotlib")
    cli("evaluate", shop, "--method", "heat", *options, "--plot", tmp_path / "plot.svg")
    assert ("top_n" in (tmp_path / "plot.svg").read_text()) == bool(options)


@pytest.mark.parametrize(
    "module, options",
    [("matplotlib", ["evaluate", "--plot", "x.png"]), ("distributed", ["impute", "--out", "x", "--scheduler", "x"])],
)
def test_a_missing_extra_is_named(cli, shop, monkeypatch, module, options):
    monkeypatch.setitem(sys.modules, module, None)
    assert f"pip install {module}" in cli.error(*options, shop)


def test_demo(cli):
    agreement = {score["settings"]["method"]: score["agreement"] for score in cli.json("demo")["scores"]}
    assert agreement["fusion"] > agreement["heat"] > 0.15 > agreement["mean"]


def test_help_names_every_method(capsys):
    with pytest.raises(SystemExit):
        make_parser().parse_args(["impute", "--help"])
    text = capsys.readouterr().out
    assert all(name in text for name in METHODS if name not in ("drop", "none"))
