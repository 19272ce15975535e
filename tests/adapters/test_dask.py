"""A real Dask cluster of two worker processes on loopback."""

import os
import signal

import numpy as np
import pytest

from mmimpute import blocks, parallel
from mmimpute.diffusion import routes
from support import small

distributed = pytest.importorskip("distributed")


@pytest.mark.parametrize("kill", [False, True])
def test_a_cluster_gives_the_threads_result(cli, shop, tmp_path, monkeypatch, kill):
    monkeypatch.setattr(blocks, "COLUMN_BLOCK", 1)
    monkeypatch.setattr(routes, "DENSE_CELLS", 0)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        pids, passing = list(client.run(os.getpid).values()), parallel.progress

        def with_a_death(steps, total, label):
            for done, step in enumerate(passing(steps, total, label)):
                if kill and (label, done) == ("image", 2):
                    os.kill(pids.pop(), signal.SIGKILL)
                yield step

        monkeypatch.setattr(parallel, "progress", with_a_death)
        cli("impute", shop, "--out", tmp_path / "out", "--scheduler", cluster.scheduler_address)
        assert len(pids) == 2 - kill
        assert cluster.scheduler.n_tasks > 0
    monkeypatch.setattr(parallel, "progress", passing)
    for name, values in small().imputed().features.items():
        np.testing.assert_array_equal(np.load(tmp_path / "out" / f"{name}_feat.npy"), values)
