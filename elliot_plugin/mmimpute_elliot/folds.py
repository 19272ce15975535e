"""The data that the current setting trains on: which items stay, and each fold's imputed features."""

from __future__ import annotations

import random
from pathlib import Path
from typing import Any, Callable, Sequence

import numpy as np
import pandas as pd

from mmimpute import ImputationError, Settings
from mmimpute.toolkit import Action, Catalogue, ItemId, positions
from mmimpute_adapters.files import scratch
from mmimpute_adapters.files.id_lists import list_reader
from mmimpute_adapters.files.interactions import Interactions, distinct
from mmimpute_adapters.hosts.run import Run
from mmimpute_adapters.layouts.elliot import feature_folders, feature_keys
from mmimpute_adapters.pipeline import Imputation

from .overlay import Overlay


class Folds:
    def __init__(self, base: Any, config_folder: Path, run: Run) -> None:
        sides = base.data_config.side_information
        entries = [vars(side) for side in sides] if isinstance(sides, list) else []
        self._folders = feature_folders(entries)
        self._entries = [entry for entry in entries if feature_keys(entry)]
        for settings in run.sweep:
            settings.check(self._folders)
        self._base, self._run, self._list_folders = base, run, [config_folder, Path.cwd()]
        self.settings = run.sweep[0]
        self.fold: int | None = None
        self._items: list[ItemId] = []  # of every split, before any filter
        self._overlays: dict[int, Overlay] = {}
        self._last: tuple[Any, Catalogue] | None = None

    def choose(self, frames: Any, sides: Sequence[Any]) -> tuple[Any, Sequence[Any]]:
        """The interactions and side information that Elliot is to see."""
        if not self._items:
            self._generators = random.getstate(), np.random.get_state()
        every = pd.concat([frame[["userId", "itemId"]] for frame in _frames(frames)])
        pairs = Interactions.of("The data set", every["userId"], every["itemId"])
        self._items = pairs.item_ids
        if self.settings.action is Action.NONE:
            return frames, sides
        if self.settings.action is Action.DROP:
            catalogue = pairs.catalogue(self._folders)
            kept = self._run.impute(self._imputation(catalogue), _uncopied).kept
            if not kept[pairs.rows(catalogue.ids)].any():
                raise ImputationError("No item has every modality, so drop leaves nothing. Impute them.")

            def keep(frame: pd.DataFrame) -> pd.DataFrame:
                codes, items = distinct(frame["itemId"])
                return frame[kept[positions(items, catalogue.ids)][codes]]

            frames = _mapped(frames, keep)
        return frames, [side for side in sides if not feature_keys(vars(side))]

    def keep(self, loader: type, data: list[list[Any]]) -> None:
        self._loader, self._data, self._loaded = loader, data, self._selection()

    def data(self) -> list[list[Any]]:
        """The folds for the current setting. `none` and `drop` have other items, so Elliot loads again."""
        if self._loaded != self._selection():
            self.close()
            # As in a solo run, so that sampled negatives are the same.
            random.setstate(self._generators[0])
            np.random.set_state(self._generators[1])
            self._loader(config=self._base).generate_dataobjects()
        return self._data

    def attach_features(self, fold: Any) -> None:
        """Impute from this fold's training interactions, unless its overlay already holds this setting."""
        if self.settings.action is Action.NONE:
            return
        if id(fold) not in self._overlays:
            self._overlays[id(fold)] = Overlay(fold, self._entries)
        overlay = self._overlays[id(fold)]
        if overlay.settings == self.settings:
            return
        catalogue = self._catalogue(fold)
        if self.settings.action is Action.DROP:
            features, imputed = catalogue.features, {}
        else:
            folds = [each for test_fold in self._data for each in test_fold]
            self.fold = folds.index(fold) if len(folds) > 1 else None
            result = self._run.impute(self._imputation(catalogue), scratch.copy_of, self.fold)
            features, imputed = result.features, result.missing
        overlay.write(self.settings, catalogue.ids, features, imputed, self._run.logger)

    def close(self) -> None:
        self._last = None
        while self._overlays:
            self._overlays.popitem()[1].remove()

    def _selection(self) -> Settings | None:
        return None if self.settings.fills else self.settings

    def _catalogue(self, fold: Any) -> Catalogue:
        """Only the last fold's is kept, so memory does not grow with the folds."""
        if self._last is None or self._last[0] is not fold:
            self._last = None
            # The forks overwrite the training frame's ids, but never this matrix.
            train = fold.sp_i_train.tocoo()
            public = np.array([fold.private_items[index] for index in range(train.shape[1])], object)
            self._last = (
                fold,
                Interactions.of("The fold", train.row, public[train.col]).catalogue(self._folders),
            )
        return self._last[1]

    def _imputation(self, catalogue: Catalogue) -> Imputation:
        # An item with no file may be listed as missing, yet not be in this fold.
        catalogue.other_ids = self._items
        read = list_reader(self._list_folders, [*catalogue.ids, *self._items])
        catalogue.read_list = lambda name: read(name.replace("{0}", str(self._base.dataset)))
        return Imputation(catalogue, self.settings)


def _uncopied(name: str, features: np.ndarray) -> np.ndarray:
    return features


def _frames(nest: Any) -> list[pd.DataFrame]:
    """Elliot passes one frame, or lists and tuples of them."""
    return [nest] if isinstance(nest, pd.DataFrame) else [frame for part in nest for frame in _frames(part)]


def _mapped(nest: Any, change: Callable[[pd.DataFrame], pd.DataFrame]) -> Any:
    return change(nest) if isinstance(nest, pd.DataFrame) else type(nest)(_mapped(part, change) for part in nest)
