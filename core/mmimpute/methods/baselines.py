"""The paper's three baselines, which ignore the graph."""

from __future__ import annotations

from typing import TYPE_CHECKING, Sequence

import numpy as np

from ..blocks import column_blocks
from ..graph import Graph
from ..modality import Fill, Modality
from ..names import modality_seed

if TYPE_CHECKING:
    from ..settings import Settings

ZEROS_WARNING = (
    "Zero rows give MGCN, LATTICE and SMORE a NaN loss, and take all the weight in FREEDOM's item graph. "
    "Use zeros only as a baseline."
)


def zeros(target: Modality, others: Sequence[Modality], graph: Graph, settings: Settings) -> Fill:
    return _constant(np.zeros_like(target.mean), target)


def mean(target: Modality, others: Sequence[Modality], graph: Graph, settings: Settings) -> Fill:
    return _constant(target.mean, target)


def random(target: Modality, others: Sequence[Modality], graph: Graph, settings: Settings) -> Fill:
    """Uniform on [0, 1). Drawn column by column, so that the block size changes nothing."""
    draws = np.random.RandomState([settings.seed, modality_seed(target.name), 1])
    count = int(target.missing.sum())
    # Steps that the output's dtype holds exactly, or rounding could give 1.
    steps = 2**11 if target.values.dtype.itemsize == 2 else 2**24
    for columns in column_blocks(count, target.width):
        drawn = draws.randint(steps, size=(columns.stop - columns.start, count), dtype=np.int32)
        yield columns, drawn.T.astype(np.float32) / steps


def _constant(row: np.ndarray, target: Modality) -> Fill:
    count = int(target.missing.sum())
    for columns in column_blocks(count, target.width, target.width):
        yield columns, np.broadcast_to(row[columns], (count, columns.stop - columns.start))
