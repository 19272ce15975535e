"""What `convert` writes trains as it is, and the page from raw files to a table works as written."""

import re
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml

from hosts.rigs import Elliot, MMRec
from mmimpute.toolkit import make_catalogue
from support import ROOT, Data

PAGE = (ROOT / "docs" / "raw-to-table.md").read_text()
RAW = ["--interactions", "ratings.csv", "--features", "text=text.npy", "--ids", "text=text_ids.txt"]


def make_mmrec(folder, variable):
    """A checkout with the raw files, a short grid, and no config for the data set."""
    folder.mkdir()
    rig = MMRec(folder, variable)
    rig.configure()
    (rig.src / "configs" / "dataset" / "shop.yaml").unlink()
    shutil.copy(ROOT / "docs" / "examples" / "make_raw_files.py", folder)
    return rig


def run_line(rig, line, cwd):
    program, *arguments = shlex.split(line)
    return rig.execute({"python": ["-B"], "mmimpute": ["-m", "mmimpute_adapters"]}[program] + arguments, cwd)


@pytest.mark.parametrize("variable", [None, "MMIMPUTE_MMREC"], ids=["standin", "real"])
def test_from_raw_files_to_a_table(tmp_path, variable):
    rig = make_mmrec(tmp_path / "MMRec", variable)
    cwd, logs = rig.folder, []
    for language, block in re.findall(r"```(sh|yaml)\n(.*?)```", PAGE, re.DOTALL):
        if language == "yaml":
            config = rig.src / "configs" / "dataset" / "shop.yaml"
            config.write_text(config.read_text().replace("imputation: heat\n", block))
            continue
        for line in block.splitlines():
            if line.startswith("cd "):
                cwd = cwd / line[3:]
            else:
                logs.append(run_line(rig, line, cwd))
    _, inspected, _, trained, markdown, latex = logs
    assert re.search(r"text +32 +60 ", inspected)
    assert len(rig.scores(trained)) == 9
    assert all(method in table for method in ("mean", "heat", "fusion") for table in (markdown, latex))
    assert "\\begin{tabular}" in latex


@pytest.mark.parametrize(
    "real, from_raw", [(False, False), (True, False), (True, True)], ids=["standin", "real", "raw"]
)
def test_both_hosts_train_on_the_same_values(tmp_path, real, from_raw):
    mmrec = make_mmrec(tmp_path / "MMRec", "MMIMPUTE_MMREC" if real else None)
    (tmp_path / "rig").mkdir()
    elliot = Elliot(tmp_path / "rig", "MMIMPUTE_ELLIOT_PAPER" if real else None)
    fork = shutil.copytree(elliot.source, tmp_path / "fork", ignore=shutil.ignore_patterns(".git", "data", "results"))
    convert, train, report = re.search(r"```console\n(.*?)```", PAGE, re.DOTALL)[1].splitlines()

    run_line(mmrec, "python make_raw_files.py", mmrec.folder)
    run_line(mmrec, f"mmimpute convert {' '.join(RAW)} --to mmrec --out data/shop", mmrec.folder)
    if from_raw:
        run_line(elliot, f"mmimpute convert {' '.join(RAW)} --to elliot --out ../fork/data/shop", mmrec.folder)
    else:
        assert train.replace("data/", f"{fork}/data/") in run_line(elliot, convert, fork)

    # The configs change only in that they keep what was filled, and train briefly.
    config = mmrec.src / "configs" / "dataset" / "shop.yaml"
    config.write_text(config.read_text().replace("heat", "{method: heat, save: saved}"))
    assert mmrec.scores(run_line(mmrec, "python main.py -m FREEDOM -d shop", mmrec.src))
    config = fork / "data" / "shop" / "shop.yml"
    whole = yaml.safe_load(config.read_text())
    whole["experiment"]["imputation"] = {"method": "heat", "save": str(tmp_path / "saved")}
    whole["experiment"]["models"]["external.FREEDOM"]["epochs"] = 2
    if not real:
        whole["experiment"]["models"] = {"VBPR": {"epochs": 2}}
    config.write_text(yaml.safe_dump(whole))
    run_line(elliot, train, fork)
    assert "heat" in run_line(elliot, report, fork)

    (in_mmrec,) = map(np.load, mmrec.folder.rglob("saved/**/text_feat.npy"))
    in_elliot = {int(path.stem): np.load(path) for path in (tmp_path / "saved").rglob("*.npy")}
    trained_on = pd.read_csv(fork / "data" / "shop" / "train.tsv", sep="\t", header=None)[1].unique()
    assert np.isnan(np.load(mmrec.data / "text_feat.npy")[trained_on]).any()
    np.testing.assert_allclose([in_elliot[item] for item in trained_on], in_mmrec[trained_on], atol=1e-6)


def test_mmrec_stops_on_ids_from_one(mmrec):
    train, features = make_catalogue(1500, 300, widths={"image": 16, "text": 16})
    users, items = train[:, :-1].nonzero()
    # The last item has no interaction, so the sizes fit, and only homophily shows the shift.
    table = pd.DataFrame(
        {"userID": users, "itemID": items + 1, "x_label": np.maximum(np.arange(len(users)) % 10 - 7, 0)}
    )
    Data(table, features).save_mmrec(mmrec.data)
    mmrec.train(ok=False, imputation="heat")
    assert "start at 1" in mmrec.log and "subtract 1" in mmrec.log
