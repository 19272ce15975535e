"""Cutting work into blocks. Their sizes never depend on the number of threads, so neither do the results."""

from __future__ import annotations

import math

# The values in a block of rows, so few that they stay in the processor's cache.
ROW_BLOCK_CELLS = 2**20
# SciPy's sparse products are fastest on blocks of this many columns, as long as a block fits in the cache.
COLUMN_BLOCK = 128
COLUMN_BLOCK_CELLS = 2**22
# The processor reads 16 float32 values at a time, so a narrower block would be no quicker.
NARROWEST = 16


def slices(length: int, size: int) -> list[slice]:
    """Cut `range(length)` into slices of `size`, of which the last may be shorter."""
    size = max(size, 1)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def row_blocks(rows: int, width: int) -> list[slice]:
    """Slices of the rows of a `rows` x `width` matrix."""
    return slices(rows, ROW_BLOCK_CELLS // width)


def column_blocks(rows: int, width: int, widest: int | None = None) -> list[slice]:
    """Slices of the columns of a `rows` x `width` matrix, none wider than `widest`."""
    fitting = max(COLUMN_BLOCK_CELLS // NARROWEST // max(rows, 1), 1) * NARROWEST
    count = math.ceil(width / min(widest or COLUMN_BLOCK, fitting))
    # The blocks are about equally wide, so that no thread is idle at the end.
    return slices(width, math.ceil(width / max(count, 1)))
