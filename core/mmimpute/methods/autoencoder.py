"""The paper's learned baselines: predict one modality from the others."""

from __future__ import annotations

from typing import TYPE_CHECKING, Sequence

import numpy as np
import scipy.sparse as sp

from ..errors import ImputationError
from ..graph import Graph, normalized
from ..modality import ALL, Fill, Modality
from ..names import modality_key, modality_seed

if TYPE_CHECKING:
    from ..settings import Settings


def plain(target: Modality, others: Sequence[Modality], graph: Graph, settings: Settings) -> Fill:
    return _predict(target, others, sp.identity(graph.n_items, np.float32, "csr"), settings.seed)


def graph_based(target: Modality, others: Sequence[Modality], graph: Graph, settings: Settings) -> Fill:
    """The encoder's layers are graph convolutions over A."""
    loops = graph.adjacency(settings.top_n) + sp.identity(graph.n_items, np.float32, "csr")
    return _predict(target, others, normalized(loops), settings.seed)


def _predict(target: Modality, others: Sequence[Modality], mixing: sp.csr_matrix, seed: int) -> Fill:
    from .network import fit_predict  # torch takes seconds to import

    has_input = ~np.all([other.missing for other in others], axis=0)
    wanted = has_input[target.missing]
    filled = np.tile(target.mean, (len(wanted), 1))
    if wanted.any():
        known = np.flatnonzero(has_input & ~target.missing)
        if not len(known):
            raise ImputationError(
                f"No item has both '{target.name}' and another modality, so an autoencoder has nothing "
                "to learn from. Use a graph method such as heat."
            )
        # Inputs stay centred: a missing one is then zero, and the first layer's bias makes up the shift.
        inputs = [_scaled(other)[0] for other in sorted(others, key=lambda other: modality_key(other.name))]
        deviations, low, span = _scaled(target)
        draws = np.random.RandomState([seed, modality_seed(target.name)])
        asked = np.flatnonzero(has_input & target.missing)
        predicted = fit_predict(np.hstack(inputs), deviations - low, mixing, known, asked, draws, target.name)
        filled[wanted] += (predicted + low) * span
    yield ALL, filled


def _scaled(modality: Modality) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Deviations in units of each column's range, with their minimum and that range."""
    deviations = modality.centered()
    span = deviations.max(axis=0) - deviations.min(axis=0)
    deviations /= np.where(span > 0, span, 1)
    return deviations, deviations.min(axis=0), span
