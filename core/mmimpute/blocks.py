"""Cutting work into blocks. Their sizes never depend on the number of workers."""

from __future__ import annotations

import math

# Values in a block of rows, so that it stays in cache.
ROW_BLOCK_CELLS = 2**20
# SciPy's sparse products are fastest on blocks this wide, as long as a block fits in cache.
COLUMN_BLOCK = 128
COLUMN_BLOCK_CELLS = 2**22
# One cache line of float32: a narrower block reads no less.
NARROWEST = 16
# Products are a tenth faster on rows that fill whole vector registers.
LANES = 8


def slices(length: int, size: int) -> list[slice]:
    size = max(size, 1)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def row_blocks(rows: int, width: int) -> list[slice]:
    return slices(rows, ROW_BLOCK_CELLS // width)


def column_blocks(rows: int, width: int, widest: int | None = None) -> list[slice]:
    lines = max(COLUMN_BLOCK_CELLS // NARROWEST // max(rows, 1), 1)
    widest = min(widest or COLUMN_BLOCK, lines * NARROWEST)
    # Of about equal widths, so that no thread idles at the end.
    even = width / max(math.ceil(width / widest), 1)
    return slices(width, min(math.ceil(even / LANES) * LANES, widest))
