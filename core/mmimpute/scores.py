"""Two measures: how well a fill agrees with hidden rows, and how alike the features of neighbours are."""

from __future__ import annotations

from typing import Iterable

import numpy as np
import scipy.sparse as sp

from .blocks import column_blocks
from .data.catalogue import Catalogue
from .data.modality import Modality, wide_enough
from .gaps import Gaps
from .parallel import run_blocks


class Agreement:
    """The mean cosine between imputed and true rows, after the visible rows' mean is subtracted from both.

    Parameters
    ----------
    modality : Modality
    truth : array of shape (items, width)
    hidden : boolean array of shape (items,)
        The rows to score.
    """

    def __init__(self, modality: Modality, truth: np.ndarray, hidden: np.ndarray) -> None:
        self._modality, self._truth = modality, truth
        self._items, self._among_missing = np.flatnonzero(hidden), hidden[modality.missing]
        self._dots, self._guess_squares, self._truth_squares = np.zeros((3, len(self._items)))

    def add(self, columns: slice, values: np.ndarray) -> None:
        """Take in the missing rows' `values` in some `columns`."""
        if not len(self._items):
            return
        mean = self._modality.mean[columns].astype(np.float64)
        guess, truth = values[self._among_missing] - mean, self._truth[self._items, columns] - mean
        self._dots += _row_dots(guess, truth)
        self._guess_squares += _row_dots(guess, guess)
        self._truth_squares += _row_dots(truth, truth)

    def value(self) -> float | None:
        """None if no row was hidden. A row that was filled with the mean scores 0."""
        lengths = np.sqrt(self._guess_squares * self._truth_squares)
        return float(np.mean(self._dots / np.where(lengths > 0, lengths, 1))) if len(lengths) else None


def homophilies(catalogue: Catalogue, gaps: Gaps, top_ns: Iterable[int]) -> dict[str, dict[int, float | None]]:
    """The homophily of each modality's observed rows, for each of `top_ns` in ascending order."""
    found: dict[str, dict[int, float | None]] = {name: {} for name in catalogue.features}
    # The widest graph comes first, since the narrower ones are cut from it.
    for top_n in sorted(set(top_ns), reverse=True):
        adjacency = catalogue.graph.adjacency(top_n)
        for name in found:
            found[name] = {top_n: homophily(adjacency, catalogue.matrix(name), gaps.missing(name)), **found[name]}
    return found


def homophily(adjacency: sp.csr_matrix, values: np.ndarray, missing: np.ndarray) -> float | None:
    """Section VI-D: the correlation of `values` along the edges between observed items, if there are any."""
    observed = np.flatnonzero(~missing)
    edges = adjacency[observed][:, observed]
    if not edges.nnz:
        return None
    outgoing, incoming = np.diff(edges.indptr), edges.T @ np.ones(len(observed), np.float32)
    share_of_ends = ((outgoing + incoming) / (2 * edges.nnz)).astype(np.float32)

    def sums(columns: slice) -> list[float]:
        block = wide_enough(values[observed, columns])
        # Taking off any one row first keeps a large offset from swamping the mean's digits.
        block -= block[0].copy()
        block -= np.einsum("i,ij->j", share_of_ends, block)
        squares = _row_dots(block, block).astype(np.float64)
        along_edges = _row_dots(block, edges @ block).sum(dtype=np.float64)
        return [along_edges, (outgoing * squares).sum(), (incoming * squares).sum()]

    cuts = column_blocks(len(observed), values.shape[1])
    along_edges, at_starts, at_ends = np.sum(list(run_blocks(sums, cuts, "homophily")), axis=0)
    return float(along_edges / np.sqrt(at_starts * at_ends)) if at_starts * at_ends > 0 else None


def _row_dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", left, right)
