"""Running blocks on threads."""

import threading

import pytest

from mmimpute import blocks


def test_results_come_in_order_though_blocks_end_out_of_it():
    last_started = threading.Event()

    def work(block):
        if block == 2:
            last_started.set()
        return block if block or last_started.wait(10) else None

    with blocks.workers(2):
        assert list(blocks.run_blocks(work, range(3), "test")) == [0, 1, 2]


@pytest.mark.parametrize("jobs", [1, 3])
def test_an_error_on_any_thread_reaches_the_caller(jobs):
    with blocks.workers(jobs):
        with pytest.raises(ZeroDivisionError):
            list(blocks.run_blocks(lambda block: 1 / (block - 7), range(20), "test"))
        with pytest.raises(ZeroDivisionError):
            blocks.meanwhile(lambda: 1 / 0)()
