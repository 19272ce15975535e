"""The results file: its columns, and adding rows to it. docs/results.md describes the format."""

from __future__ import annotations

import csv
import io
import json
import re
from pathlib import Path
from typing import Any, Iterable, Mapping, Sequence

from ..files.scratch import writing

FORMAT_VERSION = 1
# What was trained, and then what was measured. A results file needs these columns.
TRAINING = ["dataset", "model", "hyper", "method", "settings", "simulate", "mask_seed", "train_seed", "fold"]
REQUIRED = [*TRAINING, "split", "group", "metric", "value"]
# What tells which rows may be compared, and which of two equal trainings is the later.
OPTIONAL = ["valid_metric", "gaps", "held_out", "ended", "format"]
COLUMNS = [*REQUIRED, *OPTIONAL]
SPLITS = ("valid", "test")
GROUPS = ("all", "imputed", "observed")

# A spreadsheet runs a cell that starts with one of these signs, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*\s*[=+@-]|'*[\t\r]")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]*)?(e[-+]?[0-9]+)?")


def as_text(cell: object) -> str:
    """`cell` as it is written in a CSV file, so that a spreadsheet does not take it for a formula."""
    text = "" if cell is None else str(cell)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def from_text(cell: str) -> str:
    """The inverse of `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def mapping_text(mapping: Mapping[Any, Any]) -> str:
    """A grid point or the like as one line of YAML, the same in whatever order its keys came."""

    def plain(value: Any) -> Any:
        return value.tolist() if hasattr(value, "tolist") else str(value)

    pairs = sorted(f"{key}: {json.dumps(value, default=plain, ensure_ascii=False)}" for key, value in mapping.items())
    return "{" + ", ".join(pairs) + "}" if pairs else ""


def csv_text(lines: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([as_text(cell) for cell in line] for line in lines)
    return text.getvalue()


def start_file(path: Path) -> None:
    """Write the header, unless the file is there already."""
    if not path.exists():
        _append(path, csv_text([COLUMNS]))


def append_rows(path: Path, rows: Iterable[Mapping[str, object]]) -> None:
    start_file(path)
    _append(path, csv_text([{**row, "format": FORMAT_VERSION}[column] for column in COLUMNS] for row in rows))


def _append(path: Path, text: str) -> None:
    """In one write, so that the rows of several processes do not mix."""
    with writing(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(text.encode("utf-8", "backslashreplace"))
