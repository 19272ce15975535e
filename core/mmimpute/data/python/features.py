"""One modality's features in Python: an array, a tensor, a DataFrame, or a mapping from item id to vector."""

from __future__ import annotations

import reprlib
from dataclasses import dataclass
from typing import Any, Callable, Mapping, Sequence, Union

import numpy as np

from ...errors import ImputationError
from ..catalogue import check_features
from ..columns import columns_for
from ..modality import float_dtype
from .kinds import DataFrame, Series, Tensor, has_ids, is_frame, is_series, is_tensor, tensor_like, tensor_values

Features = Union[np.ndarray, Tensor, DataFrame, Series, Mapping[Any, Any], Sequence[Any]]


@dataclass(frozen=True)
class Rows:
    """Features as an array, and the way back to the form in which they were given.

    Attributes
    ----------
    values : array of shape (rows, ...)
    ids : sequence of ids, or None
        The item of each row. None means that row i is item i.
    restore : callable
        Takes the filled array and the ids of its rows.
    """

    values: np.ndarray
    ids: Sequence[Any] | None
    restore: Callable[[np.ndarray, Sequence[Any]], Any]


def read_features(label: str, given: Features, frame_type: type | None) -> Rows:
    """The features `given`. If the interactions were a DataFrame, `frame_type` is its class."""
    if is_frame(given):
        rows = _from_frame(label, given)
    elif is_series(given):
        rows = _from_series(label, given)
    elif isinstance(given, Mapping):
        rows = _from_mapping(label, given, frame_type)
    elif is_tensor(given):
        rows = Rows(tensor_values(given), None, lambda values, ids: tensor_like(given, values))
    elif isinstance(given, np.ma.MaskedArray):
        rows = Rows(_array(given), None, lambda values, ids: np.ma.MaskedArray(values))
    elif isinstance(given, (list, tuple)):
        rows = Rows(_stack(label, range(len(given)), given), None, lambda values, ids: values)
    else:
        rows = Rows(np.asarray(given), None, lambda values, ids: values)
    check_features(label, rows.values, 0)
    return rows


def _from_frame(label: str, frame: DataFrame) -> Rows:
    frame = _with_ids_as_index(label, frame)
    columns, index_name = frame.columns, frame.index.name
    not_numbers = [name for name, dtype in frame.dtypes.items() if dtype.kind not in "fiub"]
    if not_numbers and len(columns) == 1:
        vectors = _from_series(label, frame.iloc[:, 0])
        return Rows(vectors.values, vectors.ids, lambda values, ids: vectors.restore(values, ids).to_frame())
    if not_numbers:
        raise ImputationError(
            f"{label} has columns that are not numbers: {reprlib.repr(not_numbers)}. "
            "Make the item ids its index, and leave out the other such columns."
        )
    values = frame.to_numpy()
    if values.dtype.kind == "O":  # Columns of several types, or of pandas' own, which mark gaps with pandas.NA.
        values = frame.astype("float64").to_numpy()
    return Rows(values, _index_ids(frame), lambda values, ids: _table(type(frame), values, ids, index_name, columns))


def _with_ids_as_index(label: str, frame: DataFrame) -> DataFrame:
    """`frame` with its column of item ids, if it has one, as its index. That column must not pass for a feature."""
    header = list(frame.columns)
    # pandas calls a saved index 'Unnamed: 0', and a reset one 'index'.
    places = columns_for("item", header) or [
        place for place, name in enumerate(header) if str(name).lower() in ("id", "index", "unnamed: 0")
    ]
    if has_ids(frame):
        # Beside an index of ids, a column 'product' in which values repeat counts that word.
        places = [place for place in places if frame.iloc[:, place].nunique() > len(frame) / 2]
    if len(places) > 1:
        raise ImputationError(f"{label} has several id columns: {[header[place] for place in places]}. Keep one.")
    return frame.set_index(header[places[0]]) if places else frame


def _from_series(label: str, series: Series) -> Rows:
    vectors = series.tolist()

    def restore(values: np.ndarray, ids: Sequence[Any]) -> Series:
        cells = np.empty(len(ids), object)
        for row, vector in enumerate(_like_vectors(vectors, values)):
            cells[row] = vector
        return type(series)(cells, index=ids, name=series.name).rename_axis(series.index.name)

    return Rows(_stack(label, series.index, vectors), _index_ids(series), restore)


def _from_mapping(label: str, mapping: Mapping[Any, Any], frame_type: type | None) -> Rows:
    vectors = list(mapping.values())

    def restore(values: np.ndarray, ids: Sequence[Any]) -> Any:
        if frame_type and values.ndim == 2 and not is_tensor(_first_vector(vectors)):
            return _table(frame_type, values, ids)
        return dict(zip(ids, _like_vectors(vectors, values)))

    return Rows(_stack(label, list(mapping), vectors), list(mapping), restore)


def _index_ids(table: DataFrame | Series) -> list[Any] | None:
    return table.index.tolist() if has_ids(table) else None


def _table(
    kind: type, values: np.ndarray, ids: Sequence[Any], index_name: Any = None, columns: Any = None
) -> DataFrame:
    table = kind(values, index=ids, columns=columns, copy=False)
    table.index.name = index_name
    return table


def _stack(label: str, ids: Sequence[Any], vectors: Sequence[Any]) -> np.ndarray:
    """`vectors` as one array. In place of a vector, None or NaN gives a row of NaN."""
    present = {row: _array(vector) for row, vector in enumerate(vectors) if not _is_blank(vector)}
    if not present:
        raise ImputationError(f"{label} has no vector for any item. Check it, or leave this modality out.")
    first_row, first = next(iter(present.items()))
    for row, vector in present.items():
        if vector.shape != first.shape or vector.dtype.kind not in "fiub":
            raise ImputationError(
                f"In {label}, item {ids[row]!r} has {vector.dtype} values of shape {vector.shape}, and item "
                f"{ids[first_row]!r} has shape {first.shape}. Give every item numbers of one shape, or None."
            )
    stacked = np.array(list(present.values()))
    if len(present) == len(vectors):
        return stacked
    values = np.full((len(vectors), *first.shape), np.nan, float_dtype(stacked))
    values[list(present)] = stacked
    return values


def _array(values: Any) -> np.ndarray:
    """A plain array, with NaN in masked cells."""
    if isinstance(values, np.ma.MaskedArray) and values.dtype.kind in "fiub":
        return np.ma.filled(values.astype(float_dtype(values), copy=False), np.nan)
    return tensor_values(values) if is_tensor(values) else np.asarray(values)


def _is_blank(vector: Any) -> bool:
    return not hasattr(vector, "__len__") and str(vector).lower() in ("none", "nan", "<na>")


def _first_vector(vectors: Sequence[Any]) -> Any:
    return next(vector for vector in vectors if not _is_blank(vector))


def _like_vectors(vectors: Sequence[Any], values: np.ndarray) -> Sequence[Any]:
    """The rows of `values`, as tensors if `vectors` are."""
    first = _first_vector(vectors)
    return [tensor_like(first, row) for row in values] if is_tensor(first) else list(values)
