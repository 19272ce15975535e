"""What the paper's four graph methods share. They differ only in the kernel K that each round of Eq. 10 applies."""

from __future__ import annotations

from typing import Any, Callable, Iterable, Sequence, Union

import numpy as np

from .. import limits
from ..diffusion import Kernel, power_series, propagate, unreached
from ..graph import Graph, normalized
from ..parameters import Parameter
from . import released
from .contract import Blocks, Method, Parameters, declare
from .task import Task

TOP_N = Parameter.whole(20, "neighbours kept for each item", 1, limits.TOP_N)
HOPS = Parameter.whole(10, "rounds of propagation", 1, limits.HOPS)
CENTER = Parameter.boolean(True, "propagate deviations from the mean: true or false")
VARIANT = Parameter.choice(["paper", "released"], "paper, or released for the authors' code")

Hops = Union[int, Sequence[int]]


def graph_method(parameters: Parameters, aliases: Sequence[str] = ()) -> Callable[[Callable[..., Any]], Method]:
    """`declare` for a method that has `top_n`, `center` and `variant` besides its own `parameters`."""
    return declare(
        {"top_n": TOP_N, "center": CENTER, "variant": VARIANT, **parameters},
        aliases=aliases,
        uses_seed=False,
        adjust=released.own_defaults,
        takes_many_hops="hops" in parameters,
    )


def diffusion_kernel(graph: Graph, top_n: int, variant: str, weights: Iterable[float]) -> Kernel:
    """K = weights[0] I + weights[1] S + weights[2] S^2 + ..., where S = D^-1/2 A D^-1/2."""
    if variant == "released":
        return released.sparsified_kernel(graph, top_n, weights)
    return power_series(normalized(graph.adjacency(top_n), dtype=np.float64), weights)


def fill_by_propagation(task: Task, kernel: Kernel, hops: Hops, center: bool) -> Blocks:
    """Run Eq. 10 with `kernel`. An item that no observed item reaches gets the mean."""
    each_hops = [hops] if isinstance(hops, int) else hops
    is_unreached = unreached(kernel, task.missing, each_hops)
    task.unreached = int(is_unreached[-1].sum())
    for columns, values in propagate(kernel, task.modality, each_hops, center):
        values[is_unreached] = task.modality.mean[columns]
        yield columns, values[0] if isinstance(hops, int) else values
