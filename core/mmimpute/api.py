"""The functions that users call from Python."""

from __future__ import annotations

import warnings
from typing import Any, Callable, Mapping, Sequence, Union

import numpy as np
import scipy.sparse as sp

from .config.parsing import parse, parse_hiding, parse_one, with_keys
from .config.settings import Settings
from .data.catalogue import Catalogue
from .errors import ImputationError
from .evaluation import QUICK_METHODS, Score, rank
from .filling import Result, fill
from .gaps import find_gaps
from .scores import homophilies

# A method's name, a user's function, a mapping as in the config line, or settings that `evaluate` returned.
MethodChoice = Union[str, Callable[..., Any], Mapping[str, Any], Settings]


def impute(
    train: sp.spmatrix, features: Mapping[str, np.ndarray], method: MethodChoice = "heat", **keys: object
) -> Result:
    """Fill the missing rows of each modality. The inputs are never changed.

    Parameters
    ----------
    train : sparse matrix of shape (users, items)
        The training interactions only. Every entry other than zero counts as one.
    features : mapping of str to array of shape (items, ...)
        The features of each modality. Rows of NaN, among others, are missing.
    method : str, callable, mapping or Settings, default "heat"
        A method's name, your own function, a whole `imputation` value, or the `settings` of a `Score`.
    **keys
        The keys of the config line: the method's own, such as `top_n`, and `missing`, `detect`, `simulate`, `seed`.

    Returns
    -------
    Result
        Its `features` are complete, and have the shapes of the input.

    Examples
    --------
    >>> train = sp.csr_matrix([[1, 1, 1, 0], [0, 0, 1, 1]])  # Item 0 shares a user with items 1 and 2.
    >>> text = np.array([[np.nan], [1.0], [3.0], [8.0]])
    >>> impute(train, {"text": text}, method="neigh_mean").features["text"][0]
    array([2.])
    """
    settings = parse_one(with_keys(method, keys))
    if settings.save:
        raise ImputationError("'save' keeps the features of a host's run. In Python, save result.features yourself.")
    if settings.warning:
        warnings.warn(settings.warning, stacklevel=2)
    catalogue = Catalogue(train, features)
    return fill(catalogue, settings, find_gaps(catalogue, settings))


def evaluate(
    train: sp.spmatrix,
    features: Mapping[str, np.ndarray],
    method: MethodChoice | Sequence[MethodChoice] = QUICK_METHODS,
    hide: float | Sequence[float] = 0.3,
    seeds: int = 3,
    **keys: object,
) -> list[Score]:
    """Hide a share of each modality's observed rows, and rank settings by how well they bring those rows back.

    Parameters
    ----------
    train, features
        As for `impute`.
    method : str, callable, mapping, Settings, or a list of these
        By default, all of our methods but the autoencoders.
    hide : float or list of float, default 0.3
        The shares to hide.
    seeds : int, default 3
        How many times to hide and score.
    **keys
        As for `impute`. A list of values makes a sweep.

    Returns
    -------
    list of Score
        By ascending share, and within each share the best setting first.
    """
    sweep = parse(with_keys(method, keys))
    return rank(Catalogue(train, features), sweep, *parse_hiding(hide, seeds))


def homophily(
    train: sp.spmatrix, features: Mapping[str, np.ndarray], top_n: int | Sequence[int] = 20, **keys: object
) -> dict[str, dict[int, float | None]]:
    """How alike the features of neighbouring observed items are, from -1 to 1.

    Parameters
    ----------
    train, features
        As for `impute`.
    top_n : int or list of int, default 20
        The neighbours kept for each item.
    **keys
        `missing` and `detect`, as for `impute`.

    Returns
    -------
    dict
        The homophily is `result[modality][top_n]`, or None where no two observed items are neighbours.
    """
    sweep = parse({"method": "neigh_mean", "top_n": top_n, **keys})
    catalogue = Catalogue(train, features)
    return homophilies(catalogue, find_gaps(catalogue, sweep[0]), [each.parameters["top_n"] for each in sweep])
