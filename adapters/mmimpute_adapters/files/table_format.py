"""Text tables: telling the separator, the title and the header from the first lines, and reading the columns."""

from __future__ import annotations

import csv
import io
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Collection, Mapping

import numpy as np
import pandas as pd

from mmimpute import ImputationError
from mmimpute.toolkit import columns_for, find_columns, id_key

from .reading import text_file

SEPARATORS = "\t;,| "
MOVIELENS = "::"
SAMPLE_LINES = 200
# How numpy.savetxt writes a number unless told otherwise.
SAVETXT = re.compile(r"\d\.\d{15,}e\+\d\d")
_VALUE = re.compile(r"(?i)[-+\[]?\d[-+\d.,e\s\]]*|true|false|yes|no")
# A zero that starts a longer number. With the zero first, the search is quick.
_LEADING_ZERO = re.compile(r"0(?<![\w.]0)\d")


@dataclass(frozen=True)
class TableFormat:
    """What the first lines of a table show.

    Attributes
    ----------
    first_line : int
        How many lines come before the first row.
    separator : str
    header : list of str
        Empty if there is none.
    columns : mapping of str to int
        The places of 'user', 'item' and perhaps 'split'.
    rows : list of list of str
        The first rows.
    """

    first_line: int
    separator: str
    header: list[str]
    columns: Mapping[str, int]
    rows: list[list[str]]

    def name(self, place: int) -> str | int:
        """A column's name, or else its number from 1."""
        return self.header[place] if place < len(self.header) and self.header[place] else place + 1


def cells(line: str, separator: str) -> list[str]:
    if separator in (MOVIELENS, "\n"):
        return [cell.strip() for cell in line.rstrip("\n").split(separator)]
    line = " ".join(line.split()) if separator == " " else line
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:
        return [line]


def is_blank(line: str) -> bool:
    return not line.strip(SEPARATORS + '"\n')


def is_number(cell: str) -> bool:
    """Whether `cell` is a whole number."""
    return isinstance(id_key(cell), int)


def table_format(path: Path, may_have_header: bool = True) -> TableFormat:
    """The format of the table at `path`. Without `may_have_header`, an odd first row is not taken for one."""
    with text_file(path) as file:
        lines = {number: line for number, line in enumerate(islice(file, SAMPLE_LINES)) if not is_blank(line)}
    columns = {"user": 0, "item": 1}
    if not lines:
        return TableFormat(0, "\t", [], columns, [])
    separator = _separator(path, list(lines.values()))
    rows = {number: cells(line, separator) for number, line in lines.items()}

    for number, header in rows.items():
        if columns_for("user", header) and columns_for("item", header):
            below = [row for at, row in rows.items() if at > number]
            return TableFormat(number + 1, separator, header, find_columns(path, header), below)
    # A title has one filled cell, and a comment starts with '#'.
    filled = [at for at, row in rows.items() if sum(map(bool, row)) > 1 and not re.match(r"#(\s|$)", row[0])]
    first_line = min(filled, default=0)
    body = [row for number, row in rows.items() if number >= first_line]
    if may_have_header and _starts_with_names(body):
        find_columns(path, body[0])  # The user and the item are not among them, so this raises the error.
    return TableFormat(first_line, separator, [], columns, body)


def read_columns(path: Path, form: TableFormat, places: Collection[int]) -> pd.DataFrame:
    """The columns at `places`, as whole numbers or else as text. No id loses a digit or a leading zero."""
    if not form.rows:
        return pd.DataFrame({place: [] for place in places}, dtype=object)
    as_text: dict[int, Any] = dict.fromkeys(places, object)
    # Numbers are read several times as fast as text.
    numbers = [at for at in places if all(at < len(row) and row[at].isdigit() for row in form.rows)]
    has_ids = form.columns["user"] in numbers or form.columns["item"] in numbers
    if numbers and not (has_ids and _has_leading_zero(path)):
        with suppress(ValueError, OverflowError, TypeError):  # Something else comes further down.
            table = _read(path, form, {**as_text, **dict.fromkeys(numbers, np.int64)})
            if all(table[at].dtype == np.int64 for at in numbers):
                return table
    try:
        return _read(path, form, as_text)
    except ImputationError:
        raise
    except (ValueError, IndexError) as error:
        raise ImputationError(f"{path} is not a regular table ({error}). Mend that line.") from error


def _read(path: Path, form: TableFormat, dtypes: dict[int, Any]) -> pd.DataFrame:
    with text_file(path) as file, np.errstate(invalid="ignore"):
        for _ in range(form.first_line):
            file.readline()
        # pandas' fast reader takes only separators of one character.
        source = io.StringIO(file.read().replace(MOVIELENS, "\t")) if form.separator == MOVIELENS else file
        separator = {MOVIELENS: "\t", " ": r"\s+"}.get(form.separator, form.separator)
        return pd.read_csv(
            source,
            sep=separator,
            header=None,
            usecols=sorted(dtypes),
            dtype=dtypes,
            na_filter=False,
            skipinitialspace=True,
        )


def _has_leading_zero(path: Path) -> bool:
    with text_file(path) as file:
        return any(map(_LEADING_ZERO.search, iter(lambda: file.read(2**22) + file.readline(), "")))


def _starts_with_names(rows: list[list[str]]) -> bool:
    """Whether the first row is a header: it names a column that we know, or has a word above numbers or flags."""
    first, *below = rows
    if any(columns_for(role, first) for role in ("user", "item")):
        return True
    for place, cell in enumerate(first):
        column = [row[place] for row in below if place < len(row) and row[place]]
        if cell and column and not _VALUE.fullmatch(cell) and all(map(_VALUE.fullmatch, column)):
            return True
    return False


def _separator(path: Path, lines: list[str]) -> str:
    """The first that splits most of the lines, or else any. A title or a stray line has no say."""
    every = [MOVIELENS, *SEPARATORS]
    counts = {each: sum(len(cells(line, each)) > 1 for line in lines) for each in every}
    if not any(counts.values()):
        raise ImputationError(f"{path} has one column. It needs a user and an item, separated by tabs or commas.")
    return next(each for each in every if 2 * counts[each] > max(counts.values()))
