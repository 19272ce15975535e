"""The top-K lists behind the scores that `Trainer.fit` returns, which are those of the epoch that validation chose."""

from __future__ import annotations

from typing import Any, Callable, Mapping, NamedTuple

import numpy as np

from mmimpute_adapters.hosts import Scores


class _Evaluation(NamedTuple):
    metrics: Mapping[str, float]
    batches: list[Any]  # tensors of shape (users, K)
    loader: Any


class Evaluations:
    """The evaluations of one training. Only references are kept, so an epoch takes no longer."""

    def __init__(self, trainer: Any) -> None:
        self._trainer = trainer
        self._kept: list[_Evaluation] = []

    def evaluate(self, original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """Wraps `TopKEvaluator.evaluate`, which turns the lists into the metrics."""
        metrics = original(*args, **kwargs)
        # The trainer holds on to the metrics of its best epoch, and has yet to choose among the last two.
        held = set(map(id, vars(self._trainer).values()))
        self._kept[:-2] = [each for each in self._kept[:-2] if id(each.metrics) in held]
        given = [*args, *kwargs.values()]
        batches = next((each for each in given if isinstance(each, list)), None)
        loader = next((each for each in given if hasattr(each, "get_eval_items")), None)
        if batches and loader is not None:
            self._kept.append(_Evaluation(metrics, batches, loader))
        return metrics

    def scores(self, metrics: Mapping[str, float] | None) -> Scores | None:
        """One split's `metrics` with their lists. There are none if a NaN loss ended training before any evaluation."""
        if not metrics:
            return None
        for each in self._kept:
            if each.metrics is metrics:
                top_k = np.concatenate([batch.cpu() if hasattr(batch, "cpu") else batch for batch in each.batches])
                return Scores(metrics, top_k, each.loader.get_eval_items())
        return Scores(metrics)
