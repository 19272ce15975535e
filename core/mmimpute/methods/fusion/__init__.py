"""`fusion`: blend several estimates of each missing row, as they best fit the observed rows.

docs/fusion.md explains each step and what it is worth.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Sequence

import numpy as np

from ...blocks import column_blocks, progress, slices
from ...graph import Graph
from ...modality import Fill, Modality
from .neighbours import Neighbours, support, with_values
from .regression import blend, likeness, ridge
from .space import Space, evenly, lengths, unit

if TYPE_CHECKING:
    from ...settings import Settings

RANK = 512
# Observed items to fit on, and missing items to estimate at a time. Together they bound memory.
SAMPLE = 6000
BATCH = 16000
NEIGHBOURS = 100
# How sharply the consensus favours a neighbour that resembles the others, and in how many directions.
SHARPNESS = 6
CONSENSUS_RANK = 128
OTHERS_WHITENING = 0.25
# The share of a row given to its closest neighbours. It trades agreement for Recall.
DETAIL = 0.35
DETAIL_NEIGHBOURS = 20
DETAIL_WHITENING = 0.5
DETAIL_POWER = 2
# Length grows with this power of an item's interactions, to at most a factor of 2 from the typical.
LENGTH_POWER = 0.4


def fusion(target: Modality, others: Sequence[Modality], graph: Graph, settings: Settings) -> Fill:
    missing = np.flatnonzero(target.missing)
    known = evenly(np.flatnonzero(~target.missing), SAMPLE)
    space = Space(target, RANK)
    vectors = space.coordinates(np.arange(graph.n_items))
    observed = Neighbours(graph, among=~target.missing)
    other_spaces = [Space(other, max(RANK // len(others), 1)) for other in others]
    batches = slices(len(missing), BATCH)

    guesses = np.empty((len(missing), vectors.shape[1]), np.float32)
    for batch in progress(batches, len(batches), "fusion"):
        items = np.concatenate([known, missing[batch]])
        guesses[batch] = _estimate(items, vectors[known], vectors, observed, _profiles(other_spaces, items))

    vectors[missing] = guesses
    everyone = Neighbours(graph, among=np.ones(graph.n_items, bool))
    for batch in batches:
        guesses[batch] = _with_detail(missing[batch], vectors, everyone, space)

    guesses *= space.typical_length * _relative_lengths(graph.popularity)[missing, None]
    for columns in column_blocks(len(missing), target.width, target.width):
        yield columns, guesses @ space.directions[columns].T + target.mean[columns]


def _estimate(
    items: np.ndarray, truth: np.ndarray, vectors: np.ndarray, observed: Neighbours, profiles: np.ndarray
) -> np.ndarray:
    """The direction of each item after the first `len(truth)`. No estimate of an item uses its own row."""
    known = len(truth)
    weights = observed.strongest(items, NEIGHBOURS)
    near = weights @ vectors
    estimates = [near, with_values(weights, weights.data**2) @ vectors, unit(observed.total(items, vectors))]
    described = profiles.any(axis=1)
    if described[:known].any():
        estimates.append(_from_profiles(profiles, described, truth))
    first = blend(estimates, truth, described)

    rest = support(weights, near[:, :CONSENSUS_RANK].copy(), vectors[:, :CONSENSUS_RANK])
    cosines = np.clip(rest / np.repeat(np.maximum(lengths(near), 1e-3), np.diff(weights.indptr)), -1, 1)
    consensus = with_values(weights, weights.data * np.exp(SHARPNESS * cosines)) @ vectors
    estimates.append(unit(consensus) * lengths(first))
    # An average falls between the clusters that real rows form. This step draws it into one.
    estimates.append(ridge(likeness(unit(first), truth), truth))
    return unit(blend(estimates, truth, described)[known:])


def _profiles(spaces: Sequence[Space], items: np.ndarray) -> np.ndarray:
    """Each item's other modalities side by side, as one unit row; zero if it has none."""
    parts = [space.whitened(space.coordinates(items), OTHERS_WHITENING) for space in spaces]
    return unit(np.hstack([np.empty((len(items), 0), np.float32), *parts]))


def _from_profiles(profiles: np.ndarray, described: np.ndarray, truth: np.ndarray) -> np.ndarray:
    rows, targets = profiles[described], truth[described[: len(truth)]]
    inputs = [rows, likeness(rows, rows[: len(targets)]), np.ones((len(rows), 1), np.float32)]
    estimate = np.zeros((len(profiles), truth.shape[1]), np.float32)
    estimate[described] = ridge(np.hstack(inputs), targets)
    return estimate


def _with_detail(items: np.ndarray, vectors: np.ndarray, everyone: Neighbours, space: Space) -> np.ndarray:
    """Tilt each estimate towards what sets its closest neighbours apart, whether observed or estimated.

    Estimates within a category are nearly alike, and a recommender would link them to each other at random.
    """
    weights = everyone.strongest(items, DETAIL_NEIGHBOURS)
    detail = space.whitened(with_values(weights, weights.data**DETAIL_POWER) @ vectors, DETAIL_WHITENING)
    guesses = vectors[items]
    detail -= guesses * np.einsum("ij,ij->i", detail, guesses)[:, None]
    return unit(guesses + DETAIL * detail / np.maximum(lengths(detail), 0.1))


def _relative_lengths(popularity: np.ndarray) -> np.ndarray:
    logs = np.log(np.maximum(popularity, 1))
    return np.clip(np.exp(LENGTH_POWER * (logs - logs.mean())), 0.5, 2).astype(np.float32)
