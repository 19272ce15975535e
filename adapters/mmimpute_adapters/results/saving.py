"""`save: DIR`: the features that a run trained on, kept in a folder for each setting and fold."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Callable, Mapping

from mmimpute import ImputationError, Result

from ..files.scratch import whole_folder
from .report import write_report

REPORT = "mmimpute_report.json"

# Writes the filled features into a new folder, in the form that the host trains on.
FeatureWriter = Callable[[Path, Result], None]


def save(folder: Path, result: Result, report: Mapping[str, Any], write_features: FeatureWriter) -> None:
    """Make `folder`, whole or not at all."""
    if folder.exists() and not (folder / REPORT).is_file():
        raise ImputationError(f"'save' would replace {folder}, which mmimpute did not write. Choose another folder.")
    with whole_folder(folder) as new:
        write_features(new, result)
        write_report(new / REPORT, report)
