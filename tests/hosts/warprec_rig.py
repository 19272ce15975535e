"""Running real WarpRec in a scratch folder, and the Ray cluster that two of its pipelines need."""

import contextlib
import importlib.util
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from hosts.rigs import HERE, Rig
from support import ROOT

EXAMPLE = ROOT / "docs" / "examples" / "warprec.yml"
FREEDOM = {"feature_size": 32, "knn_k": 5, "n_layers": 1, "n_ui_layers": 2, "dropout": 0.5, "modality_weights": None}


def interpreter():
    """The Python that has WarpRec: this one, or the one that a variable names."""
    python = os.environ.get("MMIMPUTE_WARPREC_PYTHON")
    if not python and not importlib.util.find_spec("warprec"):
        pytest.skip("WarpRec is not installed here, and MMIMPUTE_WARPREC_PYTHON is not set")
    return python or sys.executable


@contextlib.contextmanager
def ray_cluster(**variables):
    """A Ray cluster of one node. Yields the environment variables that lead to it."""
    python = interpreter()
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("Ray listens on the network, so it runs only where loopback is the only interface")
    # The paths of Ray's sockets must be short.
    with tempfile.TemporaryDirectory(prefix="ray") as home:
        own = {"HOME": home, "RAY_TMPDIR": home, "RAY_USAGE_STATS_ENABLED": "0"}
        ray, environment = str(Path(python).with_name("ray")), {**os.environ, **own, **variables}
        subprocess.run([ray, "get-auth-token", "--generate"], env=environment, check=True, capture_output=True)
        options = [
            "--head",
            "--block",
            "--port=0",
            "--num-cpus=4",
            "--include-dashboard=false",
            "--disable-usage-stats",
        ]
        with open(Path(home, "log"), "w") as log:
            head = subprocess.Popen([ray, "start", *options], env=environment, stdout=log, stderr=log)
        try:
            while not Path(home, "ray", "ray_current_cluster").exists():
                assert head.poll() is None, Path(home, "log").read_text()
                time.sleep(0.5)
            yield own
        finally:
            head.terminate()
            head.wait()


class WarpRec(Rig):
    def __init__(self, folder, cluster=()):
        super().__init__(folder, interpreter())
        self.cluster, self.data, self.config = dict(cluster), folder / "data" / "shop", folder / "warprec.yml"

    def use(self, data, name_of=str):
        """Save the splits, and a matrix for each modality that has no row for its missing items."""
        self.data.mkdir(parents=True, exist_ok=True)
        table = data.table.assign(user_id=data.table.userID, item_id=data.table.itemID.map(name_of))
        for name, labels in {"train": [0], "validation": [1], "test": [2], "all": [0, 1, 2]}.items():
            rows = table.loc[table.x_label.isin(labels), ["user_id", "item_id"]]
            rows.to_csv(self.data / f"{name}.tsv", sep="\t", index=False)
        for name, values in data.features.items():
            items = np.flatnonzero(~data.missing(name))[::-1]
            np.save(self.data / f"{name}.npy", values[items])
            (self.data / f"{name}_items.tsv").write_text("".join(f"{name_of(item)}\n" for item in items))

    @staticmethod
    def model(name="VBPR", seed=42, **more):
        values = yaml.safe_load(EXAMPLE.read_text())["models"]["VBPR"]
        optimization = {"num_workers": 0, "properties": {"seed": seed}}
        return {name: {**values, **(FREEDOM if name == "FREEDOM" else {}), "optimization": optimization, **more}}

    def configure(self, reader=(), **keys):
        config = yaml.safe_load(EXAMPLE.read_text())
        del config["imputation"]
        config["reader"].update(reader)
        config["writer"]["local_experiment_path"] = str(self.folder / "experiments")
        text = yaml.safe_dump({**config, "models": self.model(), **keys}, sort_keys=False)
        # Ray's workers have a working directory of their own.
        self.config.write_text(text.replace("data/shop", str(self.data)))

    def start(self, pipeline="design", ok=True):
        return self.execute(["-m", "warprec.run", "-c", self.config, "-p", pipeline], self.folder, ok, **self.cluster)

    def train(self, pipeline="design", ok=True, **keys):
        """Run a pipeline, and return the rows of WarpRec's own tables of test results."""
        self.configure(**keys)
        return [line.rpartition("| Top@")[2] for line in self.start(pipeline, ok).splitlines() if "| Top@" in line]

    def spy(self, pipeline="design", **keys):
        """What WarpRec's callback was shown: each data set, and each trained model's scores."""
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        callback = {"callback_path": str(HERE / "spy_warprec.py"), "callback_name": "Spy", "args": [str(folder)]}
        self.train(pipeline, general={"callback": callback}, **keys)
        return {path.stem: dict(np.load(path)) for path in sorted(folder.iterdir())}

    def rows(self):
        """The newest results file."""
        path = max(self.folder.glob("experiments/shop/imputation/imputation-*.csv"))
        return pd.read_csv(path, dtype=str, keep_default_na=False).astype({"value": float})
