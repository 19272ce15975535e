"""A joblib backend for short passes. Imported when first needed, as joblib is slow to load."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from threading import Event
from types import SimpleNamespace
from typing import Any

from joblib.parallel import ParallelBackendBase


class Threads(ParallelBackendBase):  # type: ignore[misc]
    """joblib's own threads take 1.5 ms to start and look for results every 10 ms. Most of our passes are that short."""

    supports_return_generator = True

    def __init__(self, count: int) -> None:
        super().__init__()
        self._pool = ThreadPoolExecutor(count)
        self.ending = Event()

    def effective_n_jobs(self, n_jobs: int) -> int:
        return n_jobs

    def submit(self, func: Any, callback: Any) -> SimpleNamespace:
        future = self._pool.submit(func)
        future.add_done_callback(callback)
        return SimpleNamespace(get=future.result)

    apply_async = submit  # its name before joblib 1.5

    def terminate(self) -> None:
        """Wait for the running blocks, so that none outlives an error or an interrupt."""
        self.ending.set()
        self._pool.shutdown()
