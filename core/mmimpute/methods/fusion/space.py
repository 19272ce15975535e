"""The coordinates that `fusion` works in: unit-length deviations, along their principal directions."""

from __future__ import annotations

import numpy as np

from ...blocks import row_blocks
from ...data.modality import Modality

# Rows that the principal directions are drawn from.
SAMPLE = 3000
# Whitening treats weaker directions, relative to the average, as this strong, or it would blow up rounding.
WEAKEST = 0.05
WHITENING = 0.5


class Space:
    """At most `rank` principal directions of a modality, strongest first."""

    def __init__(self, modality: Modality, rank: int) -> None:
        self._modality = modality
        deviations = modality.centered(evenly(np.flatnonzero(~modality.missing), SAMPLE))
        self.typical_length = float(lengths(deviations).mean())
        sample = unit(deviations)
        span = None
        if modality.width > rank:
            # One round of subspace iteration spares a width x width eigenproblem.
            span = np.linalg.qr(sample.T @ (sample @ evenly(sample, rank).T))[0]
            sample = sample @ span
        variances, directions = np.linalg.eigh(sample.T @ sample)
        directions = np.ascontiguousarray(directions[:, ::-1])
        self.directions = directions if span is None else span @ directions
        self._strengths = np.maximum(variances[::-1] / (variances.mean() or 1), WEAKEST)

    def coordinates(self, items: np.ndarray) -> np.ndarray:
        """Shape (items, directions). A missing row is zero."""
        out = np.empty((len(items), len(self._strengths)), np.float32)
        for block in row_blocks(len(items), self._modality.width):
            out[block] = unit(self._modality.centered(items[block])) @ self.directions
        return out

    def whitened(self, coordinates: np.ndarray, power: float = WHITENING) -> np.ndarray:
        """The leading `coordinates` as unit rows, weak directions raised. At `power` 1 all vary alike."""
        return unit(coordinates * self._strengths[: coordinates.shape[1]] ** (-power / 2))


def evenly(rows: np.ndarray, count: int) -> np.ndarray:
    """At most `count` evenly spaced rows: a sample that needs no seed."""
    return rows[np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(int)]


def lengths(rows: np.ndarray) -> np.ndarray:
    """Each row's length, as a column. Squares of raw features can leave float32's range."""
    return np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64)).astype(np.float32)[:, None]


def unit(rows: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1. A zero row stays zero."""
    scale = lengths(rows)
    return rows / np.where(scale > 0, scale, np.float32(1))
