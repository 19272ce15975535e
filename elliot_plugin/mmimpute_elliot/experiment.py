"""The places where an imputed run touches Elliot, and the state that they share."""

from __future__ import annotations

import logging
import sys
from pathlib import Path
from typing import Any, Callable, Iterator, Mapping, Sequence

from mmimpute import ImputationError, Settings
from mmimpute.toolkit import Action
from mmimpute_adapters.hosts import KEY, Run, require, wrap

from .features import Features
from .paired_tests import compare_within_test_sets, fingerprint, mark_test_set
from .saving import Saver
from .splits import Splits
from .training import DEFAULT_SEED, imputed_model


class Experiment:
    """One start of Elliot with the line.

    Parameters
    ----------
    base : SimpleNamespace
        Elliot's reading of the config.
    config : mapping
        What stands under `experiment:`.
    folder : Path
        The config's folder.
    sweep : sequence of Settings
    """

    def __init__(self, base: Any, config: Mapping[str, Any], folder: Path, sweep: Sequence[Settings]) -> None:
        if base.config_test or base.data_config.dataloader != "DataSetLoader":
            raise ImputationError(
                "Imputation needs Elliot's DataSetLoader and real data. Remove config_test and "
                "data_config.dataloader, and list the features under side_information."
            )
        sweep = [_with_seed_for_drop(settings, config.get("models") or {}) for settings in sweep]
        self._run = Run(sweep, logging.getLogger("__main__"), Path(base.path_output_rec_performance), str(base.dataset))
        self._features = Features(base, folder, self._run, Saver(base, config))
        self.splits = Splits(base, self._features, self._run)
        # The setting of the model whose turn it is. A model that only reads recommendations from a file has none.
        self._settings: Settings | None = None

        for module, name, method, wrapper in _HOOKS:
            wrap(require("Elliot", f"elliot.{module}", name, method), method, wrapper)

    def models(self, configured: Callable[[], Iterator[tuple[str, Any]]]) -> Iterator[tuple[str, Any]]:
        """All of the `configured` models once for each setting, which Elliot then trains as in a run of its own."""
        sweep = self._run.sweep
        # Hyperopt draws from one generator for the whole run. Each setting meets it as a solo run would.
        search = getattr(sys.modules.get("elliot.run"), "_rstate", None)
        search_state = search and search.get_state()
        # No setting changes the recommendations in a file. They are scored once, on all the items if possible.
        scores_files = max(range(len(sweep)), key=lambda turn: (sweep[turn].fills, turn))
        try:
            for turn, settings in enumerate(sweep):
                if search:
                    search.set_state(search_state)
                self.splits.prepare(turn)
                for key, params in configured():
                    self._settings = None if _reads_file(key) else settings
                    if self._settings:
                        # A model with lists comes as (parameters, search space, ...).
                        setattr(params[0] if isinstance(params, tuple) else params, KEY, str(settings))
                    if self._settings or turn == scores_files:
                        yield key, params
                        _close_log(key)
            self._run.close()
            if len(self.splits.test_folds) > 1 and len(sweep) > 1:
                self._run.logger.warning(
                    "mmimpute: Elliot's own table shows only the best test fold of each row, which may differ "
                    "between rows. Compare the settings in the table above, which averages over all folds."
                )
        finally:
            self._features.close()

    def model_class(self, model: type) -> type:
        """The class that Elliot is to train in place of `model`."""
        if self._settings is None:
            return model
        return imputed_model(model, self._settings, self.splits, self._features)


def _reads_file(key: str) -> bool:
    return key.endswith("ProxyRecommender")


def _close_log(key: str) -> None:
    """Elliot adds handlers to a model's logger at each turn, and so would repeat every line once for each setting."""
    logger = logging.getLogger(key)
    for handler in list(logger.handlers):
        logger.removeHandler(handler)
        logging.getLogger("EarlyStopping").removeHandler(handler)
        handler.close()


def _with_seed_for_drop(settings: Settings, models: Mapping[str, Any]) -> Settings:
    """`drop` removes items before any model is built, so with `seed: host` all the models must have one seed."""
    if settings.action is not Action.DROP or isinstance(settings.seed, int):
        return settings
    trained = [params for key, params in models.items() if not _reads_file(key) and key != "RecommendationFolder"]
    seeds = [params.get("seed", DEFAULT_SEED) for params in trained] or [DEFAULT_SEED]
    if all(isinstance(seed, int) and seed == seeds[0] for seed in seeds):
        return settings.with_training_seed(seeds[0])
    if not settings.simulate:
        return settings.without("seed")
    raise ImputationError(
        "'drop' removes items before the data is split, so 'seed: host' cannot follow several training seeds. "
        "Give all the models one seed, and start one run for each seed."
    )


def _choose_items(original: Callable[..., Any], loader: Any, frames: Any, sides: Any = (), logger: Any = None) -> Any:
    """`coordinate_information` drops items without files, before any split. Hold the features back from it."""
    if hasattr(loader.config, "mmimpute"):
        frames, sides = loader.config.mmimpute.splits.choose(frames, sides)
    return original(loader, frames, sides=sides, logger=logger)


def _make_folds(original: Callable[..., Any], loader: Any) -> Any:
    """`generate_dataobjects` makes the folds: only now are there training sets to impute from."""
    if hasattr(loader.config, "mmimpute"):
        return loader.config.mmimpute.splits.make_folds(loader, original)
    return original(loader)


def _each_setting(original: Callable[..., Any], namespace: Any) -> Any:
    """`fill_model` yields the models to train."""
    experiment = getattr(namespace.base_namespace, "mmimpute", None)
    return experiment.models(lambda: original(namespace)) if experiment else original(namespace)


def _swap_data(
    original: Callable[..., None], coordinator: Any, data: Any, base: Any, params: Any, model: Any, test_fold: int
) -> None:
    """`ModelCoordinator` is given one test fold's data and the class to train on it."""
    if hasattr(base, "mmimpute"):
        data, model = base.mmimpute.splits.test_folds[test_fold], base.mmimpute.model_class(model)
        coordinator.mmimpute_test_set = fingerprint(data[0].test_dict)
    original(coordinator, data, base, params, model, test_fold)


_HOOKS: list[tuple[str, str, str, Callable[..., Any]]] = [
    ("dataset.dataset", "DataSetLoader", "coordinate_information", _choose_items),
    ("dataset.dataset", "DataSetLoader", "generate_dataobjects", _make_folds),
    ("namespace.namespace_model", "NameSpaceModel", "fill_model", _each_setting),
    ("hyperoptimization", "ModelCoordinator", "__init__", _swap_data),
    ("hyperoptimization", "ModelCoordinator", "single", mark_test_set),
    ("hyperoptimization", "ModelCoordinator", "objective", mark_test_set),
    ("result_handler.result_handler", "ResultHandler", "save_best_statistical_results", compare_within_test_sets),
]
