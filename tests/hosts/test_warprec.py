"""Real WarpRec, where it is installed. The pipelines that need Ray are in test_warprec_ray.py."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from hosts.warprec_rig import EXAMPLE, WarpRec
from reference import group_metrics
from support import real, small, snapshot

UNSPLIT = {"loading_strategy": "dataset", "local_path": "data/shop/all.tsv"}
FOLDS = {
    "test_splitting": {"strategy": "random_holdout", "ratio": 0.2},
    "validation_splitting": {"strategy": "k_fold_cross_validation", "folds": 2},
}


@pytest.fixture
def host(tmp_path):
    rig = WarpRec(tmp_path)
    rig.use(small())
    return rig


def assert_filled_from_its_own_training_set(seen, data, number=int, **keys):
    items = np.array([number(item) for item in seen["items"]])
    table = pd.DataFrame({"userID": seen["pairs"][0], "itemID": items[seen["pairs"][1]], "x_label": 0})
    expected = replace(data, table=table).imputed(**keys).features
    expected["text"] /= np.linalg.norm(expected["text"], axis=1, keepdims=True)
    for name, values in expected.items():
        np.testing.assert_allclose(seen[name][:-1], values[items], atol=1e-5)
        assert not seen[name][-1].any()


def test_the_example_config(host):
    before = snapshot(host.data)
    shutil.copy(EXAMPLE, host.config)
    host.start()
    assert "mmimpute image: 17 of 120 items missing" in host.log
    assert "is ignored" not in host.log
    assert set(host.rows().group) == {"all", "imputed", "observed"}
    assert snapshot(host.data) == before


def test_the_doctor_finds_that_the_hooks_fit(host):
    code = "import importlib.util; print(importlib.util.find_spec('warprec').submodule_search_locations[0])"
    package = host.execute(["-c", code], host.folder).strip()
    assert "is WarpRec" in host.execute(["-m", "mmimpute_adapters", "doctor", package], host.folder)


@pytest.mark.parametrize("name", ["small", "office"])
def test_the_line_gives_the_scores_of_imputing_by_hand(request, host, name):
    if name == "office":
        request.getfixturevalue("shared")
    data = small() if name == "small" else real("office", image="title", text="description")
    models = {**host.model("VBPR", batch_size=4096), **host.model("FREEDOM", batch_size=4096)}
    host.use(data)
    seen = host.spy(imputation="heat", models=models)
    rows = host.rows().set_index(["model", "group", "metric"]).value
    host.use(data.imputed())
    by_hand = host.spy(models=models)

    # WarpRec leaves out the held-out items that have no training interaction.
    table = data.table[data.table.itemID.isin(seen["main"]["items"])]
    for model in models:
        np.testing.assert_allclose(seen[model]["scores"], by_hand[model]["scores"], atol=1e-5)
        scores = np.full(data.train.shape, -np.inf)
        scores[np.ix_(seen[model]["users"], seen[model]["items"])] = seen[model]["scores"]
        expected = group_metrics(scores, table, 2, data.missing("image") | data.missing("text"), 20)
        assert len(rows[model]) == 8
        for key, value in rows[model].items():
            assert value == pytest.approx(expected[key], abs=1e-6), key


def test_held_out_interactions_change_no_value(host):
    first = host.spy(imputation="fusion")
    host.use(small().with_other_held_out())
    second = host.spy(imputation="fusion")
    for dataset in ("main", "valid"):
        assert_filled_from_its_own_training_set(first[dataset], small(), method="fusion")
        assert all(np.array_equal(first[dataset][name], second[dataset][name]) for name in ("image", "text"))


def test_each_fold_is_filled_from_its_own_training_set(host):
    host.use(small(), "B{:04}".format)
    reader = {**UNSPLIT, "dtypes": {"item_id_type": "str"}}
    seen = host.spy(imputation={"method": "heat", "simulate": 0.2}, reader=reader, splitter=FOLDS)
    for dataset in ("main", "fold0", "fold1"):
        assert_filled_from_its_own_training_set(seen[dataset], small(), lambda item: int(item[1:]), simulate=0.2)
    assert len(host.reports()) == 3


def test_each_point_of_a_sweep_equals_its_solo_run(host):
    sweep = ["drop", "none", "heat"]
    together = host.train(imputation=sweep)
    assert list(host.rows().method.unique()) == sweep
    assert len(set(together)) == 3
    assert together == [*host.train(imputation="drop"), *host.train(), *host.train(imputation="heat")]


def test_warprec_trains_on_the_saved_folder_to_the_same_scores(host):
    line = {"method": "heat", "simulate": 0.3, "seed": "host", "save": "kept"}
    expected = host.train(imputation=line, models=host.model(seed=7))
    assert set(host.rows().mask_seed) == {"7"}
    (folder,) = (host.folder / "kept" / "shop").iterdir()
    for name in ("image", "text"):
        shutil.copy(folder / f"{name}.npy", host.data)
        shutil.copy(folder / "items.tsv", host.data / f"{name}_items.tsv")
    assert host.train(models=host.model(seed=7)) == expected != []


def test_sampled_evaluation_has_groups(host):
    evaluation = {"top_k": [5, 10], "metrics": ["Recall", "nDCG"], "strategy": "sampled", "num_negatives": 30}
    host.train(imputation="heat", evaluation=evaluation)
    exposure = host.rows().query("metric == 'exposure@5'")
    assert list(exposure.group) == ["imputed", "observed"] and exposure.value.sum() == pytest.approx(1)


def test_estimate_times_the_filled_data_and_records_no_score(host):
    assert_filled_from_its_own_training_set(host.spy("estimate", imputation="heat")["main"], small())
    assert list((host.folder / "experiments" / "shop+heat").rglob("Estimate*"))
    assert host.rows().empty


def test_a_model_that_replaces_the_filled_rows_stops_the_run(host):
    (host.folder / "masked.py").write_text(
        "from warprec.recommenders.multimodal_recommender import VBPR\n"
        "from warprec.utils.registry import model_registry\n"
        "@model_registry.register(name='Masked')\n"
        "class Masked(VBPR):\n"
        "    def __init__(self, *args, **kwargs):\n"
        "        super().__init__(*args, **kwargs)\n"
        "        self.modality_image = self.modality_image.clone()\n"
        "        self.modality_image[1::7] = 0\n"
    )
    host.train(imputation="heat", models=host.model("Masked"), general={"custom_modules": "masked.py"}, ok=False)
    assert "Masked replaced 17 of the 17 imputed 'image' rows" in host.log


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"reader": {"imputation": "heat"}}, "'reader.imputation' would not be read"),
        ({"imputation": "heat", "reader": {"multimodal": None}, "models": {"Pop": {}}}, "no features to impute"),
        (
            {"imputation": {"method": "random", "seed": "host"}, "models": {**WarpRec.model(seed=1), "Pop": {}}},
            "start one run for each seed",
        ),
    ],
)
def test_what_cannot_be_done_stops_the_run(host, keys, message):
    assert not host.train(ok=False, **keys)
    assert message in host.log
