"""The invariants that every method must keep. Our own methods are tested with these, and yours can be too.

Each check takes what `impute` takes as its `method`, and raises `AssertionError` or `ImputationError` if it fails.
"""

from __future__ import annotations

from typing import Any, Callable, Mapping

import numpy as np
import scipy.sparse as sp
from numpy.testing import assert_array_equal, assert_equal

from .api import MethodChoice, impute
from .synthetic import make_catalogue

ITEMS = 120


def check_method(method: MethodChoice) -> None:
    """Run all of `CHECKS` on `method`.

    Examples
    --------
    >>> check_method({"method": "heat", "top_n": 5})
    """
    for check in CHECKS:
        check(method)


def keeps_observed_values(method: MethodChoice) -> None:
    """In any dtype, shape and memory order, observed values come out bit for bit, and all others are finite."""
    for dtype in ("f2", "f4", "f8", ">f4"):
        train, features = _catalogue()
        features = {name: values.astype(dtype) for name, values in features.items()}
        features["image"] = np.asfortranarray(features["image"].reshape(ITEMS, 2, -1))
        features["text"][0, 3] = np.inf
        # Changing any input would now raise an error.
        for array in (*features.values(), train.data, train.indices, train.indptr):
            array.flags.writeable = False
        result = impute(train, features, method)
        for name, values in features.items():
            filled, intact = result.features[name], np.isfinite(values)
            assert_equal((filled.shape, filled.dtype), (values.shape, np.dtype(dtype).newbyteorder("=")))
            assert_array_equal(np.isfinite(filled), True, "Some filled values are not finite.")
            assert_array_equal(filled[intact], values[intact], "Some observed values changed.")
            assert_array_equal(result.missing[name], ~intact.reshape(ITEMS, -1).all(axis=1))


def is_repeatable(method: MethodChoice) -> None:
    """The result depends on `task.seed`, and not on the state of NumPy's global generator."""
    train, features = _catalogue()
    first, state = impute(train, features, method), np.random.get_state()
    try:
        np.random.random()
        second = impute(train, features, method)
    finally:
        np.random.set_state(state)
    assert_equal(second.features, first.features, "Two runs differ. Draw from np.random.RandomState(task.seed).")


def treats_hidden_rows_as_missing(method: MethodChoice) -> None:
    """Hiding rows of two of three modalities gives what erasing those rows gives."""
    train, features = _catalogue({"image": 16, "text": 24, "audio": 32})
    result = impute(train, features, method, simulate={"text": 0.3, "audio": 0.2})
    erased = {name: np.where(result.missing[name][:, None], np.nan, values) for name, values in features.items()}
    assert_equal(impute(train, erased, method).features, result.features, "The hidden rows changed the result.")


def copes_with_ordinary_oddities(method: MethodChoice) -> None:
    """Whole numbers, a single observed row, items without interactions and the like all give finite rows."""
    train, features = _catalogue()
    text, complete = features["text"], np.nan_to_num(features["image"], nan=1)
    oddities: dict[str, tuple[Any, np.ndarray]] = {
        "no missing row": (train, complete),
        "one observed row": (train, np.where(np.arange(ITEMS)[:, None] == 0, complete, np.nan)),
        "whole numbers": (train, np.nan_to_num(text * 10).astype(int)),
        "booleans": (train, np.nan_to_num(text) > 0),
        "the largest float16 values": (train, (np.sign(text) * 65504).astype("f2")),
        "items without interactions": (train[:, :100], text),
        "no two items sharing a user": (sp.identity(ITEMS), text),
    }
    for oddity, (interactions, values) in oddities.items():
        result = impute(interactions, {"odd": values, "other": complete}, method, detect=["nan", "zeros"])
        filled, missing = result.features["odd"], result.missing["odd"]
        assert_array_equal(np.isfinite(filled), filled.dtype.kind == "f", f"With {oddity}, a value is not finite.")
        assert_array_equal(missing, ~np.nan_to_num(values).any(axis=1), f"With {oddity}, other rows were filled.")
        assert_array_equal(filled[~missing], values[~missing], f"With {oddity}, observed values changed.")


CHECKS: list[Callable[[MethodChoice], None]] = [
    keeps_observed_values,
    is_repeatable,
    treats_hidden_rows_as_missing,
    copes_with_ordinary_oddities,
]


def _catalogue(widths: Mapping[str, int] = {"image": 16, "text": 24}) -> tuple[sp.csr_matrix, dict[str, np.ndarray]]:
    """A small catalogue in which each modality lacks other items."""
    train, features = make_catalogue(200, ITEMS, 10, widths)
    for place, values in enumerate(features.values()):
        values[place + 1 :: 7 - place] = np.nan
    return train, features
