"""Small data sets, and the ways in which the tests save and load them."""

import hashlib
import os
import pickle
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

import mmimpute
from mmimpute.synthetic import make_catalogue

ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("MMIMPUTE_DATA", ROOT.parent / "shared" / "data"))


@dataclass
class Data:
    table: pd.DataFrame  # userID, itemID, x_label
    features: dict  # NaN rows are missing

    @property
    def train(self):
        rows = self.table[self.table.x_label == 0]
        shape = self.table.userID.max() + 1, len(next(iter(self.features.values())))
        return sp.csr_matrix((np.ones(len(rows)), (rows.userID, rows.itemID)), shape)

    def missing(self, name):
        return np.isnan(self.features[name]).reshape(len(self.features[name]), -1).all(axis=1)

    def imputed(self, method="heat", **keys):
        return replace(self, features=mmimpute.impute(self.train, self.features, method, **keys).features)

    def with_other_held_out(self):
        table = self.table.copy()
        held = table.x_label > 0
        table.loc[held, "itemID"] = np.random.RandomState(1).permutation(table.itemID[held].to_numpy())
        return replace(self, table=table.drop(table.index[held][::3]))

    def save_mmrec(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self.table.to_csv(folder / f"{folder.name}.inter", sep="\t", index=False)
        for name, values in self.features.items():
            np.save(folder / f"{name}_feat.npy", values)
        return folder

    def save_elliot(self, folder, name_of=str):
        """A file for each split and one for them all, and a folder of per-item files for each modality."""
        folder.mkdir(parents=True, exist_ok=True)
        table = self.table.assign(itemID=self.table.itemID.map(name_of), rating=1)
        for name, labels in {"train": [0], "val": [1], "test": [2], "all": [0, 1, 2]}.items():
            rows = table.loc[table.x_label.isin(labels), ["userID", "itemID", "rating"]]
            rows.to_csv(folder / f"{name}.tsv", sep="\t", index=False, header=False)
        for name, values in self.features.items():
            (folder / name).mkdir(exist_ok=True)
            for item in np.flatnonzero(~self.missing(name)):
                np.save(folder / name / f"{name_of(item)}.npy", values[item])
        return folder


def small(names=("image", "text"), items=120):
    train, features = make_catalogue(200, items, 12, {name: 16 + 8 * at for at, name in enumerate(names)})
    users, item_ids = train.nonzero()
    # Each user has one interaction for validation and one for testing.
    place = np.arange(len(users)) - train.indptr[users]
    item_ids = np.concatenate([np.random.RandomState(u).permutation(item_ids[users == u]) for u in range(200)])
    label = np.select([place == 0, place == 1], [1, 2], 0)
    for at, values in enumerate(features.values()):
        values[at + 1 :: 7 - at] = np.nan
    return Data(pd.DataFrame({"userID": users, "itemID": item_ids, "x_label": label}), features)


def real(name, **files):
    """A real data set, with `files` mapping the modality's name here to its name there."""
    table = pd.read_csv(SHARED / name / f"{name}.inter", sep="\t")
    return Data(table, {ours: np.load(SHARED / name / f"{theirs}_feat.npy") for ours, theirs in files.items()})


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def save_mmssl(data, folder):
    _save_without_table(data, folder)
    for label, name in enumerate(["train", "val", "test"]):
        lists = data.table[data.table.x_label == label].groupby("userID").itemID.apply(list)
        (folder / f"{name}.json").write_text(lists.to_json())
    return folder


def save_diffmm(data, folder):
    _save_without_table(data, folder)
    for label, name in enumerate(["trnMat", "valMat", "tstMat"]):
        split = replace(data, table=data.table.assign(x_label=data.table.x_label - label))
        (folder / f"{name}.pkl").write_bytes(pickle.dumps(split.train.tocoo()))
    return folder


def _save_without_table(data, folder):
    (data.save_mmrec(folder) / f"{folder.name}.inter").unlink()
