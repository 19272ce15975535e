"""One fold's features, as files named by Elliot's internal item index, with Elliot's own loaders on them.

Upstream's samplers open `<internal index>.npy`, and the forks order their rows by `item_mapping`. Only with
the files named so, and that mapping the identity, does every model get each item's own vector.
"""

from __future__ import annotations

import copy
import logging
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, Mapping, Sequence

import numpy as np

from mmimpute import Result, Settings
from mmimpute.toolkit import Catalogue, ItemId, positions
from mmimpute_adapters.files import scratch, write_items
from mmimpute_adapters.hosts import require
from mmimpute_adapters.layouts import feature_keys


class Overlay:
    """A private folder that holds one fold's features under one setting at a time.

    Attributes
    ----------
    settings : Settings or None
        The setting whose features it holds.
    ids : sequence of ids
        The items that have a row: those with a file or a training interaction.
    """

    def __init__(self, entries: Sequence[Mapping[str, Any]]) -> None:
        self._entries = entries
        self._root = scratch.make_folder()
        self.settings: Settings | None = None
        self.ids: Sequence[ItemId] = ()
        # For each modality, the files that do not hold the user's own values, and so are to be written.
        self._stale: dict[str, np.ndarray] = {}
        self._sides: list[_WatchedSide] = []

    def write(self, settings: Settings, items: Sequence[ItemId], catalogue: Catalogue, result: Result | None) -> None:
        """Write the features of `items`, which are in Elliot's order: those of `result`, or else the user's own."""
        self._rows, self._result = positions(items, catalogue.ids), result
        for name, array in (result or catalogue).features.items():
            # Upstream cannot read shape (1, d), which is how Ducho saves a vector.
            array = array[:, 0] if array.ndim == 3 and array.shape[1] == 1 and name != "visual_feat_map" else array
            filled = result.missing[name][self._rows] if result else np.zeros(len(items), bool)
            indices = np.flatnonzero(self._stale.get(name, True) | filled)
            with scratch.writing(self._root):
                write_items(self._root / name, array, [(self._rows[index], f"{index}.npy") for index in indices])
            self._stale[name] = filled
        self.settings, self.ids = settings, catalogue.ids

    def attach(self, data: Any, logger: logging.Logger) -> None:
        """Make Elliot's `data` of this fold offer these features to the next model."""
        # Folds can share one namespace, so this fold takes a copy.
        data.side_information = copy.copy(data.side_information)
        sides = [self._side(data, entry, logger) for entry in self._entries]
        self._sides = [_WatchedSide(**vars(side)) for side in sides]
        for side, watched in zip(sides, self._sides):
            setattr(data.side_information, side.__name__, watched)

    def was_read(self) -> bool:
        """Whether a model has asked for these features since they were attached."""
        return any(side.was_read for side in self._sides)

    def result_in_model_order(self) -> Result:
        """What was filled, with the rows as a model has them."""
        assert self._result is not None
        return replace(
            self._result,
            features={name: values[self._rows] for name, values in self._result.features.items()},
            missing={name: mask[self._rows] for name, mask in self._result.missing.items()},
            hidden={name: mask[self._rows] for name, mask in self._result.hidden.items()},
            kept=self._result.kept[self._rows],
            ids=range(len(self._rows)),
        )

    def remove(self) -> None:
        scratch.remove(self._root, on_threads=True)

    def _side(self, data: Any, entry: Mapping[str, Any], logger: logging.Logger) -> Any:
        folders = {key: str(self._root / name) for key, name in feature_keys(entry).items()}
        # The visual loader lists `visual_features` whichever key is set, and would list the working directory.
        stand_in = {"visual_features": next(iter(folders.values()))}
        indices = set(range(data.num_items))
        kind = require("Elliot", "elliot.dataset.modular_loaders.loaders", entry["dataloader"], "create_namespace")
        loader = kind(set(data.users), indices, SimpleNamespace(**{**entry, **stand_in, **folders}), logger)
        if "visual_features" not in folders and hasattr(loader, "visual_feature_folder_path"):
            loader.visual_feature_folder_path = loader.visual_features_shape = None
        loader.items, loader.item_mapping = indices, {index: index for index in indices}
        side = loader.create_namespace()
        side.item_mapping = data.public_items
        return side


class _WatchedSide(SimpleNamespace):
    """The namespace through which a model reaches a loader's features. It notes whether anything in it was read."""

    was_read = False

    def __getattribute__(self, name: str) -> Any:
        if name != "was_read" and not name.startswith("__"):
            self.was_read = True
        return super().__getattribute__(name)
