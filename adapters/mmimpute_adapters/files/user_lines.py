"""Files in which each line is a user and then all their items, as LightGCN's data comes."""

from __future__ import annotations

from itertools import islice
from pathlib import Path
from typing import Iterator

import pandas as pd

from mmimpute import ImputationError

from .reading import text_file
from .table_format import TableFormat, cells, is_blank, is_number

# A table without a header has at most a user, an item, a rating and a time.
MOST_COLUMNS = 4


def has_user_lines(path: Path, form: TableFormat) -> bool:
    """Whether `path` is such a file. Read as a table, it would lose all but each user's first item."""
    if form.header:
        # As in 'user items', over longer rows.
        is_plural = len(form.header) == 2 and form.header[1].lower().endswith("s") and form.columns["item"] == 1
        return is_plural and any(len(_spread(row)) > 2 for row in form.rows)
    sample = [_spread(row) for row in form.rows]
    widths = {len(row) for row in sample}
    if len(widths) > 2 and max(widths) > MOST_COLUMNS and all(is_number(cell) for row in sample for cell in row):
        return True
    # In a table, users come again and again. That shows within a few lines.
    users = set()
    for user, *items in _rows(path, form):
        if user in users:
            # A rating or a time may be left off some rows of a table, but more lengths than two are suspect.
            if len({len(row) for row in form.rows}) > 2:
                raise _ambiguous(path, f"Its lines differ in length, yet user {user} has several")
            return False
        users.add(user)
        widths.add(1 + len(items))
    if len(widths) == 1 and 2 < max(widths) <= MOST_COLUMNS:
        raise _ambiguous(path, "Its lines are of one length, yet no user has a second one")
    return max(widths, default=0) > 2


def read_user_lines(path: Path, form: TableFormat) -> pd.DataFrame:
    """The columns 'user' and 'item', with a row for each interaction."""
    users: list[str] = []
    items: list[str] = []
    for user, *theirs in _rows(path, form):
        users += [user] * len(theirs)
        items += theirs
    return pd.DataFrame({"user": users, "item": items}, dtype=object)


def _ambiguous(path: Path, evidence: str) -> ImputationError:
    return ImputationError(
        f"Each line of {path} may be a user and their items, or a user, an item and a rating. {evidence}. "
        "Put a header above them: either `user items`, or the columns' names, such as `userID itemID rating`."
    )


def _rows(path: Path, form: TableFormat) -> Iterator[list[str]]:
    with text_file(path) as file:
        for line in islice(file, form.first_line, None):
            if not is_blank(line):
                yield _spread(cells(line, form.separator))


def _spread(row: list[str]) -> list[str]:
    """The filled cells of `row`. The items may share its second cell, as in '0<tab>3 14 15' or '0,"[3, 14]"'."""
    numbers = row[1].strip("[]").replace(",", " ").split() if len(row) == 2 else []
    if numbers and all(map(is_number, numbers)):
        row = [row[0], *numbers]
    return [cell for cell in row if cell]
