"""On the real data sets: fusion against heat, the autoencoders, `evaluate`'s full grid; and the start-up hook."""

from __future__ import annotations

import argparse
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import mmimpute
import mmimpute_adapters
from timing import MMIMPUTE, Data, process


def main(folder: Path) -> None:
    for name in ("office", "office_text", "beauty", "tiktok"):
        features = {path.name[: -len("_feat.npy")]: np.load(path) for path in (folder / name).glob("*_feat.npy")}
        train = Data(pd.read_csv(folder / name / f"{name}.inter", sep="\t"), features).train
        for method in ["heat", "fusion", *(["autoencoder", "graph_autoencoder"] if len(features) > 1 else [])]:
            began = time.perf_counter()
            result = mmimpute.impute(train, features, method, simulate=dict.fromkeys(features, 0.3))
            elapsed = time.perf_counter() - began
            agreement = {key: round(outcome.agreement, 3) for key, outcome in result.outcomes.items()}
            print(f"{name}, 30% hidden, {method}: {elapsed:.2f} s, agreement {agreement}")

    grid = ["--method", "heat", "--top-n", "10..100 by 10", "--hops", "1..20"]
    print(f"evaluate, 200 settings on office: {process([*MMIMPUTE, 'evaluate', folder / 'office', *grid])[0]:.1f} s")

    # Without `site` no hook runs, so this is its whole cost.
    code = "import os, sys, time; sys.path.append(sys.argv[1]); t = time.perf_counter(); "
    code += "import mmimpute_adapters.hook as h; h.install(); print(time.perf_counter() - t)"
    command = [sys.executable, "-S", "-c", code, Path(mmimpute_adapters.__file__).parents[1]]
    print(f"the start-up hook: {1000 * np.median([float(subprocess.check_output(command)) for _ in range(21)]):.2f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data sets")
    main(parser.parse_args().data)
