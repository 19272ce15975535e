"""Cutting work into blocks and running them. Block sizes never depend on the number of workers."""

from __future__ import annotations

import math
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, partial
from typing import Callable, ContextManager, Iterable, Iterator, Sequence, TypeVar

from threadpoolctl import ThreadpoolController

Block = TypeVar("Block")
Value = TypeVar("Value")

# Values in a block of rows, so that it stays in cache.
ROW_BLOCK_CELLS = 2**20
# SciPy's sparse products are fastest on blocks this wide, as long as a block fits in cache.
COLUMN_BLOCK = 128
COLUMN_BLOCK_CELLS = 2**22
# One cache line of float32: a narrower block reads no less.
NARROWEST = 16
# Each thread holds a few blocks, and memory bandwidth gives out before more would help.
MAX_THREADS = 16
QUIET_SECONDS = 2.0

_workers: ContextVar[tuple[int | None, bool]] = ContextVar("workers", default=(None, False))


@contextmanager
def workers(jobs: int | None = None, dask: bool = False) -> Iterator[None]:
    """Use `jobs` threads inside this context. With `dask`, portable blocks go to the current Dask client."""
    token = _workers.set((jobs, dask))
    try:
        yield
    finally:
        _workers.reset(token)


def slices(length: int, size: int) -> list[slice]:
    size = max(size, 1)
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def row_blocks(rows: int, width: int) -> list[slice]:
    return slices(rows, ROW_BLOCK_CELLS // width)


def column_blocks(rows: int, width: int, widest: int | None = None) -> list[slice]:
    lines = max(COLUMN_BLOCK_CELLS // NARROWEST // max(rows, 1), 1)
    count = math.ceil(width / min(widest or COLUMN_BLOCK, lines * NARROWEST))
    # Of equal widths, so that no thread idles at the end.
    return slices(width, math.ceil(width / max(count, 1)))


def run_blocks(
    work: Callable[[Block], Value],
    blocks: Sequence[Block],
    label: str,
    *,
    parallel: bool = True,
    portable: bool = False,
) -> Iterator[Value]:
    """Yield `work(block)` for each block, in order.

    Pass `parallel=False` for work that runs blocks of its own. `portable` work can be pickled and sent to a cluster.
    """
    jobs, dask = _workers.get()
    remote = dask and portable
    with single_blas():
        if not remote and (not parallel or len(blocks) < 2 or jobs == 1):
            yield from progress(map(work, blocks), len(blocks), label)
            return

        import joblib

        from .threads import Threads

        with joblib.parallel_config(backend="dask" if remote else Threads()):
            count = -1 if remote else jobs or min(joblib.cpu_count(), MAX_THREADS)
            run = joblib.Parallel(count, return_as="generator", batch_size=1)
        # Bound into the task, the data can be sent again if a worker dies; as arguments it would be lost.
        yield from progress(run(joblib.delayed(partial(work, block))() for block in blocks), len(blocks), label)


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
