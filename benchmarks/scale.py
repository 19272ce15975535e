"""Large made-up catalogues: cost in plain SciPy products, and a million items under a memory limit."""

from __future__ import annotations

import argparse
import tracemalloc
from pathlib import Path

import numpy as np

import mmimpute
from mmimpute.data.catalogue import Catalogue
from timing import MMIMPUTE, made_up, process, scratch, seconds


def in_products(items: int, heavy: int = 0) -> None:
    data = made_up(items, items, 10, {"text": 384}, 0.15, heavy)
    train, features = data.train, data.features
    graph, values = Catalogue(train, features).graph.adjacency(20), np.nan_to_num(features["text"])
    unit = seconds(lambda: graph @ values, 3)
    for method in ("heat", "fusion"):
        elapsed = seconds(lambda method=method: mmimpute.impute(train, features, method), 3, 3)
        tracemalloc.start()
        mmimpute.impute(train, features, method)
        memory = 1 + tracemalloc.get_traced_memory()[1] / values.nbytes
        tracemalloc.stop()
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
        out = Path(name, "out")
        elapsed, _ = process(["prlimit", f"--data={allowed}", *MMIMPUTE, "impute", folder, "--out", out])
        finite = np.isfinite(np.load(out / "text_feat.npy", mmap_mode="r").sum(axis=1)).all()
        sizes = f"{features.nbytes / 1e9:.2f} GB of features, {allowed / 1e9:.1f} GB allowed"
        print(f"{items:,} items, {sizes}: {elapsed:.0f} s, all finite: {finite}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["products", "million"])
    if parser.parse_args().part == "million":
        past_memory()
    else:
        in_products(20_000)
        in_products(200_000)
        in_products(200_000, heavy=50_000)
