"""Elliot's paired tests, kept to the result rows that were scored on one test set.

Elliot would pair each row with every other. But `drop` changes the test set, and with several test folds each row
is that of its own best fold.
"""

from __future__ import annotations

import copy
import logging
from pathlib import Path
from typing import Any, Callable, Mapping

_MARK = "mmimpute_test_set"


def fingerprint(test_items: Mapping[Any, Mapping[Any, float]]) -> int:
    """A number that tells this test set from others. `test_items` holds each user's held-out items."""
    return hash(frozenset((user, item) for user, items in test_items.items() for item in items))


def mark_test_set(original: Callable[..., dict[str, Any]], coordinator: Any, *args: Any, **kwargs: Any) -> Any:
    """`single` and `objective` return a result row, which does not say what it was tested on."""
    row = original(coordinator, *args, **kwargs)
    if hasattr(coordinator, _MARK):
        row[_MARK] = getattr(coordinator, _MARK)
    return row


def compare_within_test_sets(original: Callable[..., None], handler: Any, stat_test: Any, output: str) -> None:
    """`save_best_statistical_results` tests all the rows that `handler` holds. Give it one test set at a time."""
    by_test_set: dict[int | None, dict[str, Any]] = {}
    for name, rows in handler.oneshot_recommenders.items():
        by_test_set.setdefault(rows[0].get(_MARK), {})[name] = rows
    if len(by_test_set) < 2:
        original(handler, stat_test, output)
        return

    logger = logging.getLogger("__main__")
    logger.warning("mmimpute: the results are from %d test sets. Paired tests stay within each.", len(by_test_set))
    comparable = [rows for rows in by_test_set.values() if len(rows) > 1]
    for number, rows in enumerate(comparable, 1):
        # Elliot names its file by the second, so each further test set needs a folder of its own.
        folder = Path(output) if number == 1 else Path(output) / f"test_set_{number}"
        folder.mkdir(exist_ok=True)
        part = copy.copy(handler)
        part.oneshot_recommenders = rows
        original(part, stat_test, str(folder))
