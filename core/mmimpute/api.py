"""The functions that users call from Python."""

from __future__ import annotations

import warnings
from typing import Any, Mapping

from .catalogue import Catalogue
from .filling import Result, fill
from .methods import METHODS
from .parsing import parse, parse_hiding, parse_one, with_keys
from .ranking import QUICK_METHODS, Score, rank
from .scores import homophilies


def impute(train: Any, features: Mapping[str, Any], method: Any = "heat", **keys: Any) -> Result:
    """Fill the missing rows of each modality. The inputs are never changed.

    `train` is a SciPy sparse users x items matrix of the training interactions. `features` maps each
    modality's name to an array with a row an item. `method` and `keys` are those of the config line.

    >>> import numpy as np, scipy.sparse as sp
    >>> train = sp.csr_matrix([[1, 1, 1, 0], [0, 0, 1, 1]])  # item 0 shares a user with items 1 and 2
    >>> text = np.array([[np.nan], [1.0], [3.0], [8.0]])
    >>> impute(train, {"text": text}, method="neigh_mean").features["text"][0]
    array([2.])
    """
    settings = parse_one(with_keys(method, keys))
    if METHODS[settings.method].warning:
        warnings.warn(METHODS[settings.method].warning, stacklevel=2)
    return fill(Catalogue(train, features), settings)


def evaluate(
    train: Any,
    features: Mapping[str, Any],
    method: Any = QUICK_METHODS,
    hide: Any = 0.3,
    seeds: int = 3,
    **keys: Any,
) -> list[Score]:
    """Hide a share of each modality's observed rows, and rank settings by their agreement with them.

    `method`, `hide` and any key may be lists. The scores come by share, and within each the best first.
    """
    sweep = parse(with_keys(method, keys))
    return rank(Catalogue(train, features), sweep, *parse_hiding(hide, seeds))


def homophily(train: Any, features: Mapping[str, Any], top_n: Any = 20, **keys: Any) -> dict[str, dict[int, Any]]:
    """How alike the features of neighbouring observed items are, from -1 to 1: `result[modality][top_n]`.

    `top_n` may be a list, and `keys` may be `missing` and `detect`. With no such neighbours it is None.
    """
    return homophilies(Catalogue(train, features), parse({"method": "neigh_mean", "top_n": top_n, **keys}))
