"""A private stand-in for the data set folder, with one setting's features and no graph cache."""

from __future__ import annotations

import logging
import os
from pathlib import Path
from typing import Any, Callable

import numpy as np

from mmimpute import ImputationError, Result, Settings
from mmimpute.toolkit import Action
from mmimpute_adapters.files import MISSED_IMAGES, scratch, side_files
from mmimpute_adapters.hosts import Run, check_rows
from mmimpute_adapters.pipeline import Imputation

from . import masks
from .dropping import renumber
from .inputs import Inputs
from .source import Source
from .stray_caches import no_stray_caches


class Overlay:
    """Making one imputes `source` under `settings`, whose seed is a number by now.

    Attributes
    ----------
    config_values : dict
        What the config must say for a model to read this overlay.
    inputs : Inputs
    """

    def __init__(self, source: Source, settings: Settings, run: Run, config: Any) -> None:
        self.source, self.settings, self._dataset = source, settings, config["dataset"]
        imputation = Imputation(source.catalogue, settings)
        self._names = {**source.files.names, **{name: path.name for name, path in source.user_features.items()}}
        self._root = scratch.make_folder()
        # MMRec joins data_path and the data set's name as strings, and the name may have several parts.
        parent = self._root.joinpath(*["data"] * (1 + self._dataset.count("..")))
        self._folder = Path(os.path.abspath(f"{parent}{os.sep}{self._dataset}"))
        with scratch.writing(self._root):
            self._folder.mkdir(parents=True, exist_ok=True)
            self._result = self._write(imputation, run, config)
        self.inputs = Inputs(source, self._folder, renumbered=settings.action is Action.DROP)

        paths = source.paths
        self.config_values: dict[str, object] = {
            "data_path": paths.data_path(parent),
            "inter_file_name": paths.inter.name,
            **{key: self._names[name] for name, key in paths.keys.items()},
        }
        if paths.mask and settings.fills:
            # The masked items are filled, so the model must not overwrite them.
            self.config_values[masks.SWITCH] = 0

    def build(self, attempt: Callable[[], None]) -> None:
        """Call `attempt`, which builds a model, until the model has had all of its inputs and no old cache."""

        def guarded_attempt() -> None:
            with no_stray_caches(self.source, self._root):
                attempt()

        self.inputs.build(guarded_attempt)

    def check(self, model: Any) -> None:
        """Raise an error unless `model` holds the filled rows, or has no features at all."""
        label = type(model).__name__
        has_features = any(name.endswith("_feat") and value is not None for name, value in vars(model).items())
        if has_features and self.settings.fills and self.inputs.used.isdisjoint(map(Path, self._names.values())):
            raise ImputationError(
                f"{label} has features, but did not read them from the files in data_path, so it would not train on "
                "what was imputed. If your script hands it arrays, remove the line, and fill those arrays with "
                "mmimpute.impute."
            )
        advice = (
            "Turn off the model's own handling of missing items, and list those items under `missing` in the line. "
            "To use the model's own handling, set `imputation: none`."
        )
        check_rows(model, label, self._result, advice)

    def remove(self) -> None:
        self.inputs.close()
        scratch.remove(self._root)

    def _write(self, imputation: Imputation, run: Run, config: Any) -> Result:
        inter, files = self.source.paths.inter, self.source.files
        rows: Any = slice(None)
        if self.settings.action is Action.DROP:
            complete = imputation.gaps.complete()
            kept = renumber(inter, complete, self._folder / inter.name, config)
            # The copier is given the complete items, some of which may have no interaction left.
            rows = np.isin(np.flatnonzero(complete), kept)
        else:
            self._copy_unchanged_files(self._folder)

        def copy(name: str, features: np.ndarray) -> np.ndarray:
            return files.copy(self._folder, name, features[rows])

        result = run.impute(imputation, copy, write_features=self._save)
        files.save(self._folder, result)
        return result

    def _save(self, parent: Path, result: Result) -> None:
        """For `save`: write a whole data set, so that `data_path` can point at `parent`."""
        source, folder = self.source, parent / Path(self._dataset).name
        self._copy_unchanged_files(folder)
        for name, values in result.features.items():
            source.files.copy(folder, name, values)
        source.files.save(folder, result)
        earlier_saves = Path(os.path.abspath(os.path.expanduser(self.settings.save)))
        leave = {*source.features.values(), source.folder / MISSED_IMAGES, earlier_saves}
        others, notes = side_files.files_to_copy(source.folder, leave, source.n_users, source.n_items)
        for name, path in others.items():
            if not (folder / name).exists():
                side_files.copy(path, folder / name)
        for note in notes:
            logging.getLogger().info("mmimpute save: %s", note)

    def _copy_unchanged_files(self, folder: Path) -> None:
        for path in (self.source.paths.inter, *self.source.user_features.values()):
            side_files.copy(path, folder / path.name)
