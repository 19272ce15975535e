"""The paper's Heat: heat diffusion."""

from __future__ import annotations

from itertools import count
from math import exp, lgamma, log

from .. import limits
from ..parameters import Parameter
from .contract import Blocks
from .graph_methods import HOPS, Hops, diffusion_kernel, fill_by_propagation, graph_method
from .task import Task

TIME = Parameter.number(
    1.0,
    "heat's diffusion time",
    accepts=lambda time: 0 < time <= limits.TIME,
    expected=f"a number above 0, up to {limits.TIME:g}",
)


@graph_method({"hops": HOPS, "time": TIME})
def heat(task: Task, top_n: int, hops: Hops, time: float, variant: str, center: bool = False) -> Blocks:
    """Eq. 14: K = exp(-time (I - S)), which is the sum over k of e^-time time^k / k! S^k."""
    # Logarithms keep time^k and k! from overflowing.
    weights = (exp(k * log(time) - time - lgamma(k + 1)) for k in count())
    kernel = diffusion_kernel(task.item_graph, top_n, variant, weights)
    return fill_by_propagation(task, kernel, hops, center)
