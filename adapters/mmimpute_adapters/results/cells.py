"""The cells of a results file, read into one spelling each, whatever a spreadsheet or pandas made of them.

A cleaner that meets a wrong cell raises a ValueError that says what the cell must be.
"""

from __future__ import annotations

import functools
import re
from pathlib import Path
from typing import Any, Callable

import numpy as np
import pandas as pd
import yaml

from mmimpute import ImputationError

from .rows import GROUPS, SPLITS, from_text, mapping_text

_WHOLE = re.compile(r"(-?[0-9]{1,18})(?:[.,]0+)?")


def clean_text(cell: str) -> str:
    return from_text(cell.strip())


def _name(cell: str) -> str:
    if not cell.strip():
        raise ValueError("filled in")
    return clean_text(cell)


def _fold(cell: str) -> str:
    whole = _WHOLE.fullmatch(cell.strip())
    return whole[1] if whole else clean_text(cell)


def _whole_number(cell: str) -> str:
    if not _WHOLE.fullmatch(cell.strip()):
        raise ValueError("a whole number")
    return _fold(cell)


def _seed(cell: str) -> str:
    return _whole_number(cell) if cell.strip() else ""


def _one_of(*words: str) -> Callable[[str], str]:
    def clean(cell: str) -> str:
        if cell.strip().lower() not in words:
            raise ValueError(" or ".join(words))
        return cell.strip().lower()

    return clean


def _simulate(cell: str) -> str:
    try:
        shares = shares_of(cell.strip() if "{" in cell else cell.strip().replace(",", "."))
    except (ValueError, TypeError):
        shares = {"": -1}
    if not all(0 <= share <= 1 for share in shares.values()):
        raise ValueError("a share such as 0.5 or {text: 0.5}")
    if not any(shares.values()):
        return ""
    return str(shares[""]) if "" in shares else mapping_text(shares)


def shares_of(simulate: str) -> dict[str, float]:
    """The share that a `simulate` cell hides of each modality. One share for all has the empty name."""
    return {str(name): float(share) for name, share in (mapping_of(simulate) or {"": simulate or 0}).items()}


@functools.lru_cache(maxsize=None)
def mapping_of(cell: str) -> dict[Any, Any]:
    """The keys and values of a cell such as `{method: heat, hops: 2}`, or none if it is no mapping."""
    try:
        mapping = yaml.safe_load(cell) if cell.startswith("{") else {}
    except yaml.YAMLError:
        return {}
    return mapping if isinstance(mapping, dict) else {}


CLEANERS: dict[str, Callable[[str], str]] = {
    "method": _name,
    "simulate": _simulate,
    "mask_seed": _seed,
    "train_seed": _seed,
    "fold": _fold,
    "split": _one_of(*SPLITS),
    "group": _one_of(*GROUPS),
    "metric": lambda cell: _name(cell).lower(),
    "valid_metric": lambda cell: clean_text(cell).lower(),
    "format": _whole_number,
}


def values_of(path: Path, column: pd.Series, separator: str) -> np.ndarray:
    """The column `value` as numbers. An empty cell is NaN, as pandas writes it."""
    try:
        return column.to_numpy(object).astype(float)
    except ValueError:
        pass
    values = []
    for line, cell in column.items():
        # Where the comma is the decimal sign, spreadsheets separate cells by something else.
        text = cell if separator == "," else cell.replace(",", ".")
        try:
            values.append(float(text.strip() or "nan"))
        except ValueError:
            raise ImputationError(
                f"{path}, line {line}: 'value' must be a number such as 0.0912, not '{cell[:60]}'. "
                "Mend or delete that line."
            ) from None
    return np.array(values)
