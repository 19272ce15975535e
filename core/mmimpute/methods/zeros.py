"""The paper's Zeros baseline."""

from __future__ import annotations

import numpy as np

from .contract import Blocks, declare
from .mean import repeated
from .task import Task

WARNING = (
    "Zero rows give MGCN, LATTICE and SMORE a NaN loss, and take all the weight in FREEDOM's item graph. "
    "Use zeros only as a baseline."
)


@declare(uses_seed=False, warning=WARNING)
def zeros(task: Task) -> Blocks:
    """Every missing row is all zeros."""
    return repeated(np.zeros(task.modality.width, np.float32), task)
