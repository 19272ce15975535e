"""joblib's threads, without its polling. Imported when first needed, as joblib is slow to load."""

from __future__ import annotations

from typing import Any

from joblib.parallel import ThreadingBackend


class Threads(ThreadingBackend):  # type: ignore[misc]
    """Waits on each result. joblib's default looks every 10 ms, which is longer than most of our passes take."""

    supports_retrieve_callback = False
    supports_return_generator = True

    def retrieve_result(self, job: Any, timeout: float | None = None) -> Any:
        return self.retrieve_result_callback(job.get(timeout))
