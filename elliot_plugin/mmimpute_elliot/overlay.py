"""One fold's features, as files named by Elliot's internal item index, with Elliot's own loaders on them.

Upstream's samplers open `<internal index>.npy`, and the forks order their rows by `item_mapping`. Only with
the files named so, and that mapping the identity, does every model get each item's own vector.
"""

from __future__ import annotations

import copy
import logging
from types import SimpleNamespace
from typing import Any, Mapping, Sequence

import numpy as np

from mmimpute import Settings
from mmimpute.toolkit import ItemId, positions
from mmimpute_adapters.files import scratch
from mmimpute_adapters.files.item_folder import write_items
from mmimpute_adapters.hosts.patching import require
from mmimpute_adapters.layouts.elliot import feature_keys


class Overlay:
    def __init__(self, fold: Any, entries: Sequence[Mapping[str, Any]]) -> None:
        self._fold, self._entries = fold, entries
        self._root = scratch.make_folder()
        self.settings: Settings | None = None
        # For each modality, the files that do not hold the user's own values, and so are to be written.
        self._stale: dict[str, np.ndarray] = {}

    def write(
        self,
        settings: Settings,
        ids: Sequence[ItemId],
        features: Mapping[str, np.ndarray],
        imputed: Mapping[str, np.ndarray],
        logger: logging.Logger,
    ) -> None:
        rows = positions(map(self._fold.private_items.get, range(self._fold.num_items)), ids)
        for name, array in features.items():
            # Upstream cannot read shape (1, d), which is how Ducho saves a vector.
            array = array[:, 0] if array.ndim == 3 and array.shape[1] == 1 and name != "visual_feat_map" else array
            now = imputed[name][rows] if name in imputed else np.zeros(len(rows), bool)
            indices = np.flatnonzero(self._stale.get(name, True) | now)
            with scratch.writing(self._root):
                write_items(self._root / name, array, [(rows[index], f"{index}.npy") for index in indices])
            self._stale[name] = now
        if self.settings is None:
            # Folds can share one namespace, so this fold takes a copy.
            self._fold.side_information = copy.copy(self._fold.side_information)
            for entry in self._entries:
                side = self._side(entry, logger)
                setattr(self._fold.side_information, side.__name__, side)
        self.settings = settings

    def remove(self) -> None:
        scratch.remove(self._root, on_threads=True)

    def _side(self, entry: Mapping[str, Any], logger: logging.Logger) -> Any:
        folders = {key: str(self._root / name) for key, name in feature_keys(entry).items()}
        # The visual loader lists `visual_features` whichever key is set, and would list the working directory.
        stand_in = {"visual_features": next(iter(folders.values()))}
        indices = set(range(self._fold.num_items))
        kind = require("Elliot", "elliot.dataset.modular_loaders.loaders", entry["dataloader"], "create_namespace")
        loader = kind(set(self._fold.users), indices, SimpleNamespace(**{**entry, **stand_in, **folders}), logger)
        if "visual_features" not in folders and hasattr(loader, "visual_feature_folder_path"):
            loader.visual_feature_folder_path = loader.visual_features_shape = None
        loader.items, loader.item_mapping = indices, {index: index for index in indices}
        side = loader.create_namespace()
        side.item_mapping = self._fold.public_items
        return side
