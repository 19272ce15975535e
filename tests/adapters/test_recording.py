"""What a plugin calls: imputing, recording trainings by group, saving features, and the closing tables."""

import logging
import pickle

import numpy as np
import pytest

from mmimpute import ImputationError
from mmimpute.toolkit import Catalogue, parse_one
from mmimpute_adapters.hosts import Run, Scores
from mmimpute_adapters.pipeline import Imputation
from mmimpute_adapters.results import read_report, read_results, slug
from mmimpute_adapters.results.groups import Rankings
from support import small


def plain_metrics(top_k, gains, members, k):
    """The definitions, one user at a time."""
    recalls, ndcgs = [], []
    for listed, all_gains in zip(top_k, gains):
        own = {item: gain for item, gain in all_gains.items() if item in members}
        if own:
            recalls.append(sum(item in own for item in listed[:k]) / len(own))
            dcg = sum(own.get(item, 0) / np.log2(rank + 2) for rank, item in enumerate(listed[:k]))
            ideal = sum(gain / np.log2(rank + 2) for rank, gain in enumerate(sorted(own.values())[::-1][:k]))
            ndcgs.append(dcg / ideal)
    exposure = np.mean([item in members for listed in top_k for item in listed[:k]])
    return {f"recall@{k}": np.mean(recalls), f"ndcg@{k}": np.mean(ndcgs), f"exposure@{k}": exposure}


@pytest.mark.parametrize("graded", [False, True])
@pytest.mark.parametrize("name_of", [int, "item {}".format])
def test_the_groups_follow_their_definitions(graded, name_of):
    random = np.random.RandomState(0)
    items = [name_of(number) for number in range(30)]
    # The lists differ in length, and the last five items are held out but never ranked.
    top_k = [[items[at] for at in random.permutation(25)[: random.randint(11)]] for _ in range(60)]
    gains = [
        {items[at]: random.randint(1, 8) if graded else 1 for at in random.permutation(30)[: random.randint(9)]}
        for _ in top_k
    ]
    imputed = set(items[::3])
    found = Rankings(top_k, gains if graded else [list(each) for each in gains]).by_group(imputed, [3, 10])
    for group, members in (("imputed", imputed), ("observed", set(items) - imputed)):
        expected = {**plain_metrics(top_k, gains, members, 3), **plain_metrics(top_k, gains, members, 10)}
        assert found[group] == pytest.approx(expected)


def test_groups_without_users_or_held_out_items():
    assert Rankings([], []).by_group({1}, [5]) == {"imputed": {}, "observed": {}}
    assert Rankings([[1]], [[]]).by_group({1}, [5]) == {"imputed": {"exposure@5": 1}, "observed": {"exposure@5": 0}}
    assert Rankings([], []).fingerprint() == Rankings([[1]], [[]]).fingerprint()


def test_the_fingerprint_is_of_the_held_out_items_alone():
    def fingerprint(held_out):
        return Rankings(np.zeros((len(held_out), 1), int), held_out).fingerprint()

    # Its value stays the same in every version and on every machine, or their files would not merge.
    assert fingerprint([[2, 9], [1]]) == fingerprint([[], ["1"], [9.0, 2]]) == "63a35ca6f3341763"
    assert fingerprint([[2, 9], [1]]) != fingerprint([[2], [9, 1]])


class Host:
    """Recommends items 1, 2 and 3, of which 1 lacks its image and 2 its text."""

    def __init__(self, folder):
        data = small()
        self.catalogue = Catalogue(data.train, data.features)
        self.run = Run([], logging.getLogger("host"), folder / "log", "shop")

    def impute(self, line, seed=1, **options):
        settings = parse_one(line).with_training_seed(seed)
        return self.run.impute(Imputation(self.catalogue, settings), lambda name, array: array.copy(), **options)

    def train(self, line, seed=1, recall=0.75):
        self.impute(line, seed)
        scores = Scores({"Recall@3": recall, "MAP@3": 0.4}, np.array([[1, 2, 3]] * 2), [[2, 8], [3]])
        recorder = pickle.loads(pickle.dumps(self.run.recorder(parse_one(line), seed)))
        recorder.record("VBPR", {"lr": np.float64(0.1), "layers": [64]}, "Recall@3", scores, scores)
        return read_results(self.run.results_file)


@pytest.fixture
def host(tmp_path, caplog):
    caplog.set_level(logging.INFO)
    return Host(tmp_path)


def test_a_training_is_in_the_file_and_the_log_as_soon_as_it_ends(host, caplog):
    test = host.train("heat").query("split == 'test'")
    assert dict(zip(zip(test.group, test.metric), test.value)) == pytest.approx(
        {
            ("all", "recall@3"): 0.75,
            ("all", "map@3"): 0.4,
            ("imputed", "recall@3"): 0.5,
            ("imputed", "ndcg@3"): 1 / (np.log2(3) + 1),
            ("imputed", "exposure@3"): 2 / 3,
            ("observed", "recall@3"): 1,
            ("observed", "ndcg@3"): 0.5,
            ("observed", "exposure@3"): 1 / 3,
        }
    )
    assert set(test.hyper) == {"{layers: [64], lr: 0.1}"}
    assert "imputed items: recall@3 0.5000" in caplog.text


def test_lists_that_do_not_give_the_hosts_recall_give_no_groups(host, caplog):
    assert set(host.train("heat", recall=0.7).group) == {"all"}
    assert "records no groups" in caplog.text


def test_seed_host_pairs_the_gaps_and_the_closing_table_shows_every_seed(host, caplog):
    for method in ("truth", "mean"):
        for seed in (4, 5):
            rows = host.train({"method": method, "simulate": 0.5, "seed": "host"}, seed)
    assert set(rows.settings) == {"{method: truth, simulate: 0.5}", "{method: mean, simulate: 0.5}"}
    assert list(rows.mask_seed) == list(rows.train_seed)
    assert rows.gaps.nunique() == len(set(zip(rows.gaps, rows.train_seed))) == 2
    host.run.close()
    assert "| mean   | 0.7500 ± 0.0000 (2) |" in caplog.text


def test_filled_items_that_cannot_be_recommended_are_named(host, caplog):
    host.impute("heat", recommendable=range(3, 200))
    (path,) = host.run.results_file.parent.glob("*.json")
    assert read_report(path)["unrecommendable"] == [1, 2]
    assert "2 of the filled items cannot be recommended" in caplog.text


def write_text(folder, result):
    np.save(folder / "text.npy", result.features["text"])


def test_save_keeps_a_folder_for_each_setting_and_fold(host, tmp_path):
    line = {"method": "heat", "simulate": 0.1, "seed": "host", "save": str(tmp_path / "kept")}
    for fold in (0, 1, 1):
        result = host.impute(line, 7, fold=fold, write_features=write_text)
    first, folder = sorted((tmp_path / "kept" / "shop").iterdir())
    assert (first.name, folder.name) == ("heat-simulate=0.1-seed=7-fold0", "heat-simulate=0.1-seed=7-fold1")
    assert np.array_equal(np.load(folder / "text.npy"), result.features["text"])
    for kind, mask in (("imputed", result.missing), ("hidden", result.hidden)):
        assert list(np.loadtxt(folder / "ids" / f"{kind}_text.txt")) == list(np.flatnonzero(mask["text"]))
    assert read_report(folder / "mmimpute_report.json")["settings"]["seed"] == 7


def test_save_is_whole_or_nothing_and_spares_the_users_files(host, tmp_path):
    def fail(folder, result):
        write_text(folder, result)
        raise OSError("disk full")

    line, folder = {"method": "heat", "save": str(tmp_path / "kept")}, tmp_path / "kept" / "shop"
    with pytest.raises(ImputationError, match="disk full"):
        host.impute(line, write_features=fail)
    assert not list(folder.iterdir())
    host.impute(line, write_features=write_text)
    (folder / "heat" / "notes.txt").write_text("mine")
    with pytest.raises(ImputationError, match=r"notes\.txt"):
        host.impute(line, write_features=write_text)
    assert (folder / "heat" / "notes.txt").read_text() == "mine"


def test_a_users_method_named_by_a_path_has_a_safe_name(tmp_path):
    (tmp_path / "mine.py").write_text("def shrunk(task): ...")
    assert slug(parse_one(f"{tmp_path}/mine.py:shrunk")).replace("-", "").isalnum()


def test_the_hint_when_nothing_is_missing_fits_the_interface_and_the_modalities(host, cli, caplog, tmp_path):
    data = small(["image"]).imputed("random")
    cli("impute", data.save_mmrec(tmp_path / "shop"), "--out", tmp_path / "out")
    assert "--missing image=FILE" in cli.err and "text" not in cli.err
    host.catalogue = Catalogue(data.train, data.features)
    host.impute("heat")
    assert "missing: {image: FILE}" in caplog.text
