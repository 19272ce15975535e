"""Run in the host's interpreter: saves each fold's training pairs, and the vector a model gets for each item.

The vectors are taken where models take them: from the samplers upstream, and from the loaders in the forks.
"""

import importlib
import os
import pickle
import sys

import numpy as np

sys.path.insert(0, os.getcwd())
run_experiment = importlib.import_module("elliot.run").run_experiment
loaders = importlib.import_module("elliot.dataset.modular_loaders.loaders")
coordinator = importlib.import_module("elliot.hyperoptimization").ModelCoordinator
records, private = [], {}


def saw(source, indices, vectors):
    seen = records[-1]["seen"].setdefault(source, {})
    for index, vector in zip(np.atleast_1d(indices), vectors):
        item = private[int(index)]
        item = item if isinstance(item, str) else int(item)
        vector = np.ravel(vector)
        if not np.array_equal(seen.setdefault(item, vector), vector):
            records[-1]["inconsistent"].append(item)


def watch(owner, method, observe):
    original = getattr(owner, method, None)

    def watched(self, *args):
        value = original(self, *args)
        observe(type(self).__name__, value)
        return value

    if original and not hasattr(original, "watched"):
        watched.watched = True
        setattr(owner, method, watched)


def from_sampler(_, value):
    if np.ndim(value[-2]):  # ACF: a user's items and their feature maps
        saw("sampler", value[-2], value[-1])
    elif len(value) == 5:
        saw("sampler", [value[1], value[3]], [value[2], value[4]])
    else:
        saw("sampler", value[0], [value[2]])


class Spying(list):
    """The folds of one model, noting each as its turn comes."""

    def __iter__(self):
        for data in super().__iter__():
            private.clear()
            private.update(data.private_items)
            users, items = data.sp_i_train.nonzero()
            pairs = (
                users.tolist(),
                [private[item] if isinstance(private[item], str) else int(private[item]) for item in items],
            )
            records.append({"pairs": pairs, "seen": {}, "inconsistent": []})
            yield data


def single(self, original=coordinator.single):
    self.data_objs = Spying(self.data_objs)
    return original(self)


coordinator.single = single
for name in ("VisualAttribute", "TextualAttribute", "AudioAttribute"):
    watch(getattr(loaders, name, None), "get_all_features", lambda kind, rows: saw(kind, range(len(rows)), rows))
if not os.path.isdir("external/models/freedom"):
    importlib.import_module("elliot.recommender")
for name, module in list(sys.modules.items()):
    if "pairwise_pipeline_sampler" in name:
        for method in ("read_features_triple", "read_features", "read_features_eval"):
            watch(module.Sampler, method, from_sampler)

run_experiment(sys.argv[1])
for record in records:
    # Plain lists, since the tests may run another NumPy.
    record["seen"] = {source: {k: v.tolist() for k, v in seen.items()} for source, seen in record["seen"].items()}
with open(sys.argv[2], "wb") as file:
    pickle.dump(records, file, protocol=4)
