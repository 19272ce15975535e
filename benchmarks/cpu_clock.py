"""Adding up the CPU time of chosen functions. It runs inside a host's interpreter."""

from __future__ import annotations

import functools
import importlib
import time
from collections import defaultdict
from typing import Any, Callable

spent: dict[str, float] = defaultdict(float)


def clock(label: str, module: str, *names: str) -> None:
    """Add the CPU time of each function, named as in `Class.method`, to `spent[label]`."""
    for name in names:
        *classes, function = name.split(".")
        owner = functools.reduce(getattr, classes, importlib.import_module(module))
        setattr(owner, function, _timed(label, getattr(owner, function)))


def _timed(label: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        began = time.process_time()
        try:
            return function(*args, **kwargs)
        finally:
            spent[label] += time.process_time() - began

    return call
