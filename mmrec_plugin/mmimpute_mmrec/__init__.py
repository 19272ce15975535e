"""The MMRec plugin. The start-up hook calls the function named after each module as MMRec imports it.

These few wraps are all that a run without the imputation line meets. `grid` has the rest.
"""

from __future__ import annotations

from types import ModuleType
from typing import Any, Callable

from mmimpute_adapters.hosts.config_line import KEY, read_sweep
from mmimpute_adapters.hosts.patching import moved, wrap

PLACE = "at the top level of overall.yaml, or of the data set's or the model's YAML"


def configurator(module: ModuleType) -> None:
    """`Config.__init__`: read the line, before any data is loaded."""
    if hasattr(getattr(module, "Config", None), "_load_dataset_model_config"):
        wrap(module.Config, "__init__", _read_line)


def abstract_recommender(module: ModuleType) -> None:
    """`GeneralRecommender.__init__`: features and graph caches are found from the paths that it sees."""
    if hasattr(getattr(module, "GeneralRecommender", None), "pre_epoch_processing"):
        wrap(module.GeneralRecommender, "__init__", _build_model)


def quick_start(module: ModuleType) -> None:
    """`quick_start`: end with our table, after MMRec's own choice, which goes by the test score."""
    if hasattr(module, "quick_start") and hasattr(module, "RecDataset"):
        wrap(module, "quick_start", _finish)


_grids: list[Any] = []


def _read_line(original: Callable[..., None], config: Any, *args: Any, **kwargs: Any) -> None:
    original(config, *args, **kwargs)
    values = getattr(config, "final_config_dict", {})
    sweep = read_sweep(values, values, PLACE)
    if sweep:
        from .grid import Grid

        config.mmimpute = Grid(config, sweep)
        _grids.append(config.mmimpute)


def _build_model(original: Callable[..., None], model: Any, config: Any, *args: Any, **kwargs: Any) -> None:
    if hasattr(config, "mmimpute"):
        config.mmimpute.before_model(model, *args, *kwargs.values())
    elif hasattr(config, "__contains__") and KEY in config:
        line = {KEY: config[KEY]}
        if read_sweep(line, line, PLACE):
            moved("MMRec", "Config.__init__ in which the imputation line could be read")
    original(model, config, *args, **kwargs)


def _finish(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    earlier = len(_grids)
    try:
        return original(*args, **kwargs)
    finally:
        while len(_grids) > earlier:
            _grids.pop().close()
