"""DGMRec's mask file, which lists the items that its models are to treat as missing."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any, Callable, Sequence

import numpy as np

from mmimpute import ImputationError, Settings
from mmimpute.toolkit import Action, Catalogue, ItemId
from mmimpute_adapters.files import NumpyUnpickler

# While this key is on, DGMRec's models overwrite the rows of the masked items with zeros or the mean.
SWITCH = "missing_modal"
# The mask's keys are made of these letters, as in `tv`, besides `all`.
_MODALITIES = {"v": "image", "t": "text", "a": "audio"}

_Lister = Callable[[Sequence[ItemId]], Sequence[ItemId]]


def mask_file(config: Any, folder: Path) -> Path | None:
    if not config[SWITCH] or config["missing_ratio"] is None:
        return None
    return folder / f"missing_items_{config['missing_ratio']}.npy"


def check_sweep(sweep: Sequence[Settings], config: Any) -> None:
    """Refuse what cannot work in DGMRec."""
    for settings in sweep if SWITCH in config else ():
        if settings.action is Action.DROP:
            raise ImputationError(
                "drop cannot work in DGMRec: it renumbers the items, which DGMRec's mask and its list of new items "
                "give by number. Remove drop from the line. `none` runs DGMRec's own handling of missing items."
            )
        if config[SWITCH] and settings.fills and "lists" not in settings.detect:
            raise ImputationError(
                f"'detect' leaves out 'lists', so DGMRec's mask would not count. Add it, or pass --{SWITCH} 0."
            )


def list_masked_items(catalogue: Catalogue, path: Path) -> None:
    """Add the items in the mask file to those that `catalogue` lists as missing."""
    mask = _read(path, len(catalogue.ids))
    # Like DGMRec, read the keys of two letters only if the mask has audio.
    has_audio = "a" in mask
    for letter, name in _MODALITIES.items():
        if name in catalogue.features and (has_audio or letter != "a"):
            keys = [key for key in mask if key in ("all", letter) or (has_audio and len(key) == 2 and letter in key)]
            masked = {item for key in keys for item in mask[key]}
            catalogue.listed[name] = partial(_both_lists, sorted(masked), catalogue.listed.get(name))


def _both_lists(masked: list[int], other: _Lister | None, confirmed: Sequence[ItemId]) -> list[ItemId]:
    return [*masked, *(other(confirmed) if other else ())]


def _read(path: Path, n_items: int) -> dict[str, list[int]]:
    if not path.is_file():
        raise ImputationError(
            f"{SWITCH} is on, but there is no mask file {path}. Provide it, correct missing_ratio, or pass "
            f"--{SWITCH} 0 to impute only the rows that the feature files lack."
        )
    try:
        with open(path, "rb") as file:
            np.lib.format.read_magic(file)
            np.lib.format.read_array_header_1_0(file)
            stored = NumpyUnpickler(file).load().item()
        mask = {str(key): np.asarray(list(items)) for key, items in stored.items()}
        if not mask.keys() >= {"all", "t", "v"}:
            raise ValueError(f"its keys are {list(mask)}")
        for key, items in mask.items():
            if items.size and not (items.dtype.kind in "iuf" and np.isin(items, np.arange(n_items)).all()):
                raise ValueError(f"'{key}' holds other values than item numbers below {n_items:,}")
        return {key: items.astype(int).ravel().tolist() for key, items in mask.items()}
    except Exception as error:  # A damaged pickle can raise anything.
        raise ImputationError(
            f"{path} is not a DGMRec mask for this data set: {error}. Save a dict with arrays of item numbers under "
            "'all', 't' and 'v' there."
        ) from error
