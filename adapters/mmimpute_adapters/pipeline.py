"""The one path from a data set to filled features, which every host and command takes.

A host or a layout reads its files into a `Catalogue`. From there on, the steps are the same as in `mmimpute.impute`:
find the gaps once, and fill them. The report of what was done comes on top.
"""

from __future__ import annotations

from typing import Any

from mmimpute import Result, Settings
from mmimpute.toolkit import Catalogue, Copier, fill, find_gaps, homophilies

from .results.report import make_report

__all__ = ["Imputation"]


class Imputation:
    """One setting on one data set or fold. Making it finds the gaps, so bad input stops before anything is written.

    Attributes
    ----------
    catalogue : Catalogue
    settings : Settings
    gaps : Gaps
    """

    def __init__(self, catalogue: Catalogue, settings: Settings) -> None:
        self.catalogue, self.settings = catalogue, settings
        self.gaps = find_gaps(catalogue, settings)

    def fill(self, copy: Copier) -> tuple[Result, dict[str, Any]]:
        """Fill the copies that `copy` makes, and return them with the JSON report."""
        # Homophily comes first. It needs the whole graph, which the method can then share.
        top_n = self.settings.parameters.get("top_n")
        homophily = homophilies(self.catalogue, self.gaps, [top_n]) if isinstance(top_n, int) and top_n > 0 else {}
        result = fill(self.catalogue, self.settings, self.gaps, copy)
        return result, make_report(self.catalogue.ids, result, homophily, self.gaps.notes)
