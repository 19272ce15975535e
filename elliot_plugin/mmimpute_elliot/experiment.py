"""The places where an imputed run touches Elliot, and the state that they share."""

from __future__ import annotations

import copy
import logging
import sys
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence

from mmimpute import ImputationError, Settings
from mmimpute_adapters.hosts import Run, Scores
from mmimpute_adapters.hosts.config_line import KEY
from mmimpute_adapters.hosts.patching import require, wrap, wrapped

from .folds import Folds
from .naming import model_name


class Experiment:
    # Elliot's result handler is given no config to find its experiment by.
    running: Experiment | None = None

    def __init__(self, namespace: Any, sweep: Sequence[Settings]) -> None:
        base = namespace.base_namespace
        if base.config_test or base.data_config.dataloader != "DataSetLoader":
            raise ImputationError(
                "Imputation needs Elliot's DataSetLoader and real data. Remove config_test and "
                "data_config.dataloader, and list the features under side_information."
            )
        logger = logging.getLogger("__main__")
        self._run = Run(sweep, logger, Path(base.path_output_rec_performance), Path(str(base.dataset)).name)
        self.folds = Folds(base, Path(namespace.config_file.name).parent, self._run)
        # What the model in training is called and validated by, and whether it has a validation split.
        self._trained = "", "", 0, False

        for module, name, method, wrapper in _HOOKS:
            wrap(require("Elliot", f"elliot.{module}", name, method), method, wrapper)

    def models(self, configured: Iterator[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
        """Each model once for each setting, so that Elliot gives each its own search and result row."""
        # Hyperopt draws from one generator for the whole run. Each setting meets it as a solo run would.
        search = getattr(sys.modules.get("elliot.run"), "_rstate", None)
        Experiment.running = self
        try:
            for key, params in configured:
                state = search and search.get_state()
                for settings in self._run.sweep:
                    if search:
                        search.set_state(state)
                    self.folds.settings = settings
                    # A model with lists comes as (parameters, search space, ...). Training writes to the first.
                    own = copy.deepcopy(params[0] if isinstance(params, tuple) else params)
                    setattr(own, KEY, str(settings))
                    yield key, (own, *params[1:]) if isinstance(params, tuple) else own
            self._run.close()
        finally:
            Experiment.running = None
            self.folds.close()

    def model_class(self, model: Any) -> type:
        """`model`, given each fold's features as it is built, under a name that tells the settings apart."""
        settings = self.folds.settings

        def build(original: Callable[..., None], instance: Any, data: Any, *args: Any, **kwargs: Any) -> None:
            self.folds.attach_features(data)
            original(instance, data, *args, **kwargs)
            self._trained = (
                model.__name__,
                instance._validation_metric,
                instance._validation_k,
                hasattr(data, "val_dict"),
            )

        members = {
            "__init__": wrapped(model.__init__, build),
            "name": property(lambda instance: model_name(model.name.fget(instance), settings)),
            # Elliot finds a model's logger by its module and class name.
            "__module__": model.__module__,
        }
        return type(model)(model.__name__, (model,), members)

    def record(self, result: dict[str, Any]) -> None:
        model, metric, cutoff, validated = self._trained
        # Without a validation split, Elliot's "validation" results are the test results.
        valid, test = (
            Scores({f"{name}@{k}": value for k, values in result[key].items() for name, value in values.items()})
            for key in ("val_results", "test_results")
        )
        recorder = self._run.recorder(self.folds.settings, fold=self.folds.fold)
        recorder.record(model, {}, f"{metric}@{cutoff}", valid if validated else None, test)


def _choose_items(original: Callable[..., Any], loader: Any, frames: Any, sides: Any = (), logger: Any = None) -> Any:
    """`coordinate_information` drops items without files, before any split. Hold the features back from it."""
    if hasattr(loader.config, "mmimpute"):
        frames, sides = loader.config.mmimpute.folds.choose(frames, sides)
    return original(loader, frames, sides=sides, logger=logger)


def _keep_data(original: Callable[..., Any], loader: Any) -> Any:
    """`generate_dataobjects` makes the folds: only now are there training sets to impute from."""
    data = original(loader)
    if hasattr(loader.config, "mmimpute"):
        loader.config.mmimpute.folds.keep(type(loader), data)
    return data


def _each_setting(original: Callable[..., Any], namespace: Any) -> Any:
    """`fill_model` yields the models to train."""
    experiment = getattr(namespace.base_namespace, "mmimpute", None)
    return experiment.models(original(namespace)) if experiment else original(namespace)


def _swap_data(
    original: Callable[..., None], coordinator: Any, data: Any, base: Any, params: Any, model: Any, fold: int
) -> None:
    """`ModelCoordinator` is given one test fold's data and the class to train on it."""
    if hasattr(base, "mmimpute"):
        data, model = base.mmimpute.folds.data()[fold], base.mmimpute.model_class(model)
    original(coordinator, data, base, params, model, fold)


def _record(original: Callable[..., None], handler: Any, **result: Any) -> None:
    """`add_oneshot_recommender` receives each model's result row."""
    if Experiment.running:
        Experiment.running.record(result)
    original(handler, **result)


_HOOKS: list[tuple[str, str, str, Callable[..., Any]]] = [
    ("dataset.dataset", "DataSetLoader", "coordinate_information", _choose_items),
    ("dataset.dataset", "DataSetLoader", "generate_dataobjects", _keep_data),
    ("namespace.namespace_model", "NameSpaceModel", "fill_model", _each_setting),
    ("hyperoptimization", "ModelCoordinator", "__init__", _swap_data),
    ("result_handler.result_handler", "ResultHandler", "add_oneshot_recommender", _record),
]
