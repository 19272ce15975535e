"""How well each method brings back hidden rows. Only odd item ids are scored: `fusion` was tuned on even ones."""

from __future__ import annotations

import argparse
from typing import Any, Iterator

import numpy as np

from mmimpute.methods.fusion.space import unit
from recall_fills import COLUMNS, NO_DETAIL, arguments, fill, load, print_table

DATA = ("office", "office_text", "beauty", "tiktok")
SEEDS = range(3)
PAPER = [{"method": name, "top_n": n} for name in ("neigh_mean", "multi_hop", "ppr", "heat") for n in (20, 100)]


def agreement(args: argparse.Namespace, name: str, method: Any, share: float) -> np.ndarray:
    """For each modality, the mean over seeds."""
    features, scores = load(args.data, name)[1], []
    for seed in SEEDS:
        result = fill(args, name, method, share, seed)
        for modality, truth in features.items():
            missing = result.missing[modality]
            scored = missing & np.isfinite(truth).all(axis=1) & (np.arange(len(truth)) % 2 == 1)
            mean = truth[~missing].mean(axis=0, dtype=np.float64)
            guess, real = result.features[modality][scored] - mean, truth[scored] - mean
            # A row that got the mean differs from it by rounding alone, and scores 0.
            guess[np.abs(guess).max(axis=1) < 1e-5 * np.abs(truth[~missing]).max()] = 0
            scores.append((unit(guess) * unit(real)).sum(axis=1).mean())
    return np.reshape(scores, (len(SEEDS), -1)).mean(axis=0)


def rows(args: argparse.Namespace, methods: list[Any], share: float) -> Iterator[list[str]]:
    for name in DATA:
        best = np.max([agreement(args, name, method, share) for method in PAPER], axis=0)
        scores = np.column_stack([best, *(agreement(args, name, method, share) for method in methods)])
        for modality, row in zip(load(args.data, name)[1], scores):
            yield [f"`{name}` {modality}", *(f"{score:.3f}" for score in row)]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--hide", type=float, nargs="+", default=[0.1, 0.3, 0.5, 0.9], help="shares to hide")
    args = parser.parse_args()
    columns = {**{label: method for label, method in COLUMNS.items() if method != "mean"}, NO_DETAIL: NO_DETAIL}
    for share in args.hide:
        print_table([f"{share:.0%} hidden", "paper's best", *columns], rows(args, list(columns.values()), share))


if __name__ == "__main__":
    main()
