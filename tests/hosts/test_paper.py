"""The lines and commands in docs/paper.md, and the Python in docs/results.md, run as written."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
import yaml

from hosts.rigs import Elliot, MMRec
from mmimpute_adapters.cli import main
from support import ROOT, small

PAGE = (ROOT / "docs" / "paper.md").read_text("utf-8")
QUESTIONS = {
    question: (line.strip(" `"), command)
    for question, line, command in re.findall(r"\| (RQ\d)[^|]*\|([^|]*)\| `(.*)` \|", PAGE)
}


def block(language, page=PAGE):
    return re.search(f"```{language}\n(.*?)```", page, re.DOTALL)[1]


@pytest.fixture
def run(capsys, monkeypatch):
    """Run a command of the page in a folder, and return the figures that it prints."""

    def run(command, folder):
        arguments = shlex.split(command.partition(">")[0])[1:]
        if "--plot" in arguments:
            pytest.importorskip("matplotlib")
        monkeypatch.chdir(folder)
        assert main([*arguments, "--json"]) == 0
        assert "--plot" not in arguments or Path(arguments[-1]).read_bytes().startswith(b"%PDF")
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize("variable", [None, "MMIMPUTE_MMREC"])
def test_from_config_to_table(tmp_path, run, variable):
    host = MMRec(tmp_path, variable)
    small().save_mmrec(host.data)
    assert len(host.train(**yaml.safe_load(block("yaml")))) == 24
    tables = [run(command, host.src) for command in block("sh").splitlines()]
    assert [len(cells) for cells in tables] == [8, 8, 32]
    assert {cell["count"] for cells in tables for cell in cells} == {3}
    assert sum(cell["p_holm"] is not None for cell in tables[0]) == 4
    for cell in tables[0]:
        assert f"{cell['mean']:.4f} ± {cell['std']:.4f} (3)" in host.log

    names = {}
    exec(block("python", (ROOT / "docs" / "results.md").read_text("utf-8")), names)
    assert (names["rows"].train_seed.nunique(), len(names["cells"])) == (3, 16)


@pytest.mark.parametrize("variable", [None, "MMIMPUTE_MMREC"])
@pytest.mark.parametrize("question, n_settings", [("RQ1", 2), ("RQ2", 9), ("RQ3", 200), ("RQ5", 12)])
def test_in_mmrec(tmp_path, run, variable, question, n_settings):
    host, (line, command) = MMRec(tmp_path, variable), QUESTIONS[question]
    if "autoencoder" in line and subprocess.run([host.python, "-c", "import torch"]).returncode:
        pytest.skip("torch is not installed")
    small().save_mmrec(host.data)
    assert len(host.train(epochs=1, eval_step=1, **yaml.safe_load(line))) == n_settings
    cells = run(command, host.src)
    assert len({cell["settings"] for cell in cells}) == n_settings
    assert [cell["method"] for cell in cells if cell["conditions"]] == ["drop"] * (question == "RQ1")


def test_homophily(tmp_path, run):
    small().save_mmrec(tmp_path / "DATASET")
    assert len(run(QUESTIONS["RQ4"][1], tmp_path)["modalities"]["text"]["homophily"]) == 10


@pytest.mark.parametrize("variable", [None, "MMIMPUTE_ELLIOT_FORMAL"])
def test_three_modalities_in_elliot(tmp_path, run, variable):
    host, (line, command) = Elliot(tmp_path, variable), QUESTIONS["RQ6"]
    host.names = ["image", "text", "audio"]
    small(host.names).save_elliot(host.data)
    host.train(**yaml.safe_load(line))
    assert [cell["method"] for cell in run(command, tmp_path)] == ["truth", "mean", "heat"]
    assert all(each["agreement"] is not None for report in host.reports() for each in report["modalities"].values())
