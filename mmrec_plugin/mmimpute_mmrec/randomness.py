"""The global random generators. MMRec seeds them before our hooks run, so one draw of ours would move its scores."""

from __future__ import annotations

import random
import sys
from typing import Callable

import numpy as np


def remember_random_state(device: object) -> Callable[[], None]:
    """A function that puts Python's, NumPy's and PyTorch's generators back to where they are now."""
    torch = sys.modules.get("torch")
    python_state, numpy_state = random.getstate(), np.random.get_state()
    cpu_state = torch.get_rng_state() if torch else None
    gpu_state = torch.cuda.get_rng_state(device) if torch and str(device).startswith("cuda") else None

    def restore() -> None:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
        if torch:
            torch.set_rng_state(cpu_state)
        if torch and gpu_state is not None:
            torch.cuda.set_rng_state(gpu_state, device)

    return restore
