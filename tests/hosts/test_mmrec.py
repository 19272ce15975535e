"""Each test runs on the stand-in and, where a checkout is named, on real MMRec."""

import contextlib
import re
import shutil
import signal
import subprocess
import time
from dataclasses import replace

import numpy as np
import pytest

from support import ROOT, small, snapshot

SWEEP = ["mean", "heat", {"method": "ppr", "alpha": 0.3}]


def assert_received(seen, data):
    for name, values in data.features.items():
        np.testing.assert_allclose(seen[name], values, atol=1e-5)


def test_the_line_equals_imputing_by_hand_and_no_cache_passes_either_way(mmrec):
    small().imputed("mean").save_mmrec(mmrec.data)
    plain = mmrec.train()
    before = snapshot(mmrec.data)
    assert any(name.endswith(".pt") for name in before)
    assert mmrec.train(imputation="heat") == mmrec.by_hand(small().imputed()) != plain
    assert snapshot(mmrec.data) == before
    assert mmrec.train() == plain
    assert not mmrec.overlays()


def test_the_log_and_the_report_say_what_was_done(mmrec):
    mmrec.train(imputation={"method": "heat", "top_n": 5, "time": "1e-1"})
    assert re.search(r"mmimpute image: 17 of 120 items missing \(17 NaN\), .* s", mmrec.log)
    (report,) = mmrec.reports()
    assert (report["settings"]["top_n"], report["settings"]["time"]) == (5, 0.1)
    assert report["modalities"]["text"]["ids"] == np.flatnonzero(small().missing("text")).tolist()
    assert report["modalities"]["text"]["homophily"]["5"] > 0


@pytest.mark.parametrize("place", ["overall", "dataset", "config_dict"])
def test_the_line_is_read_from_every_place(mmrec, place):
    if place == "overall":
        with open(mmrec.src / "configs" / "overall.yaml", "a") as file:
            file.write("\nimputation: neigh_mean\n")
    line = {"imputation": "neigh_mean"}
    seen = mmrec.spy(
        dataset_keys=line if place == "dataset" else {}, config_dict=line if place == "config_dict" else {}
    )
    assert_received(seen, small().imputed("neigh_mean"))


def test_the_example_config_runs_on_the_demo_data(mmrec):
    mmrec.use("demo")
    mmrec.execute(["-m", "mmimpute_adapters", "demo", "--out", mmrec.data], mmrec.folder)
    mmrec.configure()
    shutil.copy(ROOT / "docs" / "examples" / "mmrec_dataset.yaml", mmrec.src / "configs" / "dataset" / "demo.yaml")
    assert mmrec.scores(mmrec.execute(mmrec.command(), mmrec.src))
    assert mmrec.reports()[0]["modalities"]["image"]["missing"] == 100


def test_held_out_interactions_change_no_value(mmrec):
    first = mmrec.spy(imputation="heat")
    small().with_other_held_out().save_mmrec(mmrec.data)
    np.testing.assert_equal(mmrec.spy(imputation="heat"), first)


def test_without_the_line_the_host_is_stock(mmrec):
    small().imputed("mean").save_mmrec(mmrec.data)
    stock = mmrec.train(variables={"MMIMPUTE_DISABLE": "1"}, imputation="heat")
    assert stock == mmrec.train(imputation_rate=0.3) == mmrec.train(imputation=False)
    assert not mmrec.reports()


def test_each_point_of_a_sweep_equals_its_solo_run(mmrec):
    sweep = ["none", *SWEEP, "drop", {"method": "heat", "simulate": 0.5}]
    grid = {"reg_weight": [0.1, 0.001], "hyper_parameters": ["reg_weight"], "dropout": 0.8}
    before = snapshot(mmrec.data)
    together = mmrec.train(imputation=sweep, **grid)
    assert "mmimpute results" in mmrec.log
    assert snapshot(mmrec.data) == before
    # Stock MMRec cannot go on after a NaN loss, so each point of `none` runs alone.
    solo = [mmrec.train(**{**grid, "reg_weight": [weight]})[0] for weight in grid["reg_weight"]]
    assert together == solo + [row for each in sweep[1:] for row in mmrec.train(imputation=each, **grid)]


def test_drop_equals_dropping_by_hand(mmrec):
    data = small()
    kept = ~(data.missing("image") | data.missing("text"))
    table = data.table[kept[data.table.itemID]].copy()
    table["itemID"] = np.cumsum(kept)[table.itemID] - 1
    scores = mmrec.train(imputation="drop")
    assert "The test set changed" in mmrec.log
    assert scores == mmrec.by_hand(replace(data, table=table, features={k: v[kept] for k, v in data.features.items()}))


def test_drop_is_refused_where_a_side_file_would_not_fit(mmrec):
    np.save(mmrec.data / "user_graph_dict.npy", np.zeros(1))
    mmrec.train("DualGNN", imputation=["heat", "drop"], ok=False)
    assert "user_graph_dict.npy, which DualGNN reads, would no longer fit" in mmrec.log


def test_listed_items_are_imputed(mmrec):
    data = small().imputed("random")
    data.save_mmrec(mmrec.data)
    mmrec.train(imputation="heat")
    assert "found nothing missing" in mmrec.log
    data.features["image"][[3, 9]] = data.features["image"].mean(axis=0) * 1.01
    data.save_mmrec(mmrec.data)
    (mmrec.data / "missed_img_itemIDs.csv").write_text("3\n9\n")
    (mmrec.data / "blank.txt").write_text("itemID\n4\n")
    seen = mmrec.spy(imputation={"method": "heat", "missing": {"textual": "blank.txt"}})
    assert_received(seen, data.imputed(missing={"image": [3, 9], "text": [4]}))


def test_an_autoencoder_equals_imputing_by_hand(mmrec):
    if subprocess.run([mmrec.python, "-c", "import torch"], capture_output=True).returncode:
        pytest.skip("torch is not installed")
    mmrec.train("FREEDOM", imputation="none")
    mmrec.execute(["-m", "mmimpute_adapters", "impute", mmrec.data, "--method", "gae", "--out", "out"], mmrec.folder)
    features = {name: np.load(mmrec.folder / "out" / f"{name}_feat.npy") for name in ("image", "text")}
    assert mmrec.train(imputation="graph_autoencoder") == mmrec.by_hand(replace(small(), features=features))


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"imputation": "haet"}, "Did you mean 'heat'"),
        ({"imputaton": "heat"}, "Did you mean 'imputation'"),
        ({"impute": "heat"}, "Did you mean 'imputation'"),
        ({"extras": {"imputation": "heat"}}, "'extras.imputation' would not be read"),
        ({"imputation": {"method": "heat", "simulate": {"txt": 0.5}}}, "Did you mean 'text'"),
        ({"imputation": {"method": "heat", "missing": {"text": [500]}}}, "not items of this data set: [500]"),
        ({"imputation": "heat", "end2end": True}, "raw images and text"),
        ({"imputation": "heat", "vision_feature_file": "a", "text_feature_file": "b"}, "no features to impute"),
    ],
)
def test_what_cannot_be_done_stops_the_run(mmrec, keys, message):
    assert not mmrec.train(ok=False, **keys)
    assert message in mmrec.log
    assert not mmrec.overlays()


def test_a_short_matrix_stops_the_run(mmrec):
    np.save(mmrec.data / "text_feat.npy", small().features["text"][:100])
    mmrec.train(imputation="heat", ok=False)
    assert "text_feat.npy has 100 rows, but there are 120 items" in mmrec.log


@pytest.mark.parametrize("name", ["pretrain_setup", "final_config_dict", "GeneralRecommender"])
def test_a_moved_hook_point_stops_the_run(mmrec, name):
    for path in mmrec.src.rglob("*.py"):
        path.write_text(path.read_text("utf-8").replace(name, f"{name}2"), "utf-8")
    assert not mmrec.train(imputation="heat", ok=False)
    assert "this version of MMRec has no" in mmrec.log


def test_mmimpute_run_starts_a_host_without_the_start_up_hook(mmrec):
    expected = mmrec.train(imputation="heat")
    log = mmrec.execute(["-m", "mmimpute_adapters", "run", *mmrec.command()], mmrec.src, MMIMPUTE_DISABLE="1")
    assert mmrec.scores(log) == expected


def test_eight_runs_at_once_equal_their_solo_runs(mmrec):
    sweep = [{"method": "heat", "top_n": n} for n in range(1, 9)]
    solo, runs = mmrec.train(imputation=sweep), []
    mmrec.configure()
    for settings in sweep:
        code = f"from utils.quick_start import *; quick_start('FREEDOM', 'shop', dict(imputation={settings}))"
        options = {"cwd": mmrec.src, "env": mmrec.environment(), "stderr": subprocess.PIPE, "encoding": "utf-8"}
        runs.append(subprocess.Popen([mmrec.python, "-c", code], **options))
    assert [mmrec.scores(run.communicate()[1])[0] for run in runs] == solo
    assert len(mmrec.reports()) == 16


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_removes_the_overlay(mmrec, number):
    mmrec.configure(imputation="heat", seed=list(range(20_000)))
    with subprocess.Popen(
        [mmrec.python, *mmrec.command()],
        cwd=mmrec.src,
        env=mmrec.environment(),
        stderr=subprocess.DEVNULL,
        # A shell's background job ignores Ctrl-C, and its children would too.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        while not mmrec.reports() and run.poll() is None:
            time.sleep(0.05)
        assert mmrec.overlays()
        # Python drops a Ctrl-C that lands in a finaliser, so press again as a user would.
        while run.poll() is None:
            run.send_signal(number)
            with contextlib.suppress(subprocess.TimeoutExpired):
                run.wait(20)
    assert run.returncode
    assert not mmrec.overlays()
