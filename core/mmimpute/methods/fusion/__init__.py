"""`fusion`: blend several estimates of each missing row, as they best fit the observed rows.

docs/fusion.md explains each step.
"""

from __future__ import annotations

from typing import Sequence

import numpy as np

from ...blocks import column_blocks, slices
from ...data.modality import Modality
from ...graph import Graph
from ...parallel import run_blocks
from ..contract import Blocks, declare
from ..task import Task
from .neighbours import Neighbours, consensus, squared, through_users
from .regression import blend, likeness, lookalikes, ridge
from .space import Space, evenly, lengths, unit

RANK = 512
# Observed items to fit on, and missing items to estimate at a time. Together they bound memory.
SAMPLE = 6000
BATCH = 8000
NEIGHBOURS = 100
CONSENSUS_RANK = 128
OTHERS_WHITENING = 0.4
# The weight of the closest neighbours' detail beside the estimate. It trades agreement for Recall.
DETAIL = 0.55
DETAIL_NEIGHBOURS = 50
# Bounds on a deviation's length, relative to an observed one's.
SHORTEST, LONGEST = 0.8, 2.0


@declare(uses_seed=False, modalities_at_once=True)
def fusion(task: Task) -> Blocks:
    target, others, graph = task.modality, task.other_modalities, task.item_graph
    missing = np.flatnonzero(target.missing)
    space = Space(target, RANK)
    vectors = space.coordinates(np.arange(graph.n_items))
    vectors[missing] = _estimates(target.missing, others, graph, space, vectors)
    deviations = _with_detail(missing, graph, space, vectors)
    # Averages crowd round the mean, so each gets a real row's length: more, the more interactions back it.
    evidence = graph.popularity[missing, None] / (graph.popularity.mean() or 1)
    deviations *= space.typical_length * np.clip(np.sqrt(evidence), SHORTEST, LONGEST)
    for columns in column_blocks(len(missing), target.width, target.width):
        yield columns, deviations @ space.directions[columns].T + target.mean[columns]


def _estimates(
    gaps: np.ndarray, others: Sequence[Modality], graph: Graph, space: Space, vectors: np.ndarray
) -> np.ndarray:
    """The likeliest direction of each missing row."""
    missing, known = np.flatnonzero(gaps), evenly(np.flatnonzero(~gaps), SAMPLE)
    truth = vectors[known]
    neighbours = Neighbours(graph, among=~gaps, discount=0.5)
    traits = space.whitened(vectors[:, :CONSENSUS_RANK])
    other_spaces = [Space(other, max(RANK // len(others), 1)) for other in others]

    def estimate(batch: slice) -> np.ndarray:
        # The known items ride along, treated like the missing ones: no estimate uses the item's own row.
        items = np.concatenate([known, missing[batch]])
        weights = neighbours.strongest(items, NEIGHBOURS)
        estimates = [weights @ vectors, squared(weights) @ vectors, unit(through_users(graph, items, vectors))]
        estimates.append((weights.getnnz(axis=1) > 0)[:, None] * truth.mean(axis=0))
        profiles = _profiles(other_spaces, items)
        described = lengths(profiles)[:, 0] > 0
        if described[: len(known)].any():
            estimates += _from_profiles(profiles, described, truth)
        first = blend(estimates, truth, described)
        # An average falls between the clusters that real rows form. These two draw it into one.
        estimates.append(unit(consensus(weights, traits) @ vectors) * lengths(first))
        estimates.append(ridge(likeness(unit(first), truth), truth))
        return unit(blend(estimates, truth, described)[len(known) :])

    batches = slices(len(missing), BATCH)
    return np.vstack(list(run_blocks(estimate, batches, "fusion", parallel=False)))


def _profiles(spaces: Sequence[Space], items: np.ndarray) -> np.ndarray:
    """Each item's other modalities side by side, as one unit row; zero if it has none."""
    parts = [space.whitened(space.coordinates(items), OTHERS_WHITENING) for space in spaces]
    return unit(np.hstack([np.empty((len(items), 0), np.float32), *parts]))


def _from_profiles(profiles: np.ndarray, described: np.ndarray, truth: np.ndarray) -> list[np.ndarray]:
    """Two estimates from the other modalities, zero for an item that has none."""
    inputs, targets = profiles[described], truth[described[: len(truth)]]
    linear, local = np.zeros((2, len(profiles), truth.shape[1]), np.float32)
    linear[described] = ridge(np.hstack([inputs, np.ones_like(inputs[:, :1])]), targets)
    local[described] = lookalikes(inputs, targets)
    return [linear, local]


def _with_detail(missing: np.ndarray, graph: Graph, space: Space, vectors: np.ndarray) -> np.ndarray:
    """Tilt each estimate towards what sets its closest neighbours apart, whether observed or estimated.

    Estimates within a category are nearly alike, and a recommender would link them to each other at random.
    """
    neighbours = Neighbours(graph, among=np.ones(graph.n_items, bool), discount=0.25)
    tilted = vectors[missing]
    for batch in slices(len(missing), BATCH):
        estimates = tilted[batch]
        detail = space.whitened(squared(neighbours.strongest(missing[batch], DETAIL_NEIGHBOURS)) @ vectors)
        detail -= estimates * np.einsum("ij,ij->i", detail, estimates)[:, None]
        # Detail that the estimate already holds leaves only rounding here, which must not be scaled up.
        tilted[batch] = unit(estimates + DETAIL * detail / np.maximum(lengths(detail), 0.1))
    return tilted
