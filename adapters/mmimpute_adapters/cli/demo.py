"""`mmimpute demo`: every quick method on a made-up catalogue, with no host and no download."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path
from typing import Any, Mapping

import numpy as np

from mmimpute import evaluate
from mmimpute.toolkit import make_catalogue

from ..files import output_folder
from .common import show
from .evaluate import present


def main(args: Namespace) -> int:
    train, features = make_catalogue()
    if args.out:
        _save(args.out, args.force, train, features)
    data, text = present(evaluate(train, features))
    users, items = train.shape
    opening = f"A made-up catalogue: {users:,} users, {items:,} items, {train.nnz:,} interactions."
    return show(args, data, f"{opening}\nRows are hidden, imputed, and compared with the truth.\n\n{text}")


def _save(out: Path, force: bool, train: Any, features: Mapping[str, np.ndarray]) -> None:
    users, items = train.nonzero()
    split = np.random.RandomState(0).choice(3, len(users), p=[0.8, 0.1, 0.1])
    with output_folder(out, force) as folder:
        header = "userID\titemID\tx_label"
        np.savetxt(folder / "demo.inter", np.c_[users, items, split], "%d", "\t", header=header, comments="")
        for step, (name, values) in enumerate(features.items()):
            gaps = np.arange(len(values))[:, np.newaxis] % (10 - 3 * step) == 0
            np.save(folder / f"{name}_feat.npy", np.where(gaps, np.nan, values).astype(np.float32))
