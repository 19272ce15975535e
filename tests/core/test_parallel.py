"""Running blocks on threads."""

import threading
import time

import pytest
from threadpoolctl import threadpool_limits

from mmimpute import blas, parallel


def test_results_come_in_order_though_blocks_end_out_of_it():
    last_started = threading.Event()

    def work(block):
        if block == 2:
            last_started.set()
        return block if block or last_started.wait(10) else None

    with parallel.workers(2):
        assert list(parallel.run_blocks(work, range(3), "test")) == [0, 1, 2]


@pytest.mark.parametrize("jobs", [1, 3])
def test_an_error_on_any_thread_reaches_the_caller(jobs):
    with parallel.workers(jobs), pytest.raises(ZeroDivisionError):
        list(parallel.run_blocks(lambda block: 1 / (block - 7), range(20), "test"))


def test_blocks_within_blocks_share_the_threads():
    def outer(block):
        return {threading.get_ident(), *parallel.run_blocks(lambda _: threading.get_ident(), range(50), "inner")}

    with parallel.workers(2):
        assert [len(threads) for threads in parallel.run_blocks(outer, range(2), "outer")] == [1, 1]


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
            list(parallel.run_blocks(inner, range(1000), "inner"))
        finally:
            time.sleep(0.2)
            done.append("ended")

    with parallel.workers(2), pytest.raises(ValueError, match="True"):
        list(parallel.run_blocks(outer, range(2), "outer"))
    assert done[0] == 0 and done[-1] == "ended" and 999 not in done


def blas_threads(_=None):
    return {library["num_threads"] for library in blas.libraries().info()}


def test_blas_has_one_thread_in_every_block_and_its_own_number_after():
    with threadpool_limits(2, "blas"), parallel.workers(2):
        before = blas_threads()
        assert set().union(*parallel.run_blocks(blas_threads, range(20), "test")) <= {1}
        assert blas_threads() == before


def test_blas_gets_its_number_back_when_the_first_of_two_callers_ends_first():
    second_started, first_ended = threading.Event(), threading.Event()

    def second_caller():
        with blas.single_blas():
            second_started.set()
            first_ended.wait(10)

    with threadpool_limits(2, "blas"):
        before, thread = blas_threads(), threading.Thread(target=second_caller)
        with blas.single_blas():
            thread.start()
            second_started.wait(10)
        first_ended.set()
        thread.join()
        assert blas_threads() == before


@pytest.mark.parametrize("terminal, quiet_seconds, shown", [(True, -1, True), (False, -1, False), (True, 60, False)])
def test_only_long_work_on_a_terminal_shows_progress(monkeypatch, capsys, terminal, quiet_seconds, shown):
    monkeypatch.setattr(parallel, "QUIET_SECONDS", quiet_seconds)
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    assert list(parallel.progress(range(3), 3, "graph")) == [0, 1, 2]
    assert ("mmimpute: graph" in capsys.readouterr().err) == shown
