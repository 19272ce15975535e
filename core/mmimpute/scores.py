"""Two measures: how well a fill agrees with hidden rows, and how alike neighbours' features are."""

from __future__ import annotations

from typing import Sequence

import numpy as np
import scipy.sparse as sp

from .blocks import column_blocks
from .catalogue import Catalogue
from .modality import Modality
from .running import run_blocks
from .settings import Settings


class Agreement:
    """The mean cosine between imputed and true rows, both less the visible rows' mean, summed by blocks."""

    def __init__(self, modality: Modality, hidden: np.ndarray) -> None:
        self._modality = modality
        self._items = np.flatnonzero(hidden)
        self._among_missing = hidden[modality.missing]
        self._sums = np.zeros((3, len(self._items)))

    def add(self, columns: slice, values: np.ndarray) -> None:
        mean = self._modality.mean[columns].astype(np.float64)
        guess, truth = values[self._among_missing] - mean, self._modality.values[self._items, columns] - mean
        self._sums += [_row_dots(guess, truth), _row_dots(guess, guess), _row_dots(truth, truth)]

    def value(self) -> float | None:
        """None if no row was hidden. A row filled with the mean scores 0."""
        lengths = np.sqrt(self._sums[1] * self._sums[2])
        return float(np.mean(self._sums[0] / np.where(lengths > 0, lengths, 1))) if len(lengths) else None


def homophilies(catalogue: Catalogue, sweep: Sequence[Settings]) -> dict[str, dict[int, float | None]]:
    """Each modality's homophily at each `top_n` of `sweep`, with the gaps of its first setting."""
    modalities = catalogue.modalities(catalogue.signs(sweep[0]))
    found: dict[str, dict[int, float | None]] = {each.name: {} for each in modalities}
    # Widest graph first, since the narrower ones are cut from it.
    for top_n in sorted({settings.top_n for settings in sweep}, reverse=True):
        adjacency = catalogue.graph.adjacency(top_n)
        for modality in modalities:
            found[modality.name] = {top_n: _homophily(adjacency, modality), **found[modality.name]}
    return found


def _homophily(adjacency: sp.csr_matrix, modality: Modality) -> float | None:
    """Section VI-D: the correlation of features along the edges between observed items, if there are any."""
    observed = np.flatnonzero(~modality.missing)
    edges = adjacency[observed][:, observed]
    if not edges.nnz:
        return None
    outgoing, incoming = np.diff(edges.indptr), edges.T @ np.ones(len(observed), np.float32)
    share_of_ends = ((outgoing + incoming) / (2 * edges.nnz)).astype(np.float32)

    def sums(columns: slice) -> list[float]:
        block = modality.centered(observed, columns)
        block -= np.einsum("i,ij->j", share_of_ends, block)
        squares = _row_dots(block, block).astype(np.float64)
        along = _row_dots(block, edges @ block).sum(dtype=np.float64)
        return [along, (outgoing * squares).sum(), (incoming * squares).sum()]

    cuts = column_blocks(len(observed), modality.width)
    along, starts, ends = np.sum(list(run_blocks(sums, cuts, f"{modality.name} homophily")), axis=0)
    return float(along / np.sqrt(starts * ends)) if starts * ends > 0 else None


def _row_dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", left, right)
