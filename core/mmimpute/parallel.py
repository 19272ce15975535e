"""Running blocks of work on threads or on a Dask cluster, and showing their progress."""

from __future__ import annotations

import sys
import time
from collections import deque
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache, partial
from threading import Event
from typing import Callable, Iterable, Iterator, Sequence, TypeVar

from .blas import limit_on_worker, single_blas

Block = TypeVar("Block")
Value = TypeVar("Value")

# Each thread holds a few blocks, and memory bandwidth gives out before more threads would help.
MAX_THREADS = 16
# Work that ends sooner than this shows no progress bar.
QUIET_SECONDS = 2.0


@dataclass(frozen=True)
class _Workers:
    threads: int | None = None
    dask: bool = False
    # On a worker thread, this is set once an error or an interrupt has ended the whole run.
    stopped: Event | None = None


_workers: ContextVar[_Workers] = ContextVar("workers", default=_Workers())  # noqa: B039


@contextmanager
def workers(jobs: int | None = None, dask: bool = False) -> Iterator[None]:
    """Use `jobs` threads inside this context. With `dask`, blocks that can be pickled go to the current client."""
    token = _workers.set(_Workers(jobs, dask))
    try:
        yield
    finally:
        _workers.reset(token)


def run_blocks(
    work: Callable[[Block], Value],
    blocks: Sequence[Block],
    label: str,
    *,
    parallel: bool = True,
    picklable: bool = False,
) -> Iterator[Value]:
    """Yield `work(block)` for each block, in order.

    Parameters
    ----------
    work : callable
        If it calls `run_blocks` itself, it does so on its share of the threads.
    blocks : sequence
    label : str
        The text of the progress bar.
    parallel : bool
        Whether several blocks may run at once.
    picklable : bool
        Whether `work` and the blocks can be sent to a cluster.
    """
    current = _workers.get()
    if current.stopped:
        work = partial(_unless_stopped, current.stopped, work)
    if current.dask and picklable:
        results = _on_cluster(work, blocks)
    elif parallel and len(blocks) > 1 and current.threads != 1:
        results = _on_threads(work, blocks, current.threads or _allowed_cpus())
    else:
        results = (work(block) for block in blocks)
    with single_blas():
        try:
            yield from progress(results, len(blocks), label)
        finally:
            results.close()  # type: ignore[attr-defined]


def _unless_stopped(stopped: Event, work: Callable[[Block], Value], block: Block) -> Value:
    if stopped.is_set():
        raise CancelledError
    return work(block)


def _on_threads(work: Callable[[Block], Value], blocks: Sequence[Block], threads: int) -> Iterator[Value]:
    stopped = Event()

    def start_thread() -> None:
        _workers.set(_Workers(max(threads // len(blocks), 1), stopped=stopped))
        limit_on_worker()

    started: deque[Future[Value]] = deque()
    with ThreadPoolExecutor(threads, initializer=start_thread) as pool:
        try:
            for block in blocks:
                started.append(pool.submit(_unless_stopped, stopped, work, block))
                # Results wait in memory until they are taken, so only a few blocks run ahead.
                if len(started) > 2 * threads:
                    yield started.popleft().result()
            while started:
                yield started.popleft().result()
        finally:
            stopped.set()


def _on_cluster(work: Callable[[Block], Value], blocks: Sequence[Block]) -> Iterator[Value]:
    import joblib

    with joblib.parallel_config(backend="dask"):
        run = joblib.Parallel(-1, return_as="generator", batch_size=1)
    # Bound into the task, the data can be sent again if a worker dies. As arguments, it would be lost.
    yield from run(joblib.delayed(partial(work, block))() for block in blocks)


@lru_cache(maxsize=None)
def _allowed_cpus() -> int:
    import joblib  # It also knows a container's CPU quota.

    return min(joblib.cpu_count(), MAX_THREADS)


def progress(steps: Iterable[Value], total: int | None, label: str) -> Iterator[Value]:
    """Pass `steps` through. Once they have run for a while, show a bar if standard error is a terminal."""
    started, remaining = time.monotonic(), iter(steps)
    for done, step in enumerate(remaining, 1):
        yield step
        if done != total and time.monotonic() - started > QUIET_SECONDS and sys.stderr and sys.stderr.isatty():
            from tqdm import tqdm

            yield from tqdm(remaining, f"mmimpute: {label}", total, leave=False, mininterval=1, initial=done)
