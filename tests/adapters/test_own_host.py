"""The guide to adding a host, run as written, and `mmimpute doctor PATH`."""

import json
import os
import re
import shutil
import subprocess
import sys

import pandas as pd

from support import ROOT

GUIDE = (ROOT / "docs" / "own-host.md").read_text()
STANDINS = ROOT / "tests" / "hosts" / "standins"


def python(folder, *arguments):
    path = os.pathsep.join([str(folder), *filter(None, [os.environ.get("PYTHONPATH")])])
    command, variables = [sys.executable, *map(str, arguments)], {**os.environ, "PYTHONPATH": path}
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)


def doctor(folder, checkout):
    done = python(folder, "-m", "mmimpute_adapters", "doctor", checkout, "--json")
    (host,) = json.loads(done.stdout)["hosts"]
    assert done.returncode == bool(host["problems"])
    return host["host"], " ".join(host["problems"])


def test_the_guides_plugin_works_from_outside_the_package(tmp_path):
    blocks = re.findall(r"```(?:python|text)\n(.*?)```", GUIDE, re.S)
    for name, text in zip(["tinyrec.py", "tinyrec_imputation.py", "tinyrec_imputation.pth", "train.py"], blocks):
        (tmp_path / name).write_text(text)
    # This makes the folder a site-packages, as installing the plugin would.
    (tmp_path / "sitecustomize.py").write_text(f"import site; site.addsitedir({str(tmp_path)!r})")
    python(tmp_path, "-m", "mmimpute_adapters", "demo", "--out", "demo")
    done = python(tmp_path, "train.py")
    assert done.returncode == 0, done.stderr
    (results,) = (tmp_path / "results").glob("*.csv")
    values = pd.read_csv(results).set_index(["group", "metric", "method"]).value
    assert values["all", "recall@20", "heat"] != values["all", "recall@20", "mean"]
    assert ("imputed", "recall@20", "heat") in values
    assert doctor(tmp_path, ".") == ("tinyrec", "")


def test_doctor_names_the_host(tmp_path):
    assert doctor(tmp_path, STANDINS / "mmrec") == ("MMRec or a fork of it", "")
    assert doctor(tmp_path, STANDINS / "elliot")[0] == "Elliot"


def test_doctor_names_what_is_amiss(tmp_path):
    shutil.copytree(STANDINS / "mmrec", tmp_path / "fork" / "src")
    (tmp_path / "fork" / "src" / "common" / "trainer.py").write_text("class Trainer: pass")
    assert "There is no Trainer.fit" in doctor(tmp_path, "fork")[1]
    assert doctor(tmp_path, "fork/src/models")[0] == "no host that mmimpute knows"
    assert doctor(tmp_path, "absent")[0] == "not a folder"
