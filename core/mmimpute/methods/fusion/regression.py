"""Three closed-form fits. In each, the first `len(truth)` rows are known and the others are predicted."""

from __future__ import annotations

from typing import Sequence

import numpy as np

from ...blocks import row_blocks
from .space import evenly

# Known rows that each row is compared with, in `likeness` and in `lookalikes`.
LANDMARKS = 768
LOOKALIKES = 3000
# A lookalike's weight is exp(FOCUS * cosine).
FOCUS = 12
# Ridge penalties to choose from, in units of a row's mean squared length.
PENALTIES = 2.0 ** np.arange(-4, 12)
# Estimates are much alike, so their gains need a little damping.
DAMPING = 0.01
SWEEPS = 100
# A group borrows this many rows' worth of evidence from all groups, in case it has none of its own.
BORROWED = 20


def likeness(rows: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each row's cosine with a sample of the `known` rows, cubed so that only close ones count."""
    cosines = np.maximum(rows @ evenly(known, LANDMARKS).T, 0)
    return cosines * cosines * cosines


def lookalikes(inputs: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """A mean of the other known rows, weighted steeply by the cosine between their `inputs`."""
    chosen = evenly(np.arange(len(truth)), LOOKALIKES)
    keys, values = FOCUS * inputs[chosen].T, truth[chosen]
    predicted = np.empty((len(inputs), truth.shape[1]), np.float32)
    for block in row_blocks(len(inputs), len(chosen)):
        weights = np.exp(inputs[block] @ keys)
        own = np.flatnonzero((chosen >= block.start) & (chosen < block.stop))
        weights[chosen[own] - block.start, own] = 0
        predicted[block] = weights @ values / (weights.sum(axis=1, keepdims=True) + 1e-9)
    return predicted


def ridge(inputs: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Ridge regression, with the penalty chosen by generalised cross-validation.

    A known row gets the prediction of a fit that leaves it out, so it errs as an unknown row does.
    """
    known = len(truth)
    variances, directions = np.linalg.eigh(inputs[:known].T @ inputs[:known])
    # The inputs are cosines and unit rows, so this little is rounding, and its inverse would overflow.
    if variances.sum() < 1e-6:
        return np.zeros((len(inputs), truth.shape[1]), np.float32)
    rotated = inputs @ directions
    moments = rotated[:known].T @ truth
    inverses = 1 / (np.maximum(variances, 0) + PENALTIES[:, None] * variances.sum() / known)
    explained = (inverses * (2 - variances * inverses)) @ (moments**2).sum(axis=1)
    errors = ((truth**2).sum(dtype=np.float64) - explained) / (known - inverses @ variances) ** 2
    inverse = inverses[errors.argmin()].astype(np.float32)
    predicted = rotated @ (moments * inverse[:, None])
    leverage = np.minimum(rotated[:known] ** 2 @ inverse, 0.999)[:, None]
    predicted[:known] = (predicted[:known] - leverage * truth) / (1 - leverage)
    return predicted


def blend(estimates: Sequence[np.ndarray], truth: np.ndarray, group: np.ndarray) -> np.ndarray:
    """The least-squares mix of `estimates`, with gains for each octave of columns and side of `group`."""
    known, width = truth.shape
    edges = [0, *(2**power for power in range((width - 1).bit_length())), width]
    sides = [np.flatnonzero(side) for side in (group, ~group) if side.any()]
    moments = [_moments([*estimates, truth], side[side < known], edges) for side in sides]
    identity = np.eye(len(estimates))
    mixed = np.empty_like(estimates[0])
    for side, own in zip(sides, moments):
        pooled = own + sum(moments) * BORROWED / known
        gram = pooled[:, :-1, :-1] * (1 + DAMPING * identity) + 1e-6 * identity
        gains = _non_negative(gram, pooled[:, :-1, -1])
        by_column = np.repeat(gains, np.diff(edges), axis=0).T.copy()
        mixed[side] = sum(estimate[side] * gain for estimate, gain in zip(estimates, by_column))
    return mixed


def _non_negative(gram: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """Least squares with gains of 0 or more, by coordinate descent on all bands at once.

    Leaving a row out pushes its estimate away from it. A negative gain would exploit that on known rows alone.
    """
    gains = np.zeros_like(moments)
    for index in list(range(gains.shape[1])) * SWEEPS:
        step = (moments[:, index] - (gram[:, index] * gains).sum(axis=1)) / gram[:, index, index]
        gains[:, index] = np.maximum(gains[:, index] + step, 0)
    return gains.astype(np.float32)


def _moments(matrices: Sequence[np.ndarray], rows: np.ndarray, edges: Sequence[int]) -> np.ndarray:
    """The inner products of `matrices` over `rows`. Shape (bands of columns, matrices, matrices)."""
    bands = (np.stack([each[rows, a:b].ravel() for each in matrices]) for a, b in zip(edges, edges[1:]))
    return np.array([band @ band.T for band in bands], np.float64)
