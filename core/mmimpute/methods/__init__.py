"""Our own methods, each in a file of its own. A line in `METHODS` makes one work in every host and command.

`contract.py` says what a method is, and `task.py` what it is given.
"""

from . import autoencoder, fusion, heat, mean, multi_hop, neigh_mean, ppr, random, zeros

METHODS = {
    method.name: method
    for method in (
        zeros.zeros,
        random.random,
        mean.mean,
        neigh_mean.neigh_mean,  # Eq. 11
        multi_hop.multi_hop,  # Eq. 12
        ppr.ppr,  # Eq. 13
        heat.heat,  # Eq. 14
        autoencoder.autoencoder,
        autoencoder.graph_autoencoder,
        fusion.fusion,
    )
}
