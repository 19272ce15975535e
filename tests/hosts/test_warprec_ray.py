"""WarpRec's pipelines that need Ray. They take minutes, and run only in a network namespace with loopback alone."""

import os

import pytest

from hosts.test_warprec import FOLDS, UNSPLIT, assert_filled_from_its_own_training_set
from hosts.warprec_rig import WarpRec, ray_cluster
from support import real, small

pytestmark = pytest.mark.skipif(not os.environ.get("MMIMPUTE_WARPREC_RAY"), reason="MMIMPUTE_WARPREC_RAY is not set")


@pytest.fixture(scope="module")
def cluster():
    # The workers must not depend on the start-up hook, so it is off for them.
    with ray_cluster(MMIMPUTE_DISABLE="1") as variables:
        yield variables


@pytest.fixture
def host(tmp_path, cluster):
    rig = WarpRec(tmp_path, cluster)
    rig.use(small())
    return rig


def test_a_changed_setting_never_resumes_another_and_eval_checks_the_checkpoint(host):
    (host.folder / "mine.py").write_text(
        "def constant(task):\n    return task.features[~task.missing][:1].repeat(task.missing.sum(), 0)\n"
    )
    keys = {"models": host.model(meta={"save_model": True}), "run": {"name": "fixed"}}
    heat, own = host.train("train", imputation=["heat", "mine.py:constant"], **keys)
    assert heat != own
    rows = host.rows().query("group == 'imputed' and metric == 'recall@20'")
    assert list(rows.split) == ["valid", "test"] * 2 and rows.hyper.nunique() == 1

    (host.folder / "mine.py").write_text((host.folder / "mine.py").read_text().replace("[:1]", "[-1:]"))
    assert len(host.train("train", imputation=["heat", "mine.py:constant"], **keys)) == 1
    assert host.log.count("already completed") == 1

    (checkpoint,) = host.folder.glob("experiments/shop+heat/serialized/*.pth")
    trained = host.model(meta={"load_from": str(checkpoint)})
    assert host.train("eval", imputation="heat", models=trained) == [heat]
    assert not host.train("eval", imputation="mean", models=trained, ok=False)
    assert "holds other 'image' features than mean gives" in host.log


def test_train_gives_the_scores_of_imputing_by_hand_on_office(shared, host):
    data = real("office", image="title", text="description")
    models = {**host.model("VBPR", batch_size=4096), **host.model("FREEDOM", batch_size=4096)}
    host.use(data)
    scores = host.train("train", imputation="heat", models=models)
    host.use(data.imputed())
    assert len(scores) == 2 and scores == host.train("train", models=models)


def test_swarm_fills_and_records_each_fold(host):
    # WarpRec cannot average over folds while a hyper-parameter is null, as `modalities` is by default.
    keys = {"reader": UNSPLIT, "splitter": FOLDS, "models": host.model(modalities=[["image", "text"]])}
    seen = host.spy("swarm", imputation={"method": "heat", "save": "kept"}, **keys)
    for dataset in ("main", "fold0", "fold1"):
        assert_filled_from_its_own_training_set(seen[dataset], small())
    rows = host.rows().query("group == 'all' and metric == 'recall@20'")
    assert sorted(zip(rows.split, rows.fold)) == [("test", ""), ("valid", "0"), ("valid", "1")]
    assert rows.hyper.nunique() == 1
    assert len(list((host.folder / "kept" / "shop").iterdir())) == 3


def test_an_error_in_a_worker_is_one_message(host):
    assert not host.train("train", imputation={"method": "heat", "missing": {"image": "absent.txt"}}, ok=False)
    assert "mmimpute: 'missing' names the file absent.txt" in host.log


def test_a_worker_without_mmimpute_stops_the_run(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\n"
        "class Absent:\n"
        "    def find_spec(self, name, *_):\n"
        "        if name.startswith('mmimpute'):\n"
        "            raise ModuleNotFoundError(f'No module named {name!r}')\n"
        "sys.meta_path.insert(0, Absent())\n"
    )
    with ray_cluster(PYTHONPATH=str(tmp_path), MMIMPUTE_DISABLE="1") as cluster:
        host = WarpRec(tmp_path, cluster)
        host.use(small())
        # The worker's own traceback is in the log too.
        assert not host.train("train", imputation="heat", ok=None)
    assert host.status != 0
    assert "Install it on every node" in host.log
