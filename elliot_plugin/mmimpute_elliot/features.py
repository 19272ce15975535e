"""The features that each fold trains on, imputed from its own training interactions."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any, Sequence

import numpy as np

from mmimpute import Result, Settings
from mmimpute.toolkit import Action, ItemId, id_key
from mmimpute_adapters.files import FeatureFiles, Interactions, list_reader, scratch
from mmimpute_adapters.hosts import Recorder, Run
from mmimpute_adapters.layouts import feature_folders, feature_keys
from mmimpute_adapters.pipeline import Imputation

from .overlay import Overlay
from .saving import Fold, Saver


class Features:
    """The user's feature folders, and what is made of them for each fold.

    Attributes
    ----------
    run : Run
    all_items : sequence of ids
        The items of every split, before any filter.
    """

    def __init__(self, base: Any, config_folder: Path, run: Run, saver: Saver) -> None:
        sides = base.data_config.side_information
        entries = [vars(side) for side in sides] if isinstance(sides, list) else []
        self._folders = feature_folders(entries)
        self._entries = [entry for entry in entries if feature_keys(entry)]
        for settings in run.sweep:
            settings.check(self._folders)
        self._dataset, self._list_folders = str(base.dataset), [config_folder, Path.cwd()]
        self.run, self._saver = run, saver
        self.all_items: Sequence[ItemId] = ()
        self._overlays: dict[int | None, Overlay] = {}
        # Only the last fold's features are kept, so that memory does not grow with the folds.
        self._last_fold: dict[int | None, FeatureFiles] = {}

    def complete_items(self, pairs: Interactions, settings: Settings) -> tuple[Sequence[ItemId], np.ndarray]:
        """The ids of all the items, and which of them `drop` keeps."""
        catalogue = self._read(pairs).catalogue
        return catalogue.ids, self.run.impute(Imputation(catalogue, settings), _uncopied).kept

    def attach(self, fold: Fold, settings: Settings, seed: int) -> Overlay | None:
        """Give the fold its features for this setting and training seed. Under `none`, it keeps Elliot's own."""
        if settings.action is Action.NONE:
            return None
        if fold.number not in self._overlays:
            self._overlays[fold.number] = Overlay(self._entries)
        overlay = self._overlays[fold.number]
        if overlay.settings != settings.with_training_seed(seed):
            result = self._fill(fold, settings, seed) if settings.fills else None
            overlay.write(settings.with_training_seed(seed), fold.items(), self._read_fold(fold).catalogue, result)
        overlay.attach(fold.data, self.run.logger)
        return overlay

    def recorder(self, fold: Fold, settings: Settings, seed: int) -> Recorder:
        """What records a training on this fold, once it has its features."""
        recorder = self.run.recorder(settings, seed, fold.number)
        if recorder.imputed is None:
            return recorder
        # A held-out item with no file and no training interaction has no row to fill, but it is not observed.
        without_row = set(map(id_key, self.all_items)) - set(map(id_key, self._overlays[fold.number].ids))
        return replace(recorder, imputed=without_row.union(recorder.imputed))

    def close(self) -> None:
        """Forget the folds, and remove their overlays."""
        self._last_fold.clear()
        while self._overlays:
            self._overlays.popitem()[1].remove()

    def _fill(self, fold: Fold, settings: Settings, seed: int) -> Result:
        files, seeded = self._read_fold(fold), settings.with_training_seed(seed)

        def save(folder: Path, result: Result) -> None:
            files.save(folder, result)
            self._saver.write(folder, fold, files.names, None if seeded == settings else seed)

        # Elliot ranks only the items that have a training interaction.
        imputation, ranked = Imputation(files.catalogue, seeded), fold.items()
        return self.run.impute(imputation, scratch.copy_of, fold.number, recommendable=ranked, write_features=save)

    def _read_fold(self, fold: Fold) -> FeatureFiles:
        if fold.number not in self._last_fold:
            self._last_fold.clear()
            # The forks overwrite the training table's ids, but never this matrix.
            train = fold.data.sp_i_train.tocoo()
            items = np.array(fold.items(), object)[train.col]
            self._last_fold[fold.number] = self._read(Interactions.of("The fold", train.row, items))
        return self._last_fold[fold.number]

    def _read(self, pairs: Interactions) -> FeatureFiles:
        files = FeatureFiles(pairs, self._folders)
        catalogue = files.catalogue
        # An item with no file may be listed as missing, yet not be in this fold.
        catalogue.other_ids = self.all_items
        read = list_reader(self._list_folders, [*catalogue.ids, *self.all_items])
        catalogue.read_list = lambda name: read(name.replace("{0}", self._dataset))
        return files


def _uncopied(name: str, features: np.ndarray) -> np.ndarray:
    return features
