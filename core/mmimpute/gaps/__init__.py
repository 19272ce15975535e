"""Finding the missing rows. Each way of finding them has a file here."""

from __future__ import annotations

import json
import time
from dataclasses import dataclass, replace
from typing import Iterator, Mapping, Sequence

import numpy as np

from ..config.settings import Action, Settings
from ..data.catalogue import Catalogue
from ..errors import ImputationError
from .lists import listed_rows
from .placeholder import Block, find_placeholders
from .simulate import hidden_rows
from .values import Scan, scan_values


@dataclass(frozen=True)
class Gaps:
    """Which rows are missing under one setting, and why.

    Attributes
    ----------
    reasons : mapping of modality to (mapping of reason to boolean array of shape (items,))
        The reasons are `no_file`, the words of `detect`, and `simulate`. An item counts under its first reason only.
    seconds : float
        How long it took to find them.
    notes : mapping of modality to sentences
        What was found in disguise and why, and rows that may be a placeholder but were kept.
    """

    reasons: Mapping[str, Mapping[str, np.ndarray]]
    seconds: float
    notes: Mapping[str, Sequence[str]]

    def missing(self, name: str) -> np.ndarray:
        """Which items lack the modality `name`, really or because `simulate` hid it."""
        return _union(self.reasons[name])

    def hidden(self, name: str) -> np.ndarray:
        """Which items have the modality `name`, but `simulate` hid it."""
        return self.reasons[name].get("simulate", np.zeros_like(self.reasons[name]["no_file"]))

    def complete(self) -> np.ndarray:
        """Which items have every modality: those that `drop` keeps."""
        return ~np.any([self.missing(name) for name in self.reasons], axis=0)

    def counts(self, name: str) -> dict[str, int]:
        """How many items lack the modality `name` for each reason that occurs."""
        return {reason: int(mask.sum()) for reason, mask in self.reasons[name].items() if mask.any()}


def find_gaps(catalogue: Catalogue, settings: Settings) -> Gaps:
    """The rows of `catalogue` that count as missing under the keys `detect`, `missing` and `simulate`."""
    began = time.perf_counter()
    settings.check(catalogue.features)
    if settings.action is Action.NONE:
        nothing = {name: {"no_file": np.zeros(len(catalogue.ids), bool)} for name in catalogue.features}
        return Gaps(nothing, 0.0, catalogue.notes)

    blocks = _placeholders(catalogue) if "placeholder" in settings.detect else {}
    reasons, notes = {}, {}
    for name in catalogue.features:
        reasons[name] = _really_missing(catalogue, name, settings, blocks.get(name, []))
        notes[name] = [*catalogue.notes[name], *_notes(catalogue, name, blocks.get(name, []), _union(reasons[name]))]
    observed = {name: ~_union(masks) for name, masks in reasons.items()}
    for name, hidden in hidden_rows(observed, settings).items():
        reasons[name]["simulate"] = hidden
    gaps = Gaps(reasons, time.perf_counter() - began, notes)
    for name in reasons:
        if gaps.missing(name).all():
            raise ImputationError(
                f"All {len(catalogue.ids):,} items lack '{name}' ({gaps.counts(name)}), so there is nothing to "
                "impute from. Check its features, or leave this modality out."
            )
    return gaps


def _scan(catalogue: Catalogue, name: str) -> Scan:
    if name not in catalogue.scans:
        catalogue.scans[name] = scan_values(catalogue.matrix(name))
    return catalogue.scans[name]


def _placeholders(catalogue: Catalogue) -> dict[str, list[Block]]:
    if not catalogue.blocks:
        scans = {name: _scan(catalogue, name) for name in catalogue.features}
        catalogue.blocks = find_placeholders(scans, catalogue.graph)
        # Only that search reads the sketches, which take much memory in a large catalogue.
        catalogue.scans = {name: replace(scan, sketch=np.empty((0, 0))) for name, scan in scans.items()}
    return catalogue.blocks


def _really_missing(catalogue: Catalogue, name: str, settings: Settings, blocks: list[Block]) -> dict[str, np.ndarray]:
    scan = _scan(catalogue, name)
    masks = {"nan": scan.nan, "zeros": scan.zeros, "placeholder": np.zeros_like(scan.nan)}
    for block in blocks:
        masks["placeholder"][block.rows] = block.is_placeholder
    if "lists" in settings.detect:
        masks["lists"] = listed_rows(catalogue, name, settings)

    counted = catalogue.absent.get(name, np.zeros(len(catalogue.ids), bool))
    reasons = {"no_file": counted}
    for reason in settings.detect:
        reasons[reason] = masks[reason] & ~counted
        counted = counted | masks[reason]
    if (masks["nan"] & ~counted).any():
        raise ImputationError(f"'{name}' holds NaN or infinity, but 'detect' leaves out 'nan'. Add it.")
    return reasons


def _notes(catalogue: Catalogue, name: str, blocks: list[Block], missing: np.ndarray) -> Iterator[str]:
    for block in blocks:
        if block.is_placeholder:
            count = "1 row holds" if len(block.rows) == 1 else f"{len(block.rows):,} rows hold"
            examples = ", ".join(str(catalogue.ids[row]) for row in block.rows[:3])
            more = ", ..." if len(block.rows) > 3 else ""
            yield f"{count} a placeholder (id {examples}{more}): {block.grounds}."
        elif not missing[block.rows].all():
            ids = json.dumps([catalogue.ids[row] for row in block.rows], ensure_ascii=False, default=int)
            yield (
                f"{len(block.rows):,} equal rows were kept, as they may be true duplicates: {block.grounds}. "
                f"If they are a placeholder, fill them with `missing: {{{name}: {ids}}}`."
            )


def _union(masks: Mapping[str, np.ndarray]) -> np.ndarray:
    return np.logical_or.reduce(list(masks.values()))
