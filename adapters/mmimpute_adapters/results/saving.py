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
    """Make `folder`, whole or not at all. It replaces only an earlier output of ours in which nothing changed."""
    with output_folder(folder, replace=True) as new:
        write_features(new, result)
        (new / "ids").mkdir()
        for name, found in report["modalities"].items():
            for kind, key in (("imputed", "ids"), ("hidden", "hidden_ids")):
                (new / "ids" / f"{kind}_{name}.txt").write_text("".join(f"{item}\n" for item in found[key]), "utf-8")
        write_report(new / REPORT, report)
