"""As whole processes on Baby's per-item files, against the authors' script."""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np

from timing import MMIMPUTE, paper_sized, process, scratch


def main(data: Path, authors: Path, python: str) -> None:
    baby = paper_sized(data, "baby")
    with scratch() as name:
        # The names that their script expects.
        root = Path(name)
        folder = baby.save_elliot(root / "data" / "baby")
        (folder / "train.tsv").rename(folder / "train_indexed.tsv")
        for ours, theirs in {"image": "visual", "text": "textual"}.items():
            (folder / ours).rename(folder / f"{theirs}_embeddings_indexed")
            for listing in (f"missing_{theirs}.tsv", f"missing_{theirs}_indexed.tsv"):
                np.savetxt(folder / listing, np.flatnonzero(baby.missing(ours)), "%d")

        command = [*MMIMPUTE, "impute", "--interactions", folder / "train_indexed.tsv", "--features"]
        command += [f"{each}={folder}/{each}_embeddings_indexed" for each in ("visual", "textual")]
        ours = {
            variant: min(process([*command, "--variant", variant, "--out", root / f"{variant}{n}"]) for n in range(3))
            for variant in ("paper", "released")
        }
        theirs = process([python, authors / "impute.py", "--data", "baby", "--method", "heat", "--layers", 10], root)
    print(f"the authors' heat: {theirs[0]:.1f} s, {theirs[1]:.0f} MB")
    for variant, (elapsed, megabytes) in ours.items():
        print(f"heat, variant {variant}: {elapsed:.2f} s ({theirs[0] / elapsed:.0f} times), {megabytes:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data sets")
    parser.add_argument("authors", type=Path, help="a checkout of the paper's repository")
    parser.add_argument("python", help="an interpreter that runs its impute.py")
    args = parser.parse_args()
    main(args.data, args.authors.resolve(), args.python)
