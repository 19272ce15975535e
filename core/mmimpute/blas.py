"""Holding BLAS to one thread while our own threads run, and giving it back its number afterwards.

BLAS's threads keep a CPU busy even while they wait. Beside ours, that costs more than they gain.
"""

from __future__ import annotations

import threading
from collections import Counter
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, Iterator

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
# For each calling thread, how many `single_blas` contexts it is inside.
_depths: Counter[int] = Counter()
# The limit that the first caller set, which remembers the user's own number. A later caller would only find 1.
_first_limit: Any = None
_this_thread = threading.local()


@contextmanager
def single_blas() -> Iterator[None]:
    """BLAS has one thread inside this context, which several threads may enter and leave in any order."""
    global _first_limit
    if getattr(_this_thread, "is_worker", False):
        yield
        return
    caller = threading.get_ident()
    with _lock:
        limit = _limit()
        if not _depths:
            _first_limit = limit
        _depths[caller] += 1
    try:
        yield
    finally:
        with _lock:
            _depths[caller] -= 1
            if not _depths[caller]:
                del _depths[caller]
                # Every caller restores the number, because MKL keeps one for each thread.
                _first_limit.restore_original_limits()


def limit_on_worker() -> None:
    """Limit BLAS for the whole life of a worker thread, whose caller is inside `single_blas`."""
    _this_thread.is_worker = True
    _limit()


def _limit() -> Any:
    return libraries().limit(limits=1)


@lru_cache(maxsize=None)
def libraries() -> ThreadpoolController:
    """The BLAS libraries that are loaded. Looking for them takes milliseconds."""
    return ThreadpoolController().select(user_api="blas")
