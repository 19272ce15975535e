"""The item-item graph of Eq. 9, which `neighbours.py` builds."""

from .neighbours import Graph, normalized

__all__ = ["Graph", "normalized"]
