"""Run in the host's interpreter, in place of main.py: saves all users' scores at the best validation epoch."""

import os
import sys

import numpy as np

sys.path.insert(0, os.getcwd())
from common.trainer import Trainer
from utils.quick_start import quick_start

evaluate, calls = Trainer.evaluate, []


def all_scores(model):
    if hasattr(model, "scores"):  # the stand-in
        return model.scores
    import torch

    return model.full_sort_predict([torch.arange(model.n_users)]).detach().numpy()


def evaluate_and_save(trainer, *args, **kwargs):
    metrics = evaluate(trainer, *args, **kwargs)
    calls.append(metrics["recall@20"])
    validations = calls[::2]
    if len(calls) % 2 and validations[-1] > max(validations[:-1], default=-1):
        np.savez(sys.argv[3], scores=all_scores(trainer.model), epoch=len(validations))
    return metrics


Trainer.evaluate = evaluate_and_save
quick_start(sys.argv[1], sys.argv[2], {})
