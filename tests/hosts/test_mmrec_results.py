"""What MMRec's trainings leave behind, and users' own methods. Each test runs on the stand-in and on real MMRec."""

import re
from dataclasses import replace

import numpy as np
import pytest

import mmimpute
from hosts.rigs import HERE
from reference import group_metrics
from support import small

SHRUNK = """
import numpy as np

def shrunk(task, weight=0.5):
    np.random.rand()
    mean = np.nanmean(task.features, axis=0)
    graph = task.graph(top_n=20)[task.missing]
    return mean + weight * (graph @ np.nan_to_num(task.features - mean)) / 20
"""


def test_the_groups_are_those_of_the_epoch_that_validation_chose(mmrec):
    mmrec.configure(imputation="heat", epochs=60, eval_step=1, stopping_step=2, learning_rate=0.1)
    mmrec.execute([HERE / "spy_mmrec_scores.py", "FREEDOM", "shop", mmrec.folder / "best.npz"], mmrec.src)
    best, data = np.load(mmrec.folder / "best.npz"), small()
    assert best["epoch"] < 58
    imputed = data.missing("image") | data.missing("text")
    rows = mmrec.rows().set_index(["split", "group", "metric"]).value
    for label, (split, logged) in enumerate(zip(["valid", "test"], mmrec.scores(mmrec.log)[0]), 1):
        assert rows[split, "all", "recall@20"] == float(re.search(r"0\.\d+", logged)[0])
        for (group, metric), value in group_metrics(best["scores"], data.table, label, imputed, 20).items():
            assert group == "all" or rows[split, group, metric] == pytest.approx(value, abs=1e-6)
    assert "mmimpute test, imputed items: recall@20" in mmrec.log


def test_each_training_seed_meets_its_own_gaps_and_truth_hides_nothing(mmrec):
    line = {"method": ["truth", "heat"], "simulate": 0.5, "seed": "host"}
    scores = mmrec.train(imputation=line, seed=[1, 2])
    assert scores[3:] == mmrec.by_hand(small().imputed(simulate=0.5, seed=2), seed=[2])
    assert scores[:1] == mmrec.by_hand(small().imputed("mean"), seed=[1])
    trainings = mmrec.rows().drop_duplicates("ended")
    assert list(trainings.method) == ["truth", "truth", "heat", "heat"]
    assert list(trainings.mask_seed) == list(trainings.train_seed) == [1, 2, 1, 2]
    assert list(trainings.gaps[:2]) == list(trainings.gaps[2:]) and trainings.gaps.nunique() == 2


def test_a_sweep_that_dies_keeps_its_finished_trainings(mmrec):
    (mmrec.src / "mine.py").write_text("import os\ndef die(task): os._exit(9)")
    mmrec.train(imputation=["heat", "mine.py:die"], ok=False)
    assert set(mmrec.rows().method) == {"heat"}


def test_the_host_trains_on_the_saved_folder_to_the_same_scores(mmrec):
    np.save(mmrec.data / "user_graph_dict.npy", {0: [1]})
    np.save(mmrec.data / "graph.npy", np.eye(120))
    scores = mmrec.train(imputation={"method": "heat", "simulate": 0.3, "save": "../data/shop/kept"})
    (saved,) = (mmrec.data / "kept" / "shop").glob("[!.]*")
    names = {path.name for path in (saved / "shop").iterdir()}
    assert names == {"shop.inter", "image_feat.npy", "text_feat.npy", "user_graph_dict.npy"}
    assert mmrec.train(data_path=f"{saved}/") == scores


@pytest.mark.parametrize("place", ["", "configs/dataset"])
def test_a_method_of_ones_own_is_swept(mmrec, place):
    (mmrec.src / place / "mine.py").write_text(SHRUNK)
    scores = mmrec.train(imputation=["heat", {"method": "mine.py:shrunk", "weight": [0.2, 0.5]}])
    names = {}
    exec(SHRUNK, names)
    features = mmimpute.impute(small().train, small().features, names["shrunk"], weight=0.2).features
    assert len(set(scores)) == 3
    assert scores[1:2] == mmrec.by_hand(replace(small(), features=features))


def test_a_method_from_another_packages_entry_point_is_swept(mmrec):
    (mmrec.src / "shrinking.py").write_text(SHRUNK)
    record = mmrec.src / "shrinking-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: shrinking\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("[mmimpute.methods]\nshrunk = shrinking:shrunk\n")
    scores = mmrec.train(imputation={"method": ["shrunk", "shrinking.py:shrunk"], "weight": [0.2, 0.5]})
    assert scores[0] != scores[1] and scores[:2] == scores[2:]
