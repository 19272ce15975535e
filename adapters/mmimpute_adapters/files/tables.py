"""Interaction tables as people save them: text with any common separator, Parquet, or a SciPy sparse matrix."""

from __future__ import annotations

import os
import re
import reprlib
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Callable, Mapping

import numpy as np
import pandas as pd
import scipy.sparse as sp

from mmimpute import ImputationError
from mmimpute.toolkit import find_columns, refuse_unnamed_split, split_labels

from .interactions import TEST, TRAIN, VALID, Interactions
from .matrices import read_parquet
from .npy import reading_arrays
from .reading import suffix_of
from .table_format import SAVETXT, is_number, read_columns, table_format
from .user_lines import has_user_lines, read_user_lines

# What may stand for 'train' in the name of a held-out split's file.
_HELD_OUT_WORDS = {VALID: ("val", "valid", "validation", "dev"), TEST: ("test", "testing")}
# A column with more distinct values than this in its first rows is no split.
_FEW_VALUES = 20
# As in 1,400 and 1.23E+12, digits of other scripts, and the words for a value that is not there.
_DAMAGED_NUMBER = re.compile(r"(?i)\d{1,3}([,.'\s]\d{3})+|\d(\.\d+)?e\+\d+|\d+|#?n/?a|nan|null|none|-?inf(inity)?")


def read_interactions(path: Path) -> Interactions:
    """The interactions in a table.

    Its split column says which are held out. Without one, they are all for training, and if the file is named like
    train.csv, the held-out ones are in the val.csv and test.csv beside it.
    """
    notes = []
    form = None if suffix_of(path) in (".npz", ".parquet") else table_format(path)
    by_user = form is not None and has_user_lines(path, form)
    if by_user:
        notes.append(f"Each line of {path.name} is read as a user and then their items.")
    table = _pairs(path, by_user, find_split=True)
    if "split" in table:
        found = Interactions.of(path, table["user"], table["item"], table["split"].to_numpy())
        return replace(found, files=[path], read_details=partial(_details, path, table.index))

    held_out = held_out_files(path)
    if held_out:
        names = " and ".join(each.name for each in held_out.values())
        notes.append(f"The held-out interactions are read from {names}, beside {path.name}.")
    tables = {TRAIN: table, **{split: _pairs(each, by_user) for split, each in held_out.items()}}
    found = _joined({TRAIN: path, **held_out}, tables, has_details=not by_user)
    return replace(found, notes=notes, matrix=_load_sparse(path) if suffix_of(path) == ".npz" else None)


def read_split_tables(paths: Mapping[int, Path]) -> Interactions:
    """The interactions in one table for each split (0, 1 or 2)."""
    return _joined(paths, {split: _pairs(path) for split, path in paths.items()})


def held_out_files(train: Path) -> dict[int, Path]:
    """The files beside `train` that have 'val' or 'test' in their names where it has 'train'."""
    word = re.search(r"(?<![a-z])train(ing)?(?![a-z])", train.name.lower())
    if not word:
        return {}
    found = {}
    for split, words in _HELD_OUT_WORDS.items():
        names = {word.string[: word.start()] + each + word.string[word.end() :] for each in words}
        paths = [train.with_name(name) for name in sorted(os.listdir(train.parent)) if name.lower() in names]
        if len(paths) > 1:
            raise ImputationError(f"{paths[0]} and {paths[1].name} seem to hold the same split. Move or rename one.")
        if paths:
            found[split] = paths[0]
    return found


def _joined(paths: Mapping[int, Path], tables: Mapping[int, pd.DataFrame], has_details: bool = True) -> Interactions:
    """The interactions in the `tables` that were read from the `paths` of the splits."""
    columns = {split: (table["user"], table["item"]) for split, table in tables.items()}
    found = Interactions.of_splits(paths[TRAIN], columns)

    # Only the numbers of the rows are kept for later, since the tables themselves are large.
    rows = {split: table.index for split, table in tables.items() if len(table)}

    def read_details() -> pd.DataFrame:
        return pd.concat([_details(paths[split], index) for split, index in rows.items()], ignore_index=True)

    return replace(found, files=list(paths.values()), read_details=read_details if has_details else pd.DataFrame)


def _pairs(path: Path, by_user: bool = False, find_split: bool = False) -> pd.DataFrame:
    """The columns 'user' and 'item', and with `find_split` perhaps 'split'. The index numbers the file's rows."""
    if suffix_of(path) == ".npz":
        return _sparse(path)[["user", "item"]]
    if suffix_of(path) == ".parquet":
        table = read_parquet(path)
        columns, name_of = find_columns(path, list(table)), list(table).__getitem__
        table = table.set_axis(range(table.shape[1]), axis=1)
        return _named(path, table[[at for at in table if _is_flat(table[at])]], columns, name_of, find_split)
    form = table_format(path, may_have_header=find_split)
    if by_user:
        return read_user_lines(path, form)
    # Below the first row, a surplus cell may be text with a stray separator, but not where there are only ids.
    checked = form.rows if len(form.header) == 2 else form.rows[:1]
    if form.header and any(len(row) > len(form.header) and row[-1] for row in checked):
        raise ImputationError(
            f"The rows of {path} have more cells than its header. Name every column or, if each line is a user and "
            "then their items, make the header `user items`."
        )
    # Whether a column is a split shows only in the whole of it, since a table may be sorted by its split.
    width = len(form.rows[0]) if form.rows and find_split else 0
    few_valued = [at for at in range(width) if len({row[at] for row in form.rows if at < len(row)}) <= _FEW_VALUES]
    table = read_columns(path, form, {*few_valued, *form.columns.values()})
    return _named(path, table, form.columns, form.name, find_split)


def _named(
    path: Path, table: pd.DataFrame, columns: Mapping[str, int], name_of: Callable[[int], Any], find_split: bool
) -> pd.DataFrame:
    """From the columns by their places to the columns by their roles, without blank rows."""
    named = pd.DataFrame(
        {role: _coded(table[place]) for role, place in columns.items() if find_split or role != "split"}
    )
    empty = np.array([_is_empty(named[role]) for role in named], bool)
    incomplete = np.flatnonzero(empty.any(axis=0) & ~empty.all(axis=0))
    if len(incomplete):
        raise ImputationError(
            f"{path} has a row that lacks its {named.columns[empty[:, incomplete[0]].argmax()]}: "
            f"{named.iloc[incomplete[0]].to_dict()}. Complete the row, or remove it."
        )
    named = named[~empty.any(axis=0)]
    named = named.assign(**{role: _with_whole_numbers(path, role, named[role]) for role in named})
    if "split" in named:
        return named.assign(split=split_labels(path, name_of(columns["split"]), named["split"]))
    for place in table if find_split else ():
        if place not in columns.values():
            refuse_unnamed_split(path, name_of(place), table[place])
    return named


def _is_flat(column: pd.Series) -> bool:
    """Parquet's cells may also be lists and mappings, which cannot be compared."""
    return column.dtype != object or not any(isinstance(cell, (np.ndarray, list, dict)) for cell in column)


def _coded(column: pd.Series) -> pd.Series:
    """Text as categories, so that later steps look at each distinct value only once."""
    if column.dtype.kind in "iufb":
        return column
    codes, values = pd.factorize(column.astype(object))
    return pd.Series(pd.Categorical.from_codes(codes, values), column.index)


def _is_empty(column: pd.Series) -> np.ndarray:
    if column.dtype.name != "category":
        return column.isna().to_numpy()
    return np.array([*(not str(value).strip() for value in column.cat.categories.tolist()), True])[column.cat.codes]


def _with_whole_numbers(path: Path, role: str, column: pd.Series) -> pd.Series:
    """The ids, with numpy.savetxt's numbers made whole. One that a spreadsheet has reformatted would match nothing."""
    texts = list(map(str, column.cat.categories.tolist())) if column.dtype.name == "category" else []
    if texts and all(map(SAVETXT.fullmatch, texts)):
        return column.astype(object).astype(float)
    # Among names, 'NA' is a name too.
    if not all(is_number(text) or _DAMAGED_NUMBER.fullmatch(text) for text in filter(None, texts)):
        return column
    damaged = [text for text in texts if text and not is_number(text)]
    if damaged:
        raise ImputationError(
            f"{path} has {reprlib.repr(damaged)} in its {role} column, where whole numbers belong. "
            "Write each in plain digits, and remove the rows that have none."
        )
    return column


def _load_sparse(path: Path) -> sp.coo_matrix:
    with reading_arrays(path):
        try:
            return sp.load_npz(path).tocoo()
        except (KeyError, TypeError, ValueError) as error:
            raise ImputationError(
                f"{path} is not a SciPy sparse matrix. Save the users x items matrix with scipy.sparse.save_npz."
            ) from error


def _sparse(path: Path) -> pd.DataFrame:
    matrix = _load_sparse(path)
    # A stored zero is what removing a held-out pair leaves behind.
    return pd.DataFrame({"user": matrix.row, "item": matrix.col, "rating": matrix.data})[matrix.data != 0]


def _details(path: Path, rows: pd.Index) -> pd.DataFrame:
    """The further columns of the table's `rows`, by name."""
    if suffix_of(path) == ".npz":
        return _sparse(path)[["rating"]]
    if suffix_of(path) == ".parquet":
        table = read_parquet(path)
        return table.drop(columns=table.columns[list(find_columns(path, list(table)).values())]).loc[rows]
    form = table_format(path, may_have_header=False)
    # Without a header, the order is that of Elliot and MovieLens.
    header = form.header or ["user", "item", "rating", "timestamp"]
    width = len(form.rows[0])
    names = {at: name for at, name in enumerate(header[:width]) if name and at not in form.columns.values()}
    return read_columns(path, form, names).rename(columns=names).loc[rows] if names else pd.DataFrame(index=rows)
