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

from hosts.rigs import MMRec
from support import ROOT, small, snapshot

SWEEP = ["mean", "heat", {"method": "ppr", "alpha": 0.3}]


@pytest.fixture(params=[None, "MMIMPUTE_MMREC"], ids=["standin", "real"])
def host(request, tmp_path):
    rig = MMRec(tmp_path, request.param)
    small().save_mmrec(rig.data)
    return rig


def by_hand(host, data):
    host.use("by_hand")
    shutil.rmtree(host.data, ignore_errors=True)
    data.save_mmrec(host.data)
    scores = host.train()
    host.use("shop")
    return scores


def assert_received(seen, data):
    for name, values in data.features.items():
        np.testing.assert_allclose(seen[name], values, atol=1e-5)


def test_the_line_equals_imputing_by_hand_and_no_cache_passes_either_way(host):
    small().imputed("mean").save_mmrec(host.data)
    plain = host.train()
    before = snapshot(host.data)
    assert any(name.endswith(".pt") for name in before)
    assert host.train(imputation="heat") == by_hand(host, small().imputed()) != plain
    assert snapshot(host.data) == before
    assert host.train() == plain
    assert not host.overlays()


def test_the_log_and_the_report_say_what_was_done(host):
    host.train(imputation={"method": "heat", "top_n": 5, "time": "1e-1"})
    assert re.search(r"mmimpute image: 17 of 120 items missing \(17 NaN\), .* s", host.log)
    (report,) = host.reports()
    assert (report["settings"]["top_n"], report["settings"]["time"]) == (5, 0.1)
    assert report["modalities"]["text"]["ids"] == np.flatnonzero(small().missing("text")).tolist()
    assert report["modalities"]["text"]["homophily"]["5"] > 0


@pytest.mark.parametrize("place", ["overall", "dataset", "config_dict"])
def test_the_line_is_read_from_every_place(host, place):
    if place == "overall":
        with open(host.src / "configs" / "overall.yaml", "a") as file:
            file.write("\nimputation: neigh_mean\n")
    line = {"imputation": "neigh_mean"}
    seen = host.spy(dataset_keys=line if place == "dataset" else {}, config_dict=line if place == "config_dict" else {})
    assert_received(seen, small().imputed("neigh_mean"))


def test_the_example_config_runs_on_the_demo_data(host):
    host.use("demo")
    host.execute(["-m", "mmimpute_adapters", "demo", "--out", host.data], host.folder)
    host.configure()
    shutil.copy(ROOT / "docs" / "examples" / "mmrec_dataset.yaml", host.src / "configs" / "dataset" / "demo.yaml")
    assert host.scores(host.execute(host.command(), host.src))
    assert host.reports()[0]["modalities"]["image"]["missing"] == 100


def test_held_out_interactions_change_no_value(host):
    first = host.spy(imputation="heat")
    small().with_other_held_out().save_mmrec(host.data)
    np.testing.assert_equal(host.spy(imputation="heat"), first)


def test_without_the_line_the_host_is_stock(host):
    small().imputed("mean").save_mmrec(host.data)
    stock = host.train(variables={"MMIMPUTE_DISABLE": "1"}, imputation="heat")
    assert stock == host.train(imputation_rate=0.3) == host.train(imputation=False)
    assert not host.reports()


def test_each_point_of_a_sweep_equals_its_solo_run(host):
    sweep = ["none", *SWEEP, "drop", {"method": "heat", "simulate": 0.5}]
    grid = {"reg_weight": [0.1, 0.001], "hyper_parameters": ["reg_weight"], "dropout": 0.8}
    before = snapshot(host.data)
    together = host.train(imputation=sweep, **grid)
    assert "mmimpute results" in host.log
    assert snapshot(host.data) == before
    # Stock MMRec cannot go on after a NaN loss, so each point of `none` runs alone.
    solo = [host.train(**{**grid, "reg_weight": [weight]})[0] for weight in grid["reg_weight"]]
    assert together == solo + [row for each in sweep[1:] for row in host.train(imputation=each, **grid)]


def test_drop_equals_dropping_by_hand(host):
    data = small()
    kept = ~(data.missing("image") | data.missing("text"))
    table = data.table[kept[data.table.itemID]].copy()
    table["itemID"] = np.cumsum(kept)[table.itemID] - 1
    scores = host.train(imputation="drop")
    assert "The test set changed" in host.log
    assert scores == by_hand(host, replace(data, table=table, features={k: v[kept] for k, v in data.features.items()}))


def test_drop_is_refused_where_a_side_file_would_not_fit(host):
    np.save(host.data / "user_graph_dict.npy", np.zeros(1))
    host.train("DualGNN", imputation=["heat", "drop"], ok=False)
    assert "user_graph_dict.npy, which DualGNN reads, would no longer fit" in host.log


def test_listed_items_are_imputed(host):
    data = small().imputed("random")
    data.save_mmrec(host.data)
    host.train(imputation="heat")
    assert "found nothing missing" in host.log
    (host.data / "missed_img_itemIDs.csv").write_text("3\n9\n")
    (host.data / "blank.txt").write_text("itemID\n4\n")
    seen = host.spy(imputation={"method": "heat", "missing": {"textual": "blank.txt"}})
    assert_received(seen, data.imputed(missing={"image": [3, 9], "text": [4]}))


def test_an_autoencoder_equals_imputing_by_hand(host):
    if subprocess.run([host.python, "-c", "import torch"], capture_output=True).returncode:
        pytest.skip("torch is not installed")
    host.train("FREEDOM", imputation="none")
    host.execute(["-m", "mmimpute_adapters", "impute", host.data, "--method", "gae", "--out", "out"], host.folder)
    features = {name: np.load(host.folder / "out" / f"{name}_feat.npy") for name in ("image", "text")}
    assert host.train(imputation="graph_autoencoder") == by_hand(host, replace(small(), features=features))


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
def test_what_cannot_be_done_stops_the_run(host, keys, message):
    assert not host.train(ok=False, **keys)
    assert message in host.log
    assert not host.overlays()


def test_a_short_matrix_stops_the_run(host):
    np.save(host.data / "text_feat.npy", small().features["text"][:100])
    host.train(imputation="heat", ok=False)
    assert "text_feat.npy has 100 rows, but there are 120 items" in host.log


@pytest.mark.parametrize("name", ["pretrain_setup", "_load_dataset_model_config", "GeneralRecommender"])
def test_a_moved_hook_point_stops_the_run(host, name):
    for path in host.src.rglob("*.py"):
        path.write_text(path.read_text("utf-8").replace(name, f"{name}2"), "utf-8")
    assert not host.train(imputation="heat", ok=False)
    assert "this version of MMRec has no" in host.log


def test_mmimpute_run_starts_a_host_without_the_start_up_hook(host):
    expected = host.train(imputation="heat")
    log = host.execute(["-m", "mmimpute_adapters", "run", *host.command()], host.src, MMIMPUTE_DISABLE="1")
    assert host.scores(log) == expected


def test_eight_runs_at_once_equal_their_solo_runs(host):
    sweep = [{"method": "heat", "top_n": n} for n in range(1, 9)]
    solo, runs = host.train(imputation=sweep), []
    host.configure()
    for settings in sweep:
        code = f"from utils.quick_start import *; quick_start('FREEDOM', 'shop', dict(imputation={settings}))"
        options = {"cwd": host.src, "env": host.environment(), "stderr": subprocess.PIPE, "encoding": "utf-8"}
        runs.append(subprocess.Popen([host.python, "-c", code], **options))
    assert [host.scores(run.communicate()[1])[0] for run in runs] == solo
    assert len(host.reports()) == 16


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_removes_the_overlay(host, number):
    host.configure(imputation="heat", seed=list(range(20_000)))
    with subprocess.Popen(
        [host.python, *host.command()],
        cwd=host.src,
        env=host.environment(),
        stderr=subprocess.DEVNULL,
        # A shell's background job ignores Ctrl-C, and its children would too.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        while not host.reports() and run.poll() is None:
            time.sleep(0.05)
        assert host.overlays()
        # Python drops a Ctrl-C that lands in a finaliser, so press again as a user would.
        while run.poll() is None:
            run.send_signal(number)
            with contextlib.suppress(subprocess.TimeoutExpired):
                run.wait(20)
    assert run.returncode
    assert not host.overlays()
