"""The paired test between two methods, and its correction for multiple comparisons."""

from __future__ import annotations

from typing import Sequence

import numpy as np

FEWEST_PAIRS = 3
LEVEL = 0.05


def paired_p(scores: Sequence[float], baseline: Sequence[float]) -> float | None:
    """The two-sided p-value of the paired t-test, or None if the pairs are too few or all differ by the same."""
    differences = np.subtract(scores, baseline)
    if len(differences) < FEWEST_PAIRS:
        return None
    if not differences.any():
        return 1.0
    # Repeats that come out the same, as those of a model without randomness do, are no evidence.
    if np.ptp(differences) <= 1e-9 * np.abs(differences).max():
        return None

    from scipy.stats import ttest_rel  # slow to import, and a run without repeats has no need of it

    return float(ttest_rel(scores, baseline).pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction: multiply the smallest of m p-values by m, the next by m - 1, and so on, never decreasing."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1).tolist()
