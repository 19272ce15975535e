"""`convert` and `impute` as whole processes on a large ratings file, against short pandas and NumPy scripts."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

import numpy as np

from timing import MMIMPUTE, made_up, process, scratch

# Renumbers, splits each user's items 80/10/10, and leaves NaN rows for gaps. It checks nothing.
PLAIN_CONVERT = """
import json, os, numpy as np, pandas as pd
table = pd.read_csv("ratings.csv")
table["userID"], users = pd.factorize(table.pop("user_id"), sort=True)
table["itemID"], items = pd.factorize(table.pop("item_id"), sort=True)
place = table.sample(frac=1, random_state=0).groupby("userID").cumcount().sort_index()
held_out = np.maximum(1, (table.groupby("userID").itemID.transform("size") / 10).round())
table["x_label"] = np.select([place < held_out, place < 2 * held_out], [2, 1], 0)
rows, text = items.get_indexer(open("ids.txt").read().split()), np.load("text.npy")
features = np.full((len(items), text.shape[1]), np.nan, text.dtype)
features[rows[rows >= 0]] = text[rows >= 0]
os.makedirs("plain", exist_ok=True)
table.to_csv("plain/plain.inter", sep="\\t", index=False)
np.save("plain/text_feat.npy", features)
json.dump({"users": users.tolist(), "items": items.tolist()}, open("plain/ids.json", "w"))
"""
# Mean fill, so that the time is that of the files and not of a method.
PLAIN_IMPUTE = """
import os, shutil, numpy as np, pandas as pd
table = pd.read_csv("shop/shop.inter", sep="\\t")
train = table[table.x_label == 0]
features = np.load("shop/text_feat.npy")
missing = np.isnan(features).any(axis=1)
features[missing] = features[~missing].mean(axis=0)
os.makedirs("plain_filled", exist_ok=True)
np.save("plain_filled/text_feat.npy", features)
shutil.copy("shop/shop.inter", "plain_filled")
"""


def save_raw(folder: Path, users: int, items: int, width: int) -> int:
    data = made_up(users, items, 10, {"text": width}, 0.1)
    table = data.table.sample(frac=1, random_state=0)
    named = {"user_id": table.userID.map("U{:09}".format), "item_id": table.itemID.map("B{:09}".format)}
    table.assign(**named, rating=table.index % 5 + 1)[[*named, "rating"]].to_csv(folder / "ratings.csv", index=False)
    rows = np.random.RandomState(0).permutation(np.flatnonzero(~data.missing("text")))
    np.save(folder / "text.npy", data.features["text"][rows])
    (folder / "ids.txt").write_text("\n".join(map("B{:09}".format, rows)))
    return len(table)


def main(users: int, items: int, width: int, repeats: int) -> None:
    raw = ["--interactions", "ratings.csv", "--features", "text=text.npy", "--ids", "text=ids.txt"]
    jobs = {
        "convert": (["convert", *raw, "--to", "mmrec", "--out", "shop"], PLAIN_CONVERT),
        "impute": (["impute", "shop", "--method", "mean", "--out", "filled"], PLAIN_IMPUTE),
    }
    with scratch() as name:
        folder = Path(name)
        print(f"{save_raw(folder, users, items, width):,} interactions, {items:,} items of {width} values")
        for job, (arguments, script) in jobs.items():
            ours = min(process([*MMIMPUTE, *arguments, "--force"], folder) for _ in range(repeats))
            plain = min(process([sys.executable, "-c", script], folder) for _ in range(repeats))
            print(f"{job}: {ours[0]:.1f} s and {ours[1]:.0f} MB, against {plain[0]:.1f} s and {plain[1]:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=500_000)
    parser.add_argument("--items", type=int, default=200_000)
    parser.add_argument("--width", type=int, default=384)
    parser.add_argument("--repeats", type=int, default=3)
    main(**vars(parser.parse_args()))
