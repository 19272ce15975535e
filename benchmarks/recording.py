"""What recording adds to one training in real MMRec: the CPU time in our code, as a share of the whole training's.

Run it with MMRec's interpreter, in MMRec's src folder, on a data set whose config has the imputation line:

    python recording.py VBPR office --epochs 5

The difference between two runs would be noise, so our functions are timed inside one run.
"""

import argparse
import importlib
import os
import sys

from cpu_clock import clock, spent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("dataset")
    parser.add_argument("--epochs", type=int, default=5)
    args = parser.parse_args()
    sys.path.insert(0, os.getcwd())
    clock("training", "common.trainer", "Trainer.fit")
    clock("host's evaluator", "utils.topk_evaluator", "TopKEvaluator.evaluate")
    clock("wrapped evaluator", "mmimpute_mmrec.evaluations", "Evaluations.evaluate")
    clock("recording", "mmimpute_mmrec.evaluations", "Evaluations.scores")
    clock("recording", "mmimpute_adapters.hosts", "Run.recorder", "Recorder.record", "Run.close")
    importlib.import_module("utils.quick_start").quick_start(args.model, args.dataset, {"epochs": args.epochs})
    ours = spent["recording"] + spent["wrapped evaluator"] - spent["host's evaluator"]
    print(f"Recording took {ours:.3f} s, or {ours / spent['training']:.2%} of {spent['training']:.1f} s of training.")


if __name__ == "__main__":
    main()
