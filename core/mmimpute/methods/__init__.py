"""The table of methods. A line here makes a method work in both hosts, Python and the command line."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Callable, Sequence

from . import autoencoder, baselines, diffusion, fusion

if TYPE_CHECKING:
    import numpy as np

    from ..graph import Graph
    from ..kernel import Kernel
    from ..modality import Fill, Modality
    from ..settings import Settings


@dataclass(frozen=True)
class Method:
    """A method gives either its values (`fill`) or a `kernel` for the shared rounds of propagation."""

    keys: tuple[str, ...] = ()
    fill: Callable[[Modality, Sequence[Modality], Graph, Settings], Fill] | None = None
    kernel: Callable[[Graph, Settings, np.ndarray | None], Kernel] | None = None
    learned: bool = False  # needs torch and a second modality
    side_by_side: bool = False  # mostly keeps to one thread, so modalities are best filled at once
    warning: str = ""


_GRAPH = ("top_n", "center", "variant")

METHODS = {
    "zeros": Method(fill=baselines.zeros, warning=baselines.ZEROS_WARNING),
    "random": Method(("seed",), fill=baselines.random),
    "mean": Method(fill=baselines.mean),
    "neigh_mean": Method(_GRAPH, kernel=diffusion.neigh_mean),
    "multi_hop": Method((*_GRAPH, "hops"), kernel=diffusion.multi_hop),
    "ppr": Method((*_GRAPH, "hops", "alpha"), kernel=diffusion.ppr),
    "heat": Method((*_GRAPH, "hops", "time"), kernel=diffusion.heat),
    "autoencoder": Method(("seed",), fill=autoencoder.plain, learned=True),
    "graph_autoencoder": Method(("top_n", "seed"), fill=autoencoder.graph_based, learned=True),
    "fusion": Method(fill=fusion.fusion, side_by_side=True),
    # These two fill nothing: they change which items a host trains on, or leave it alone.
    "drop": Method(),
    "none": Method(),
}

# The spellings of the paper and of its code, as `names.plain` gives them.
ALIASES = {
    "globalmean": "mean",
    "featprop": "multi_hop",
    "perspagerank": "ppr",
    "autoenc": "autoencoder",
    "ae": "autoencoder",
    "graphautoenc": "graph_autoencoder",
    "gae": "graph_autoencoder",
}
