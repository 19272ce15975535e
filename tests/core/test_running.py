"""Running blocks on threads."""

import threading
import time

import pytest
from threadpoolctl import threadpool_limits

from mmimpute import running


def test_results_come_in_order_though_blocks_end_out_of_it():
    last_started = threading.Event()

    def work(block):
        if block == 2:
            last_started.set()
        return block if block or last_started.wait(10) else None

    with running.workers(2):
        assert list(running.run_blocks(work, range(3), "test")) == [0, 1, 2]


@pytest.mark.parametrize("jobs", [1, 3])
def test_an_error_on_any_thread_reaches_the_caller(jobs):
    with running.workers(jobs):
        with pytest.raises(ZeroDivisionError):
            list(running.run_blocks(lambda block: 1 / (block - 7), range(20), "test"))
        with pytest.raises(ZeroDivisionError):
            running.meanwhile(lambda: 1 / 0)()


def test_blocks_within_blocks_share_the_threads():
    def outer(block):
        return {threading.get_ident(), *running.run_blocks(lambda _: threading.get_ident(), range(50), "inner")}

    with running.workers(2):
        assert [len(threads) for threads in running.run_blocks(outer, range(2), "outer")] == [1, 1]


def test_after_an_error_the_other_threads_stop_at_their_next_block_and_are_waited_for():
    started, done = threading.Event(), []

    def inner(block):
        started.set()
        time.sleep(0.01)
        done.append(block)

    def outer(block):
        if block == 0:
            raise ValueError(started.wait(10))
        try:
            list(running.run_blocks(inner, range(1000), "inner"))
        finally:
            time.sleep(0.2)
            done.append("ended")

    with running.workers(2), pytest.raises(ValueError, match="True"):
        list(running.run_blocks(outer, range(2), "outer"))
    assert done[0] == 0 and done[-1] == "ended" and 999 not in done


def test_blas_has_one_thread_in_every_block_and_its_own_number_after():
    def blas_threads(_=None):
        return {pool["num_threads"] for pool in running._thread_pools().select(user_api="blas").info()}

    with threadpool_limits(2, "blas"), running.workers(2):
        before = blas_threads()
        assert set().union(*running.run_blocks(blas_threads, range(20), "test")) <= {1}
        assert blas_threads() == before
