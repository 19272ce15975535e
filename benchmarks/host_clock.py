"""Run by interfaces.py in a host's interpreter: start the host, train nothing, and print our hooks' seconds.

A host's own loading varies by more than imputation takes, so the difference of two runs would be noise.
"""

import functools
import importlib
import json
import os
import sys
import time

from mmimpute_adapters import hosts
from mmimpute_adapters.hosts import patching

sys.path.insert(0, os.getcwd())
# Our seconds up to each model's training, and last those of cleaning up.
spent, since, wrapped = [0.0], [None], patching.wrapped


def switch(ours):
    """Start or stop the clock, and return whether it ran."""
    now, ran = time.perf_counter(), since[0] is not None
    spent[-1] += now - since[0] if ran else 0
    since[0] = now if ours else None
    return ran


def clocked(function, ours):
    @functools.wraps(function)
    def call(*args, **kwargs):
        before = switch(ours)
        try:
            return function(*args, **kwargs)
        finally:
            switch(before)

    return call


def fit(trainer, *args, **kwargs):
    spent.append(0.0)
    return 0, trainer.best_valid_result, trainer.best_valid_result


def single(coordinator):
    for data in coordinator.data_objs:
        model = coordinator.model_class(data=data, config=coordinator.base, params=coordinator.params)
        spent.append(0.0)
    os.sync()  # as during real training: flushed files take longer to remove
    results = dict.fromkeys(["val_results", "test_results"], {20: {"Recall": 0.0}})  # noqa: RUF024
    return {"loss": 0, "name": model.name, "params": model.get_params(), **results}


hosts.wrapped = patching.wrapped = lambda original, wrapper: clocked(wrapped(clocked(original, False), wrapper), True)
if sys.argv[1] == "mmrec":
    importlib.import_module("common.trainer").Trainer.fit = fit
    importlib.import_module("utils.quick_start").quick_start("VBPR", "shop", {})
else:
    importlib.import_module("elliot.hyperoptimization").ModelCoordinator.single = single
    start = importlib.import_module("elliot.run").run_experiment
    # Each setting's folds are copied, and the overlays removed, from a generator that is outside any hook.
    splits = clocked(importlib.import_module, True)("mmimpute_elliot.splits").Splits
    splits.prepare = clocked(splits.prepare, True)
    scratch = clocked(importlib.import_module, True)("mmimpute_adapters.files.scratch")
    scratch.remove = clocked(scratch.remove, True)
    start(sys.argv[2])
print(f"SECONDS {json.dumps(spent)} END")
