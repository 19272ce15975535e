"""What every host plugin uses: reading the line, patching the host, and running a sweep.

A plugin is imported even when the config has no imputation line. So the names that need NumPy are imported only
when they are first asked for, and a plugin asks for them once it has found the line.
"""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from .checkout import Diagnosis, definitions
from .config_line import KEY, read_sweep
from .patching import moved, require, stop, wrap, wrapped

if TYPE_CHECKING:
    from ..results.recording import Recorder, Scores
    from .held_rows import check_rows
    from .run import Run

__all__ = [
    "KEY",
    "Diagnosis",
    "Recorder",
    "Run",
    "Scores",
    "check_rows",
    "definitions",
    "moved",
    "read_sweep",
    "require",
    "stop",
    "wrap",
    "wrapped",
]

# The module of each name that is imported on first use.
_ON_FIRST_USE = {
    "check_rows": ".held_rows",
    "Run": ".run",
    "Recorder": "..results.recording",
    "Scores": "..results.recording",
}


def __getattr__(name: str) -> Any:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_ON_FIRST_USE[name], __name__), name)
