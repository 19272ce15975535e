"""Running blocks of work on threads or a Dask cluster, and showing their progress."""

from __future__ import annotations

import time
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import Context, ContextVar
from functools import lru_cache, partial
from threading import Event
from typing import Callable, ContextManager, Iterable, Iterator, Sequence, TypeVar

from threadpoolctl import ThreadpoolController

Block = TypeVar("Block")
Value = TypeVar("Value")

# Each thread holds a few blocks, and memory bandwidth gives out before more would help.
MAX_THREADS = 16
QUIET_SECONDS = 2.0

_workers: ContextVar[tuple[int | None, bool]] = ContextVar("workers", default=(None, False))
# On a thread that runs a block: set once an error or an interrupt has ended the run.
_ending: ContextVar[Event | None] = ContextVar("ending", default=None)


@contextmanager
def workers(jobs: int | None = None, dask: bool = False) -> Iterator[None]:
    """Use `jobs` threads inside this context. With `dask`, portable blocks go to the current Dask client."""
    token = _workers.set((jobs, dask))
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
    portable: bool = False,
) -> Iterator[Value]:
    """Yield `work(block)` for each block, in order.

    Work that runs blocks of its own does so on its share of the threads. `portable` work can be pickled and sent to
    a cluster.
    """
    jobs, dask = _workers.get()
    ending = _ending.get()
    if ending:
        work = partial(_unless, ending, work)
    if dask and portable:
        results = _through_joblib(work, blocks, "dask", -1)
    elif parallel and len(blocks) > 1 and jobs != 1:
        results = _on_threads(work, blocks, jobs)
    else:
        results = map(work, blocks)
    with single_blas():
        yield from progress(results, len(blocks), label)


def _unless(ending: Event, work: Callable[[Block], Value], block: Block) -> Value:
    if ending.is_set():
        raise CancelledError
    return work(block)


def _on_threads(work: Callable[[Block], Value], blocks: Sequence[Block], jobs: int | None) -> Iterator[Value]:
    import joblib

    from .threads import Threads

    count = jobs or min(joblib.cpu_count(), MAX_THREADS)
    threads = Threads(count)

    def on_its_share(block: Block) -> Value:
        _workers.set((max(count // len(blocks), 1), False))
        _ending.set(threads.ending)
        with single_blas():  # MKL's limit holds only for the thread that set it
            return _unless(threads.ending, work, block)

    return _through_joblib(lambda block: Context().run(on_its_share, block), blocks, threads, count)


def _through_joblib(
    work: Callable[[Block], Value], blocks: Sequence[Block], backend: object, count: int
) -> Iterator[Value]:
    import joblib

    with joblib.parallel_config(backend=backend):
        run = joblib.Parallel(count, return_as="generator", batch_size=1)
    # Bound into the task, the data can be sent again if a worker dies; as arguments it would be lost.
    yield from run(joblib.delayed(partial(work, block))() for block in blocks)


def meanwhile(work: Callable[[], Value]) -> Callable[[], Value]:
    """Start `work` on a spare thread, and give a function that waits for its result."""
    if _workers.get()[0] == 1:
        result = work()
        return lambda: result
    pool = ThreadPoolExecutor(1)
    started = pool.submit(work)
    pool.shutdown(wait=False)
    return started.result


def single_blas() -> ContextManager[object]:
    """BLAS's own threads spin while idle. Beside ours, or another run's, that costs more than they gain."""
    return _thread_pools().limit(limits=1, user_api="blas")


@lru_cache(maxsize=None)
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def progress(steps: Iterable[Value], total: int | None, label: str) -> Iterator[Value]:
    """Pass `steps` through, with a bar on standard error once they have run for a while."""
    started, remaining = time.monotonic(), iter(steps)
    for done, step in enumerate(remaining, 1):
        yield step
        if done != total and time.monotonic() - started > QUIET_SECONDS:
            from tqdm import tqdm

            yield from tqdm(remaining, f"mmimpute: {label}", total, leave=False, mininterval=1, initial=done)
