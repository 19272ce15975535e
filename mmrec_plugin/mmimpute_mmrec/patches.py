"""The places where a run with the imputation line touches MMRec. Each hands over to the config's `Grid`."""

from __future__ import annotations

import functools
import sys
from pathlib import Path
from typing import Any, Callable, Sequence

from mmimpute import Settings
from mmimpute_adapters.hosts import require, wrap

from .family import finds_features_by_name
from .grid import Grid


def attach_grid(config: Any, sweep: Sequence[Settings]) -> Grid:
    package = type(config).__module__.rpartition(".")[0]
    base = require("MMRec", "common.abstract_recommender", "GeneralRecommender", "pre_epoch_processing")
    wrap(base, "__init__", _load_features)
    base.__new__ = staticmethod(_new_model)
    loader = require("MMRec", f"{package}.dataloader", "TrainDataLoader", "pretrain_setup")
    wrap(loader, "pretrain_setup", _start_point)
    wrap(require("MMRec", "common.trainer", "Trainer", "fit"), "fit", _fit)
    config.mmimpute = Grid(config, sweep, finds_features_by_name(Path(str(sys.modules[base.__module__].__file__))))
    return config.mmimpute


def _grid_of(config: Any) -> Grid | None:
    grid = getattr(config, "mmimpute", None)
    return grid if isinstance(grid, Grid) else None


def _start_point(original: Callable[..., Any], loader: Any, *args: Any, **kwargs: Any) -> Any:
    """`TrainDataLoader.pretrain_setup` opens each point of the grid, before the loader draws anything."""
    grid = _grid_of(loader.config)
    if grid:
        grid.start_point(loader.config, loader)
        # A NaN loss ends a point in mid-epoch, and the next would start from there.
        loader.pr = 0
    return original(loader, *args, **kwargs)


def _new_model(model_class: type, *args: Any, **kwargs: Any) -> object:
    """`GeneralRecommender.__new__` is the first to learn the model's class, just before its constructor runs."""
    wrap(model_class, "__init__", _build_model)
    return object.__new__(model_class)


def _build_model(original: Callable[..., None], model: Any, *args: Any, **kwargs: Any) -> None:
    """The model's own `__init__` reads its features and other inputs, and reads or writes its graph caches."""
    given = [*args, *kwargs.values()]
    config = next(filter(_grid_of, given), None)
    loader = next((each for each in given if hasattr(each, "pretrain_setup")), None)
    construct = functools.partial(original, model, *args, **kwargs)
    if config is None or loader is None:
        construct()
    else:
        config.mmimpute.build(model, config, loader, construct)


def _load_features(original: Callable[..., None], model: Any, *args: Any, **kwargs: Any) -> None:
    """`GeneralRecommender.__init__` loads the features."""
    given = [*args, *kwargs.values()]
    config = next(filter(_grid_of, given), None)
    if config is None:
        return original(model, *args, **kwargs)
    with config.mmimpute.loading_features():
        # This builds on the overlay only if the model's own constructor was not given the config and the loader.
        _build_model(original, model, *args, **kwargs)


def _fit(original: Callable[..., Any], trainer: Any, *args: Any, **kwargs: Any) -> Any:
    """`Trainer.fit` is given the evaluation loaders, and returns the scores."""
    train = functools.partial(original, trainer, *args, **kwargs)
    grid = _grid_of(getattr(trainer, "config", None))
    if grid is None:
        return train()
    named = {**dict(zip(("train_data", "valid_data", "test_data"), args)), **kwargs}
    return grid.fit(trainer, [named.get("valid_data"), named.get("test_data")], train)
