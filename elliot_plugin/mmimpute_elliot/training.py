"""One training of a model: it is given its features, checked, and recorded when it ends."""

from __future__ import annotations

from typing import Any, Callable, Mapping

from mmimpute import Settings
from mmimpute_adapters.hosts import KEY, Scores, check_rows, wrap, wrapped

from .features import Features
from .naming import model_name
from .splits import Splits

DEFAULT_SEED = 42
# Among a model's parameters, those that are no part of its grid point. Elliot adds the last two as it trains.
_NOT_HYPER = ("seed", "meta", KEY, "name", "best_iteration")
_ADVICE = "Turn off the model's own masking or filling of features, or train it without the imputation line."

# For each user, the recommended items with their scores, best first.
TopK = Mapping[Any, Any]


def imputed_model(model: Any, settings: Settings, splits: Splits, features: Features) -> type:
    """A subclass of `model` that trains on the features of `settings`, under a name that tells the settings apart."""

    def build(original: Callable[..., None], instance: Any, data: Any, config: Any, params: Any, **more: Any) -> None:
        fold, seed = splits.fold_of(data), int(getattr(params, "seed", DEFAULT_SEED))
        overlay = features.attach(fold, settings, seed)
        original(instance, data, config, params, **more)
        instance.mmimpute = overlay, features.recorder(fold, settings, seed)

    def train(original: Callable[..., Any], instance: Any) -> Any:
        overlay, recorder = instance.mmimpute
        if settings.fills:
            # Elliot's models keep their network, and with it their features, in `_model`.
            check_rows(getattr(instance, "_model", None), model.__name__, overlay.result_in_model_order(), _ADVICE)
        best = _BestEpoch(instance)
        wrap(instance.evaluator, "eval", best.evaluate)
        try:
            returned = original(instance)
        finally:
            del instance.evaluator.eval
        if settings.fills and not overlay.was_read():
            features.run.logger.warning(
                "mmimpute: %s read none of the features under side_information, so imputing them changed nothing.",
                model.__name__,
            )
        hyper = {key: value for key, value in vars(instance._params).items() if key not in _NOT_HYPER}
        valid_metric = f"{instance._validation_metric}@{instance._validation_k}"
        recorder.record(model.__name__, hyper, valid_metric, *best.scores())
        return returned

    members = {
        "__init__": wrapped(model.__init__, build),
        "train": wrapped(model.train, train),
        "name": property(lambda instance: model_name(model.name.fget(instance), settings)),
        # Elliot finds a model's logger by its module and class name.
        "__module__": model.__module__,
    }
    return type(model)(model.__name__, (model,), members)


class _BestEpoch:
    """Keeps the top-K lists of the epoch that Elliot will report, which is the best on validation."""

    def __init__(self, model: Any) -> None:
        self._model = model
        # The results and the lists of the best epoch so far, and of the latest.
        self._candidates: list[tuple[Any, tuple[TopK, TopK]]] = []

    def evaluate(self, original: Callable[..., Any], lists: tuple[TopK, TopK]) -> Any:
        """Every epoch's validation and test lists pass through the evaluator's `eval`."""
        if self._model._results:
            # Not `get_results`, in which the adversarial models also write a file.
            best = self._model._results[self._model.get_best_arg()]
            self._candidates = [(results, lists) for results, lists in self._candidates if results is best]
        results = original(lists)
        self._candidates.append((results, lists))
        return results

    def scores(self) -> tuple[Scores | None, Scores]:
        """The validation and the test scores."""
        results, data = self._model.get_results(), self._model._data
        valid_lists, test_lists = next((lists for each, lists in self._candidates if each is results), ({}, {}))
        threshold = data.config.evaluation.relevance_threshold
        test = _scores(results, "test_results", test_lists, data.test_dict, threshold)
        if not getattr(data, "val_dict", None):
            # Without a validation split, Elliot's "validation" results are the test results.
            return None, test
        return _scores(results, "val_results", valid_lists, data.val_dict, threshold), test


def _scores(
    results: Mapping[int, Any], split: str, lists: TopK, ratings: Mapping[Any, Any], threshold: float
) -> Scores:
    """One split's scores. `ratings` holds each user's held-out items, which are relevant from `threshold` up."""
    metrics = {f"{name}@{k}": value for k, at_k in results.items() for name, value in at_k[split].items()}
    users = [user for user in lists if ratings.get(user)]
    if not users:
        return Scores(metrics)
    top_k = [[item for item, _ in lists[user][: max(results)]] for user in users]
    # The gains are those of Elliot's nDCG.
    gains = [
        {item: 2 ** (rating - threshold + 1) - 1 for item, rating in ratings[user].items() if rating >= threshold}
        for user in users
    ]
    return Scores(metrics, top_k, gains)
