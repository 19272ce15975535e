"""`drop` in MMRec, whose ids are row numbers and whose loaders are made once for the whole grid."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mmimpute import ImputationError

from .source import Source


def renumber(source: Path, complete: np.ndarray, target: Path, config: Any) -> np.ndarray:
    """Write the interactions of the `complete` items, numbered anew, and return those items' old numbers."""
    user, item, split = config["USER_ID_FIELD"], config["ITEM_ID_FIELD"], config["inter_splitting_label"]
    table = pd.read_csv(source, sep=config["field_separator"], usecols=[user, item, split])
    table = table[table[item].isin(np.flatnonzero(complete))].copy()
    if not {0, 1, 2} <= set(table[split]):
        raise ImputationError("Dropping the items with a missing modality leaves a split empty. Impute them.")
    table[user] = np.unique(table[user], return_inverse=True)[1]
    kept, table[item] = np.unique(table[item], return_inverse=True)
    table.to_csv(target, sep=config["field_separator"], index=False)
    return kept


def reload_loader(loader: Any, split: Any, training: Any = None) -> None:
    """Give one of MMRec's loaders another split, in place. Evaluation loaders also need the `training` one."""
    str(split)  # MMRec counts a split's interactions only when printing it
    more = {} if training is None else {"additional_dataset": training}
    type(loader).__init__(loader, loader.config, split, batch_size=loader.batch_size, shuffle=loader.shuffle, **more)


def refuse_inputs(source: Source) -> None:
    """Raise an error if the model reads any other file of the data set, since that holds the old numbers."""
    for path in [*source.user_features.values(), *sorted(source.folder / each for each in source.inputs)]:
        if path.is_file():
            raise ImputationError(
                f"drop renumbers users and items, so {path}, which {source.model} reads, would no longer fit. "
                "Impute the items, or make a dropped data set and build that file for it."
            )
