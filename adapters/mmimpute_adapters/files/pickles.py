"""Reading pickles without running their code."""

from __future__ import annotations

import pickle
import re
from typing import Any

import numpy as np

# A pickle can call whatever it names. These are all that arrays and plain containers need, in any version.
_NUMPY = re.compile(r"numpy(\._?core\.(multiarray|numeric))?\.(_reconstruct|_frombuffer|scalar|ndarray|dtype)")
_PYTHON = re.compile(r"copy_?reg\._reconstructor|(builtins|__builtin__)\.(object|set)|_codecs\.encode")


class NumpyUnpickler(pickle.Unpickler):
    """Loads NumPy arrays and Python's own containers, and raises `pickle.UnpicklingError` at anything else."""

    def find_class(self, module: str, name: str) -> Any:
        full = f"{module}.{name}"
        if _NUMPY.fullmatch(full):
            # NumPy 2 renamed `core`, and a file may come from either side of that.
            core = "._core" if int(np.__version__.split(".")[0]) > 1 else ".core"
            return super().find_class(re.sub(r"\._?core", core, module), name)
        if _PYTHON.fullmatch(full):
            return super().find_class(module, name)
        raise pickle.UnpicklingError(f"it asks to run {full}")
