"""The paper's Random baseline. Users publish numbers that rest on these draws, so they must never change."""

from __future__ import annotations

import numpy as np

from ..blocks import column_blocks
from ..names import modality_seed
from .contract import Blocks, declare
from .task import Task


@declare()
def random(task: Task) -> Blocks:
    """Every missing value is uniform on [0, 1)."""
    draws = np.random.RandomState([task.seed, modality_seed(task.name), 1])
    n_missing = int(task.missing.sum())
    # The output's dtype holds each of these steps exactly. Otherwise rounding could give 1.
    steps = 2**11 if task.modality.dtype == np.float16 else 2**24
    for columns in column_blocks(n_missing, task.modality.width):
        # The values are drawn column by column, so that the size of the blocks changes nothing.
        drawn = draws.randint(steps, size=(columns.stop - columns.start, n_missing), dtype=np.int32)
        yield columns, drawn.T.astype(np.float32) / steps
