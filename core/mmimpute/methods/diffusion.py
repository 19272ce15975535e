"""The paper's four graph methods, each the kernel K of one round X <- K X. S is D^-1/2 A D^-1/2.

If `gaps` is given, only those items' rows of K will be read.
"""

from __future__ import annotations

import math
from itertools import count
from typing import TYPE_CHECKING, Iterable

import numpy as np

from ..graph import Graph, normalized
from ..kernel import Kernel, series
from ..running import meanwhile
from . import released

if TYPE_CHECKING:
    from ..settings import Settings


def neigh_mean(graph: Graph, settings: Settings, gaps: np.ndarray | None) -> Kernel:
    """Eq. 11: K = D^-1 A."""
    if settings.variant == "released":
        adjacency = released.with_self(graph, settings.top_n)
    else:
        adjacency = graph.adjacency(settings.top_n, gaps)
    degrees = np.diff(adjacency.indptr)
    adjacency.data /= np.repeat(degrees, degrees)
    return Kernel(adjacency)


def multi_hop(graph: Graph, settings: Settings, gaps: np.ndarray | None) -> Kernel:
    """Eq. 12: K = S."""
    top_n = released.others(settings.top_n) if settings.variant == "released" else settings.top_n
    degrees = meanwhile(lambda: graph.degrees(top_n))
    return Kernel(normalized(graph.adjacency(top_n, gaps), degrees()))


def ppr(graph: Graph, settings: Settings, gaps: np.ndarray | None) -> Kernel:
    """Eq. 13: K = a (I - (1 - a) S)^-1, which is the sum of a (1 - a)^k S^k."""
    a = settings.alpha
    return _diffusion(graph, settings, (a * (1 - a) ** k for k in count()))


def heat(graph: Graph, settings: Settings, gaps: np.ndarray | None) -> Kernel:
    """Eq. 14: K = exp(-b (I - S)), which is the sum of e^-b b^k / k! S^k."""
    b = settings.time
    return _diffusion(graph, settings, (math.exp(k * math.log(b) - b - math.lgamma(k + 1)) for k in count()))


def _diffusion(graph: Graph, settings: Settings, weights: Iterable[float]) -> Kernel:
    if settings.variant == "released":
        return released.sparsified(graph, settings.top_n, weights)
    return series(normalized(graph.adjacency(settings.top_n), dtype=np.float64), weights)
