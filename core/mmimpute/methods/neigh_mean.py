"""The paper's NeighMean."""

from __future__ import annotations

import numpy as np

from ..diffusion import Kernel
from . import released
from .contract import Blocks
from .graph_methods import fill_by_propagation, graph_method
from .task import Task


@graph_method({})
def neigh_mean(task: Task, top_n: int, variant: str, center: bool = False) -> Blocks:
    """Eq. 11: the mean of the item's neighbours, which is one round with K = D^-1 A."""
    if variant == "released":
        adjacency = released.adjacency_with_self(task.item_graph, top_n)
    else:
        adjacency = task.item_graph.adjacency(top_n, np.flatnonzero(task.missing))
    degrees = np.diff(adjacency.indptr)
    adjacency.data /= np.repeat(degrees, degrees)
    return fill_by_propagation(task, Kernel(adjacency), 1, center)
