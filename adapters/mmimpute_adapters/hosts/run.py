"""What one training run does in any host: impute each setting, report it, and rank the settings at the end."""

from __future__ import annotations

import logging
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from mmimpute import Result, Settings
from mmimpute.toolkit import Action, Copier

from ..pipeline import Imputation
from ..results.report import log_report, slug, table, write_report


@dataclass(frozen=True)
class Trial:
    """One training of a model on one setting."""

    model: str
    settings: Settings
    metric: str
    validation: float | None  # None without a validation split
    test: float
    drops_items: bool


class Run:
    def __init__(self, sweep: Sequence[Settings], logger: logging.Logger, results: Path, title: str) -> None:
        self.sweep, self.logger = sweep, logger
        # The process id keeps apart the reports of runs that start in the same second.
        self._stem = results / f"imputation-{title}-{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
        self._trials: list[Trial] = []

    def impute(self, imputation: Imputation, copy: Copier, part: str = "") -> Result:
        """Fill, log, and save the report. `part` names the fold, if there are several."""
        result, report = imputation.fill(copy)
        settings = imputation.settings
        if settings.action is not Action.NONE:
            log_report(self.logger, report, settings.warning)
            path = Path(f"{self._stem}-{slug(settings)}{part}.json")
            write_report(path, report)
            self.logger.info("mmimpute report: %s", path)
        return result

    def record(self, trial: Trial) -> None:
        self._trials.append(trial)

    def summarise(self) -> None:
        """Log each setting's best trial. Test scores never choose: not a trial, and not a setting."""
        if len(self.sweep) < 2 or not self._trials:
            return
        shown: dict[tuple[str, Settings], Trial] = {}
        for trial in self._trials:
            key = trial.model, trial.settings
            shown[key] = _best([shown.get(key, trial), trial])
        self._trials = []

        def verdict(trial: Trial) -> str:
            rivals = [other for other in shown.values() if _conditions(other) == _conditions(trial)]
            if len(rivals) > 1 and trial.validation is not None and _best(rivals) is trial:
                return "<- best on validation"
            return "(other test set)" if trial.drops_items else ""

        rows = [
            [
                trial.settings,
                trial.model,
                trial.metric,
                "none" if trial.validation is None else f"{trial.validation:.4f}",
                f"{trial.test:.4f}",
                verdict(trial),
            ]
            for trial in shown.values()
        ]
        header = ["imputation", "model", "metric", "validation", "test", ""]
        self.logger.info("mmimpute sweep:\n%s", table(header, rows))
        if any(trial.validation is None for trial in shown.values()):
            self.logger.warning("mmimpute chose no best setting, since that needs a validation split.")


def _best(trials: Sequence[Trial]) -> Trial:
    return max(trials, key=lambda trial: trial.validation or 0.0)


def _conditions(trial: Trial) -> object:
    """Trials compare only if they met the same gaps and the same test set."""
    settings = trial.settings
    return (
        trial.model,
        trial.drops_items and settings,
        settings.simulate and (settings.simulate, settings.seed),
    )
