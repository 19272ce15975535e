"""What the two quality benchmarks share: the real data sets, and the ways of filling them."""

from __future__ import annotations

import argparse
import subprocess
import tempfile
from functools import lru_cache
from pathlib import Path
from typing import Any, Iterable, Sequence
from unittest.mock import patch

import numpy as np
import pandas as pd
import scipy.sparse as sp

import mmimpute
from mmimpute.methods import fusion

HERE = Path(__file__).resolve().parent
# The rounds that the authors' heat gets, from their script and from `variant: released`.
HOPS = 3
AUTHORS, NO_DETAIL, NOTHING_HIDDEN = "authors' heat", "`fusion` without detail", "nothing hidden"
COLUMNS: dict[str, Any] = {
    "mean": "mean",
    AUTHORS: AUTHORS,
    "`variant: released`": {"method": "heat", "variant": "released", "hops": HOPS},
    "`heat`": "heat",
    "`fusion`": "fusion",
}


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of data sets, each in MMRec's layout")
    parser.add_argument("--authors", type=Path, required=True, help="a checkout of the paper's repository")
    parser.add_argument("--authors-python", required=True, help="an interpreter that runs its impute.py")
    parser.add_argument("--cache", type=Path, required=True, help="a folder for results, so that a run can resume")
    return parser


@lru_cache(maxsize=None)
def load(folder: Path, name: str) -> tuple[sp.csr_matrix, dict[str, np.ndarray]]:
    table = pd.read_csv(folder / name / f"{name}.inter", sep="\t")
    rows = table[table.x_label == 0]
    shape = table.userID.max() + 1, table.itemID.max() + 1
    files = sorted((folder / name).glob("*_feat.npy"))
    features = {file.name[: -len("_feat.npy")]: np.load(file).astype(np.float32) for file in files}
    return sp.csr_matrix((np.ones(len(rows)), (rows.userID, rows.itemID)), shape), features


def fill(args: argparse.Namespace, name: str, method: Any, share: float, seed: int) -> mmimpute.Result:
    """Hide `share` of each modality of a data set, and fill it with `method`: a config value or a name above."""
    train, features = load(args.data, name)
    hiding = {"simulate": dict.fromkeys(features, share), "seed": seed}
    if method == NOTHING_HIDDEN:
        return mmimpute.impute(train, features, "mean")
    if method == NO_DETAIL:
        with patch.object(fusion, "DETAIL", 0):
            return mmimpute.impute(train, features, "fusion", **hiding)
    if method != AUTHORS:
        return mmimpute.impute(train, features, method, **hiding)

    result, kernel = mmimpute.impute(train, features, "mean", **hiding), authors_kernel(args, name)
    for modality, values in result.features.items():
        missing = result.missing[modality]
        spread = np.where(missing[:, None], 0, values).astype(np.float64)
        for _ in range(HOPS):
            spread[missing] = kernel[missing] @ spread
        # The script leaves unreached rows at zero, which wrecks FREEDOM. They keep the mean, in its favour.
        reached = spread.any(axis=1)
        values[reached] = spread[reached]
    return result


def authors_kernel(args: argparse.Namespace, name: str) -> sp.csr_matrix:
    """The authors' heat kernel. It takes their script minutes, and does not depend on what is hidden."""
    path = args.cache.resolve() / f"{name} kernel.npz"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            sp.save_npz(Path(scratch, "train.npz"), load(args.data, name)[0])
            script = [HERE / "recall_authors.py", args.authors.resolve() / "impute.py", "train.npz", path]
            subprocess.run([args.authors_python, *script], cwd=scratch, check=True, stdout=subprocess.DEVNULL)
    return sp.load_npz(path)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print("| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)
    print()
