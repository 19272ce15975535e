"""Files that list missing items."""

from __future__ import annotations

import re
import reprlib
from dataclasses import replace
from itertools import dropwhile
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
        lines = [line.strip("\n") for line in file if not is_blank(line)]
    names = {item for item in known if isinstance(item, str)} if not isinstance(known, range) else set()

    def is_title(line: str) -> bool:
        text = line.strip(SEPARATORS + '"')
        return text not in names and bool(re.search(r"[^\W\d]{2}", text)) and (" " in text or not _has_digit(text))

    separator = next((each for each in SEPARATORS if lines and each in lines[-1].strip(" ")), "\t")
    separator = "\t" if separator == " " and names else separator
    rows = [cells(line, separator) for line in lines]
    headed = [at for at, row in enumerate(rows[:10]) if columns_for("item", row) and not names.intersection(row)]
    if headed:
        place = columns_for("item", rows[headed[-1]])[0]
        words = [row[place] for row in rows[headed[-1] + 1 :] if len(row) > place]
    else:
        body = list(dropwhile(lambda pair: is_title(pair[0]) and not names & {*pair[1]}, zip(lines, rows)))
        if sum(sum(map(bool, row)) > 1 for _, row in body) > 1:
            raise ImputationError(
                f"{path} has several columns, and which holds the items cannot be told. "
                "Name that one itemID, or put one id on each line."
            )
        words = [cell for _, row in body for cell in row] if body or len(lines) < 3 else lines
    ids = [id_key(float(word) if _SAVETXT.fullmatch(word) else word) for word in words if word]
    strangers = [item for item, row in zip(ids, positions(ids, known)) if row < 0]
    if strangers:
        raise ImputationError(
            f"{path} lists ids that are not items of this data set: {reprlib.repr(strangers)}. Correct the list."
        )
    return ids


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
