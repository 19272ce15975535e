"""The plugin for MMRec and its forks. The start-up hook calls the function named after each module as it is imported.

These few wraps are all that a run without the imputation line meets. `patches` has the rest.
"""

from __future__ import annotations

import sys
from pathlib import Path
from types import ModuleType
from typing import Any, Callable

from mmimpute_adapters.hosts import KEY, read_sweep, stop, wrap

from .family import examine

__all__ = ["abstract_recommender", "configurator", "examine", "quick_start"]

PLACE = "at the top level of overall.yaml, or of the data set's or the model's YAML"

_open_grids: list[Any] = []


def configurator(module: ModuleType) -> None:
    """`Config.__init__`: read the line, before any data is loaded."""
    code = getattr(getattr(getattr(module, "Config", None), "__getitem__", None), "__code__", None)
    if code and "final_config_dict" in code.co_names:
        wrap(module.Config, "__init__", _read_line)


def abstract_recommender(module: ModuleType) -> None:
    """`GeneralRecommender.__init__`: stop if the config has a line that was not read, since MMRec would ignore it."""
    if hasattr(getattr(module, "GeneralRecommender", None), "pre_epoch_processing"):
        wrap(module.GeneralRecommender, "__init__", _refuse_unread_line)


def quick_start(module: ModuleType) -> None:
    """`quick_start`: end with our table, after MMRec's own choice, which goes by the test score."""
    if hasattr(module, "quick_start") and hasattr(module, "RecDataset"):
        wrap(module, "quick_start", _finish)


def _read_line(original: Callable[..., None], *args: Any, **kwargs: Any) -> None:
    original(*args, **kwargs)
    config = args[0]
    values = getattr(config, "final_config_dict", None)
    # RecBole, from which MMRec grew, has the same class but no grid.
    if not isinstance(values, dict) or "hyper_parameters" not in values:
        return
    source = _source_folder(original)
    configs = [root / "configs" / each for root in (Path(), source or Path()) for each in ("model", "dataset", "")]
    sweep = read_sweep(values, values, PLACE, list(dict.fromkeys(map(Path.absolute, configs))), source)
    if sweep:
        from .patches import attach_grid

        _open_grids.append(attach_grid(config, sweep))


def _source_folder(function: Callable[..., Any]) -> Path | None:
    """The folder with the host's code, given a function in one of its packages."""
    file = getattr(sys.modules.get(getattr(function, "__module__", "")), "__file__", None)
    return Path(file).parent.parent if file else None


def _refuse_unread_line(original: Callable[..., None], *args: Any, **kwargs: Any) -> None:
    for config in [each for each in (*args[1:2], kwargs.get("config")) if not hasattr(each, "mmimpute")]:
        line = {KEY: _value_of_line(config)}
        if line[KEY] is not None and read_sweep(line, line, PLACE):
            stop(
                f"the config has the key '{KEY}', but it was not there when Config() ended, or this version of "
                "MMRec has no Config.__init__ that mmimpute knows. Put the line in a YAML file or in config_dict, "
                "and run `mmimpute doctor` on the checkout."
            )
    original(*args, **kwargs)


def _value_of_line(config: Any) -> object:
    try:
        return config[KEY] if KEY in config else None  # noqa: SIM401 (MMRec's Config has no `get`)
    except Exception:  # This is another program's class, and its argument can be anything.
        return None


def _finish(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    earlier = len(_open_grids)
    try:
        return original(*args, **kwargs)
    finally:
        while len(_open_grids) > earlier:
            _open_grids.pop().close()
