"""What an Elliot run records: every training, the groups of items, and the features that it trained on."""

import shutil

import numpy as np
import pytest

from hosts.rigs import HERE, THREE_FOLDS, UNSPLIT, Elliot
from reference import group_metrics
from support import real, small


def assert_rows_follow_from_the_scores(host, data, epochs, **more):
    """The epoch, the top-K lists and every figure are worked out here again from the model's scores."""
    data.save_elliot(host.data)
    folder = host.folder / "scores"
    folder.mkdir()
    host.configure(imputation="heat", models=host.model(epochs=epochs, **more))
    host.execute(["-B", HERE / "spy_elliot_scores.py", host.config, folder], host.source)
    imputed = np.any([data.missing(name) for name in host.names], axis=0)

    def measure(path, label):
        saved = np.load(path)
        scores = np.full(data.train.shape, -np.inf)
        scores[np.ix_(saved["users"], saved["items"])] = saved["scores"]
        return group_metrics(scores, data.table, label, imputed, 20)

    paths = sorted(folder.iterdir())
    assert len(paths) == epochs
    best = max(paths, key=lambda path: measure(path, 1)["all", "recall@20"])
    rows = host.rows().set_index(["split", "group", "metric"]).value
    assert len(rows) >= 14
    expected = {"valid": measure(best, 1), "test": measure(best, 2)}
    for (split, group, metric), value in rows.items():
        assert value == pytest.approx(expected[split][group, metric], abs=1e-9), (split, group, metric)
    assert rows["test", "all", "recall@20"] == pytest.approx(next(iter(host.scores().values()))[0])
    return paths.index(best)


def test_the_groups_are_those_of_the_epoch_that_validation_chose(elliot):
    data = small()
    # Item 1 lacks an image. Without a training interaction it cannot be recommended, but it is still held out.
    data.table = data.table[(data.table.itemID != 1) | (data.table.x_label > 0)]
    shutil.rmtree(elliot.data)
    assert assert_rows_follow_from_the_scores(elliot, data, epochs=6, lr=0.5) < 5
    assert "mmimpute test, imputed items: recall@20" in elliot.log


@pytest.mark.parametrize("variable", ["MMIMPUTE_ELLIOT_PAPER"])
def test_the_groups_on_office(tmp_path, shared, variable):
    host = Elliot(tmp_path, variable)
    assert_rows_follow_from_the_scores(host, real("office", image="title", text="description"), 2, batch_size=4096)


def test_the_log_says_which_filled_items_cannot_be_recommended(tmp_path):
    host, data = Elliot(tmp_path), small()
    data.table = data.table[~data.table.itemID.isin([1, 8]) | (data.table.x_label > 0)]
    data.features["text"][[1, 8]] = data.features["text"][[0, 3]]
    data.save_elliot(host.data)
    host.train(imputation="heat")
    assert host.reports()[0]["unrecommendable"] == [1, 8]


def test_every_fold_is_recorded(elliot):
    shown = elliot.train(imputation=["mean", "heat"], data_config=UNSPLIT, splitting=THREE_FOLDS)
    rows = elliot.rows().query("group == 'all' and metric == 'recall@20'")
    assert list(zip(rows.method, rows.fold)) == [(method, fold) for method in ("mean", "heat") for fold in "012"]
    # Without a validation split, Elliot's "validation" scores are test scores, and must not pass for others.
    assert set(rows.split) == {"test"}
    np.testing.assert_allclose(rows.groupby("method", sort=False).value.max(), [each[0] for each in shown.values()])
    assert "shows only the best test fold" in elliot.log


@pytest.mark.parametrize("variable", ["MMIMPUTE_ELLIOT", "MMIMPUTE_ELLIOT_PAPER"])
def test_every_seed_and_grid_point_is_recorded(tmp_path, variable):
    host = Elliot(tmp_path, variable)
    small().save_elliot(host.data)
    line = {"method": ["truth", "heat"], "simulate": 0.3, "seed": "host"}
    host.train(imputation=line, models=host.model(seed=[1, 2], lr=[0.01, 0.1]))
    rows = host.rows().query("group == 'imputed' and metric == 'recall@20' and split == 'test'")
    assert len(rows) == len(rows.groupby(["method", "hyper", "train_seed"])) == 8
    assert list(rows.mask_seed) == list(rows.train_seed)
    assert rows.hyper.nunique() == rows.gaps.nunique() == len(rows.groupby(["gaps", "train_seed"])) == 2


def test_the_gaps_can_follow_the_training_seed(elliot):
    line = {"method": ["heat", "drop"], "simulate": 0.3}
    expected = elliot.train(imputation={**line, "seed": 7}, models=elliot.model(seed=7))
    followed = elliot.train(imputation={**line, "seed": "host"}, models=elliot.model(seed=7))
    assert list(followed.values()) == list(expected.values())
    assert set(elliot.rows().mask_seed) == {"7"}


def test_drop_cannot_follow_several_training_seeds(tmp_path):
    host = Elliot(tmp_path)
    line = {"method": "drop", "simulate": 0.3, "seed": "host"}
    host.train(imputation=line, models=host.model(seed=[1, 2]), ok=False)
    assert "start one run for each seed" in host.log


def test_truth_trains_on_the_hidden_rows(elliot):
    truth, mean = elliot.train(imputation=[{"method": "truth", "simulate": 0.5}, "mean"]).values()
    assert truth == mean
    assert elliot.rows().gaps.nunique() == 2


@pytest.mark.parametrize("folds", [{}, {"data_config": UNSPLIT, "splitting": THREE_FOLDS}], ids=["fixed", "folds"])
def test_elliot_trains_on_the_saved_folder_to_the_same_scores(tmp_path, elliot, folds):
    line = {"method": "heat", "simulate": 0.3, "seed": "host", "save": str(tmp_path / "kept")}
    elliot.train(imputation=line, models=elliot.model(seed=7), **folds)
    recalls = elliot.rows().query("group == 'all' and metric == 'recall@20' and split == 'test'").value
    saved = sorted((tmp_path / "kept" / "shop").iterdir())
    assert len(saved) == len(recalls)
    shutil.rmtree(elliot.data)
    assert elliot.scores_of_saved(saved[-1])[0][0] == pytest.approx(recalls.iloc[-1], abs=1e-12)
