"""The user's data set, read once for all the settings of a sweep."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from mmimpute import ImputationError
from mmimpute_adapters.files import FeatureFiles, Interactions, list_reader, read_matrix, side_files

from .masks import list_masked_items
from .paths import Paths


class Source:
    """The files at `paths`, with MMRec's `training` split.

    Attributes
    ----------
    features : dict of str to Path
        The files with a row for each item. These are the modalities.
    user_features : dict of str to Path
        The files with a row for each user, as MLLMRec has. They are passed on as they are.
    files : FeatureFiles
    catalogue : Catalogue
    inputs : set of Path
        The other files that the model has turned out to need, relative to `folder`.
    """

    def __init__(self, paths: Paths, training: Any, config: Any) -> None:
        self.paths, self.folder, self.model, self._config = paths, paths.folder, config["model"], config
        self.n_items = training.get_item_num()
        self.n_users = training.get_user_num()
        self.user_features = {name: path for name, path in paths.features.items() if self._is_of_users(name, path)}
        self.features = {name: path for name, path in paths.features.items() if name not in self.user_features}
        if not self.features:
            raise ImputationError(f"The feature files in {self.folder} all have a row for each user, not each item.")
        self.inputs: set[Path] = set()

        pairs = Interactions.of(paths.inter, training.df[training.uid_field], training.df[training.iid_field])
        # Items that only the held-out splits have need rows too.
        self.files = FeatureFiles(pairs, self.features, n_items=self.n_items)
        self.catalogue = self.files.catalogue
        self.catalogue.read_list = list_reader([self.folder, Path.cwd()], self.catalogue.ids)
        if paths.mask:
            list_masked_items(self.catalogue, paths.mask)

    def names(self, path: Path) -> bool:
        """Whether a value in the config is this file's name."""
        values = [value for value in self._config.final_config_dict.values() if isinstance(value, str)]
        return any(Path(value).name == path.name for value in values)

    def may_be_cache(self, path: Path) -> bool:
        return side_files.may_be_cache(self.folder / path, self.folder, self.n_users, self.n_items)

    def _is_of_users(self, name: str, path: Path) -> bool:
        if name in ("image", "text", "audio"):
            return False
        rows = len(read_matrix(path).values)
        fits_users, fits_items = rows == self.n_users, rows == self.n_items
        # The name decides only where the number of rows does not.
        return "user" in name if fits_users == fits_items else fits_users
