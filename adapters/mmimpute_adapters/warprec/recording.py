"""Following WarpRec's evaluations, in whichever process they run, and recording each training.

In a search, WarpRec validates every grid point and tests only the best. So validation and test scores are recorded
apart, each where it is measured.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable, Mapping

import numpy as np
import ray
import torch
from warprec.recommenders.base_recommender import IterativeRecommender

from mmimpute import ImputationError, Result, Settings

from ..hosts import Recorder, Scores, check_rows, require, wrap
from . import log  # noqa: F401 - The recorders write to this log, in whichever process they are unpickled.

_ADVICE = "Turn off the model's own masking or filling of features, or train it without the imputation line."


@dataclass(frozen=True)
class Filled:
    """What a data set carries from being filled to being evaluated on.

    Attributes
    ----------
    split : str
        `valid` or `test`: which interactions it holds out.
    is_cross_validated : bool
        Whether the experiment has validation folds.
    valid_metric : str
    recorders : mapping of str to Recorder
        One for each model, since each has a seed of its own.
    missing : mapping of str to boolean array of shape (items,)
        The rows that were filled in each modality. It is empty under `none` and `drop`.
    """

    split: str
    is_cross_validated: bool
    valid_metric: str
    recorders: Mapping[str, Recorder]
    missing: Mapping[str, np.ndarray]

    def record(self, model: Any, scores: Scores) -> None:
        name, hyper = type(model).__name__, model.get_params()
        if self.is_cross_validated:
            # The best grid point is trained again for as many epochs as its folds needed. It is still that point.
            hyper.pop("epochs", None)
        valid, test = (scores, None) if self.split == "valid" else (None, scores)
        self.recorders[name].record(name, hyper, self.valid_metric, valid, test)


class _Evaluation:
    """One pass over the users. It poses as one more metric, and so is shown each batch's top-K lists."""

    def __init__(self, k: int) -> None:
        self._k = k
        self._top_k: list[np.ndarray] = []
        # For each batch: how many items each user holds out, and those items with their ratings.
        self._held_out: list[list[np.ndarray]] = []
        self.results: Mapping[int, Mapping[str, Any]] = {}

    def reset(self) -> None:
        """There is nothing yet to forget."""

    def to(self, device: str) -> None:
        """The lists stay on the CPU."""

    def update(self, predictions: Any, ground: Any, item_indices: Any, **blocks: Any) -> None:
        top_k = blocks.get(f"top_{self._k}_indices")
        if top_k is None:  # No metric ranks items.
            return
        users, items = torch.nonzero(ground > 0, as_tuple=True)
        ratings, counts = ground[users, items], torch.bincount(users, minlength=len(ground))
        if item_indices is not None:
            # Sampled evaluation ranks each user's own candidates.
            top_k, items = item_indices.gather(1, top_k), item_indices[users, items]
        self._top_k.append(top_k[counts > 0].cpu().numpy())
        self._held_out.append([each.cpu().numpy() for each in (counts[counts > 0], items, ratings)])

    def scores(self, dataset: Any) -> Scores:
        """WarpRec's metrics, and the lists by item id."""
        metrics = {
            f"{name}@{k}": float(torch.as_tensor(value).nanmean())
            for k, at_k in self.results.items()
            for name, value in at_k.items()
        }
        if not self._top_k:
            return Scores(metrics)
        id_of = dataset.get_inverse_mappings()[1]
        # One index more pads the candidates of sampled evaluation.
        ids = np.array([*map(id_of.get, range(len(id_of))), "padding"], object)
        counts, items, ratings = map(np.concatenate, zip(*self._held_out))
        # The gains are those of WarpRec's nDCG.
        pairs = list(zip(ids[items], (2.0 ** (ratings + 1) - 1).tolist()))
        ends = np.cumsum(counts).tolist()
        held_out = [dict(pairs[start:end]) for start, end in zip([0, *ends], ends)]
        return Scores(metrics, ids[np.vstack(self._top_k)], held_out)


def _evaluate(original: Callable[..., None], evaluator: Any, *args: Any, **given: Any) -> None:
    """`Evaluator.evaluate` is verbose only in the final evaluation of a trained model."""
    filled = getattr(given.get("dataset"), "mmimpute", None)
    if filled is None or (filled.split == "test" and not given.get("verbose")):
        return original(evaluator, *args, **given)

    k = max(evaluator.k_values)
    evaluation = _Evaluation(k)
    evaluator.metrics[k].append(evaluation)
    try:
        original(evaluator, *args, **given)
    finally:
        evaluator.metrics[k].pop()
    evaluation.results = evaluator.compute_results()
    if filled.split == "valid" and isinstance(given["model"], IterativeRecommender):
        evaluator.mmimpute_latest = evaluation
    else:
        filled.record(given["model"], evaluation.scores(given["dataset"]))
    return None


def _check_rows(original: Callable[..., None], callback: Any, trainer: Any, model: Any, stage: str) -> None:
    """`setup` comes before the first training step."""
    filled = getattr(callback.dataset, "mmimpute", None)
    if filled and filled.missing:
        features = {name: callback.dataset.multimodal.get(name)[:-1].numpy() for name in filled.missing}
        rows = range(callback.dataset.multimodal.n_items)
        # The features as WarpRec normalised them. Any setting that fills will do, and the user's does not pickle.
        result = Result(features, dict(filled.missing), {}, Settings("truth"), np.ones(len(rows), bool), {}, rows, {})
        try:
            check_rows(model, type(model).__name__, result, _ADVICE)
        except ImputationError as error:
            if ray.is_initialized():
                # WarpRec then reports the trial as failed, with this message. To exit would lose the message.
                raise RuntimeError(f"mmimpute: {error}") from error
            raise
    original(callback, trainer, model, stage)


def _keep_best_epoch(original: Callable[..., None], callback: Any, *args: Any) -> None:
    """`on_validation_epoch_end` evaluates, and keeps the best validation score so far."""
    best_before = callback.absolute_best_score
    original(callback, *args)
    if callback.absolute_best_score != best_before:
        callback.mmimpute_best = getattr(callback.evaluator, "mmimpute_latest", None)


def _record_best_epoch(original: Callable[..., None], callback: Any, trainer: Any, model: Any) -> None:
    """`on_fit_end`: one grid point has finished on one validation set."""
    original(callback, trainer, model)
    best = getattr(callback, "mmimpute_best", None)
    if best and trainer.is_global_zero:
        callback.dataset.mmimpute.record(model, best.scores(callback.dataset))


# On import, because a Ray worker imports this module only as it unpickles a filled data set.
wrap(require("WarpRec", "warprec.evaluation", "Evaluator", "evaluate"), "evaluate", _evaluate)
_CALLBACK = require("WarpRec", "warprec.recommenders.callbacks", "WarpRecLightningIntegrationCallback", "setup")
wrap(_CALLBACK, "setup", _check_rows)
wrap(_CALLBACK, "on_validation_epoch_end", _keep_best_epoch)
wrap(_CALLBACK, "on_fit_end", _record_best_epoch)
