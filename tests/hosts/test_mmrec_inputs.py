"""What a model in MMRec reads, writes and holds. Each test runs on the stand-in and on real MMRec."""

import re
import shutil

import numpy as np
import pytest

from support import small, snapshot

# Each cache holds the sum of the text features that it was built from. The model prints what it got.
READER = """
import json, random

class Reader(FREEDOM):
    def __init__(self, config, loader):
        random.random(), np.random.rand()
        super().__init__(config, loader)
        self.folder = folder = Path(config["data_path"] + config["dataset"])
        total, got = str(float(np.asarray(self.t_feat).sum())), {}

        if not os.path.exists(folder / "inter.json"):
            (folder / "inter.json").write_text(total)
        got["asked for"] = (folder / "inter.json").read_text() == total
        try:
            got["tried"] = (folder / "graphs" / "tried.txt").read_text() == total
        except OSError:
            (folder / "graphs").mkdir(exist_ok=True)
            (folder / "graphs" / "tried.txt").write_text(total)
            got["tried"] = True
        got["never written"] = not (folder / "other_models.npy").exists()

        got["opened"] = np.load(folder / "user_knn_graph.npy").shape == (200, 3)
        assert os.path.isfile(folder / "item_adj.npy")
        got["required"] = np.load(folder / "item_adj.npy").shape == (120, 120)
        got["optional"] = (folder / "user_emb.npy").is_file()
        got["listed"] = len(list((folder / "parts").glob("*.txt"))) == 2
        got["each item's"] = all((folder / "raw" / f"{item}.txt").read_text() for item in range(120))
        np.save(folder / "user_knn_graph.npy", np.zeros((200, 3)))
        (folder / "raw" / "0.txt").write_text("saved over")
        self.got = got

    def pre_epoch_processing(self):
        super().pre_epoch_processing()
        self.got["in training"] = (self.folder / "late.txt").read_text() == "late"
        print("GOT", json.dumps(self.got))
"""


def add_inputs(folder):
    np.save(folder / "user_knn_graph.npy", np.ones((200, 3)))
    np.save(folder / "item_adj.npy", np.eye(120))
    np.save(folder / "user_emb.npy", np.ones((200, 3)))
    (folder / "late.txt").write_text("late")
    for name, count in (("parts", 2), ("raw", 120)):
        (folder / name).mkdir()
        for number in range(count):
            (folder / name / f"{number}.txt").write_text("text")


def test_a_model_gets_every_input_and_no_cache_and_cannot_write_to_the_users_folder(mmrec):
    mmrec.add_model("Reader", READER)
    small().imputed().save_mmrec(mmrec.data)
    add_inputs(mmrec.data)
    by_hand = mmrec.train("Reader")

    small().save_mmrec(mmrec.data)
    for stale in ("inter.json", "graphs/tried.txt"):
        (mmrec.data / stale).write_text("built from other features")
    np.save(mmrec.data / "other_models.npy", np.eye(120))
    before = snapshot(mmrec.data)
    assert mmrec.train("Reader", imputation=["heat", "mean"])[:1] == by_hand
    seen = re.findall("GOT (.*)", mmrec.log)
    assert len(seen) == 4 and "false" not in "".join(seen), seen
    assert snapshot(mmrec.data) == before


def test_a_cache_is_no_input_because_building_it_failed(mmrec):
    code = """
    class Hungry(FREEDOM):
        def __init__(self, config, loader):
            super().__init__(config, loader)
            if not os.path.exists(f"{config['data_path']}shop/graph.npy"):
                raise MemoryError("too large")
    """
    mmrec.add_model("Hungry", code)
    np.save(mmrec.data / "graph.npy", np.eye(120))
    assert not mmrec.train("Hungry", imputation="heat", ok=None)
    assert "MemoryError: too large" in mmrec.log


@pytest.mark.parametrize("path", ["graph.npy", "../data/shop/graph.npy"])
def test_a_cache_under_a_path_of_the_models_own_passes_neither_way(mmrec, path):
    code = f"""
    class Stray(FREEDOM):
        def __init__(self, config, loader):
            super().__init__(config, loader)
            if not os.path.exists("{path}"):
                print("The model builds.")
                np.save("{path}", np.asarray(self.t_feat @ self.t_feat.T))
    """
    mmrec.add_model("Stray", code)
    mmrec.train("Stray", imputation=["heat", "mean"])
    assert mmrec.log.count("The model builds.") == 2
    assert not (mmrec.src / path).exists()
    np.save(mmrec.src / path, np.eye(120))
    mmrec.train("Stray", imputation="heat", ok=False)
    assert "graph.npy, which may have been built from other features" in mmrec.log
    assert mmrec.train("Stray", imputation="heat", my_input="graph.npy")


def test_an_absent_input_is_named_in_the_users_folder(mmrec):
    mmrec.train("DualGNN", imputation="heat", ok=False)
    assert str(mmrec.data / "user_graph_dict.npy") in mmrec.log.splitlines()[-1]


@pytest.mark.parametrize("error", ["ValueError", "SystemExit"])
def test_other_errors_name_the_users_folder_too(mmrec, error):
    code = f"""
    class Late(FREEDOM):
        def pre_epoch_processing(self):
            raise {error}("bad file " + self.path)

        def __init__(self, config, loader):
            super().__init__(config, loader)
            self.path = config["data_path"] + "shop/a.txt"
    """
    mmrec.add_model("Late", code)
    mmrec.train("Late", imputation="heat", ok=None)
    assert f"bad file {mmrec.data / 'a.txt'}" in mmrec.log


@pytest.mark.parametrize(
    "statement, message",
    [
        ("self.v_feat[1:9] = 0", "Masked replaced 2 of the 17 imputed 'image' rows"),
        ("self.raw = np.load('../data/shop/text_feat.npy')", "20 of the 20 imputed 'text' rows"),
        ("self.pre_epoch_processing = lambda: self.t_feat.__setitem__(2, 1.0)", "1 of the 20 imputed 'text' rows"),
    ],
)
def test_a_model_that_replaces_the_filled_rows_is_stopped(mmrec, statement, message):
    code = f"""
    class Masked(FREEDOM):
        def __init__(self, config, loader):
            super().__init__(config, loader)
            {statement}
    """
    mmrec.add_model("Masked", code)
    assert not mmrec.train("Masked", imputation=["heat", "zeros"], ok=False)
    assert message in mmrec.log


def test_a_fork_that_takes_its_features_from_elsewhere_is_stopped(mmrec):
    base = mmrec.src / "common" / "abstract_recommender.py"
    base.write_text(re.sub(r"""config\[["']data_path["']\]""", "'../other/'", base.read_text()))
    small().imputed("mean").save_mmrec(mmrec.folder / "other" / "shop")
    mmrec.train(imputation="heat", ok=False)
    assert "did not read them from the files in data_path" in mmrec.log


def test_paths_set_after_the_config_was_made_count(mmrec):
    expected = mmrec.train(imputation="heat")
    moved = shutil.move(str(mmrec.data), str(mmrec.folder / "moved" / "shop"))
    for old, new in (("shop.inter", "new.inter"), ("text_feat.npy", "words.npy")):
        shutil.move(f"{moved}/{old}", f"{moved}/{new}")
    script = """
    import utils.quick_start as start
    make = start.Config
    def make_and_change(*args):
        config = make(*args)
        config["data_path"], config["inter_file_name"] = "../moved/", "new.inter"
        config["text_feature_file"] = "words.npy"
        return config
    start.Config = make_and_change
    start.quick_start("FREEDOM", "shop", {})
    """
    assert mmrec.script(script) == expected


def test_the_grid_may_sweep_a_feature_file(mmrec):
    np.save(mmrec.data / "other.npy", small().features["text"][::-1])
    files = ["other.npy", "text_feat.npy"]
    keys = {"imputation": "heat", "reg_weight": 0.1, "dropout": 0.8}
    swept = mmrec.train(text_feature_file=files, hyper_parameters=["text_feature_file"], **keys)
    assert swept[0] != swept[1] == mmrec.train(hyper_parameters=[], **keys)[0]


def test_a_script_may_wrap_the_host_and_pickle_its_config(mmrec):
    expected = mmrec.train(imputation="heat")
    script = """
    import copy, pickle
    from common.abstract_recommender import GeneralRecommender
    from common.trainer import Trainer
    from utils.quick_start import quick_start

    def wrap(owner, name):
        original = getattr(owner, name)
        setattr(owner, name, lambda *args, **kwargs: original(*args, **kwargs))

    build = GeneralRecommender.__init__
    def save_config(model, config, loader):
        pickle.loads(pickle.dumps(config))
        build(model, copy.deepcopy(config), loader)
    GeneralRecommender.__init__ = save_config
    for _ in range(2):
        quick_start("FREEDOM", "shop", {})
        wrap(Trainer, "fit")
    """
    assert mmrec.script(script) == expected * 2
    assert mmrec.rows().ended.nunique() == 3
