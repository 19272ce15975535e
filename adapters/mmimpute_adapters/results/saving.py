"""`save: DIR`: the features that a run trained on, kept in a folder for each setting and fold."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Callable, Mapping

from mmimpute import Result

from ..files import REPORT, output_folder
from .report import write_report

# Writes the filled features into a new folder, in the form that the host trains on.
FeatureWriter = Callable[[Path, Result], None]


def save(folder: Path, result: Result, report: Mapping[str, Any], write_features: FeatureWriter) -> None:
    """Make `folder`, whole or not at all."""
    with output_folder(folder, replace=True) as new:
        write_features(new, result)
        write_report(new / REPORT, report)
