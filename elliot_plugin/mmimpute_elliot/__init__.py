"""The Elliot plugin. The start-up hook calls the function named after each module as Elliot imports it.

These two wraps are all that a run without the imputation line meets. `experiment` has the rest.
"""

from __future__ import annotations

import re
from pathlib import Path
from types import ModuleType
from typing import Any, Callable, NoReturn

from mmimpute_adapters.hosts import KEY, moved, read_sweep, stop, wrap

from .versions import NEXT_VERSION, examine

__all__ = ["examine", "namespace_model", "run"]

PLACE = "directly under 'experiment:'"

_hooked: list[ModuleType] = []
# What `run_experiment` was last called with. One of these is the path of the config.
_arguments: list[object] = []


def namespace_model(module: ModuleType) -> None:
    """`NameSpaceModel.fill_base`: read the line from the raw config, since the namespace leaves it out."""
    if hasattr(getattr(module, "NameSpaceModel", None), "fill_base"):
        wrap(module.NameSpaceModel, "fill_base", _read_line)
        _hooked.append(module)


def run(module: ModuleType) -> None:
    """`run_experiment`: note the config, so that a version without the hook point above cannot ignore the line."""
    if hasattr(module, "run_experiment"):
        wrap(module, "run_experiment", _note_config)


def _read_line(original: Callable[..., Any], namespace: Any, *args: Any, **kwargs: Any) -> Any:
    config = getattr(namespace, "config", None)
    path = getattr(getattr(namespace, "config_file", None), "name", None)
    if not isinstance(config, dict) or not isinstance(path, str):
        _refuse_in_other_version(namespace)
        return original(namespace, *args, **kwargs)

    folder = Path(path).absolute().parent
    sweep = read_sweep(config.get("experiment"), config, PLACE, [folder])
    returned = original(namespace, *args, **kwargs)
    if sweep:
        from .experiment import Experiment

        namespace.base_namespace.mmimpute = Experiment(namespace.base_namespace, config["experiment"], folder, sweep)
    return returned


def _refuse_in_other_version(namespace: Any) -> None:
    """Stop if the config has the line. Elliot's next version keeps its config, with any overrides, in `context`."""
    config = getattr(getattr(namespace, "context", None), "config", None)
    if isinstance(config, dict):
        if read_sweep(config.get("experiment"), config, PLACE):
            stop(NEXT_VERSION)
    elif _file_has_line():
        _refuse("config")


def _note_config(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    _arguments[:] = [*args, *kwargs.values()]
    if not _hooked and _file_has_line():
        _refuse("fill_base")
    return original(*args, **kwargs)


def _file_has_line() -> bool:
    line = re.compile(rf"(?im)^\s*{KEY}\s*:(?!\s*(none|off|false)\b)".encode())
    paths = [Path(each) for each in _arguments if isinstance(each, (str, Path))]
    try:
        return any(line.search(path.read_bytes()) for path in paths if path.is_file())
    except OSError:  # Elliot will say so itself.
        return False


def _refuse(attribute: str) -> NoReturn:
    moved("Elliot", f"elliot.namespace.namespace_model.NameSpaceModel.{attribute}")
