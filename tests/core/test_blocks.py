"""Cutting work into blocks."""

import pytest

from mmimpute import blocks


@pytest.mark.parametrize("rows, width, widest", [(7050, 667, None), (7050, 2048, 384), (10**6, 100, None), (9, 5, 3)])
def test_column_blocks_cover_the_columns_once_and_keep_to_their_bounds(rows, width, widest):
    cuts = [range(width)[cut] for cut in blocks.column_blocks(rows, width, widest)]
    assert [column for cut in cuts for column in cut] == list(range(width))
    assert len(cuts[0]) <= min(widest or blocks.COLUMN_BLOCK, max(blocks.COLUMN_BLOCK_CELLS / rows, blocks.NARROWEST))
