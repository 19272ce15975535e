"""Reading results files and merging them, each training once."""

from __future__ import annotations

import csv
import io
import logging
import os
import re
from pathlib import Path
from typing import Iterable, Sequence

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from mmimpute import ImputationError

from .cells import CLEANERS, clean_text, values_of
from .rows import COLUMNS, FORMAT_VERSION, REQUIRED, TRAINING

LOG = logging.getLogger("mmimpute")
PATTERN = "imputation-*.csv"
_TEXT_COLUMNS = [column for column in COLUMNS if column not in ("value", "format")]


class NotResultsError(ImputationError):
    """A file does not have the header of a results file."""


def read_results(*paths: str | os.PathLike[str]) -> pd.DataFrame:
    """The rows of results files, with each training once.

    Parameters
    ----------
    *paths : str or path
        Results files, or folders below which every `imputation-*.csv` is read.

    Returns
    -------
    DataFrame
        The files' columns. The seeds are integers, and `simulate` is a number unless some run gave a share for
        each modality. All else but `value` is text.
    """
    rows = read_rows([Path(path) for path in paths]).drop(columns="training")
    rows = rows.astype(dict.fromkeys(_TEXT_COLUMNS, str))
    for column in ("mask_seed", "train_seed"):
        rows[column] = pd.array([int(seed) if seed else None for seed in rows[column].tolist()], "Int64")
    if not any(share.startswith("{") for share in rows["simulate"].unique()):
        rows["simulate"] = rows["simulate"].replace("", "0").astype(float)
    return rows


def read_rows(paths: Sequence[Path]) -> pd.DataFrame:
    """The rows as categories of text. The column `training` numbers the trainings in the order in which they ended."""
    frames = [frame for frame in _read_files(paths) if len(frame)]
    if not frames:
        raise ImputationError(
            f"There are no finished trainings in {', '.join(map(str, paths))}. A host's run with the imputation line "
            f"writes them to {PATTERN}: MMRec in its log folder, and Elliot in its performance folder."
        )
    rows = pd.DataFrame({name: union_categoricals([frame[name] for frame in frames]) for name in _TEXT_COLUMNS})
    rows["value"] = np.concatenate([frame["value"] for frame in frames])
    files = np.repeat(np.arange(len(frames)), [len(frame) for frame in frames])
    rows["training"] = number_combinations([files, *(codes(rows[name]) for name in (*TRAINING, "gaps", "ended"))])
    return _without_duplicates(rows)


def codes(column: pd.Series) -> np.ndarray:
    return column.cat.codes.to_numpy()


def number_combinations(columns: Iterable[np.ndarray]) -> np.ndarray:
    """Number the distinct combinations of some columns of small whole numbers, in the order of their first rows."""
    numbers = np.zeros(1, np.int64)
    for column in columns:
        numbers = pd.factorize(numbers * (int(column.max()) + 1) + column)[0]
    return numbers


def _without_duplicates(rows: pd.DataFrame) -> pd.DataFrame:
    """Of trainings that agree in all but their scores, keep the one that ended last."""
    training = rows["training"].to_numpy()
    trainings = rows.drop_duplicates("training").reset_index(drop=True)
    identity = [codes(trainings[name]) for name in (*TRAINING, "gaps")]
    for split in ("valid", "test"):
        in_split = (rows["split"] == split).to_numpy()
        held_out = np.zeros(len(trainings), np.int64)
        held_out[training[in_split]] = codes(rows["held_out"])[in_split].astype(np.int64) + 1
        identity.append(held_out)
    same_training = number_combinations(identity)

    by_time = np.argsort(np.array(trainings["ended"].tolist()), kind="stable")
    is_latest = np.zeros(len(trainings), bool)
    is_latest[by_time] = ~pd.Index(same_training[by_time]).duplicated("last")
    same_score = number_combinations([same_training[training], *(codes(rows[n]) for n in ("split", "group", "metric"))])
    keep = is_latest[training]
    keep[keep] = ~pd.Index(same_score[keep]).duplicated("last")
    if not keep.all():
        scores = rows["value"].groupby(same_score)
        differing = np.unique(same_training[training][(scores.transform("max") > scores.transform("min")).to_numpy()])
        if len(differing):
            LOG.warning(
                f"mmimpute: {len(differing):,} of the trainings were recorded more than once with other scores, and "
                "only the latest counts. If those runs differed outside the host's grid, report them apart."
            )
    rows["training"] = np.argsort(by_time)[training]
    return rows if keep.all() else rows[keep].reset_index(drop=True)


def _read_files(paths: Sequence[Path]) -> Iterable[pd.DataFrame]:
    for path in paths:
        if not os.path.isdir(path):
            yield _read_file(path)
            continue
        for found in sorted(path.rglob(PATTERN)):
            try:
                yield _read_file(found)
            except NotResultsError as error:
                LOG.warning("mmimpute passed over a file. %s", error)


def _read_file(path: Path) -> pd.DataFrame:
    try:
        data = path.read_bytes()
        header, separator = _header(path, data)
        lines = io.BytesIO(_whole_lines(path, data, header, separator))
        table = pd.read_csv(lines, sep=separator, header=None, dtype=object, na_filter=False, skip_blank_lines=False)
    except OSError as error:
        raise ImputationError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeDecodeError as error:
        raise ImputationError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from error
    except pd.errors.ParserError as error:
        raise ImputationError(f"{path} is damaged ({str(error).strip()}). Mend or delete that line.") from error
    table.columns, table.index = header, table.index + 1
    return _clean(path, table, separator)


def _header(path: Path, data: bytes) -> tuple[list[str], str]:
    """The columns' names and the separator, which a spreadsheet may have changed."""
    line = re.split(b"[\r\n]", data[:10_000])[0].decode("utf-8-sig", "replace").replace("\0", "?")
    separator = max(",;\t", key=line.count)
    header = [name.strip().lower() for name in next(csv.reader([line], delimiter=separator), [])]
    lacking = [name for name in REQUIRED if name not in header]
    if len(lacking) == len(REQUIRED):
        raise NotResultsError(
            f"{path} is not a results file: its first line must be the header {','.join(REQUIRED)}, in UTF-8. "
            f"Give the {PATTERN} that a host's run wrote."
        )
    if lacking:
        raise NotResultsError(f"{path} is not a whole results file: it lacks the columns {', '.join(lacking)}.")
    for name in COLUMNS:
        if header.count(name) > 1:
            raise ImputationError(f"{path} has the column '{name}' twice. Remove one.")
    return header, separator


def _whole_lines(path: Path, data: bytes, header: Sequence[str], separator: str) -> bytes:
    """Leave out a last line that may be cut off. Without its line end, only the closing `format` shows it whole."""
    end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
    if not end or not data[end:].strip():
        return data
    cells = next(csv.reader([data[end:].decode(errors="replace").replace("\0", "")], delimiter=separator), [])
    if header[-1] == "format" and len(cells) >= len(header) and cells[len(header) - 1]:
        return data
    LOG.warning(f"mmimpute left out the last line of {path}, which seems cut off. If it is whole, add a line end.")
    return data[:end]


def _clean(path: Path, table: pd.DataFrame, separator: str) -> pd.DataFrame:
    """Our columns of `table`, with one spelling for each value. Its index holds the line numbers."""
    # Leave out the header, which `cat` repeats in joining files, and the empty rows that spreadsheets leave.
    unused = np.all([_is_empty(table[name], or_else=name) for name in ("method", "split", "metric")], axis=0)
    table = table[~unused]
    cleaned = {}
    for name in (*_TEXT_COLUMNS, "format"):
        if name in table:
            cleaned[name] = _clean_column(path, name, table[name])
        else:
            cleaned[name] = pd.Categorical.from_codes(np.zeros(len(table), np.int8), pd.Index([""], object))
    if "format" in table and any(int(version) > FORMAT_VERSION for version in cleaned["format"].unique()):
        raise ImputationError(f"{path} was written by a newer mmimpute. Upgrade this one to read it.")
    return pd.DataFrame({**cleaned, "value": values_of(path, table["value"], separator)})


def _is_empty(column: pd.Series, or_else: str = "") -> np.ndarray:
    numbers, cells = pd.factorize(column.to_numpy())
    return np.array([cell.strip().lower() in ("", or_else) for cell in cells], bool)[numbers]


def _clean_column(path: Path, name: str, column: pd.Series) -> pd.Categorical:
    """Clean each distinct cell once."""
    numbers, cells = pd.factorize(column.to_numpy())
    texts = []
    for number, cell in enumerate(cells):
        try:
            texts.append(CLEANERS.get(name, clean_text)(cell))
        except ValueError as error:
            line = column.index[numbers == number][0]
            raise ImputationError(
                f"{path}, line {line}: '{name}' must be {error}, not '{cell[:60]}'. Mend or delete that line."
            ) from error
    new_numbers, categories = pd.factorize(np.array(texts, object))
    return pd.Categorical.from_codes(new_numbers[numbers], pd.Index(categories, object))
