"""Real MMRec and its forks, on `office` with its 639 really missing descriptions."""

import numpy as np
import pytest

from hosts.rigs import MMRec
from support import real, small, snapshot

ONE_EPOCH = {"epochs": 1, "eval_step": 1, "train_batch_size": 8192}


@pytest.fixture
def office(shared):
    return real("office", image="title", text="description")


@pytest.mark.parametrize("mean_filled", [False, True])
def test_freedom_equals_imputing_by_hand(tmp_path, office, mean_filled):
    host = MMRec(tmp_path, "MMIMPUTE_MMREC")
    host.use("by_hand")
    office.imputed().save_mmrec(host.data)
    expected = host.train(**ONE_EPOCH)
    host.use("office")
    (office.imputed("mean") if mean_filled else office).save_mmrec(host.data)
    assert host.train(imputation="heat", **ONE_EPOCH) == expected
    assert "639 of 2,420 items missing" in host.log
    plain = host.train(**ONE_EPOCH)
    before = snapshot(host.data)
    assert any(name.endswith(".pt") for name in before)
    assert host.train(imputation="heat", **ONE_EPOCH) == expected != plain
    assert host.train(**ONE_EPOCH) == plain
    assert snapshot(host.data) == before


@pytest.mark.parametrize(
    "variable, model",
    [
        *(("MMIMPUTE_MMREC", model) for model in ["VBPR", "BM3", "MGCN", "LGMRec", "LATTICE"]),
        *((f"MMIMPUTE_MMREC_{model}", model) for model in ["FREEDOM", "BM3", "MGCN", "MENTOR"]),
    ],
)
def test_models_receive_the_imputed_features_and_train(tmp_path, office, variable, model):
    host = MMRec(tmp_path, variable)
    office.save_mmrec(host.data)
    host.save_mapping("user_graph_dict.npy", {user: [[0], [1.0]] for user in range(4905)})
    # MENTOR cannot train on a CPU.
    seen = host.spy(model, imputation="heat", ok=None if model == "MENTOR" else True, **ONE_EPOCH)
    for name, values in office.imputed().features.items():
        np.testing.assert_allclose(seen[name], values, atol=1e-6)
    if model != "MENTOR":
        ((_, test),) = host.scores(host.log)
        assert float(test.split()[-1]) > 0


@pytest.mark.parametrize("model", ["FREEDOM", "BM3"])
def test_a_sweep_in_a_fork_that_replaces_hyper_parameters(tmp_path, model):
    host = MMRec(tmp_path, f"MMIMPUTE_MMREC_{model}")
    small().save_mmrec(host.data)
    sweep = ["none", "mean", "heat", {"method": "ppr", "alpha": 0.3}]
    assert host.train(model, imputation=sweep) == [host.train(model, imputation=each)[0] for each in sweep]


def test_mmrec_trains_on_an_imputed_copy(tmp_path):
    host = MMRec(tmp_path, "MMIMPUTE_MMREC")
    small().save_mmrec(host.data)
    expected = host.train(imputation="heat")
    host.execute(["-m", "mmimpute_adapters", "impute", host.data, "--out", "filled/shop"], host.folder)
    assert host.train(data_path="../filled/") == expected
