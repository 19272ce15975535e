"""The paper's four graph methods, each the kernel K of one round X <- K X. S is D^-1/2 A D^-1/2."""

from __future__ import annotations

import math
from itertools import count
from typing import TYPE_CHECKING, Iterable

from ..graph import Graph, normalized
from ..kernel import Kernel, series
from . import released

if TYPE_CHECKING:
    from ..settings import Settings


def neigh_mean(graph: Graph, settings: Settings) -> Kernel:
    """Eq. 11: K = D^-1 A."""
    adjacency = released.with_self if settings.variant == "released" else Graph.adjacency
    return Kernel(normalized(adjacency(graph, settings.top_n), left=1, right=0))


def multi_hop(graph: Graph, settings: Settings) -> Kernel:
    """Eq. 12: K = S."""
    adjacency = released.without_self if settings.variant == "released" else Graph.adjacency
    return Kernel(normalized(adjacency(graph, settings.top_n)))


def ppr(graph: Graph, settings: Settings) -> Kernel:
    """Eq. 13: K = a (I - (1 - a) S)^-1, which is the sum of a (1 - a)^k S^k."""
    a = settings.alpha
    return _diffusion(graph, settings, (a * (1 - a) ** k for k in count()))


def heat(graph: Graph, settings: Settings) -> Kernel:
    """Eq. 14: K = exp(-b (I - S)), which is the sum of e^-b b^k / k! S^k."""
    b = settings.time
    return _diffusion(graph, settings, (math.exp(k * math.log(b) - b - math.lgamma(k + 1)) for k in count()))


def _diffusion(graph: Graph, settings: Settings, weights: Iterable[float]) -> Kernel:
    if settings.variant == "released":
        return released.sparsified(graph, settings.top_n, weights)
    return series(normalized(graph.adjacency(settings.top_n)), weights)
