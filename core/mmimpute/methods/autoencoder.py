"""The paper's learned baselines, which predict one modality from the others."""

from __future__ import annotations

import importlib.util
from typing import Collection

import numpy as np
import scipy.sparse as sp

from ..data.modality import Modality
from ..errors import ImputationError
from ..graph import normalized
from ..names import modality_key, modality_seed
from .contract import declare
from .graph_methods import TOP_N
from .task import Task


def _check(method: str, modalities: Collection[str]) -> None:
    if len(modalities) < 2:
        raise ImputationError(
            f"{method} predicts one modality from the others, but there is only "
            f"'{next(iter(modalities))}'. Add a modality, or use a graph method such as heat."
        )
    if importlib.util.find_spec("torch") is None:
        raise ImputationError(f"{method} needs PyTorch. Install it with `pip install torch`.")


@declare(aliases=["AutoEnc", "ae"], check=_check, trains=True)
def autoencoder(task: Task) -> np.ndarray:
    """A network that sees only the item's own other modalities."""
    return _predict(task, sp.identity(len(task.missing), np.float32, "csr"))


@declare({"top_n": TOP_N}, aliases=["GraphAutoEnc", "gae"], check=_check, trains=True)
def graph_autoencoder(task: Task, top_n: int) -> np.ndarray:
    """The same network, with graph convolutions over A as the encoder's layers."""
    with_loops = task.graph(top_n) + sp.identity(len(task.missing), np.float32, "csr")
    return _predict(task, normalized(with_loops))


def _predict(task: Task, mixing: sp.csr_matrix) -> np.ndarray:
    from .network import fit_predict  # torch takes seconds to import

    target, others = task.modality, task.other_modalities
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
        draws = np.random.RandomState([task.seed, modality_seed(target.name)])
        asked = np.flatnonzero(has_input & target.missing)
        predicted = fit_predict(np.hstack(inputs), deviations - low, mixing, known, asked, draws, target.name)
        filled[wanted] += (predicted + low) * span
    return filled


def _scaled(modality: Modality) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Deviations in units of each column's range, with their minimum and that range."""
    deviations = modality.centered()
    span = deviations.max(axis=0) - deviations.min(axis=0)
    deviations /= np.where(span > 0, span, 1)
    return deviations, deviations.min(axis=0), span
