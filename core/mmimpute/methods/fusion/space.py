"""The coordinates that `fusion` works in: standardised rows of length 1, along their principal directions."""

from __future__ import annotations

import math

import numpy as np

from ...blocks import row_blocks
from .columns import Columns

# The number of rows from which the principal directions are found.
SAMPLE = 2000
# A direction with less than this share of the average variance is treated as having this much.
WEAKEST = 0.05


class Space:
    """At most `rank` principal directions of a modality."""

    def __init__(self, columns: Columns, rank: int) -> None:
        self._columns = columns
        sample = columns.standardised(evenly(columns.observed, SAMPLE))
        self._typical_length = float(lengths(sample).mean())
        sample /= np.maximum(lengths(sample), 1e-9)
        if sample.shape[1] <= rank:
            self._variances, self._directions = np.linalg.eigh(sample.T @ sample)
        else:
            # The range finder of Halko, Martinsson and Tropp (2011), with some of the rows in place of random ones.
            basis = np.linalg.qr(sample @ sample[:: math.ceil(len(sample) / rank)].T)[0]
            sample = basis.T @ sample
            self._variances, mixes = np.linalg.eigh(sample @ sample.T)
            self._directions = sample.T @ (mixes / np.sqrt(np.maximum(self._variances, 1e-4)))

    def coordinates(self, items: np.ndarray) -> np.ndarray:
        """Shape (len(items), directions). A missing row is zero."""
        out = np.empty((len(items), len(self._variances)), np.float32)
        for block in row_blocks(len(items), len(self._directions)):
            out[block] = unit(self._columns.standardised(items[block])) @ self._directions
        return out

    def rows(self, coordinates: np.ndarray) -> np.ndarray:
        """The standardised rows with these `coordinates`. A length of 1 becomes that of a typical observed row."""
        return (self._typical_length * coordinates) @ self._directions.T

    def matching_spread(self, estimates: np.ndarray) -> np.ndarray:
        """A matrix that gives rows like `estimates` the covariance of real rows, up to a factor."""
        variances, directions = np.linalg.eigh(estimates.T @ estimates)
        whitening = (directions / np.sqrt(_relative(variances))) @ directions.T
        return whitening * np.sqrt(_relative(self._variances))


def _relative(variances: np.ndarray) -> np.ndarray:
    return np.maximum(variances / (variances.mean() or 1), WEAKEST)


def evenly(rows: np.ndarray, count: int) -> np.ndarray:
    """At most `count` evenly spaced rows: a sample that needs no seed."""
    return rows[np.linspace(0, len(rows) - 1, min(count, len(rows))).astype(int)]


def lengths(rows: np.ndarray) -> np.ndarray:
    """Each row's length, as a column. The squares are summed in float64, since they can leave float32's range."""
    return np.sqrt(np.einsum("ij,ij->i", rows, rows, dtype=np.float64)).astype(rows.dtype)[:, None]


def unit(rows: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1. A zero row stays zero."""
    scale = lengths(rows)
    return rows / np.where(scale > 0, scale, np.float32(1))
