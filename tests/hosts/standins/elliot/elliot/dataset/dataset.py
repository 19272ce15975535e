from types import SimpleNamespace

import numpy as np
import pandas as pd
import scipy.sparse as sp
from elliot.dataset.modular_loaders import loaders


def read(path):
    return pd.read_csv(path, sep="\t", names=["userId", "itemId", "rating"])


class DataSetLoader:
    def __init__(self, config):
        self.config, data = config, config.data_config
        keys = ["train_path", "validation_path", "test_path"] if data.strategy == "fixed" else ["dataset_path"]
        frames = [read(getattr(data, key)) for key in keys if hasattr(data, key)]
        frames, self.side = self.coordinate_information(frames, sides=data.side_information, logger=None)
        self.folds = [frames]
        if data.strategy != "fixed":
            count = config.splitting["test_splitting"]["folds"]
            fold = np.arange(len(frames[0])) % count
            self.folds = [[frames[0][fold != at], frames[0][fold == at]] for at in range(count)]

    def coordinate_information(self, frames, sides, logger):
        """Drops the items that have no file."""
        items, namespaces = set(pd.concat(frames).itemId), SimpleNamespace()
        for side in sides:
            loader = getattr(loaders, side.dataloader)(set(), items, side, logger)
            items = loader.items
            setattr(namespaces, side.dataloader, loader.create_namespace())
        return [frame[frame.itemId.isin(items)] for frame in frames], namespaces

    def generate_dataobjects(self):
        return [[DataSet(frames, self.side)] for frames in self.folds]


class DataSet:
    def __init__(self, frames, side):
        self.side_information = side  # shared between folds
        users, self.users = pd.factorize(frames[0].userId)
        items, public = pd.factorize(frames[0].itemId)  # not in the order of the ids
        self.private_items = dict(enumerate(public))
        self.public_items = {item: index for index, item in enumerate(public)}
        self.num_items = len(public)
        self.sp_i_train = sp.csr_matrix((np.ones(len(users)), (users, items)))
        self.test = frames[-1]
        if len(frames) == 3:
            self.val_dict = frames[1]
