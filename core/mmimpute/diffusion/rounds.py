"""Eq. 10: the rounds of propagation that all of the paper's graph methods share.

    X <- K X, and then the observed rows of X are reset to their true values.

Only the missing rows change, so only those are computed. With m for missing and o for observed, one round is

    X[m] <- K[m, o] X[o] + K[m, m] X[m]

and X[m] starts at zero. The first product is the same in every round.
"""

from __future__ import annotations

from typing import Iterator, Union

import numpy as np
import scipy.sparse as sp

Matrix = Union[np.ndarray, sp.csr_matrix]


def rounds(from_observed: Matrix, between_missing: Matrix, observed: np.ndarray) -> Iterator[np.ndarray]:
    """Yield the missing rows after each round, without end.

    Parameters
    ----------
    from_observed : matrix of shape (missing items, observed items)
        K[m, o].
    between_missing : matrix of shape (missing items, missing items)
        K[m, m].
    observed : array of shape (observed items, columns)
        X[o].
    """
    inflow = from_observed @ observed
    missing = inflow
    while True:
        yield missing
        missing = inflow + between_missing @ missing
