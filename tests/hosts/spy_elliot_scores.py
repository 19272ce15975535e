"""Run in the host's interpreter: saves the model's score for every user and item, each time that it is evaluated."""

import importlib
import os
import sys

import numpy as np

sys.path.insert(0, os.getcwd())
run_experiment = importlib.import_module("elliot.run").run_experiment
recommender = importlib.import_module("elliot.recommender")
owner = next(each for each in recommender.ProxyRecommender.__mro__ if "process_protocol" in vars(each))
config, folder = sys.argv[1:]
blocks = []


def process_protocol(self, k, predictions, offset, stop, original=owner.process_protocol):
    data = self._data
    blocks.append(np.array(predictions.detach() if hasattr(predictions, "detach") else predictions))
    if stop == len(data.private_users):
        users, items = ([int(ids[at]) for at in range(len(ids))] for ids in (data.private_users, data.private_items))
        path = os.path.join(folder, f"{len(self._results):03}.npz")
        np.savez(path, scores=np.vstack(blocks), users=users, items=items)
        blocks.clear()
    return original(self, k, predictions, offset, stop)


owner.process_protocol = process_protocol
run_experiment(config)
