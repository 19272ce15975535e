"""What all observed rows have in common: each column's range, and a fixed length over some or all columns."""

from __future__ import annotations

import numpy as np

from ...blocks import row_blocks
from ...data.modality import Modality

# A squared length counts as fixed if it varies by less than this share of its columns' summed variances.
LENGTH_TOLERANCE = 0.03
# The number of observed rows on which a length is checked.
CHECKED_ROWS = 200
# Clipping changes a row's length, and scaling can leave the range, so the two alternate at most this often.
ROUNDS = 50


class Columns:
    """Takes a modality's rows to a common scale, and brings estimates back as rows that could have been observed."""

    def __init__(self, modality: Modality) -> None:
        self._modality = modality
        self.observed = np.flatnonzero(~modality.missing)
        self._low, self._high = np.full(modality.width, np.inf), np.full(modality.width, -np.inf)
        squares = np.zeros(modality.width)
        for block in row_blocks(len(self.observed), modality.width):
            values = modality.with_nan(self.observed[block])
            self._low = np.minimum(self._low, values.min(axis=0))
            self._high = np.maximum(self._high, values.max(axis=0))
            deviations = values - modality.mean
            squares += np.einsum("ij,ij->j", deviations, deviations, dtype=np.float64)
        self._variances = np.where(self._low < self._high, squares / len(self.observed), 0)
        self._scales = np.sqrt(self._variances).astype(np.float32)
        self._mean_squares = self._variances + modality.mean.astype(np.float64) ** 2
        self._fixed_lengths = self._unit_runs() or self._whole_row()

    def standardised(self, items: np.ndarray) -> np.ndarray:
        """The rows of `items`, with mean 0 and variance 1 in each column. Missing rows and constant columns are 0."""
        rows = self._modality.centered(items)
        rows /= np.where(self._scales > 0, self._scales, np.inf)
        return rows

    def restored(self, standardised: np.ndarray) -> np.ndarray:
        """The inverse of `standardised`, kept within each column's range and brought to any fixed length."""
        rows = np.clip(standardised * self._scales + self._modality.mean, self._low, self._high)
        for run, length in self._fixed_lengths:
            for _ in range(ROUNDS):
                current = np.linalg.norm(rows[:, run], axis=1, keepdims=True)
                factors = length / np.where(current > 0, current, length)
                if np.abs(factors - 1).max() < 1e-6:
                    break
                rows[:, run] = np.clip(rows[:, run] * factors, self._low[run], self._high[run])
        return rows

    def _unit_runs(self) -> list[tuple[slice, float]]:
        """Each run of adjacent columns that has length 1 in every row, such as an embedding beside a price."""
        # A run may start at any column, and ends where its mean squared length is nearest to 1.
        sums = _running_sums(self._mean_squares, cap=2)
        starts, stops = np.arange(self._modality.width), np.searchsorted((sums[:-1] + sums[1:]) / 2, sums[:-1] + 1)
        errors = self._length_errors(starts, stops, 1, cap=2)
        # A run that is off by a column passes too, so of overlapping runs the most exact is kept.
        runs, taken = [], np.zeros(self._modality.width, bool)
        for start in sorted(starts[errors < LENGTH_TOLERANCE], key=lambda start: errors[start]):
            run = slice(start, stops[start])
            if not taken[run].any():
                taken[run] = True
                runs.append((run, 1.0))
        return runs

    def _whole_row(self) -> list[tuple[slice, float]]:
        """All columns with their length, if every row has the same."""
        square = self._mean_squares.sum()
        (error,) = self._length_errors(np.array([0]), np.array([self._modality.width]), square)
        return [(slice(None), np.sqrt(square))] if error < LENGTH_TOLERANCE else []

    def _length_errors(self, starts: np.ndarray, stops: np.ndarray, square: float, cap: float = np.inf) -> np.ndarray:
        """How far each run's squared length strays from `square`, relative to its columns' summed variances."""
        variances, errors = _running_sums(self._variances, cap), np.zeros(len(starts))
        for item in self.observed[:: len(self.observed) // CHECKED_ROWS + 1]:
            sums = _running_sums(self._modality.with_nan(np.array([item]))[0].astype(np.float64) ** 2, cap)
            errors = np.maximum(errors, np.abs(sums[stops] - sums[starts] - square))
        with np.errstate(all="ignore"):
            return np.nan_to_num(errors / (variances[stops] - variances[starts]), nan=np.inf)


def _running_sums(values: np.ndarray, cap: float) -> np.ndarray:
    """Entry i is the sum of the first i values. The `cap` keeps one huge value from rounding the later ones away."""
    return np.concatenate([[0], np.cumsum(np.minimum(values, cap))])
