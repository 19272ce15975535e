"""What a method is given."""

from __future__ import annotations

from typing import Iterator, Mapping, Sequence

import numpy as np
import scipy.sparse as sp

from ..data.modality import Modality
from ..graph import Graph


class Task:
    """One modality to fill, and all that a method may use to fill it. Nothing here holds a hidden row.

    Attributes
    ----------
    name : str
        The modality.
    missing : boolean array of shape (items,)
        Which rows to return.
    seed : int
        The seed of the setting.
    others : mapping of str to array of shape (items, width)
        The other modalities by name, with NaN in their missing rows.
    unreached : int or None
        A method may set this to the number of missing items for which it had nothing to go on. The log gives it.
    modality, other_modalities : Modality
        The same features in blocks, for a method that must not hold them all in memory.
    item_graph : Graph
        The graph itself, for a method that needs more than `graph` gives. It must not be changed.
    """

    def __init__(self, modality: Modality, other_modalities: Sequence[Modality], item_graph: Graph, seed: int) -> None:
        self.modality, self.other_modalities, self.item_graph = modality, other_modalities, item_graph
        self.name, self.missing, self.seed = modality.name, modality.missing, seed
        self.others: Mapping[str, np.ndarray] = _CopiedWhenRead(other_modalities)
        self.unreached: int | None = None
        self._own = _CopiedWhenRead([modality])

    @property
    def features(self) -> np.ndarray:
        """A read-only array of shape (items, width), in which every missing or hidden row is NaN."""
        return self._own[self.name]

    @property
    def train(self) -> sp.csr_matrix:
        """The training interactions, of shape (users, items), with a 1 for each."""
        return self.item_graph.train.astype(np.float32)

    def graph(self, top_n: int = 20) -> sp.csr_matrix:
        """A of Eq. 9, of shape (items, items): row i marks the `top_n` items that share the most users with item i."""
        return self.item_graph.adjacency(top_n)


class _CopiedWhenRead(Mapping[str, np.ndarray]):
    """Features by name. Each takes memory only once a method asks for it."""

    def __init__(self, modalities: Sequence[Modality]) -> None:
        self._modalities = {modality.name: modality for modality in modalities}
        self._arrays: dict[str, np.ndarray] = {}

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._arrays:
            self._arrays[name] = self._modalities[name].with_nan()
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._modalities)

    def __len__(self) -> int:
        return len(self._modalities)
