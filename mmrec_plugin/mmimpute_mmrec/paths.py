"""Where a config says that the data is, in whichever way its fork of MMRec reads that."""

from __future__ import annotations

import glob
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence

from mmimpute import ImputationError
from mmimpute.toolkit import modality_key

from .masks import mask_file

KEY_SUFFIX = "_feature_file"
_PATTERNS = ("[!.]*_feat.npy", "[!.]*_feat.pt")


@dataclass(frozen=True)
class Paths:
    """The files that a config names at one moment. A script or the grid may change them at any time.

    Attributes
    ----------
    folder, inter : Path
        The data set's folder, and its interactions.
    features : dict of str to Path
        The feature files that exist, by modality.
    keys : dict of str to str
        The config key that names each of them, unless the fork finds them by their file names.
    mask : Path or None
        The list of items that DGMRec is to treat as missing.
    below_cwd : bool
        Whether the fork puts the working directory before `data_path`, as GUME does.
    """

    folder: Path
    inter: Path
    features: dict[str, Path]
    keys: dict[str, str]
    mask: Path | None
    below_cwd: bool

    @classmethod
    def of(cls, config: Any, dataset: Any, finds_by_name: bool) -> Paths:
        """`dataset` is one that MMRec loaded. `finds_by_name` says that the fork ignores `*_feature_file` keys."""
        values = config.final_config_dict
        keys = [key for key in values if str(key).endswith(KEY_SUFFIX) and values[key] and not finds_by_name]
        for key in ("data_path", "dataset", "inter_file_name", *keys):
            if not isinstance(config[key], str):
                raise ImputationError(f"With imputation, '{key}' must be one name, not {config[key]!r}.")
        joined = config["data_path"] + config["dataset"]
        plain, prefixed = os.path.abspath(joined), os.path.abspath(os.getcwd() + joined)
        below_cwd = getattr(dataset, "dataset_path", "") == prefixed or (
            os.path.isdir(prefixed) and not os.path.isdir(plain)
        )
        folder = Path(prefixed if below_cwd else plain)

        _refuse_zipped(folder, [glob.escape(config[key]) for key in keys] or _PATTERNS)
        # Like MMRec, pass over a feature file that is not there.
        present = {key[: -len(KEY_SUFFIX)]: key for key in keys if (folder / config[key]).is_file()}
        found = [(name, folder / config[key]) for name, key in present.items()]
        if not keys:
            found = [(path.stem[: -len("_feat")], path) for each in _PATTERNS for path in sorted(folder.glob(each))]
        features = {modality_key(name): path for name, path in found}
        if len(features) < len(found):
            raise ImputationError(f"Two of {[path.name for _, path in found]} in {folder} are one modality. Keep one.")
        if not features:
            raise ImputationError(
                f"There are no features to impute: {folder} has none of "
                f"{[config[key] for key in keys] or 'NAME_feat.npy and NAME_feat.pt'}. Check data_path and the "
                f"*{KEY_SUFFIX} keys. If your script hands the model its features as arrays, remove the line, and "
                "fill those arrays with mmimpute.impute."
            )
        named = {modality_key(name): key for name, key in present.items()}
        return cls(folder, folder / config["inter_file_name"], features, named, mask_file(config, folder), below_cwd)

    def data_path(self, parent: Path) -> str:
        """The value of `data_path` that leads the fork to the data sets in `parent`."""
        return os.path.join(os.sep + os.path.relpath(parent) if self.below_cwd else parent, "")


def _refuse_zipped(folder: Path, patterns: Sequence[str]) -> None:
    for pattern in patterns:
        for zipped in glob.glob(os.path.join(glob.escape(str(folder)), f"{pattern}.zip")):
            if not os.path.exists(zipped[: -len(".zip")]):
                raise ImputationError(f"MMRec would train without the features in {zipped}. Unzip it.")
