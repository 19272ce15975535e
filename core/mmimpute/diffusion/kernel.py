"""The kernel K of one round. It is a polynomial in a sparse matrix, and is never formed whole."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterable

import numpy as np
import scipy.sparse as sp

# A series is cut where the remaining weight is this share of the weight that leaves the item.
TAIL = 2e-5
# Where walks take more steps than this on average, float32's rounding can add up to the tolerance.
FLOAT32_STEPS = 10.5


@dataclass(frozen=True)
class Kernel:
    """K = weights[0] I + weights[1] matrix + weights[2] matrix^2 + ... By default, K is `matrix` itself.

    Attributes
    ----------
    matrix : sparse matrix of shape (items, items)
        No entry is negative.
    weights : tuple of float
        They sum to 1, and none is negative. `weights[k]` is the chance that a random walk takes k steps.
    """

    matrix: sp.csr_matrix
    weights: tuple[float, ...] = (0.0, 1.0)

    def __post_init__(self) -> None:
        if self.matrix.data.min(initial=0) < 0 or min(self.weights) < 0:
            raise ValueError("A kernel must have no negative entry or weight, since the error bounds rest on that.")

    @property
    def is_one_step(self) -> bool:
        """Whether K is `matrix` itself."""
        return self.weights == (0, 1)

    def transposed(self) -> Kernel:
        return Kernel(self.matrix.T.tocsr(), self.weights)

    def columns(self, items: np.ndarray) -> np.ndarray:
        """K[:, items] as a dense array, by Horner's rule."""
        diagonal = items, np.arange(len(items))
        total = np.zeros((self.matrix.shape[1], len(items)), self.matrix.dtype)
        total[diagonal] = self.weights[-1]
        for weight in reversed(self.weights[:-1]):
            total = self.matrix @ total
            total[diagonal] += weight
        return total


def power_series(matrix: sp.csr_matrix, weights: Iterable[float]) -> Kernel:
    """The kernel of an endless series of `weights` that sum to 1, cut where little weight is left.

    The weight that is cut off goes to the last power kept. The powers of a normalised graph change slowly, so that
    is far closer than leaving it out.
    """
    endless = iter(weights)
    kept = [next(endless)]
    # For a tiny diffusion time the first weight rounds to 1, yet the walk must have some chance to leave.
    kept[0] = min(kept[0], 1 - 1e-12)
    leaving = remaining = 1 - kept[0]
    for weight in endless:
        if remaining - weight <= TAIL * leaving + 1e-12:
            break
        kept.append(weight)
        remaining -= weight
    kept.append(remaining)
    average_steps = sum(steps * weight for steps, weight in enumerate(kept)) / leaving
    if average_steps <= FLOAT32_STEPS:
        matrix = type(matrix)(matrix, dtype=np.float32)
    return Kernel(matrix, tuple(kept))
