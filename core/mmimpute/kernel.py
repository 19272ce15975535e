"""A propagation kernel K = sum of weights[k] * matrix^k, which is never formed whole."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Iterable

import numpy as np
import scipy.sparse as sp

from .modality import ALL, Rows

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


class Moves:
    """K[rows][:, columns], less the weight `weights[0]` that stays on each item, applied by Horner's rule."""

    def __init__(self, kernel: Kernel, rows: Rows, columns: Rows) -> None:
        self._columns = columns
        self._items = np.arange(kernel.matrix.shape[1])[columns]
        self._weights = kernel.weights[:0:-1]
        # The first product reads only `columns`, and the last writes only `rows`.
        self._steps = [kernel.matrix] * kernel.degree
        if rows is not ALL:
            self._steps[-1] = self._steps[-1][rows]
        if columns is not ALL:
            self._steps[0] = self._steps[0][:, columns]
        # Multiplications for each column of values.
        self.cost: int = sum(step.nnz for step in self._steps)

    def __matmul__(self, values: np.ndarray) -> np.ndarray:
        return self._finish(self._steps[0] @ (self._weights[0] * values), 1, self._columns, values)

    def dense(self, cut: slice) -> np.ndarray:
        """The columns `cut` of the matrix itself."""
        start = self._weights[0] * self._steps[0][:, cut]
        items = self._items[cut]
        cells, ones = (items, np.arange(len(items))), np.ones(len(items), np.float32)
        if len(self._steps) > 1:
            # Two steps from an item reach few others, so the second is taken sparsely too.
            start = self._steps[1] @ (start + self._weights[1] * sp.csr_matrix((ones, cells), start.shape))
        return self._finish(start.toarray(), 2, cells, ones)

    def _finish(self, total: np.ndarray, done: int, where: Any, values: np.ndarray) -> np.ndarray:
        for step, weight in zip(self._steps[done:], self._weights[done:]):
            total[where] += weight * values
            total = step @ total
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
