"""Copy `office`, and write the gaps that recall.yaml's first seed leaves in it as DGMRec's mask file.

Run it with DGMRec's interpreter, since the mask is a pickle.
"""

from __future__ import annotations

import argparse
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

import mmimpute


def main(source: Path, copy: Path) -> None:
    copy.mkdir(parents=True)
    for path in source.iterdir():
        shutil.copyfile(path, copy / path.name)
    interactions = pd.read_csv(source / "office.inter", sep="\t")
    features = {"image": np.load(source / "title_feat.npy"), "text": np.load(source / "description_feat.npy")}
    missing = mmimpute.impute(interactions, features, "mean", simulate={"image": 0.3, "text": 0.3}, seed=1).missing
    image, text = missing["image"], missing["text"]
    groups = {"all": image & text, "v": image & ~text, "t": text & ~image}
    np.save(copy / "missing_items_0.3.npy", {key: np.flatnonzero(items) for key, items in groups.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data sets")
    parser.add_argument("out", type=Path, help="a new folder of data sets")
    args = parser.parse_args()
    main(args.data / "office", args.out / "office")
