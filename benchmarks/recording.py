"""What recording adds to one training in real MMRec: the CPU time in our code, as a share of the whole training's.

Run it with MMRec's interpreter, in MMRec's src folder, on a data set whose config has the imputation line:

    python recording.py VBPR office --epochs 5

The difference between two runs would be noise, so our functions are timed inside one run.
"""

import argparse
import functools
import importlib
import os
import sys
import time
from collections import Counter

from mmimpute_adapters.hosts import Recorder, Run
from mmimpute_mmrec.evaluations import Evaluations

seconds = Counter()


def clock(owner, name, account):
    function = getattr(owner, name)

    @functools.wraps(function)
    def call(*args, **kwargs):
        began = time.process_time()
        try:
            return function(*args, **kwargs)
        finally:
            seconds[account] += time.process_time() - began

    setattr(owner, name, call)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("dataset")
    parser.add_argument("--epochs", type=int, default=5)
    args = parser.parse_args()
    sys.path.insert(0, os.getcwd())
    clock(importlib.import_module("common.trainer").Trainer, "fit", "training")
    clock(importlib.import_module("utils.topk_evaluator").TopKEvaluator, "evaluate", "host's evaluator")
    clock(Evaluations, "evaluate", "wrapped evaluator")
    for owner, name in [(Evaluations, "scores"), (Run, "recorder"), (Recorder, "record"), (Run, "close")]:
        clock(owner, name, "recording")
    importlib.import_module("utils.quick_start").quick_start(args.model, args.dataset, {"epochs": args.epochs})
    ours = seconds["recording"] + seconds["wrapped evaluator"] - seconds["host's evaluator"]
    print(
        f"Recording took {ours:.3f} s, or {ours / seconds['training']:.2%} of {seconds['training']:.1f} s of training."
    )


if __name__ == "__main__":
    main()
