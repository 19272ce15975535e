"""`fusion`: estimate each missing row from the graph and the other modalities, and make it look like a real one.

docs/fusion.md explains each step.
"""

from __future__ import annotations

import numpy as np

from ...blocks import column_blocks, row_blocks
from ...parallel import run_blocks
from ..contract import Blocks, declare
from ..task import Task
from .columns import Columns
from .neighbours import Neighbours
from .regression import OtherModalities
from .space import Space, evenly, lengths, unit

# The number of principal directions to work in.
RANK = 384
# The number of observed items on which the regression and the estimates' covariance are fitted.
SAMPLE = 4000
# What a neighbour's first estimate counts for, beside an observed neighbour's row.
ESTIMATE_WEIGHT = 0.5
# The weight of the graph's estimate, which has length 1. The regression's estimate is shorter the less it knows.
GRAPH_WEIGHT = 0.6


@declare(uses_seed=False, modalities_at_once=True)
def fusion(task: Task) -> Blocks:
    """Fill each row from the item's neighbours and from its other modalities."""
    modality, graph = task.modality, task.item_graph
    missing, known = np.flatnonzero(task.missing), evenly(np.flatnonzero(~task.missing), SAMPLE)
    batches = row_blocks(len(missing), min(modality.width, RANK))
    columns = Columns(modality)
    space = Space(columns, RANK)
    vectors = space.coordinates(np.arange(graph.n_items))
    others = OtherModalities(task.other_modalities, known, vectors[known])

    # The first pass hears observed neighbours only. The second also hears the estimates of the first.
    first_pass = Neighbours(graph, among=~task.missing)
    for batch in batches:
        vectors[missing[batch]] = ESTIMATE_WEIGHT * unit(first_pass.weights(missing[batch]) @ vectors)
    second_pass = Neighbours(graph, among=np.ones(graph.n_items, bool))

    def estimate(items: np.ndarray) -> np.ndarray:
        return unit(GRAPH_WEIGHT * unit(second_pass.weights(items) @ vectors) + others.predict(items))

    # Estimates crowd into a few directions. Those of observed items show which, however few items are missing.
    spreading = space.matching_spread(estimate(known))
    rows = np.empty((len(missing), modality.width), modality.dtype)

    def fill(batch: slice) -> int:
        spread = unit(estimate(missing[batch]) @ spreading)
        for block in row_blocks(len(spread), modality.width):
            rows[batch][block] = columns.restored(space.rows(spread[block]))
        return int(np.count_nonzero(lengths(spread) == 0))

    task.unreached = sum(run_blocks(fill, batches, "fusion"))
    for block in column_blocks(len(missing), modality.width, modality.width):
        yield block, rows[:, block]
