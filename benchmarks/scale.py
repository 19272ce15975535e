"""Large inputs: cost in plain SciPy products, memory with wide features, and a million items under a memory limit."""

from __future__ import annotations

import argparse
import os
import tracemalloc
from pathlib import Path

import numpy as np
import scipy.sparse as sp

import mmimpute
from mmimpute.toolkit import Catalogue, make_catalogue
from timing import MMIMPUTE, made_up, paper_sized, process, scratch, seconds


def peak_memory(train: sp.csr_matrix, features: dict[str, np.ndarray], method: str) -> float:
    """The most that is allocated at once, the input included, as a multiple of the features."""
    tracemalloc.start()
    mmimpute.impute(train, features, method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return 1 + peak / sum(values.nbytes for values in features.values())


def wide_features(folder: Path) -> None:
    baby = paper_sized(folder, "baby")
    print(f"Baby, fusion: {peak_memory(baby.train, baby.features, 'fusion'):.1f} times the features' memory")
    train, _ = make_catalogue(9000, 3000)
    for share in (0.1, 0.9):
        maps = np.random.default_rng(0).random((3000, 2048, 7, 7), np.float32)
        maps[: round(share * len(maps))] = np.nan
        memory = peak_memory(train, {"image": maps}, "fusion")
        print(f"3,000 maps of 2048 x 7 x 7, {share:.0%} missing, fusion: {memory:.1f} times the features' memory")


def in_products(items: int, heavy: int = 0) -> None:
    data = made_up(items, items, 10, {"text": 384}, 0.15, heavy)
    train, features = data.train, data.features
    graph, values = Catalogue(train, features).graph.adjacency(20), np.nan_to_num(features["text"])
    unit = seconds(lambda: graph @ values, 3)
    for method in ("heat", "fusion"):
        elapsed = seconds(lambda method=method: mmimpute.impute(train, features, method), 3, 3)
        memory = peak_memory(train, features, method)
        print(
            f"{items:,} items{f', three users with {heavy:,} each' if heavy else ''}, {method}: "
            f"{elapsed:.2f} s, {elapsed / unit:.0f} products of {unit:.3f} s, "
            f"{memory:.1f} times the features' memory, the input included"
        )


def past_memory(items: int = 1_000_000, width: int = 512, allowed: int = 1_700_000_000) -> None:
    with scratch() as name:
        folder = made_up(items, items, 10, {}, 0).save_mmrec(Path(name, "large"))
        features = np.lib.format.open_memmap(folder / "text_feat.npy", "w+", np.float32, (items, width))
        draws = np.random.default_rng(0)
        for rows in np.array_split(features, 100):
            rows[:] = draws.random(rows.shape, np.float32)
            rows[draws.random(len(rows)) < 0.15] = np.nan
        # The limit on data counts all that a process allocates, and no file that it maps.
        # Where pandas uses PyArrow, Arrow's own allocator would reserve a gigabyte of that and never touch it.
        os.environ["ARROW_DEFAULT_MEMORY_POOL"] = "system"
        out = Path(name, "out")
        elapsed, _ = process(["prlimit", f"--data={allowed}", *MMIMPUTE, "impute", folder, "--out", out])
        finite = np.isfinite(np.load(out / "text_feat.npy", mmap_mode="r").sum(axis=1)).all()
        sizes = f"{features.nbytes / 1e9:.2f} GB of features, {allowed / 1e9:.1f} GB allowed"
        print(f"{items:,} items, {sizes}: {elapsed:.0f} s, all finite: {finite}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["products", "wide", "million"])
    parser.add_argument("data", nargs="?", type=Path, help="for wide, the folder of real data sets")
    args = parser.parse_args()
    if args.part == "million":
        past_memory()
    elif args.part == "wide":
        wide_features(args.data)
    else:
        in_products(20_000)
        in_products(200_000)
        in_products(200_000, heavy=50_000)
