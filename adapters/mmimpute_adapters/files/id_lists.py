"""Files that list items: those that lack a modality, or the item of each row of a matrix."""

from __future__ import annotations

import csv
import json
import os
import re
import reprlib
from pathlib import Path
from typing import Any, Callable, Sequence

import numpy as np
import pandas as pd

from mmimpute import ImputationError
from mmimpute.toolkit import ItemId, id_key, positions

from . import npy
from .matrices import names_ids, read_parquet
from .reading import suffix_of, text_file
from .table_format import SAVETXT, SEPARATORS, cells, is_blank

# A header may stand this far down, below a title.
_HEADER_LINES = 10


def list_reader(folders: Sequence[Path], known: Sequence[ItemId]) -> Callable[[str], list[ItemId]]:
    """A `Catalogue.read_list` that looks for each file in `folders`, in order."""

    def read(name: str) -> list[ItemId]:
        places = list(dict.fromkeys(folder / os.path.expanduser(name) for folder in folders))
        path = next((place for place in places if os.path.isfile(place)), None)
        if path is None:
            raise ImputationError(
                f"'missing' names the file {name}, but there is no {' or '.join(map(str, places))}. "
                "Correct the path, or give the ids as a list: [3, 14]."
            )
        return read_ids(path, known)

    return read


def read_ids(path: Path, known: Sequence[ItemId]) -> list[ItemId]:
    """The ids that `path` lists. Each must be among `known`."""
    ids = _listed(path, known)
    if len(ids) == len(known) > 2 and set(ids) <= {0, 1, "True", "False"}:
        # One mark for each item is a mask, and not items 0 and 1 over and over.
        raise ImputationError(f"{path} holds a mark for each item. List the ids instead: numpy.flatnonzero(mask).")
    strangers = [item for item, row in zip(ids, positions(ids, known)) if row < 0]
    if strangers:
        raise ImputationError(
            f"{len(strangers):,} of the {len(ids):,} ids in {path} are not among the data set's {len(known):,} items: "
            f"{reprlib.repr(strangers)}. Correct the list."
        )
    return ids


def read_row_ids(path: Path, n_rows: int, known: Sequence[ItemId]) -> list[ItemId]:
    """The item of each of a matrix's `n_rows` rows. Some may be unknown, as items without interactions are."""
    # A first line that looks like a title is an id after all if there is then one for each row.
    with_first_lines = _listed(path, known, skip_titles=False)
    return with_first_lines if len(with_first_lines) == n_rows else _listed(path, known)


def write_ids(path: Path, ids: Sequence[ItemId]) -> None:
    """Write `ids` in the form that the name of `path` says."""
    if suffix_of(path) == ".npy":
        with path.open("wb") as binary:
            np.save(binary, np.array(ids))
    elif suffix_of(path) == ".parquet":
        pd.DataFrame({"itemID": np.array(ids)}).to_parquet(path)
    elif suffix_of(path) == ".json":
        pd.Series(ids).to_json(path, orient="values")
    else:
        pd.Series(ids).to_csv(path, header=False, index=False, quoting=csv.QUOTE_MINIMAL, sep="\t")


def _listed(path: Path, known: Sequence[ItemId], skip_titles: bool = True) -> list[ItemId]:
    if suffix_of(path) in (".npy", ".json", ".parquet"):
        values = np.squeeze(_array(path))
        if values.ndim > 1:
            raise ImputationError(f"{path} has shape {values.shape}. A list of ids has one dimension.")
        return [id_key(str(each) if isinstance(each, bool) else each) for each in np.atleast_1d(values).tolist()]
    with text_file(path) as file:
        lines = [line.strip(" \n") for line in file if not is_blank(line)]
    names = set() if isinstance(known, range) else {item for item in known if isinstance(item, str)}
    words = _words(path, lines, names, skip_titles)
    return [id_key(float(word) if SAVETXT.fullmatch(word) else word) for word in words if word]


def _array(path: Path) -> Any:
    if suffix_of(path) == ".npy":
        return npy.load(path)
    if suffix_of(path) == ".parquet":
        table = read_parquet(path)
        return table[[name for name in table if names_ids(name)] or list(table)].to_numpy()
    with text_file(path) as file:
        text = file.read()
    try:
        listed = json.loads(text)
    except (ValueError, RecursionError):
        listed = None
    if not isinstance(listed, list):
        raise ImputationError(f'{path} is not a JSON list. Write the ids as in ["a", "b"], or one on each line.')
    return np.array(listed, object)


def _words(path: Path, lines: list[str], names: set[str], skip_titles: bool) -> list[str]:
    """The cells that hold ids. Where ids are `names`, they may have spaces and commas, and look like titles."""
    separators = SEPARATORS.strip(" ") if names else SEPARATORS
    separator = max(separators, key=lambda each: sum(each in line for line in lines))
    if any(separator in line and line in names for line in lines):
        separator = "\n"
    rows = [cells(line, separator) for line in lines]
    for at in reversed(range(min(len(rows), _HEADER_LINES))):
        # 'itemID' says more than 'id'.
        places = sorted((len(cell) <= 3, place) for place, cell in enumerate(rows[at]) if names_ids(cell))
        if places and names.isdisjoint(rows[at]) and (separator != " " or len(rows[at]) == len(rows[-1])):
            column = places[0][1]
            return [row[column] for row in rows[at + 1 :] if len(row) > column]

    def is_title(at: int) -> bool:
        """Words, unlike a mistyped id such as 'l2'."""
        wordy = re.search(r"[^\W\d]{2}", lines[at]) and (" " in lines[at] or not re.search(r"\d", lines[at]))
        return bool(wordy) and names.isdisjoint(rows[at])

    first = next((at for at in range(len(rows)) if not is_title(at)), 0) if skip_titles else 0
    if sum(sum(map(bool, row)) > 1 for row in rows[first:]) > 1 and skip_titles:
        raise ImputationError(
            f"{path} has several columns, and which holds the items cannot be told. "
            "Name that one itemID, or put one id on each line."
        )
    return [cell for row in rows[first:] for cell in row]
