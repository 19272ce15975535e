"""What the speed benchmarks share: their inputs, and their clocks."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, Sequence

import numpy as np
import pandas as pd

from mmimpute.synthetic import make_catalogue

# The tests know how to save a data set in each layout, and how to start each host.
sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
from support import Data

# Items without an image and without a description, from the paper's Table I.
PAPER_GAPS = {"baby": (13, 667), "sports": (70, 2701)}
MMIMPUTE = [sys.executable, "-m", "mmimpute_adapters"]

# A child's peak memory starts from its parent's, so a small parent stands between.
_MEASURE = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def paper_sized(folder: Path, name: str, share: float = 0) -> Data:
    """Real interactions, with random features of the paper's widths, and its numbers of gaps unless given a `share`."""
    table = pd.read_csv(folder / name / f"{name}.inter", sep="\t")
    draws, items = np.random.default_rng(0), table.itemID.max() + 1
    features = {"image": draws.random((items, 2048), np.float32), "text": draws.random((items, 768), np.float32)}
    for values, count in zip(features.values(), PAPER_GAPS[name]):
        values[draws.choice(items, round(share * items) or count, replace=False)] = np.nan
    return Data(table, features)


def made_up(users: int, items: int, per_user: int, widths: dict[str, int], share: float, heavy: int = 0) -> Data:
    """With `share` of each modality missing, and three more users with `heavy` interactions each."""
    train, features = make_catalogue(users, items, per_user, widths)
    draws = np.random.default_rng(0)
    user, item = train.nonzero()
    user = np.concatenate([user, np.repeat(users + np.arange(3), heavy)])
    item = np.concatenate([item, *(draws.choice(items, heavy, replace=False) for _ in range(3))])
    for values in features.values():
        values[draws.choice(items, round(share * items), replace=False)] = np.nan
    return Data(pd.DataFrame({"userID": user, "itemID": item, "x_label": 0}), features)


def seconds(work: Callable[[], object], repeats: int = 7, budget: float = 6.0) -> float:
    """The best of `repeats` runs, or of as many as start within `budget` seconds."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < budget:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def process(command: Sequence[object], cwd: Path | None = None) -> tuple[float, float]:
    """A whole process's seconds and peak resident megabytes."""
    done = subprocess.run([sys.executable, "-c", _MEASURE, *map(str, command)], cwd=cwd, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr[-2000:])
    elapsed, megabytes = done.stdout.split()
    return float(elapsed), float(megabytes)


def scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="benchmark-")
