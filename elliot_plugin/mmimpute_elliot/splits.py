"""The interactions that each setting trains on: which items stay, and the folds that Elliot makes of them."""

from __future__ import annotations

import copy
import itertools
import os
import random
from typing import Any, Callable, Iterator, Sequence

import numpy as np
import pandas as pd

from mmimpute import ImputationError, Settings
from mmimpute.toolkit import Action, distinct, positions
from mmimpute_adapters.files import Interactions
from mmimpute_adapters.hosts import Run
from mmimpute_adapters.layouts import feature_keys

from .features import Features
from .naming import setting_name
from .saving import Fold


class Splits:
    """Elliot's folds for one setting after another.

    Attributes
    ----------
    test_folds : list of lists of DataSet
        For each test fold of the current setting, Elliot's data for each of its validation folds.
    """

    def __init__(self, base: Any, features: Features, run: Run) -> None:
        self._base, self._features, self._run = base, features, run
        self._settings = run.sweep[0]
        # The state of the global random generators at the first load. Elliot samples negative items from them.
        self._generators: tuple[Any, ...] = ()
        # The choice of items of each load so far. The last one is in memory.
        self._loads: list[Settings | None] = []
        self._tables: list[list[pd.DataFrame]] = []
        self.test_folds: list[list[Any]] = []

    def choose(self, frames: Any, sides: Sequence[Any]) -> tuple[Any, Sequence[Any]]:
        """The interactions and side information that Elliot is to see."""
        self._generators = self._generators or (random.getstate(), np.random.get_state())
        tables = [frame[["userId", "itemId"]] for frame in _frames(frames)]
        every = pd.concat(tables)
        # If the data is split already, only the first table is for training (0), and may help to find the gaps.
        split = np.where(np.arange(len(every)) < len(tables[0]), 0, 2)
        pairs = Interactions.of("The data set", every["userId"], every["itemId"], split)
        self._features.all_items = pairs.item_ids
        if self._settings.action is Action.NONE:
            return frames, sides
        if self._settings.action is Action.DROP:
            ids, kept = self._features.complete_items(pairs, self._settings)
            if not kept[pairs.rows(ids)].any():
                raise ImputationError("No item has every modality, so drop leaves nothing. Impute them.")

            def keep(frame: pd.DataFrame) -> pd.DataFrame:
                codes, items = distinct(frame["itemId"])
                return frame[kept[positions(items, ids)][codes]]

            frames = _mapped(frames, keep)
        return frames, [side for side in sides if not feature_keys(vars(side))]

    def make_folds(self, loader: Any, generate: Callable[[Any], list[list[Any]]]) -> list[list[Any]]:
        """Let Elliot `generate` the folds from the tables that its `loader` has split."""
        if any(settings.save for settings in self._run.sweep):
            # The forks overwrite the ids in these tables, so `save` needs copies.
            self._tables = [[table.copy() for table in tables] for tables in _tables_by_fold(loader.tuple_list)]
        self._loader_class, self._loaded = type(loader), generate(loader)
        self._loads.append(_choice_of_items(self._settings))
        return self._loaded

    def prepare(self, turn: int) -> None:
        """Make `test_folds` what the setting at this place in the sweep would meet in a run of its own."""
        self._settings, *later = self._run.sweep[turn:]
        choice = _choice_of_items(self._settings)
        self.test_folds = []
        if choice != self._loads[-1]:
            self._load_again()
        # Models reshuffle and change the folds that they are given. The next setting must not inherit that.
        needed_again = bool(later) and _choice_of_items(later[0]) == choice
        shared = {id(fold.config): fold.config for folds in self._loaded for fold in folds}
        self.test_folds = copy.deepcopy(self._loaded, shared) if needed_again else self._loaded

    def fold_of(self, data: Any) -> Fold:
        """The fold that Elliot's `data` is of."""
        every = [each for folds in self.test_folds for each in folds]
        number = next(number for number, each in enumerate(every) if each is data)
        return Fold(number if len(every) > 1 else None, data, self._tables[number] if self._tables else [])

    def _load_again(self) -> None:
        """`none` and `drop` have other items than the settings that fill, so Elliot splits anew."""
        self._features.close()
        self._loaded = []
        config = copy.copy(self._base)
        is_repeat = _choice_of_items(self._settings) in self._loads
        # Elliot empties `save_folder` and writes over its file of negative items. Keep those of the first setting.
        for section, key in (("splitting", "save_folder"), ("negative_sampling", "file_path")):
            options = copy.copy(getattr(config, section, None))
            is_written = hasattr(options, key) and (section != "splitting" or hasattr(options, "save_on_disk"))
            if not is_written:
                continue
            setattr(config, section, options)
            if is_repeat:
                vars(options).pop("save_on_disk", None)
                setattr(options, key, os.devnull)
            else:
                setattr(options, key, _unused_path(getattr(options, key), setting_name(self._settings)))
                self._run.logger.info("mmimpute: the %s of %s goes to %s", section, self._settings, vars(options)[key])
        random.setstate(self._generators[0])
        np.random.set_state(self._generators[1])
        self._loader_class(config=config).generate_dataobjects()


def _choice_of_items(settings: Settings) -> Settings | None:
    """Equal for the settings that keep the same items. All those that fill keep every item."""
    return None if settings.fills else settings


def _unused_path(path: str, label: str) -> str:
    """A path beside `path`, with `label` in its name, at which there is nothing to write over."""
    stem, extension = os.path.splitext(os.path.normpath(path))
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    candidates = (f"{stem}+{label}{ending}{extension}" for ending in endings)
    return next(candidate for candidate in candidates if not os.path.lexists(candidate))


def _tables_by_fold(split: Sequence[tuple[Any, pd.DataFrame]]) -> Iterator[list[pd.DataFrame]]:
    """Each fold's training, validation and test table. The second may be absent."""
    for training, test in split:
        for tables in training if isinstance(training, list) else [[training]]:
            yield [*tables, test]


def _frames(nest: Any) -> list[pd.DataFrame]:
    """Elliot passes one frame, or lists and tuples of them."""
    return [nest] if isinstance(nest, pd.DataFrame) else [frame for part in nest for frame in _frames(part)]


def _mapped(nest: Any, change: Callable[[pd.DataFrame], pd.DataFrame]) -> Any:
    return change(nest) if isinstance(nest, pd.DataFrame) else type(nest)(_mapped(part, change) for part in nest)
