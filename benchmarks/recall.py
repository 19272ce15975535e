"""Recall@20 of real MMRec models, trained on features that were partly hidden and then filled."""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from recall_fills import AUTHORS, COLUMNS, HERE, NO_DETAIL, NOTHING_HIDDEN, arguments, fill, print_table


class Case(NamedTuple):
    model: str
    data: str
    share: float
    seeds: int = 5
    vision: str = "none"
    text: str = "text"

    def __str__(self) -> str:
        return f"{self.model}, `{self.data}`, {self.share:.0%}"


CASES = [
    Case("FREEDOM", "office", 0.3, vision="title", text="description"),
    Case("FREEDOM", "office_text", 0.5),
    Case("VBPR", "office_text", 0.5),
    Case("FREEDOM", "beauty", 0.5, seeds=3),
    Case("FREEDOM", "tiktok", 0.5, vision="image", text="audio"),
]
# Short, fast training, so that the whole table fits on a CPU.
TRAINING = {
    "epochs": 40,
    "eval_step": 4,
    "stopping_step": 3,
    "learning_rate": 0.004,
    "train_batch_size": 4096,
    "topk": [20],
    "metrics": ["Recall"],
    "use_gpu": False,
    "USER_ID_FIELD": "userID",
    "ITEM_ID_FIELD": "itemID",
}
MODELS = {"FREEDOM": {"dropout": [0.8], "reg_weight": [0.001]}, "VBPR": {"reg_weight": [0.1]}}
# Each default beside a value on either side of it.
SETTINGS: list[Any] = [
    "heat",
    *({"method": "heat", "top_n": value} for value in (10, 50)),
    *({"method": "heat", "hops": value} for value in (1, 3, 20)),
    *({"method": "heat", "time": value} for value in (0.3, 3.0)),
    "ppr",
    *({"method": "ppr", "alpha": value} for value in (0.2, 0.8)),
    "fusion",
    NO_DETAIL,
]


def train(args: argparse.Namespace, case: Case, method: Any, seed: int) -> dict[str, float]:
    """One run, in a data folder of its own: MMRec would reuse an item graph that it found there."""
    config = {
        **TRAINING,
        **MODELS[case.model],
        "seed": [999 + seed],
        "data_path": "./",
        "inter_file_name": f"{case.data}.inter",
        "vision_feature_file": f"{case.vision}.npy",
        "text_feature_file": f"{case.text}.npy",
    }
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, case.data)
        folder.mkdir()
        shutil.copyfile(args.data / case.data / f"{case.data}.inter", folder / f"{case.data}.inter")
        for name, values in fill(args, case.data, method, case.share, seed).features.items():
            np.save(folder / f"{name}.npy", values)
        script = [HERE / "recall_train.py", args.mmrec.resolve() / "src", case.model, case.data, json.dumps(config)]
        command = [args.mmrec_python, "-B", *script, *["--plain"] * args.plain]
        run = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
    if run.returncode:
        sys.exit(f"MMRec failed on {case}:\n{run.stderr[-2000:]}")
    return json.loads(run.stdout.splitlines()[-1])


def cache_file(args: argparse.Namespace, case: Case, method: Any, seed: int) -> Path:
    return args.cache / (" ".join(re.findall(r"[\w.]+", f"{case} {method} {seed}")) + ".json")


def recalls(args: argparse.Namespace, case: Case, method: Any, split: str) -> np.ndarray:
    """Recall@20 in percent, for each seed."""
    paths = [cache_file(args, case, method, seed) for seed in range(case.seeds)]
    for seed, path in enumerate(paths):
        if not path.exists():
            path.write_text(json.dumps(train(args, case, method, seed)))
    return np.array([100 * json.loads(path.read_text())[split] for path in paths])


def with_spread(values: np.ndarray) -> str:
    return f"{values.mean():.2f} ± {values.std(ddof=1):.2f}"


def compare_methods(args: argparse.Namespace, split: str) -> None:
    columns = {NOTHING_HIDDEN: NOTHING_HIDDEN, **COLUMNS}
    scores = [{label: recalls(args, case, method, split) for label, method in columns.items()} for case in CASES]
    gains = {label: sum(each[label].mean() - each["mean"].mean() for each in scores) for label in columns}
    rows = [[str(case), *map(with_spread, each.values())] for case, each in zip(CASES, scores)]
    rows.append(["Won back over the mean, summed", *(f"{gain:.2f}" for gain in gains.values())])
    rows.append([f"As a multiple of {AUTHORS}", *(f"{gain / gains[AUTHORS]:.2f}" for gain in gains.values())])
    print_table([f"Recall@20, {split}", *columns], rows)


def compare_settings(args: argparse.Namespace) -> None:
    """On validation scores alone, and on the three cases that train in seconds."""
    cases = [case._replace(seeds=3) for case in CASES[:3]]

    def row(method: Any) -> list[str]:
        scores = np.array([recalls(args, case, method, "valid") for case in cases])
        return [str(method).replace("'", ""), *map(with_spread, scores), f"{scores.mean():.2f}"]

    print_table(["Recall@20, valid", *map(str, cases), "average"], map(row, SETTINGS))


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--mmrec", type=Path, required=True, help="a checkout of MMRec; it is not written to")
    parser.add_argument("--mmrec-python", required=True, help="an interpreter that runs MMRec")
    parser.add_argument("--settings", action="store_true", help="check the defaults instead of comparing methods")
    parser.add_argument("--plain", action="store_true", help="train without the speed-ups of recall_train.py")
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    if args.settings:
        compare_settings(args)
    else:
        compare_methods(args, "valid")
        compare_methods(args, "test")


if __name__ == "__main__":
    main()
