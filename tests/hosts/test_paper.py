"""The table in docs/paper.md, run as written."""

import json
import re
import shlex
import subprocess

import pytest
import yaml

from hosts.rigs import Elliot, MMRec
from support import ROOT, small

LINES = dict(re.findall(r"\| (RQ\d).*\| `(.*)` \|", (ROOT / "docs" / "paper.md").read_text()))


@pytest.mark.parametrize("variable", [None, "MMIMPUTE_MMREC"])
@pytest.mark.parametrize("question, runs", [("RQ1", 2), ("RQ2", 9), ("RQ3", 200), ("RQ5", 9)])
def test_in_mmrec(tmp_path, variable, question, runs):
    host = MMRec(tmp_path, variable)
    if "autoencoder" in LINES[question] and subprocess.run([host.python, "-c", "import torch"]).returncode:
        pytest.skip("torch is not installed")
    small().save_mmrec(host.data)
    assert len(host.train(epochs=1, **yaml.safe_load(LINES[question]))) == len(host.reports()) == runs


def test_homophily(tmp_path):
    host = MMRec(tmp_path)
    arguments = shlex.split(LINES["RQ4"].replace("DATASET", str(small().save_mmrec(host.data))))[1:]
    found = json.loads(host.execute(["-m", "mmimpute_adapters", *arguments, "--json"], tmp_path))
    assert len(found["modalities"]["text"]["homophily"]) == 10


@pytest.mark.parametrize("variable", [None, "MMIMPUTE_ELLIOT_FORMAL"])
def test_three_modalities_in_elliot(tmp_path, variable):
    host = Elliot(tmp_path, variable)
    host.names = ["image", "text", "audio"]
    small(host.names).save_elliot(host.data)
    assert len(host.train(**yaml.safe_load(LINES["RQ6"]))) == 2
    assert all(each["agreement"] is not None for report in host.reports() for each in report["modalities"].values())
