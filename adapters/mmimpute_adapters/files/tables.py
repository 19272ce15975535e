"""Interaction tables as people save them: any common separator, with or without a header or a title."""

from __future__ import annotations

import csv
import re
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Iterator, Mapping, TextIO

import numpy as np
import pandas as pd

from mmimpute import ImputationError
from mmimpute.toolkit import id_key

from .interactions import Interactions, distinct

SEPARATORS = "\t;,| "
SAMPLE_LINES = 200
ROLES = {
    "user": re.compile(r"(user|reviewer|customer)s?(ids?|idx|index)?|uid"),
    "item": re.compile(r"(item|product|movie)s?(ids?|idx|index)?|iid|asin"),
    "split": re.compile(r"xlabel|split|subset|set|partition"),
}
TRAINING = {"0", "train", "training"}
HELD_OUT = {"1", "2", "val", "valid", "validation", "dev", "test", "testing"}


@dataclass(frozen=True)
class _Format:
    first_row: int
    separator: str
    columns: Mapping[str, int]


@contextmanager
def text_file(path: Path) -> Iterator[TextIO]:
    try:
        with open(path, encoding="utf-8-sig") as file:
            yield file
    except OSError as error:
        raise ImputationError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise ImputationError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def cells(line: str, separator: str) -> list[str]:
    line = " ".join(line.split()) if separator == " " else line
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:
        return [line]


def columns_for(role: str, header: list[str]) -> list[int]:
    """The places in `header` that name `role`, such as 'userID', 'User ID' or 'user_id:token'."""
    names = [re.sub(r":.*|[\W_]", "", name.lower()) for name in header]
    return [place for place, name in enumerate(names) if ROLES[role].fullmatch(name)]


def is_blank(line: str) -> bool:
    return not line.strip(SEPARATORS + '"\n')


def read_interactions(path: Path) -> tuple[Interactions, bool]:
    """The table's interactions, and whether it has a split column. Without one, all are for training."""
    table = read_columns(path)
    if "split" not in table:
        return Interactions.of(path, table["user"], table["item"]), False
    codes, labels = distinct(table["split"])
    words = [str(id_key(label)).lower() for label in labels]
    for word in words:
        if word not in TRAINING | HELD_OUT:
            raise ImputationError(
                f"{path} has '{word}' in its split column. Use 0 or train, 1 or valid, and 2 or test."
            )
    training = np.array([word in TRAINING for word in words], bool)[codes]
    return Interactions.of(path, table["user"], table["item"], training), True


def read_columns(path: Path, one_split: bool = False) -> pd.DataFrame:
    """The columns 'user', 'item' and perhaps 'split'. A file known to hold `one_split` is not searched for it."""
    with text_file(path) as file:
        lines = list(islice(file, SAMPLE_LINES))
    if all(map(is_blank, lines)):
        return pd.DataFrame({"user": [], "item": []}, dtype=np.int64)
    form = _format(path, lines, one_split)
    table = _read(path, form, np.int64)
    if table is not None:
        return table
    # Something is not a plain number, and as text no digit of a long id is lost.
    table = _read(path, form, str)
    assert table is not None
    empty = np.array([table[role].fillna("").str.strip() == "" for role in table], bool)
    partial = np.flatnonzero(empty.any(axis=0) & ~empty.all(axis=0))
    if len(partial):
        raise ImputationError(
            f"{path} has a row that lacks its {table.columns[empty[:, partial[0]].argmax()]}: "
            f"{table.iloc[partial[0]].to_dict()}. Complete the row, or remove it."
        )
    return table[~empty.any(axis=0)]


def _read(path: Path, form: _Format, dtype: type) -> pd.DataFrame | None:
    with text_file(path) as file:
        for _ in range(form.first_row):
            file.readline()
        try:
            table = pd.read_csv(
                file,
                sep=r"\s+" if form.separator == " " else form.separator,
                header=None,
                usecols=list(form.columns.values()),
                dtype=dtype,
                na_filter=False,
                skipinitialspace=True,
            )
        except UnicodeDecodeError:
            raise
        except pd.errors.EmptyDataError:
            return pd.DataFrame({role: [] for role in form.columns}, dtype=np.int64)
        except (ValueError, OverflowError, TypeError) as error:
            if dtype is not str:
                return None
            raise ImputationError(f"{path} is not a regular table ({error}). Mend that line.") from error
    return table.rename(columns={place: role for role, place in form.columns.items()})


def _format(path: Path, lines: list[str], one_split: bool) -> _Format:
    numbers = [number for number, line in enumerate(lines) if not is_blank(line)]
    separator = next((each for each in SEPARATORS if len(cells(lines[numbers[-1]], each)) > 1), None)
    if separator is None:
        raise ImputationError(f"Line {numbers[-1] + 1} of {path} has one column. It needs a user and an item.")
    rows = {number: cells(lines[number], separator) for number in numbers}

    header: list[str] = []
    columns = {"user": 0, "item": 1}
    for number, row in rows.items():
        if columns_for("user", row) and columns_for("item", row):
            header, numbers = row, [each for each in numbers if each > number]
            found = {role: columns_for(role, row) for role in ROLES}
            for role, places in found.items():
                if len(places) > 1:
                    raise ImputationError(f"{path} has several {role} columns: {row}. Keep one.")
            columns = {role: places[0] for role, places in found.items() if places}
            break
    else:
        # A title has fewer filled cells than the rows below it.
        filled = min(2, sum(map(bool, rows[numbers[-1]])))
        numbers = numbers[next(at for at, each in enumerate(numbers) if sum(map(bool, rows[each])) >= filled) :]
        numeric = [isinstance(id_key(rows[number][1]), int) for number in numbers if len(rows[number]) > 1]
        if len(numeric) > 1 and not numeric[0] and all(numeric[1:]) and not one_split:
            raise ImputationError(
                f"Cannot tell the user and item columns of {path} from {rows[numbers[0]]}. Name them userID and itemID."
            )
    if not numbers:
        return _Format(len(lines), separator, columns)
    if header and len(rows[numbers[0]]) > len(header) and rows[numbers[0]][-1]:
        raise ImputationError(f"The rows of {path} have more cells than its header. Name every column.")
    if "split" not in columns and not one_split:
        _refuse_unnamed_split(path, header, [rows[number] for number in numbers], columns)
    return _Format(numbers[0], separator, columns)


def _refuse_unnamed_split(path: Path, header: list[str], rows: list[list[str]], columns: Mapping[str, int]) -> None:
    """Taking a split column for a rating would put test interactions in the graph."""
    for place, column in enumerate(zip(*rows)):
        name = header[place] if place < len(header) else ""
        words = {str(id_key(cell)).lower() for cell in column}
        # All ones, or ones and twos, are ordinary ratings.
        suspect = words <= TRAINING | HELD_OUT and words - {"1", "2"}
        if suspect and place not in columns.values() and not re.search("rating|time", name.lower()):
            raise ImputationError(
                f"Column {place + 1} of {path} holds {sorted(words)}, which may or may not be the split. "
                "Give the file a header, and name that column x_label if it is, or rating if it is not."
            )
