"""Files that list missing items."""

from __future__ import annotations

import re
import reprlib
from dataclasses import replace
from pathlib import Path
from typing import Sequence

from mmimpute import ImputationError, Settings
from mmimpute.ids import id_key, positions
from mmimpute.settings import ItemId

from .tables import SEPARATORS, cells, columns_for, is_blank, text_file

# How numpy.savetxt writes a number unless told otherwise.
_SAVETXT = re.compile(r"\d\.\d+e\+\d\d")


def with_lists_read(settings: Settings, folders: Sequence[Path], known: Sequence[ItemId]) -> Settings:
    """`settings` with ids in place of the files under `missing`. A file is sought in `folders`, in order."""
    lists = []
    for name, ids in settings.missing:
        if isinstance(ids, str):
            places = [folder / Path(ids).expanduser() for folder in folders]
            path = next((place for place in places if place.is_file()), None)
            if path is None:
                raise ImputationError(
                    f"'missing' names the file {ids}, but there is no {' or '.join(map(str, places))}. "
                    "Correct the path, or give the ids as a list: [3, 14]."
                )
            ids = tuple(read_ids(path, known))
        lists.append((name, ids))
    return replace(settings, missing=tuple(lists))


def read_ids(path: Path, known: Sequence[ItemId]) -> list[ItemId]:
    """The ids in a column, on one line, or under an item header in a table. Each must be among `known`."""
    with text_file(path) as file:
        lines = [line.strip(" \n") for line in file if not is_blank(line)]
    names = set() if isinstance(known, range) else {item for item in known if isinstance(item, str)}
    words = _words(path, lines, names)
    ids = [id_key(float(word) if _SAVETXT.fullmatch(word) else word) for word in words if word]
    strangers = [item for item, row in zip(ids, positions(ids, known)) if row < 0]
    if strangers:
        raise ImputationError(
            f"{path} lists ids that are not items of this data set: {reprlib.repr(strangers)}. Correct the list."
        )
    return ids


def _words(path: Path, lines: list[str], names: set[str]) -> list[str]:
    """The cells that hold ids. Where ids are `names`, they may have spaces and look like titles."""
    separators = SEPARATORS.strip(" ") if names else SEPARATORS
    separator = max(separators, key=lambda each: sum(each in line for line in lines))
    rows = [cells(line, separator) for line in lines]
    for at in reversed(range(min(len(rows), 10))):
        places = columns_for("item", rows[at]) or [i for i, cell in enumerate(rows[at]) if cell.lower() == "id"]
        if places and names.isdisjoint(rows[at]) and (separator != " " or len(rows[at]) == len(rows[-1])):
            return [row[places[0]] for row in rows[at + 1 :] if len(row) > places[0]]

    def is_title(at: int) -> bool:
        """Words, unlike a mistyped id such as 'l2'."""
        wordy = re.search(r"[^\W\d]{2}", lines[at]) and (" " in lines[at] or not re.search(r"\d", lines[at]))
        return bool(wordy) and names.isdisjoint(rows[at])

    body = rows[next((at for at in range(len(rows)) if not is_title(at)), 0) :]
    if sum(sum(map(bool, row)) > 1 for row in body) > 1:
        raise ImputationError(
            f"{path} has several columns, and which holds the items cannot be told. "
            "Name that one itemID, or put one id on each line."
        )
    return [cell for row in body for cell in row]
