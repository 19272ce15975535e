"""Checking that a model holds the rows that we filled, whichever host it belongs to.

A model may keep its features anywhere, side by side with others, and normalised. So each of its matrices is first
compared with the observed rows. If it holds those, it must hold the filled rows in the same form.
"""

from __future__ import annotations

import itertools
import logging
from collections import deque
from types import FunctionType, ModuleType
from typing import Any, Callable, Iterator, Sequence

import numpy as np

from mmimpute import ImputationError, Result
from mmimpute.toolkit import row_blocks

# How many observed rows are compared.
_SAMPLE = 64
# How far inside the model a matrix is sought, and how long a list may be to be searched.
_DEEPEST, _LONGEST = 10, 200

# Takes our rows and the model's, and says for each pair whether they agree.
Comparison = Callable[[np.ndarray, np.ndarray], np.ndarray]


def check_rows(model: object, label: str, result: Result, advice: str) -> None:
    """Raise an `ImputationError` if `model` holds a modality's observed rows, but not the filled ones.

    Normalising, standardising, joining and projecting the features are no fault.

    Parameters
    ----------
    model : object
        Its attributes, lists and mappings are searched for arrays and tensors with a row for each item, in the order
        of `result.features`. One more row at the end, for padding, is allowed. A model without any passes.
    label : str
        The model's name, for the message.
    result : Result
        What the model was meant to receive.
    advice : str
        What the user can do about it in this host, in whole sentences.
    """
    if not result.settings.fills or not any(missing.any() for missing in result.missing.values()):
        return
    features = {name: values.reshape(len(values), -1) for name, values in result.features.items()}
    widths = [values.shape[1] for values in features.values()]
    for path, matrix in _matrices(model, len(result.kept)):
        for columns in _places(widths, int(np.prod(matrix.shape[1:]))):
            replaced = {
                name: _count_replaced(values, result.missing[name], matrix, columns)
                for name, values in features.items()
                if values.shape[1] == columns.stop - columns.start
            }
            # Two modalities can have the same observed rows, so it is enough to hold the filled rows of one.
            if any(replaced.values()) and 0 not in replaced.values():
                name = next(name for name, count in replaced.items() if count)
                raise ImputationError(
                    f"{label} replaced {replaced[name]:,} of the {result.missing[name].sum():,} imputed '{name}' rows "
                    f"with other values (in {path}), so it would not train on what was imputed. {advice}"
                )


def _matrices(model: object, n_items: int) -> Iterator[tuple[str, Any]]:
    """Each dense array or tensor in the model that has a row for each item, with the path to it."""
    waiting: deque[tuple[Any, str, int]] = deque([(model, "model", 0)])
    seen = {id(model)}
    while waiting:
        node, path, depth = waiting.popleft()
        if isinstance(node, np.ndarray) or hasattr(type(node), "numpy"):
            if _is_dense_and_float(node) and len(node.shape) > 1 and node.shape[0] in (n_items, n_items + 1):
                yield path, node
        elif depth < _DEEPEST:
            for name, child in _children(node):
                if id(child) not in seen:
                    seen.add(id(child))
                    # PyTorch keeps a module's attributes in these mappings, which the user never names.
                    is_internal = str(name) in ("_modules", "_parameters", "_buffers")
                    waiting.append((child, path if is_internal else f"{path}.{name}", depth + 1))


def _children(node: Any) -> list[tuple[Any, Any]]:
    if isinstance(node, (dict, list, tuple)):
        if len(node) > _LONGEST:
            return []
        return list(node.items() if isinstance(node, dict) else enumerate(node))
    # Our own objects hold the features as they were before filling.
    is_ours = str(type(node).__module__).startswith("mmimpute")
    if is_ours or isinstance(node, (type, ModuleType, FunctionType, logging.Logger)):
        return []
    return list(vars(node).items()) if type(node).__dictoffset__ else []


def _is_dense_and_float(matrix: Any) -> bool:
    # A lazy PyTorch parameter has no shape yet.
    kind = f"{type(matrix).__name__} {getattr(matrix, 'layout', '')}".lower()
    return "float" in str(getattr(matrix, "dtype", "")) and "sparse" not in kind and "uninitialized" not in kind


def _places(widths: Sequence[int], total: int) -> list[slice]:
    """The columns in which a modality could be, if the matrix has some modalities side by side at either end."""
    places = set()
    for at, width in enumerate(widths):
        others = [*widths[:at], *widths[at + 1 :]]
        for count in range(len(others) + 1):
            for offset in set(map(sum, itertools.combinations(others, count))):
                # One column alone has no direction to compare.
                if 1 < width <= total - offset:
                    places |= {(offset, offset + width), (total - offset - width, total - offset)}
    return [slice(*place) for place in sorted(places)]


def _count_replaced(ours: np.ndarray, filled: np.ndarray, matrix: Any, columns: slice) -> int | None:
    """How many `filled` rows the `columns` of `matrix` do not hold. None if they are not these features at all."""
    observed = np.flatnonzero(~filled)
    sample = np.unique(observed[np.linspace(0, len(observed) - 1, _SAMPLE).astype(int)])
    tolerance = 1e-2 if "16" in str(matrix.dtype) else 1e-4
    with np.errstate(all="ignore"):
        agree = _comparison(_rows(ours, sample), _rows(matrix, sample)[:, columns], tolerance)
        if agree is None:
            return None
        rows = np.flatnonzero(filled)
        blocks = (rows[block] for block in row_blocks(len(rows), int(np.prod(matrix.shape[1:]))))
        return sum(int(np.sum(~agree(_rows(ours, each), _rows(matrix, each)[:, columns]))) for each in blocks)


def _comparison(ours: np.ndarray, held: np.ndarray, tolerance: float) -> Comparison | None:
    """The way of comparing under which the model's observed rows, `held`, are `ours`, if there is one."""

    def same_direction(ours: np.ndarray, held: np.ndarray) -> np.ndarray:
        close = np.linalg.norm(_unit(ours) - _unit(held), axis=1) < tolerance
        # A row of zeros has no direction, and normalising leaves it zero or makes it NaN.
        return np.where(ours.any(axis=1), close, ~np.nan_to_num(held).any(axis=1))

    def same_but_for_row_means(ours: np.ndarray, held: np.ndarray) -> np.ndarray:
        return same_direction(ours - ours.mean(axis=1, keepdims=True), held - held.mean(axis=1, keepdims=True))

    # Standardising maps each column by a straight line, which the observed rows reveal.
    slope = np.nan_to_num(held.std(axis=0) / ours.std(axis=0))
    intercept, size = held.mean(axis=0) - slope * ours.mean(axis=0), np.linalg.norm(held.std(axis=0))
    varies = np.ptp(ours, axis=0) > 0

    def same_but_for_column_scales(ours: np.ndarray, held: np.ndarray) -> np.ndarray:
        return np.linalg.norm((ours * slope + intercept - held)[:, varies], axis=1) < 10 * tolerance * size

    # A model that masks items overwrites observed rows too, so a tenth of them is proof enough of the first two.
    enough = max(2, len(ours) // 10)
    counts = {same_direction: np.sum(same_direction(ours, held) & ours.any(axis=1))}
    if ours.shape[1] > 2:
        counts[same_but_for_row_means] = np.sum(same_but_for_row_means(ours, held) & np.ptp(ours, axis=1).astype(bool))
    if len(ours) > 8 and same_but_for_column_scales(ours, held).all():
        counts[same_but_for_column_scales] = len(ours)
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] >= enough else None


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def _rows(matrix: Any, rows: np.ndarray) -> np.ndarray:
    """Some rows of a NumPy array, or of a PyTorch or TensorFlow tensor, as float64."""
    if hasattr(matrix, "detach"):
        chosen = matrix.detach()[rows.tolist()].cpu().double().numpy()
    else:
        chosen = (matrix if isinstance(matrix, np.ndarray) else matrix.numpy())[rows]
    return np.asarray(chosen, np.float64).reshape(len(rows), -1)
