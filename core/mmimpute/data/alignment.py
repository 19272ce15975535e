"""Catching ids and rows that are one apart, which would give every item the features of another.

Items that share users have like features (Section VI-D), so homophily is higher under the right alignment.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..blocks import row_blocks
from ..errors import ImputationError
from ..graph import Graph

# The comparison reads this many items, spread over the catalogue, with their neighbours and this many columns.
SAMPLED_ITEMS, NEIGHBOURS, COLUMNS = 3000, 20, 512
# One alignment wins if its homophily is higher by this factor, and by this many standard errors.
FACTOR, STANDARD_ERRORS = 1.2, 3.5


class _Comparison(NamedTuple):
    """Homophily with the rows as given and with the rows shifted, and the standard error of the difference."""

    given: float
    shifted: float
    error: float

    def favours(self, higher: float, lower: float) -> bool:
        return higher > FACTOR * max(lower, 0) and higher - lower > STANDARD_ERRORS * self.error

    def __str__(self) -> str:
        return f"homophily is {self.shifted:.3f} when read that way, and {self.given:.3f} as given"


def check_alignment(label: str, features: np.ndarray, graph: Graph) -> list[str]:
    """Raise an error if item i's features are in row i - 1 or i + 1, and return a note if that cannot be told.

    Only an item without a training interaction at either end raises the question, so ordinary data costs nothing.
    """
    if graph.popularity[0] == 0:
        return _check_ids_from_one(label, features, graph)
    if graph.popularity[-1] == 0 and len(features) == graph.n_items and _is_padding(features[0]):
        found = _compare(features, graph, shift=1)
        if found.favours(found.shifted, found.given):
            raise ImputationError(
                f"The item ids start at 0, but {label} seems to start with a padding row, so that each item would "
                f"get the features of the one before it: {found}. Remove the first row."
            )
    return []


def _check_ids_from_one(label: str, features: np.ndarray, graph: Graph) -> list[str]:
    rows_short = graph.n_items - len(features)
    if rows_short > 1:
        return []
    found = _compare(features, graph, shift=-1)
    if found.favours(found.given, found.shifted):
        return []
    fix = "subtract 1 from every item id, or put a row of NaN before the first row."
    if found.favours(found.shifted, found.given):
        evidence = str(found)
    elif rows_short:
        # The sizes do not fit, so the run stops in any case. This only chooses the advice.
        evidence = f"it has {len(features):,} rows, the ids run to {len(features):,}, and item 0 has no training pair"
    elif _is_padding(features[0]):
        return []
    else:
        doubt = "Item 0 has no training interaction, and homophily cannot tell whether the ids start at 1."
        return [f"{doubt} If they do, {fix}"]
    raise ImputationError(
        f"The item ids seem to start at 1, but the rows of {label} start at 0: {evidence}. "
        f"Each item would get the features of the next, so {fix}"
    )


def _is_padding(row: np.ndarray) -> bool:
    return not np.nan_to_num(row).any()


def _compare(features: np.ndarray, graph: Graph, shift: int) -> _Comparison:
    """Compare the mean cosine of neighbours when item i has row i and when it has row i + `shift`."""
    edges, weights = _sampled_edges(graph)
    have_rows = (edges[:, 0] + shift >= 0) & (edges[:, 1] + max(shift, 0) < len(features))
    if have_rows.sum() < NEIGHBOURS:
        return _Comparison(0.0, 0.0, np.inf)
    weights = weights[have_rows] / weights[have_rows].sum()
    items, ends = np.unique(edges[have_rows], return_inverse=True)
    ends = ends.reshape(-1, 2)
    given, shifted = (_cosines(_unit_rows(features, rows), ends) for rows in (items, items + shift))

    # Edges that meet at an item are not independent, so their deviations are added up before they are squared.
    deviations = weights * (shifted - given - weights @ (shifted - given))
    by_item = np.bincount(ends.ravel(), np.repeat(deviations, 2))
    variance = max(np.sum(by_item**2) - np.sum(deviations**2), np.sum(deviations**2))
    return _Comparison(float(weights @ given), float(weights @ shifted), float(np.sqrt(variance)))


def _sampled_edges(graph: Graph) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of neighbours, the smaller id first, and how far each pair's users overlap (their cosine)."""
    sample = np.arange(0, graph.n_items, graph.n_items // SAMPLED_ITEMS + 1)
    shared = graph.top_products(graph.users_of[sample], graph.train, NEIGHBOURS, sample).tocoo()
    edges, firsts = np.unique(np.sort([sample[shared.row], shared.col], axis=0), axis=1, return_index=True)
    return edges.T, shared.data[firsts] / np.sqrt(graph.popularity[edges].prod(axis=0, dtype=float))


def _unit_rows(features: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Some columns of the `rows`, centred and of length 1. Missing rows are zero."""
    flat = features.reshape(len(features), -1)
    with np.errstate(all="ignore"):
        values = flat[:, :: -(-flat.shape[1] // COLUMNS)][rows].astype(np.float32)
        observed = np.isfinite(values).all(axis=1) & values.any(axis=1)
        values[~observed] = 0
        values[observed] -= values.sum(axis=0, dtype=np.float64) / max(observed.sum(), 1)
        return np.nan_to_num(values / np.linalg.norm(values, axis=1, keepdims=True), posinf=0, neginf=0)


def _cosines(unit_rows: np.ndarray, ends: np.ndarray) -> np.ndarray:
    blocks = (ends[block] for block in row_blocks(len(ends), unit_rows.shape[1]))
    return np.concatenate([np.einsum("ij,ij->i", unit_rows[each[:, 0]], unit_rows[each[:, 1]]) for each in blocks])
