"""The paper's GlobalMean baseline."""

from __future__ import annotations

import numpy as np

from ..blocks import column_blocks
from .contract import Blocks, declare
from .task import Task


@declare(aliases=["GlobalMean"], uses_seed=False)
def mean(task: Task) -> Blocks:
    """Every missing row is the mean of the observed rows."""
    return repeated(task.modality.mean, task)


def repeated(row: np.ndarray, task: Task) -> Blocks:
    """`row` for every missing item."""
    n_missing = int(task.missing.sum())
    for columns in column_blocks(n_missing, len(row), widest=len(row)):
        yield columns, np.broadcast_to(row[columns], (n_missing, len(row[columns])))
