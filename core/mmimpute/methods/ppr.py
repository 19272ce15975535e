"""The paper's PersPageRank: personalised PageRank."""

from __future__ import annotations

from itertools import count

from .. import limits
from ..parameters import Parameter
from .contract import Blocks
from .graph_methods import HOPS, Hops, diffusion_kernel, fill_by_propagation, graph_method
from .task import Task

ALPHA = Parameter.number(
    0.5,
    "PageRank's restart probability",
    accepts=lambda alpha: limits.MIN_ALPHA <= alpha < 1,
    expected=f"a number from {limits.MIN_ALPHA} to below 1",
)


@graph_method({"hops": HOPS, "alpha": ALPHA}, aliases=["PersPageRank"])
def ppr(task: Task, top_n: int, hops: Hops, alpha: float, variant: str, center: bool = False) -> Blocks:
    """Eq. 13: K = alpha (I - (1 - alpha) S)^-1, which is the sum over k of alpha (1 - alpha)^k S^k."""
    weights = (alpha * (1 - alpha) ** k for k in count())
    kernel = diffusion_kernel(task.item_graph, top_n, variant, weights)
    return fill_by_propagation(task, kernel, hops, center)
