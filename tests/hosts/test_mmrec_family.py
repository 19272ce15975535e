"""MMRec's descendants. The stand-in is changed to differ as each does, and the real ones train on `office`."""

import os
import shutil
from dataclasses import replace

import numpy as np
import pytest

from hosts.rigs import MMRec, checkout
from support import real, small, snapshot

ONE_EPOCH = {"epochs": 1, "eval_step": 1, "train_batch_size": 16384}
MASK = {"all": np.array([10, 20]), "t": np.array([30]), "v": np.array([40, 41])}
MASKED = {"image": [10, 20, 40, 41], "text": [10, 20, 30]}
DGMREC = {"missing_modal": 1, "missing_ratio": 0.5, "missing_imputation": [1], "new_items": 0, "save_name": "log.txt"}
MASKING = """
class Masking(FREEDOM):
    def __init__(self, config, loader):
        super().__init__(config, loader)
        if config["missing_modal"]:
            path = f"{config['data_path']}{config['dataset']}/missing_items_{config['missing_ratio']}.npy"
            self.t_feat[np.load(path, allow_pickle=True).item()["t"]] = 0
            print("The model masks.")
"""


@pytest.fixture
def standin(tmp_path):
    rig = MMRec(tmp_path)
    small().save_mmrec(rig.data)
    return rig


@pytest.fixture
def office(shared):
    return real("office", image="title", text="description")


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def scores(host, model, **keys):
    host.spy(model, **{**ONE_EPOCH, **keys})
    # DGMRec logs only to a file.
    return host.scores(host.log) or host.scores(max(host.src.rglob("*.log"), key=os.path.getmtime).read_text("utf-8"))


def assert_equals_by_hand(host, model, data, filled, **keys):
    """A run on other features comes first, and leaves its caches where the run with the line could meet them."""
    data.imputed("random").save_mmrec(host.data)
    other = scores(host, model, **keys)
    data.save_mmrec(host.data)
    before = snapshot(host.data)
    with_line = scores(host, model, imputation="heat", **keys)
    assert snapshot(host.data) == before
    assert {"imputed", "observed"} <= set(host.rows().group)
    for path in host.data.iterdir():
        if path.suffix in (".pt", ".json", "") and "_feat" not in path.name:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    filled.save_mmrec(host.data)
    assert with_line == scores(host, model, **{**keys, "missing_modal": 0}) != other


def test_features_are_found_by_file_name(standin):
    torch = pytest.importorskip("torch")
    base = standin.src / "common" / "abstract_recommender.py"
    edit(base, 'config["vision_feature_file"]', '"image_feat.npy"')
    edit(base, 'config["text_feature_file"]', '"text_feat.npy"')
    edit(
        base,
        "        paths =",
        '        self.audio_feat = __import__("torch").load(*folder.glob("*.pt"))\n        paths =',
    )
    data = small(("image", "text", "audio"))
    replace(data, features={name: data.features[name] for name in ("image", "text")}).save_mmrec(standin.data)
    torch.save(torch.tensor(data.features["audio"]), standin.data / "audio_feat.pt")
    seen = standin.spy(imputation="heat")
    for name, values in data.imputed().features.items():
        np.testing.assert_allclose(seen[name], values, atol=1e-6)


def test_the_working_directory_may_come_before_data_path(standin):
    expected = standin.train(imputation="heat")
    for name in ("common/abstract_recommender.py", "models/freedom.py"):
        edit(standin.src / name, 'config["data_path"]', 'str(Path.cwd()) + config["data_path"]')
    edit(standin.src / "utils" / "dataloader.py", "f\"{config['data_path']}", "f\"./{config['data_path']}")
    assert standin.train(imputation="heat", data_path="/../data/") == expected


def test_a_file_with_a_row_for_each_user_is_no_modality(standin):
    expected = standin.train(imputation="heat")
    np.save(standin.data / "tastes.npy", np.zeros((200, 4)))
    assert standin.train(imputation="heat", taste_feature_file="tastes.npy") == expected
    standin.train(imputation="drop", taste_feature_file="tastes.npy", ok=False)
    assert "tastes.npy, which FREEDOM reads, would no longer fit" in standin.log


def test_a_mask_file_lists_the_missing_items_and_none_leaves_them_to_the_model(standin):
    standin.add_model("Masking", MASKING)
    np.save(standin.data / "missing_items_0.5.npy", MASK)
    (standin.data / "missed_img_itemIDs.csv").write_text("1\n")
    _, heat, _ = standin.train("Masking", imputation=["none", "heat", {"method": "mean"}], **DGMREC)
    assert standin.log.count("The model masks.") == 1
    assert [heat] == standin.by_hand(small().imputed(missing=MASKED))
    assert standin.train("Masking", imputation="heat", missing_modal=0) == standin.by_hand(small().imputed())


class Runs:
    def __reduce__(self):
        return os.mkdir, ("ran",)


@pytest.mark.parametrize(
    "mask, line, message",
    [
        (MASK, "drop", "drop cannot work in DGMRec"),
        (MASK, {"method": "heat", "detect": ["nan"]}, "DGMRec's mask would not count"),
        (None, "heat", "there is no mask file"),
        ({**MASK, "t": [120]}, "heat", "'t' holds other values than item numbers below 120"),
        ({**MASK, "t": Runs()}, "heat", "it asks to run"),
    ],
)
def test_what_cannot_be_done_with_a_mask_stops_the_run(standin, mask, line, message):
    if mask:
        np.save(standin.data / "missing_items_0.5.npy", mask)
    standin.train(imputation=line, ok=False, **DGMREC)
    assert message in standin.log
    assert not (standin.src / "ran").exists()


@pytest.mark.parametrize("model", ["VBPR", "FREEDOM"])
def test_multimodal_recommendation_library(tmp_path, office, model):
    host = MMRec(tmp_path, "MMIMPUTE_MMREC_MRL")
    assert_equals_by_hand(host, model, office, office.imputed(), data_path="../data/", enable_visualization=False)


def test_the_library_gets_a_filled_torch_file(tmp_path):
    host, data = MMRec(tmp_path, "MMIMPUTE_MMREC_MRL"), small(("image", "text", "audio"))
    data.save_mmrec(host.data)
    code = "import numpy, torch; torch.save(torch.tensor(numpy.load('audio_feat.npy')), 'audio_feat.pt')"
    host.execute(["-c", code], host.data)
    (host.data / "audio_feat.npy").unlink()
    seen = host.spy("VBPR", imputation="heat", data_path="../data/", enable_visualization=False)
    np.testing.assert_allclose(seen["audio"], data.imputed().features["audio"], atol=1e-5)


def test_gume(tmp_path, office):
    host = MMRec(tmp_path, "MMIMPUTE_MMREC_GUME")
    host.start = tmp_path
    assert_equals_by_hand(host, "GUME", office, office.imputed())


def test_mllmrec(tmp_path, shared):
    host = MMRec(tmp_path, "MMIMPUTE_MMREC_MLLMREC")
    office = real("office", image_text="description")
    host.data.mkdir(parents=True)
    np.save(host.data / "user_preferences_feat.npy", office.train @ office.imputed("mean").features["image_text"])
    keys = {
        "image_text_feature_file": "image_text_feat.npy",
        "user_preference_feature_file": "user_preferences_feat.npy",
    }
    assert_equals_by_hand(host, "MLLMRec", office, office.imputed(), **keys)


@pytest.mark.parametrize("model", ["BM3", "MILK"])
def test_dgmrec(tmp_path, office, model):
    host = MMRec(tmp_path, "MMIMPUTE_MMREC_DGMREC")
    masked = np.random.RandomState(0).permutation(2420)[:1200].reshape(3, -1)
    host.save_mapping("missing_items_0.5.npy", dict(zip(["all", "t", "v"], masked.tolist())))
    filled = office.imputed(missing={"image": masked[[0, 2]].ravel(), "text": masked[:2].ravel()})
    assert_equals_by_hand(host, model, office, filled, **DGMREC)


@pytest.mark.parametrize("has_files, message", [(True, "did not read them from the files"), (False, "as arrays")])
def test_the_mmrec_in_the_papers_repository_is_stopped(tmp_path, has_files, message):
    host = MMRec(tmp_path)
    paper, host.python = checkout("MMIMPUTE_ELLIOT_PAPER", "MMIMPUTE_MMREC_PYTHON")
    shutil.rmtree(host.src)
    shutil.copytree(paper / "MMRec", host.src)
    replace(small(), features=small().features if has_files else {}).save_mmrec(host.data)
    host.configure("VBPR", imputation=["heat", "random"], data_path="../data/")
    arrays = "numpy.ones((120, 16)), numpy.ones((120, 24))"
    host.script(f"import numpy, utils.quick_start as s; s.quick_start('VBPR', 'shop', {{}}, {arrays}, '')", ok=False)
    assert message in host.log
