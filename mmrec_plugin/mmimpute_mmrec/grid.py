"""Imputation as the outermost axis of MMRec's own grid search."""

from __future__ import annotations

import logging
import os
from pathlib import Path
from typing import Any, Callable, Sequence

from mmimpute import ImputationError, Settings
from mmimpute.toolkit import Action
from mmimpute_adapters.hosts import Run, Scores
from mmimpute_adapters.hosts.config_line import KEY
from mmimpute_adapters.hosts.patching import moved, require, wrap
from mmimpute_adapters.results import slug

from .dropping import refuse_side_files, reload_loader
from .overlay import Overlay

# Where MMRec and its forks save recommendations and weights.
_OUTPUT_KEYS = ("recommend_topk", "checkpoint_dir")


class Grid:
    def __init__(self, config: Any, sweep: Sequence[Settings]) -> None:
        self._config = config
        self._overlay = Overlay(config)
        for settings in sweep:
            settings.check(self._overlay.features)
        self._run = Run(sweep, logging.getLogger(), Path("log").resolve(), config["dataset"], config["model"])
        self._outputs = {key: config[key] for key in _OUTPUT_KEYS if config[key] and len(sweep) > 1}
        self._settings: Settings | None = None
        # The splits to train on, once a `drop` has made MMRec's own loaders unfit.
        self._splits: list[Any] = []

        config[KEY] = list(sweep)
        # Outermost, so that each setting is imputed once and its graph caches serve its other points.
        config["hyper_parameters"] = [KEY, *(key for key in config["hyper_parameters"] if key.lower() != KEY)]

        package = type(config).__module__.rpartition(".")[0]
        base = require("MMRec", "common.abstract_recommender", "GeneralRecommender", "pre_epoch_processing")
        if not hasattr(base.__init__, "mmimpute_wrapper"):
            moved("MMRec", "GeneralRecommender.__init__ that the start-up hook reached")
        loader = require("MMRec", f"{package}.dataloader", "TrainDataLoader", "pretrain_setup")
        wrap(loader, "pretrain_setup", _start_point)
        wrap(require("MMRec", "common.trainer", "Trainer", "fit"), "fit", _fit)

    def start_point(self, loader: Any) -> None:
        """Point the config at the current setting's overlay."""
        point = self._config[KEY]
        if isinstance(point, list) and len(point) > 1:
            raise ImputationError("A sweep needs MMRec's grid in quick_start. Run that, or give one setting.")
        settings = point[0] if isinstance(point, list) else point
        if settings != self._settings:
            self._overlay.build(self._run, settings, loader.dataset)
            self._settings = settings
            if settings.action is Action.DROP or self._splits:
                self._splits = type(loader.dataset)(self._config).split()
                reload_loader(loader, self._splits[0])
            for key, folder in self._outputs.items():
                self._config[key] = os.path.join(folder, slug(settings), "")

    def before_model(self, model: Any, loader: Any, *_: Any) -> None:
        if any(settings.action is Action.DROP for settings in self._run.sweep):
            refuse_side_files(type(model), self._config, self._overlay.side_files())
        # A script of the user's own may not have called `pretrain_setup`.
        self.start_point(loader)

    def fit(self, original: Callable[..., Any], trainer: Any, *args: Any, **kwargs: Any) -> Any:
        if self._settings is None:
            moved("MMRec", "call of GeneralRecommender.__init__ before training")
        given = [*args[1:3], *(kwargs.get(key) for key in ("valid_data", "test_data") if key in kwargs)]
        for loader, split in zip(given, self._splits[1:]):
            if loader is not None and loader.dataset is not split:
                reload_loader(loader, split, training=self._splits[0])
        outcome = original(trainer, *args, **kwargs)
        config = self._config
        hyper = {key: config[key] for key in config["hyper_parameters"] if key not in (KEY, "seed")}
        recorder = self._run.recorder(self._settings, config["seed"])
        recorder.record(config["model"], hyper, config["valid_metric"], Scores(outcome[1]), Scores(outcome[2]))
        return outcome

    def close(self) -> None:
        self._run.close()
        self._overlay.remove()


def _start_point(original: Callable[..., Any], loader: Any) -> Any:
    """`TrainDataLoader.pretrain_setup` opens each point of the grid, before the loader draws anything."""
    if hasattr(loader.config, "mmimpute"):
        loader.config.mmimpute.start_point(loader)
        # A NaN loss ends a point in mid-epoch, and the next would start from there.
        loader.pr = 0
    return original(loader)


def _fit(original: Callable[..., Any], trainer: Any, *args: Any, **kwargs: Any) -> Any:
    """`Trainer.fit` is given the evaluation loaders, and returns the scores."""
    if hasattr(trainer.config, "mmimpute"):
        return trainer.config.mmimpute.fit(original, trainer, *args, **kwargs)
    return original(trainer, *args, **kwargs)
