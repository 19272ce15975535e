"""The Elliot plugin. The start-up hook calls the function named after each module as Elliot imports it.

These two wraps are all that a run without the imputation line meets. `experiment` has the rest.
"""

from __future__ import annotations

import re
from pathlib import Path
from types import ModuleType
from typing import Any, Callable

from mmimpute_adapters.hosts.config_line import KEY, read_sweep
from mmimpute_adapters.hosts.patching import moved, wrap

PLACE = "directly under 'experiment:'"

_hooked: list[ModuleType] = []


def namespace_model(module: ModuleType) -> None:
    """`NameSpaceModel.fill_base`: read the line from the raw config, since the namespace leaves it out."""
    if hasattr(getattr(module, "NameSpaceModel", None), "fill_base"):
        wrap(module.NameSpaceModel, "fill_base", _read_line)
        _hooked.append(module)


def run(module: ModuleType) -> None:
    """`run_experiment`, only in a version that lacks the hook point above and would ignore the line."""
    if not _hooked and hasattr(module, "run_experiment"):
        wrap(module, "run_experiment", _refuse_line)


def _read_line(original: Callable[..., None], model: Any) -> None:
    sweep = read_sweep(model.config.get("experiment") or {}, model.config, PLACE)
    original(model)
    if sweep:
        from .experiment import Experiment

        model.base_namespace.mmimpute = Experiment(model, sweep)


def _refuse_line(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    for path in (*args, *kwargs.values()):
        text = Path(path).read_text("utf-8") if isinstance(path, (str, Path)) and Path(path).is_file() else ""
        if re.search(rf"(?im)^\s*{KEY}\s*:(?!\s*(none|off|false)\b)", text):
            moved("Elliot", "elliot.namespace.namespace_model.NameSpaceModel.fill_base")
    return original(*args, **kwargs)
