"""Predicting an item's row from its other modalities."""

from __future__ import annotations

from typing import Sequence

import numpy as np

from ...data.modality import Modality
from .columns import Columns
from .space import Space, lengths, unit

# The number of principal directions to predict from, shared between the other modalities.
RANK = 256
# Ridge penalties to choose from, in units of an input's mean squared length.
PENALTIES = 2.0 ** np.arange(-4, 12)


class OtherModalities:
    """A ridge regression from the `others` to the `truth`, which holds a row for each of the items `known`."""

    def __init__(self, others: Sequence[Modality], known: np.ndarray, truth: np.ndarray) -> None:
        self._spaces = [Space(Columns(other), max(RANK // len(others), 1)) for other in others]
        inputs = self._inputs(known)
        described = lengths(inputs)[:, 0] > 0
        self._coefficients = np.zeros((inputs.shape[1], truth.shape[1]), np.float32)
        if np.count_nonzero(described) > 1:
            self._coefficients[:] = ridge(inputs[described], truth[described])

    def predict(self, items: np.ndarray) -> np.ndarray:
        """A row for each of `items`. It is short if the others say little, and zero if the item has none of them."""
        return self._inputs(items) @ self._coefficients

    def _inputs(self, items: np.ndarray) -> np.ndarray:
        nothing = np.empty((len(items), 0), np.float32)
        return unit(np.hstack([nothing, *(space.coordinates(items) for space in self._spaces)]))


def ridge(inputs: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The coefficients of a ridge regression, whose penalty is chosen by generalised cross-validation."""
    variances, directions = np.linalg.eigh(inputs.T @ inputs)
    moments = directions.T @ (inputs.T @ truth)
    # A row for each penalty, and a column for each principal direction of the inputs.
    inverses = 1 / (np.maximum(variances, 0) + PENALTIES[:, None])
    explained = (inverses * (2 - variances * inverses)) @ (moments**2).sum(axis=1)
    degrees_of_freedom = len(inputs) - inverses @ variances
    errors = ((truth**2).sum(dtype=np.float64) - explained) / degrees_of_freedom**2
    return directions @ (inverses[errors.argmin(), :, None] * moments)
