"""The paper's MultiHop, also known as feature propagation."""

from __future__ import annotations

import numpy as np

from ..diffusion import Kernel
from ..graph import normalized
from . import released
from .contract import Blocks
from .graph_methods import HOPS, Hops, fill_by_propagation, graph_method
from .task import Task


@graph_method({"hops": HOPS}, aliases=["feat_prop"])
def multi_hop(task: Task, top_n: int, hops: Hops, variant: str, center: bool = False) -> Blocks:
    """Eq. 12: K = S = D^-1/2 A D^-1/2."""
    graph = task.item_graph
    if variant == "released":
        top_n = released.other_neighbours(top_n)
    # Only the missing items' rows of S are read, but those need every item's degree.
    degrees = graph.remembered(("degrees", top_n), lambda: graph.degrees(top_n))
    s = normalized(graph.adjacency(top_n, np.flatnonzero(task.missing)), degrees)
    return fill_by_propagation(task, Kernel(s), hops, center)
