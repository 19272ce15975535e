"""Files that list missing items."""

from __future__ import annotations

import re
import reprlib
from pathlib import Path
from typing import Callable, Sequence

from mmimpute import ImputationError
from mmimpute.toolkit import ItemId, id_key, positions

from .tables import SEPARATORS, cells, columns_for, is_blank, text_file

# How numpy.savetxt writes a number unless told otherwise.
_SAVETXT = re.compile(r"\d\.\d+e\+\d\d")


def list_reader(folders: Sequence[Path], known: Sequence[ItemId]) -> Callable[[str], list[ItemId]]:
    """A `Catalogue.read_list` that looks for each file in `folders`, in order."""

    def read(name: str) -> list[ItemId]:
        places = [folder / Path(name).expanduser() for folder in folders]
        path = next((place for place in places if place.is_file()), None)
        if path is None:
            raise ImputationError(
                f"'missing' names the file {name}, but there is no {' or '.join(map(str, places))}. "
                "Correct the path, or give the ids as a list: [3, 14]."
            )
        return read_ids(path, known)

    return read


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
