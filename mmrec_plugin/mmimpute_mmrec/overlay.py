"""A private stand-in for the data set folder, with one setting's features and no graph cache."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import numpy as np

from mmimpute import ImputationError, Settings
from mmimpute.toolkit import Action, Catalogue, modality_key
from mmimpute_adapters.files import copy_to_file, names_in_copy, read_catalogue, scratch, side_files
from mmimpute_adapters.files.id_lists import list_reader
from mmimpute_adapters.files.interactions import Interactions
from mmimpute_adapters.hosts.run import Run
from mmimpute_adapters.pipeline import Imputation

from .dropping import renumber

_SUFFIX = "_feature_file"


class Overlay:
    def __init__(self, config: Any) -> None:
        values = config.final_config_dict
        feature_keys = [key for key in values if str(key).endswith(_SUFFIX) and values[key]]
        for key in ("data_path", "dataset", "inter_file_name", *feature_keys):
            if not isinstance(config[key], str):
                raise ImputationError(f"With imputation, '{key}' must be one name, not {config[key]!r}.")
        if config["end2end"]:
            raise ImputationError(
                "With end2end, the model reads raw images and text, which cannot be imputed. "
                "Turn it off, or set `imputation: none` for this model."
            )
        self._config = config
        self._folder = Path(os.path.abspath(config["data_path"] + config["dataset"]))
        self._inter = self._folder / config["inter_file_name"]
        # Like MMRec, pass over a feature file that is not there.
        self._keys = {
            modality_key(key[: -len(_SUFFIX)]): key for key in feature_keys if (self._folder / config[key]).is_file()
        }
        self.features = {name: self._folder / config[key] for name, key in self._keys.items()}
        if not self.features:
            raise ImputationError(
                f"There are no features to impute: {self._folder} has none of "
                f"{[config[key] for key in feature_keys]}. Check data_path and the *{_SUFFIX} keys."
            )
        self._named = {Path(value).name for value in values.values() if isinstance(value, str)}
        self._catalogue: Catalogue | None = None
        self._root: Path | None = None

    def side_files(self) -> list[Path]:
        ours = {self._folder / name for name in (*names_in_copy(self.features).values(), self._inter.name)}
        return list(side_files.side_files(self._folder, {*self.features.values(), *ours}, self._named))

    def build(self, run: Run, settings: Settings, training: Any) -> None:
        """Replace the last overlay with one for `settings`. `training` is MMRec's training split."""
        catalogue = self._catalogue = self._catalogue or self._read(training)
        catalogue.read_list = list_reader([self._folder, Path.cwd()], catalogue.ids)
        imputation = Imputation(catalogue, settings)
        self.remove()
        self._root = scratch.make_folder()
        # MMRec joins data_path and the data set's name as strings, and the name may have several parts.
        data_path = os.path.join(self._root, *["data"] * (1 + self._config["dataset"].count("..")), "")
        folder = Path(os.path.abspath(data_path + self._config["dataset"]))
        names = names_in_copy(self.features)
        with scratch.writing(self._root):
            folder.mkdir(parents=True, exist_ok=True)
            rows: Any = slice(None)
            if settings.action is Action.DROP:
                complete = imputation.gaps.complete()
                kept = renumber(self._inter, complete, folder / self._inter.name, self._config)
                # The copier is given the complete items, some of which may have no interaction left.
                rows = np.isin(np.flatnonzero(complete), kept)
            else:
                side_files.offer(self._inter, folder / self._inter.name)
                for path in self.side_files():
                    side_files.offer(path, folder / path.relative_to(self._folder))
            run.impute(imputation, lambda name, array: copy_to_file(folder / names[name], array[rows]))
        self._config["data_path"], self._config["inter_file_name"] = data_path, self._inter.name
        for name, key in self._keys.items():
            self._config[key] = names[name]

    def remove(self) -> None:
        if self._root:
            scratch.remove(self._root)

    def _read(self, training: Any) -> Catalogue:
        pairs = Interactions.of(self._inter, training.df[training.uid_field], training.df[training.iid_field])
        # Items that only the held-out splits have need rows too.
        return read_catalogue(pairs, self.features, training.get_item_num())
