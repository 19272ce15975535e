"""The functions that users call from Python."""

from __future__ import annotations

import logging
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, Callable, Mapping, Sequence, Union

from .config.parsing import parse, parse_hiding, parse_one, with_keys
from .config.settings import Settings
from .data.python import Features, Inputs, Interactions
from .errors import ImputationError
from .evaluation import QUICK_METHODS, Score, rank
from .filling import Result, fill
from .gaps import Gaps, find_gaps
from .parallel import workers
from .scores import homophilies

# A method's name, a user's function, a mapping as in the config line, or settings that `evaluate` returned.
MethodChoice = Union[str, Callable[..., Any], Mapping[str, Any], Settings]


def impute(
    train: Interactions, features: Mapping[str, Features], method: MethodChoice = "heat", **keys: object
) -> Result:
    """Fill the missing rows of each modality. The inputs are never changed.

    Parameters
    ----------
    train : sparse matrix or sparse tensor of shape (users, items), or DataFrame
        A matrix holds the training interactions only, and every entry other than zero counts as one. A DataFrame has
        a user and an item column. If it also has a split column, only its training rows are used.
    features : mapping of str to array, tensor, DataFrame, Series or mapping
        The features of each modality. An array or tensor of shape (items, ...) has item i in row i. A DataFrame or
        Series indexed by item id, or a mapping from id to vector, needs rows only for the items that have content.
        Rows of NaN or zeros, masked rows and placeholders are missing too.
    method : str, callable, mapping or Settings, default "heat"
        A method's name, your own function, a whole `imputation` value, or the `settings` of a `Score`.
    **keys
        The keys of the config line: the method's own, such as `top_n`, and `missing`, `detect`, `simulate`, `seed`.

    Returns
    -------
    Result
        Its `features` have a row for every item, in ascending order of id, and the form in which they were given.
        One form changes: if `train` is a DataFrame, a mapping of plain vectors comes back as a DataFrame.

    Raises
    ------
    ImputationError
        For bad input, with the cause and the fix.

    Examples
    --------
    >>> import numpy as np, scipy.sparse as sp
    >>> train = sp.csr_matrix([[1, 1, 1, 0], [0, 0, 1, 1]])  # Item 0 shares a user with items 1 and 2.
    >>> text = np.array([[np.nan], [1.0], [3.0], [8.0]])
    >>> impute(train, {"text": text}, method="neigh_mean").features["text"][0]
    array([2.])

    >>> import pandas as pd
    >>> ratings = pd.DataFrame({"user": ["ann", "ann", "ann"], "item": ["pen", "ink", "pad"]})
    >>> text = pd.DataFrame({"length": [1.0, 3.0]}, index=["ink", "pad"])
    >>> impute(ratings, {"text": text}, method="neigh_mean").features["text"]
         length
    ink     1.0
    pad     3.0
    pen     2.0
    """
    settings = parse_one(with_keys(method, keys))
    if settings.save:
        raise ImputationError("'save' keeps the features of a host's run. In Python, save result.features yourself.")
    if settings.warning:
        warnings.warn(settings.warning, stacklevel=2)
    inputs = Inputs(train, features)
    result = _fill(inputs, settings)
    return replace(result, features=inputs.as_given(result.features, result.kept))


def evaluate(
    train: Interactions,
    features: Mapping[str, Features],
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
    shares, n_seeds = parse_hiding(hide, seeds)
    inputs = Inputs(train, features)
    _find_gaps_aloud(inputs, sweep[0].without("simulate", "seed"))
    return rank(inputs.catalogue, sweep, shares, n_seeds)


def homophily(
    train: Interactions, features: Mapping[str, Features], top_n: int | Sequence[int] = 20, **keys: object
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
    inputs = Inputs(train, features)
    gaps = _find_gaps_aloud(inputs, sweep[0])
    return homophilies(inputs.catalogue, gaps, [each.parameters["top_n"] for each in sweep])


def _fill(inputs: Inputs, settings: Settings) -> Result:
    """Find the gaps and fill a copy of the features."""
    catalogue = inputs.catalogue
    if not settings.fills:
        return fill(catalogue, settings, _find_gaps_aloud(inputs, settings), inputs.copy)
    # Copying takes about as long as finding the gaps, so each gets one thread and they run side by side.
    with ThreadPoolExecutor(1) as background, workers(1):
        copies = {name: background.submit(inputs.copy, name, values) for name, values in catalogue.features.items()}
        gaps = _find_gaps_aloud(inputs, settings)
    return fill(catalogue, settings, gaps, copy=lambda name, _: copies[name].result())


def _find_gaps_aloud(inputs: Inputs, settings: Settings) -> Gaps:
    """Find the gaps and log the notes on them. Unless logging is set up otherwise, they go to standard error."""
    gaps = find_gaps(inputs.catalogue, settings)
    for name, notes in gaps.notes.items():
        for note in notes:
            logging.getLogger("mmimpute").warning("mmimpute %s: %s", name, note)
    return gaps
