"""Settings that share one start of Elliot must not change, overwrite or be mistaken for one another."""

import os
import shutil
import textwrap

import numpy as np
import pandas as pd
import pytest

from hosts.rigs import THREE_FOLDS, UNSPLIT, Elliot
from mmimpute_elliot.versions import NEXT_VERSION, examine
from support import small, snapshot

FORK_MODELS = {
    "FREEDOM": {"top_k": 5, "factors_multimod": 8},
    "BM3": {"multimod_factors": 8},
    "MGCN": {"top_k": 5, "factors_multimod": 8},
    "LGMRec": {"f_m": 8},
}
SHRUNK = """
    import numpy as np

    def shrunk(task, weight=0.5):
        mean = np.nanmean(task.features, axis=0)
        graph = task.graph(top_n=20)[task.missing]
        return mean + weight * (graph @ np.nan_to_num(task.features - mean)) / 20
"""


@pytest.mark.parametrize("variable", [None, "MMIMPUTE_ELLIOT_PAPER"])
def test_models_that_reshuffle_the_fold_score_as_in_a_solo_run(tmp_path, variable):
    host = Elliot(tmp_path, variable)
    small().save_elliot(host.data)
    models = {}
    for name, more in FORK_MODELS.items() if host.real else [("VBPR", {}), ("BPRMF", {})]:
        models.update(host.model(name, epochs=2, **more))
    sweep = ["mean", "heat", "drop", "multi_hop"]
    together = host.train(imputation=sweep, models=models)
    assert len(together) == len(sweep) * len(models)
    assert list(together.items()) == [
        row for each in sweep for row in host.train(imputation=each, models=models).items()
    ]


def test_each_choice_of_items_saves_its_own_split(elliot):
    splitting = {**THREE_FOLDS, "save_on_disk": True, "save_folder": "../data/{0}/splits"}
    keys = {"data_config": UNSPLIT, "splitting": splitting}
    solo = {}
    for method in ("heat", "drop"):
        elliot.train(imputation=method, **keys)
        solo[method] = snapshot(elliot.data / "splits")
    (elliot.data / "splits+drop").mkdir()
    (elliot.data / "splits+drop" / "notes.txt").write_text("mine")

    elliot.train(imputation=["heat", "drop", "mean"], **keys)
    assert solo["heat"] == snapshot(elliot.data / "splits") != solo["drop"] == snapshot(elliot.data / "splits+drop-2")
    assert (elliot.data / "splits+drop" / "notes.txt").read_text() == "mine"
    assert len(list(elliot.data.glob("splits*"))) == 3
    assert "splits+drop-2" in elliot.log


@pytest.mark.parametrize("variable", ["MMIMPUTE_ELLIOT", "MMIMPUTE_ELLIOT_PAPER"])
def test_sampled_negative_items_are_kept_and_saved(tmp_path, variable):
    host = Elliot(tmp_path, variable)
    small().save_elliot(host.data)
    keys = {"data_config": {"validation_path": None}, "negative_sampling": {"strategy": "random", "num_items": 40}}
    solo = host.train(imputation={"method": "heat", "save": str(tmp_path / "kept")}, **keys)
    negatives = (host.data / "negative.tsv").read_text()
    host.train(imputation=["heat", "drop"], **keys)
    assert negatives == (host.data / "negative.tsv").read_text() != (host.data / "negative+drop.tsv").read_text()
    assert host.scores_of_saved(tmp_path / "kept" / "shop" / "heat") == list(solo.values())


def test_stored_recommendations_are_scored_once_under_their_own_name(tmp_path, elliot):
    if "PAPER" in str(elliot.variable):
        pytest.skip("the fork's ProxyRecommender fails on pandas 2, with or without mmimpute")
    held_out = small().table.query("x_label == 2").assign(x_label=1.0)
    held_out.to_csv(tmp_path / "stored.tsv", sep="\t", header=False, index=False)
    models = {"ProxyRecommender": {"path": str(tmp_path / "stored.tsv")}, **elliot.model()}
    rows = elliot.train(imputation=["drop", "mean", "heat"], models=models)
    assert len(rows) == 4 and rows["stored"][0] == 1.0
    assert set(elliot.rows().model) == {"VBPR"}


def test_paired_tests_stay_within_one_test_set(elliot):
    evaluation = {"simple_metrics": ["Recall"], "paired_ttest": True}
    elliot.train(imputation=["heat", "drop", "mean"], evaluation=evaluation)
    (path,) = elliot.results.rglob("stat_paired_ttest*")
    pairs = pd.read_csv(path, sep="\t", header=None)
    assert {name.partition("_")[0] for name in (*pairs[0], *pairs[1])} == {"VBPR+heat", "VBPR+mean"}
    assert "the results are from 2 test sets" in elliot.log
    # Each setting's training is in the log once, however many came before it.
    assert elliot.log.count("Epoch 1/1") == (3 if elliot.real else 0)


def test_the_list_of_missed_images_counts_as_on_the_command_line(elliot):
    image = small().features["image"]
    for item in (0, 2):
        np.save(elliot.data / "image" / f"{item}.npy", np.nanmean(image, axis=0) * 3)
    (elliot.data / "missed_img_itemIDs.csv").write_text("0\n2\n")
    expected = elliot.train(imputation="heat")
    (report,) = elliot.reports()
    assert report["modalities"]["visual"]["ids"] == sorted([0, 2, *range(1, 120, 7)])
    elliot.execute(["-m", "mmimpute_adapters", "impute", elliot.config, "--out", "filled"], elliot.folder)
    assert list(elliot.start(elliot.folder / "filled" / "shop.yml").values()) == list(expected.values())


def test_a_model_that_replaces_the_filled_rows_stops_the_run(tmp_path):
    host = Elliot(tmp_path)
    small().save_elliot(host.data)
    assert not host.train(imputation="heat", models=host.model("Masked"), ok=False)
    assert "Masked" in host.log and "Turn off the model's own masking" in host.log


def test_a_model_of_the_fork_that_replaces_the_filled_rows_stops_the_run(tmp_path):
    host = Elliot(tmp_path, "MMIMPUTE_ELLIOT_PAPER")
    small().save_elliot(host.data)
    models = shutil.copytree(host.source / "external" / "models", tmp_path / "models") / "__init__.py"
    masking = """
        class Masked(VBPR):
            def __init__(self, data, config, params):
                super().__init__(data, config, params)
                self._model.F[[data.public_items[item] for item in range(1, 120, 7)], :16] = 0
    """
    models.write_text(f"{models.read_text()}\n{textwrap.dedent(masking)}")
    assert not host.train(imputation="heat", models=host.model("Masked"), external_models_path=str(models), ok=False)
    assert "Turn off the model's own masking" in host.log


def test_the_log_names_a_model_that_reads_no_features(elliot):
    baseline = {"BPRMF_batch" if elliot.upstream else "external.BPRMF": {"epochs": 1, "batch_size": 512}}
    elliot.train(imputation="heat", models={**baseline, **elliot.model()})
    assert elliot.log.count("read none of the features") == 1
    assert "VBPR read none" not in elliot.log


def test_methods_of_ones_own(tmp_path, elliot):
    """One in a file beside the config, with its parameter swept, and one from another package's entry point."""
    (elliot.config.parent / "mine.py").write_text(textwrap.dedent(SHRUNK))
    package = tmp_path / "site" / "theirs-1.0.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: theirs\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[mmimpute.methods]\nones = theirs:ones\n")
    ones = "def ones(task):\n    return [[1.0] * task.features.shape[1]] * task.missing.sum()\n"
    (package.parent / "theirs.py").write_text(ones)
    variables = {"PYTHONPATH": os.pathsep.join(filter(None, [str(package.parent), os.environ.get("PYTHONPATH")]))}

    records = elliot.spy(variables, imputation=[{"method": "mine.py:shrunk", "weight": [0.2, 0.5]}, "ones"])
    seen = [record["seen"]["sampler" if elliot.upstream else "VisualAttribute"] for record in records]
    low, high, constant = (np.array([vectors[item] for item in range(1, 120, 7)]) for vectors in seen)
    mean = np.nanmean(small().features["image"], axis=0)
    assert np.abs(high - mean).max() > 0.01
    np.testing.assert_allclose((low - mean) / 0.2, (high - mean) / 0.5, atol=1e-4)
    assert (constant == 1).all()
    assert elliot.rows().settings.nunique() == len(elliot.reports()) == 3


@pytest.mark.parametrize("line", [{}, {"imputation": "none"}, {"imputation": "heat"}])
@pytest.mark.parametrize("variable", [None, "MMIMPUTE_ELLIOT_NEXT"])
def test_elliots_next_version_refuses_the_line_and_is_otherwise_left_alone(tmp_path, variable, line):
    host = Elliot(tmp_path, variable)
    if not host.real:
        host.source = shutil.copytree(host.source, tmp_path / "elliot")
        path = host.source / "elliot" / "namespace" / "namespace_model.py"
        text = path.read_text().replace("config = yaml.safe_load(self.config_file)", "context = Context(config_path)")
        context = "def Context(path):\n    return SimpleNamespace(config=yaml.safe_load(Path(path).read_text()))\n"
        path.write_text(text.replace('self.config["', 'self.context.config["') + context)
    host.configure(**line)
    config = shutil.copy(host.config, host.config.with_suffix(".yaml"))
    if host.real:
        read = (
            f"from elliot.namespace.namespace_model_builder import *; NameSpaceBuilder({str(config)!r}, '.', '.').base"
        )
    else:
        read = f"from elliot.run import *; NameSpaceModel({str(config)!r}).fill_base()"
    is_refused = line == {"imputation": "heat"}
    host.execute(["-B", "-c", read], host.source, ok=not is_refused)
    assert ("this is Elliot's next version" in host.log) == is_refused


@pytest.mark.parametrize("variable", ["ELLIOT", "ELLIOT_PAPER", "ELLIOT_FORMAL", "ELLIOT_NEXT"])
def test_the_doctor_knows_which_versions_fit(tmp_path, variable):
    diagnosis = examine(Elliot(tmp_path, f"MMIMPUTE_{variable}").source)
    assert diagnosis.host == "Elliot"
    assert list(diagnosis.problems) == ([NEXT_VERSION] if variable == "ELLIOT_NEXT" else [])


def test_the_doctor_names_a_moved_hook_point(tmp_path):
    assert examine(tmp_path) is None
    (tmp_path / "elliot" / "namespace").mkdir(parents=True)
    (tmp_path / "elliot" / "run.py").touch()
    assert "has no NameSpaceModel.fill_base" in examine(tmp_path).problems[0]
