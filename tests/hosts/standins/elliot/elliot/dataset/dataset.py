import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import scipy.sparse as sp
from elliot.dataset.modular_loaders import loaders


def read(path):
    return pd.read_csv(path, sep="\t", names=["userId", "itemId", "rating"])


def ratings(frame):
    return {user: dict(zip(rows.itemId, rows.rating)) for user, rows in frame.groupby("userId")}


class DataSetLoader:
    def __init__(self, config):
        self.config, data = config, config.data_config
        keys = ["train_path", "validation_path", "test_path"] if data.strategy == "fixed" else ["dataset_path"]
        frames = [read(getattr(data, key)) for key in keys if hasattr(data, key)]
        frames, self.side = self.coordinate_information(frames, sides=data.side_information, logger=None)
        if data.strategy == "fixed":
            self.tuple_list = [([frames[:2]] if len(frames) == 3 else frames[0], frames[-1])]
            return
        count = config.splitting.test_splitting["folds"]
        fold = np.arange(len(frames[0])) % count
        self.tuple_list = [(frames[0][fold != at], frames[0][fold == at]) for at in range(count)]
        if hasattr(config.splitting, "save_on_disk"):
            shutil.rmtree(config.splitting.save_folder, ignore_errors=True)
            for at, (_, test) in enumerate(self.tuple_list):
                Path(config.splitting.save_folder, str(at)).mkdir(parents=True)
                test.to_csv(Path(config.splitting.save_folder, str(at), "test.tsv"), sep="\t", header=False)

    def coordinate_information(self, frames, sides, logger):
        """Drops the items that have no file."""
        items, namespaces = set(pd.concat(frames).itemId), SimpleNamespace()
        for side in sides:
            items = getattr(loaders, side.dataloader)(set(), items, side, logger).items
        for side in sides:
            loader = getattr(loaders, side.dataloader)(set(), items, side, logger)
            setattr(namespaces, side.dataloader, loader.create_namespace())
        return [frame[frame.itemId.isin(items)] for frame in frames], namespaces

    def generate_dataobjects(self):
        return [
            [DataSet(self.config, [*(rest[0] if isinstance(rest, list) else [rest]), test], self.side)]
            for rest, test in self.tuple_list
        ]


class DataSet:
    def __init__(self, config, frames, side):
        self.config, self.side_information = config, side  # shared between folds
        users, self.users = pd.factorize(frames[0].userId)
        items, public = pd.factorize(frames[0].itemId)  # not in the order of the ids
        self.private_items = dict(enumerate(public))
        self.private_users = dict(enumerate(self.users))
        self.public_items = {item: index for index, item in enumerate(public)}
        self.num_items = len(public)
        self.sp_i_train = sp.csr_matrix((np.ones(len(users)), (users, items)))
        self.edge_index = np.stack([users, items], axis=1)
        self.test_dict = ratings(frames[-1])
        if len(frames) == 3:
            self.val_dict = ratings(frames[1])
