"""joblib's threads, without its polling. Imported when first needed, as joblib is slow to load."""

from __future__ import annotations

from threading import Event
from types import SimpleNamespace
from typing import Any

from joblib.parallel import ThreadingBackend


class Threads(ThreadingBackend):  # type: ignore[misc]
    """Waits on each result. joblib's default looks every 10 ms, which is longer than most of our passes take."""

    supports_retrieve_callback = False
    supports_return_generator = True

    def __init__(self) -> None:
        super().__init__()
        self.ending = Event()

    def terminate(self) -> None:
        """Wait for the running blocks: Python crashes if it exits with a thread inside BLAS."""
        pool = self._pool
        self.ending.set()
        super().terminate()
        if pool:
            pool.join()

    def submit(self, func: Any, callback: Any = None) -> SimpleNamespace:
        job = (getattr(super(), "submit", None) or super().apply_async)(func, callback)
        # A job returns its exception, and `retrieve_result_callback` raises it.
        return SimpleNamespace(get=lambda timeout=None: self.retrieve_result_callback(job.get(timeout)))

    apply_async = submit  # its name before joblib 1.5
