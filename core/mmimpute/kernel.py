"""A propagation kernel K = sum of weights[k] * matrix^k, which is never formed whole."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterable

import numpy as np
import scipy.sparse as sp

# A series stops when the weight left is this share of the weight that moves off the item.
TAIL = 2e-5


@dataclass(frozen=True)
class Kernel:
    matrix: sp.csr_matrix
    weights: tuple[float, ...] = (0.0, 1.0)

    @property
    def degree(self) -> int:
        return len(self.weights) - 1

    @property
    def single_step(self) -> bool:
        """Whether K is `matrix` itself."""
        return self.weights == (0, 1)

    def apply(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        """K @ X, where X holds `values` in `rows` and zeros elsewhere."""
        start = np.zeros((self.matrix.shape[0], values.shape[1]), np.float32)
        start[rows] = self.weights[-1] * values
        return self._horner(start, self.weights[:-1], rows, values)

    def columns(self, items: np.ndarray) -> np.ndarray:
        """K[:, items], dense."""
        cells = items, np.arange(len(items))
        unit = sp.csr_matrix((np.ones(len(items), np.float32), cells), (self.matrix.shape[0], len(items)))
        # Two steps from an item reach few others, so they are taken sparsely.
        start = self.weights[-1] * unit
        for weight in self.weights[-2:-4:-1]:
            start = self.matrix @ start + weight * unit
        return self._horner(start.toarray(), self.weights[:-3], cells, np.ones(len(items), np.float32))

    def _horner(
        self,
        total: np.ndarray,
        weights: tuple[float, ...],
        where: np.ndarray | tuple[np.ndarray, ...],
        x: np.ndarray,
    ) -> np.ndarray:
        for weight in reversed(weights):
            total = self.matrix @ total
            total[where] += weight * x
        return total


def series(matrix: sp.csr_matrix, terms: Iterable[float]) -> Kernel:
    """Cut an endless series of weights that sum to 1.

    The weight cut off goes to the last term kept: the powers of a normalised graph are bounded and change
    slowly, so this is far closer than leaving it out. It needs no real spectrum, which a directed graph lacks.
    """
    weights: list[float] = []
    left = 1.0
    for term in terms:
        weights.append(term)
        left -= term
        if len(weights) > 1 and left <= TAIL * (1 - weights[0]) + 1e-12:
            break
    weights[-1] += left
    return Kernel(matrix, tuple(weights))
