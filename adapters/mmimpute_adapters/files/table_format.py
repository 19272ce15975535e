"""How a text table is laid out, as told from its first lines: the separator, a title, a header and the columns."""

from __future__ import annotations

import csv
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Mapping

from mmimpute import ImputationError
from mmimpute.toolkit import columns_for, find_columns, id_key

from .reading import text_file

SEPARATORS = "\t;,| "
MOVIELENS = "::"
SAMPLE_LINES = 200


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
    # A title has fewer filled cells than the rows below it, and a comment starts with '#'.
    first_line = min(
        (
            number
            for number, row in rows.items()
            if sum(map(bool, row)) > 1 and not row[0].startswith("# ") and row[0] != "#"
        ),
        default=0,
    )
    body = [row for number, row in rows.items() if number >= first_line]
    numeric = [all(map(is_number, row[1].split())) for row in body if len(row) > 1]
    if len(numeric) > 1 and not numeric[0] and all(numeric[1:]) and may_have_header:
        find_columns(path, body[0])  # It is a header with other names, so this raises the error.
    return TableFormat(first_line, separator, [], columns, body)


def _separator(path: Path, lines: list[str]) -> str:
    """The first that splits most of the lines, or else any. A title or a stray line has no say."""
    every = [MOVIELENS, *SEPARATORS]
    counts = {each: sum(len(cells(line, each)) > 1 for line in lines) for each in every}
    if not any(counts.values()):
        raise ImputationError(f"{path} has one column. It needs a user and an item, separated by tabs or commas.")
    return next(each for each in every if 2 * counts[each] > max(counts.values()))
