"""Each test runs on the stand-in and, where checkouts are named, on real Elliot and the paper's fork."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from hosts.rigs import THREE_FOLDS, UNSPLIT, Elliot
from support import ROOT, real, small, snapshot

SWEEP = ["mean", "heat", {"method": "ppr", "alpha": 0.3}]
REAL = ["MMIMPUTE_ELLIOT", "MMIMPUTE_ELLIOT_PAPER"]


@pytest.fixture
def host(elliot):
    return elliot


def assert_each_item_got_its_vector(record, data, sampled="image", method="heat", number=int, **keys):
    """Against imputing by hand from that fold's training pairs."""
    users, items = record["pairs"]
    table = pd.DataFrame({"userID": users, "itemID": [number(item) for item in items], "x_label": 0})
    expected = replace(data, table=table).imputed(method, **keys).features if method else data.features
    names = {"sampler": sampled, "VisualAttribute": "image", "TextualAttribute": "text", "AudioAttribute": "audio"}
    assert record["seen"] and not record["inconsistent"]
    for source, seen in record["seen"].items():
        assert set(seen) == set(items)
        rows = expected[names[source]][[number(item) for item in seen]]
        np.testing.assert_allclose(list(seen.values()), rows.reshape(len(rows), -1), atol=1e-5)


def test_every_item_stays_and_gets_its_own_vector(host):
    before = snapshot(host.data)
    (record,) = host.spy(imputation="heat")
    assert len(set(record["pairs"][1])) == 120
    assert_each_item_got_its_vector(record, small())
    assert "mmimpute visual: 17 of 120 items missing (17 no file)" in host.log
    (report,) = host.reports()
    assert report["modalities"]["visual"]["ids"] == list(range(1, 120, 7))
    assert snapshot(host.data) == before
    assert not host.overlays()


@pytest.mark.parametrize(
    "name_of, number",
    [(lambda i: 1000 * i + 7, lambda i: i // 1000), ("B{:04}".format, lambda i: int(i[1:]))],
    ids=["sparse", "strings"],
)
def test_other_ids_row_vectors_and_stray_files(host, name_of, number):
    shutil.rmtree(host.data)
    data = small()
    replace(data, features={k: v[:, np.newaxis] for k, v in data.features.items()}).save_elliot(host.data, name_of)
    for stray in (".DS_Store", "._7.npy", "README.txt"):
        (host.data / "image" / stray).write_text("not an array")
    (record,) = host.spy(imputation={"method": "heat", "missing": {"image": [name_of(0)]}})
    assert_each_item_got_its_vector(record, data, number=number, missing={"image": [0]})


def test_each_fold_is_imputed_from_its_own_training_set(host):
    filters = {"prefiltering": {"strategy": "item_k_core", "core": 12}, "align_side_with_train": False}
    records = host.spy(imputation="heat", data_config=UNSPLIT, splitting=THREE_FOLDS, **filters)
    assert len(records) == len(host.reports()) == 3
    for record in records:
        assert_each_item_got_its_vector(record, small())


@pytest.mark.parametrize("variable", REAL)
def test_the_hierarchy_strategy(tmp_path, variable):
    host = Elliot(tmp_path, variable)
    small().save_elliot(host.data)
    for at, (train, val) in enumerate([("train", "val"), ("all", "val")]):
        (host.data / "splits" / "0" / str(at)).mkdir(parents=True)
        shutil.copy(host.data / f"{train}.tsv", host.data / "splits" / "0" / str(at) / "train.tsv")
        shutil.copy(host.data / f"{val}.tsv", host.data / "splits" / "0" / str(at) / "val.tsv")
    shutil.copy(host.data / "test.tsv", host.data / "splits" / "0")
    records = host.spy(imputation="heat", data_config={"strategy": "hierarchy", "root_folder": "../data/{0}/splits"})
    assert len(records) == 2
    for record in records:
        assert_each_item_got_its_vector(record, small())


def test_held_out_interactions_change_no_value(host):
    (first,) = host.spy(imputation="heat")
    small().with_other_held_out().save_elliot(host.data)
    assert host.spy(imputation="heat")[0]["seen"] == first["seen"]


def let_stock_elliot_train(host):
    """Upstream opens files by internal index, and crashes if one is absent. Zeros mark the gaps as well."""
    if host.upstream:
        data = small()
        replace(data, features={k: np.nan_to_num(v) for k, v in data.features.items()}).save_elliot(host.data)


def test_without_the_line_the_host_is_stock(host):
    let_stock_elliot_train(host)
    stock = host.train(variables={"MMIMPUTE_DISABLE": "1"})
    assert stock == host.train() == host.train(imputation="none")
    assert stock and not host.reports()


def test_each_point_of_a_sweep_equals_its_solo_run(host):
    let_stock_elliot_train(host)
    sweep = ["none", *SWEEP, "drop"]
    search = {"lr": [0.01, 0.05, 0.1], "meta": {"save_recs": True, "save_weights": host.upstream, "hyper_max_evals": 2}}
    models = host.model(**search) if host.real else host.model()
    together = host.train(imputation=sweep, models=models)
    assert host.log.count("mmimpute results") == 1
    if host.real:
        assert len(list(host.results.glob("recs/*"))) == len(list(host.results.glob("weights/*"))) == 10
        assert len(list(host.results.glob("performance/rec_VBPR*"))) == 5
    solo = [host.train(imputation=each, models=models) for each in sweep]
    assert list(together.items()) == [row for rows in solo for row in rows.items()]


def test_no_best_is_chosen_without_a_validation_split(host):
    host.train(imputation=["mean", "heat"], data_config={"validation_path": None})
    assert set(host.rows().split) == {"test"}
    assert "best on validation" not in host.log


def test_drop_keeps_the_complete_items_with_their_own_vectors(host):
    (record,) = host.spy(imputation="drop")
    complete = ~np.any([small().missing(name) for name in host.names], axis=0)
    assert set(record["pairs"][1]) == set(np.flatnonzero(complete))
    assert_each_item_got_its_vector(record, small(), method=None)
    assert "The test set changed" in host.log


@pytest.mark.parametrize("variable", [None, "MMIMPUTE_ELLIOT_FORMAL"])
@pytest.mark.parametrize("method", ["heat", "fusion"])
def test_three_modalities(tmp_path, variable, method):
    host = Elliot(tmp_path, variable)
    host.names = ["image", "text", "audio"]
    small(host.names).save_elliot(host.data)
    (record,) = host.spy(imputation=method)
    assert len(record["seen"]) == 3
    assert_each_item_got_its_vector(record, small(host.names), method=method)


def test_elliot_trains_on_an_imputed_copy(host):
    expected = host.train(imputation="heat")
    host.execute(["-m", "mmimpute_adapters", "impute", host.config, "--out", "filled"], host.folder)
    shutil.rmtree(host.data)
    assert list(host.start(host.folder / "filled" / "shop.yml").values()) == list(expected.values())


@pytest.mark.parametrize("variable", [None, "MMIMPUTE_ELLIOT"])
def test_the_example_config(tmp_path, variable):
    host = Elliot(tmp_path, variable)
    small().save_elliot(host.data)
    text = (ROOT / "docs" / "examples" / "elliot.yml").read_text()
    host.config.write_text(f"{text}  path_log_folder: {tmp_path / 'log'}\n")
    (name,) = host.start(host.config)
    assert name.startswith("VBPR+heat_")


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"imputation": {"method": "heat", "topn": 5, "hop": 2}}, "Did you mean 'hops'"),
        ({"imputations": "heat"}, "Did you mean 'imputation'"),
        ({"data_config": {"imputation": "heat"}}, "'experiment.data_config.imputation' would not be read"),
        ({"models": {"VBPR": {"imputation": "heat"}}}, "'experiment.models.VBPR.imputation' would not be read"),
        ({"imputation": "heat", "data_config": {"side_information": None}}, "no features to impute"),
        ({"imputation": "heat", "data_config": {"side_information": {"visual_features": "x"}}}, "older mapping form"),
        (
            {"imputation": "heat", "data_config": {"side_information": [{"images_src_folder": "x"}]}},
            "Raw images (images_src_folder) cannot be imputed",
        ),
    ],
)
@pytest.mark.parametrize("variable", [None, "MMIMPUTE_ELLIOT"])
def test_what_cannot_be_done_stops_the_run_before_data_is_read(tmp_path, variable, keys, message):
    host = Elliot(tmp_path, variable)
    assert not host.train(ok=False, **keys)
    assert message in host.log


def test_files_of_differing_shapes_stop_the_run(host):
    np.save(host.data / "image" / "5.npy", np.ones(3))
    assert not host.train(imputation="heat", ok=False)
    assert "5.npy has shape (3,) but 0.npy has (16,)" in host.log
    assert not host.overlays()


@pytest.mark.parametrize("name", ["fill_base", "generate_dataobjects", "fill_model"])
def test_a_moved_hook_point_stops_the_run(tmp_path, name):
    host = Elliot(tmp_path)
    host.source = shutil.copytree(host.source, tmp_path / "elliot")
    for path in host.source.rglob("*.py"):
        path.write_text(path.read_text().replace(name, f"{name}2"))
    host.train(imputation="heat", ok=False)
    assert "this version of Elliot has no" in host.log


@pytest.mark.parametrize(
    "variable, model, names",
    [
        *(("MMIMPUTE_ELLIOT", model, ["image"]) for model in ["VBPR", "DeepStyle", "AMR"]),
        ("MMIMPUTE_ELLIOT", "VNPR", ["pca"]),
        ("MMIMPUTE_ELLIOT", "ACF", ["image", "maps"]),
        *(
            ("MMIMPUTE_ELLIOT_PAPER", model, ["image", "text"])
            for model in ["VBPR", "NGCFM", "LightGCNM", "FREEDOM", "BM3", "MGCN"]
        ),
        ("MMIMPUTE_ELLIOT_FORMAL", "VBPR", ["image", "text", "audio"]),
    ],
)
def test_real_models_on_office(tmp_path, shared, variable, model, names):
    host = Elliot(tmp_path, variable)
    host.names = names
    office = real("office", **{name: "description" if name == names[-1] else "title" for name in names})
    if "maps" in names:
        office.features["maps"] = office.features["maps"].reshape(-1, 4, 96)
        # ACF takes one sample a step, so it trains on the first two interactions of each item.
        training = office.table[office.table.x_label == 0].groupby("itemID").head(2)
        held_out = office.table[(office.table.x_label > 0) & office.table.userID.isin(training.userID)]
        office.table = pd.concat([training, held_out])
    office.save_elliot(host.data)
    more = {"batch_size": 4096, "top_k": 10, "factors_multimod": 8, "multimod_factors": 8, "batch_eval": 512}
    more["weight_size"] = 8
    if model == "ACF":
        more["batch_size"] = 1
    (record,) = host.spy(imputation="heat", models=host.model(model, **more))
    assert set(record["pairs"][1]) == set(office.table.itemID[office.table.x_label == 0])
    assert_each_item_got_its_vector(record, office, sampled=names[-1])
