"""What one training run does in any host: impute each setting, record each training, and end with the table."""

from __future__ import annotations

import logging
import os
import time
from pathlib import Path
from typing import Any, Iterable, Sequence

import numpy as np

from mmimpute import ImputationError, Result, Settings
from mmimpute.toolkit import Action, Copier, ItemId, id_key, positions

from ..pipeline import Imputation
from ..results.closing import log_closing_tables
from ..results.naming import digest, slug
from ..results.recording import Recorder
from ..results.report import ids_where, log_report, write_report
from ..results.rows import mapping_text, start_file
from ..results.saving import FeatureWriter, save


class Run:
    """One start of a host with the `imputation` line.

    Parameters
    ----------
    sweep : sequence of Settings
        What the line asks for.
    logger : logging.Logger
        The host's log.
    results : Path
        The folder for the reports and the results file.
    dataset : str
        The data set's name, as tables are to show it.
    model : str, optional
        The model, if the run has only one. It becomes part of the files' names.

    Attributes
    ----------
    results_file : Path
    """

    def __init__(
        self, sweep: Sequence[Settings], logger: logging.Logger, results: Path, dataset: str, model: str = ""
    ) -> None:
        self.sweep, self.logger, self._dataset = sweep, logger, dataset
        title = "-".join(filter(None, [model, Path(dataset).name]))
        # Runs may start in the same second, and in containers even with the same process id.
        run_id = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"
        self._stem = results.absolute() / f"imputation-{title}-{run_id}"
        self.results_file = Path(f"{self._stem}.csv")
        # For each setting and fold, the fingerprint of its gaps. For each fingerprint, the items that were filled.
        self._gaps: dict[tuple[Settings, str], str] = {}
        self._imputed: dict[str, frozenset[ItemId]] = {}

    def impute(
        self,
        imputation: Imputation,
        copy: Copier,
        fold: int | str | None = None,
        *,
        recommendable: Iterable[ItemId] | None = None,
        write_features: FeatureWriter | None = None,
    ) -> Result:
        """Fill the gaps, log and write the report, and keep the features if the setting has `save`.

        Parameters
        ----------
        imputation : Imputation
            Made from `settings.with_training_seed(seed)`, which resolves `seed: host`.
        copy : Copier
            Makes the copy of each modality that is filled.
        fold : int or str, optional
            Names the fold, if there are several.
        recommendable : iterable of item ids, optional
            The items that the model can rank, if the host leaves some out.
        write_features : callable, optional
            `write_features(folder, result)` writes what `save` keeps, in the form that the host trains on.
        """
        settings = imputation.settings
        if settings.save and settings.fills and write_features is None:
            raise ImputationError("This host's plugin cannot keep features. Remove 'save', and use `mmimpute impute`.")
        result, report = imputation.fill(copy)
        if settings.action is Action.NONE:
            return result

        name = slug(settings) + ("" if fold is None else f"-fold{fold}")
        ids = imputation.catalogue.ids
        if settings.fills:
            self._remember_gaps(settings, fold, ids, result)
            if recommendable is not None:
                report["unrecommendable"] = _unrecommendable(ids, result, recommendable)
        log_report(self.logger, report, settings.warning, in_host=True)
        path = Path(f"{self._stem}-{name}.json")
        write_report(path, report)
        self.logger.info("mmimpute report: %s", path)
        if settings.save and settings.fills and write_features:
            folder = Path(settings.save).expanduser().absolute() / Path(self._dataset).name / name
            save(folder, result, report, write_features)
            self.logger.info("mmimpute saved the features in %s", folder)
        return result

    def recorder(self, settings: Settings, train_seed: int | None = None, fold: int | str | None = None) -> Recorder:
        """What records the trainings on one setting, training seed and fold, once `impute` has filled them."""
        if train_seed is not None:
            settings = settings.with_training_seed(train_seed)
        gaps = self._gaps[settings, _fold_name(fold)] if settings.fills else ""
        values: dict[str, Any] = settings.as_dict()
        simulate = values.get("simulate") or None
        columns = {
            "dataset": self._dataset,
            "method": settings.method,
            "settings": str(settings.without("seed", "save")),
            "simulate": mapping_text(simulate) if isinstance(simulate, dict) else simulate,
            "mask_seed": values.get("seed"),
            "train_seed": train_seed,
            "fold": fold,
            "gaps": gaps,
        }
        # Here, and not in a worker, so that the header is written once.
        start_file(self.results_file)
        return Recorder(self.results_file, self.logger, columns, self._imputed.get(gaps))

    def close(self) -> None:
        """Log the tables of all that was recorded."""
        if self.results_file.exists():
            log_closing_tables(self.logger, self.results_file)

    def _remember_gaps(self, settings: Settings, fold: int | str | None, ids: Sequence[ItemId], result: Result) -> None:
        missing = [list(map(id_key, ids_where(ids, mask))) for mask in result.missing.values()]
        gaps = digest(repr(sorted(zip(result.missing, missing))), 16)
        self._gaps[settings, _fold_name(fold)] = gaps
        self._imputed[gaps] = frozenset(item for items in missing for item in items)


def _fold_name(fold: int | str | None) -> str:
    return "" if fold is None else str(fold)


def _unrecommendable(ids: Sequence[ItemId], result: Result, recommendable: Iterable[ItemId]) -> list[ItemId]:
    """The items that were filled, but that the model never ranks."""
    filled = np.any(list(result.missing.values()), axis=0)
    filled[[row for row in positions(recommendable, ids).tolist() if row >= 0]] = False
    return ids_where(ids, filled)
