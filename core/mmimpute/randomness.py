"""The global random generators. Hosts seed them before they impute, so one draw of ours would move their scores."""

from __future__ import annotations

import random
import sys
from typing import Callable

import numpy as np


def remember_random_state(uses_gpu: bool = False) -> Callable[[], None]:
    """A function that puts Python's, NumPy's and PyTorch's generators back to where they are now.

    Reading a GPU's generator starts CUDA, so that is done only if it has started already, or with `uses_gpu`.
    """
    torch = sys.modules.get("torch")
    uses_gpu = uses_gpu or bool(torch and torch.cuda.is_initialized())
    python_state, numpy_state = random.getstate(), np.random.get_state()
    cpu_state = torch.get_rng_state() if torch else None
    gpu_states = torch.cuda.get_rng_state_all() if torch and uses_gpu else []

    def restore() -> None:
        random.setstate(python_state)
        np.random.set_state(numpy_state)
        if torch:
            torch.set_rng_state(cpu_state)
            torch.cuda.set_rng_state_all(gpu_states)

    return restore
