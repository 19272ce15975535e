"""Filling WarpRec's main, validation and fold data sets, each from its own training interactions."""

from __future__ import annotations

import functools
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, Mapping, Sequence

import narwhals as nw
import numpy as np
import pandas as pd
import scipy.sparse as sp
from warprec.data.entities import MultiModalFeatures
from warprec.utils.helpers import model_param_from_dict
from warprec.utils.registry import model_registry

from mmimpute import ImputationError, Result, Settings
from mmimpute.toolkit import Action, Catalogue, ItemId, ascending, gather_rows, id_key, match_rows, parse_one, positions

from ..files import list_missed_images, list_reader, scratch
from ..hosts import Run, require, wrap
from ..pipeline import Imputation
from .recording import Filled

ITEMS_FILE = "items.tsv"


@dataclass
class Filler:
    """Stands in for the user's callback while WarpRec makes its data sets, perhaps in a Ray worker.

    Attributes
    ----------
    callback : WarpRecCallback
        The user's own, which then sees the filled data sets.
    config : WarpRecConfiguration
    setting : mapping
        The setting as plain values. A user's method does not pickle, so the worker finds it again.
    folders : sequence of paths
        Where the files that the setting names are sought.
    run : Run
    """

    callback: Any
    config: Any
    setting: Mapping[str, Any]
    folders: Sequence[Path]
    run: Run
    # A list may name an item that has no row, and that a filter or the split has kept out of a training set.
    _known_items: list[ItemId] = field(default_factory=list, init=False)

    def on_data_reading(self, data: Any) -> Any:
        self._known_items += nw.from_native(data)[self.config.reader.labels.item_id_label].unique().to_list()
        return self.callback.on_data_reading(data)

    def on_dataset_creation(self, main_dataset: Any, val_dataset: Any, validation_folds: Sequence[Any]) -> None:
        settings = parse_one(self.setting, self.folders)
        self._known_items += _items(main_dataset)
        # With a single validation split, the main and the validation data set have the same training interactions.
        by_fold: dict[int | None, dict[str, Any]] = {None: {"test": main_dataset}}
        if val_dataset is not None:
            by_fold[None]["valid"] = val_dataset
        by_fold.update({fold: {"valid": dataset} for fold, dataset in enumerate(validation_folds)})

        seeds, valid_metric = training_seeds(self.config), self.config.evaluation.validation_metric
        for fold, datasets in by_fold.items():
            missing = self._fill(list(datasets.values()), settings, fold)
            recorders = {model: self.run.recorder(settings, seed, fold) for model, seed in seeds.items()}
            for split, dataset in datasets.items():
                del dataset.mmimpute_arguments
                dataset.mmimpute = Filled(split, bool(validation_folds), valid_metric, recorders, missing)
        self.callback.on_dataset_creation(
            main_dataset=main_dataset, val_dataset=val_dataset, validation_folds=validation_folds
        )

    def _fill(self, datasets: Sequence[Any], settings: Settings, fold: int | None) -> dict[str, np.ndarray]:
        """Fill data sets that share their training interactions, and return which rows of each modality were."""
        if settings.action is Action.NONE:
            return {}
        catalogue, items = self._catalogue(datasets[0]), _items(datasets[0])
        imputation, save = Imputation(catalogue, settings), functools.partial(_save, catalogue.ids)
        result = self.run.impute(imputation, scratch.copy_of, fold, recommendable=items, write_features=save)
        rows = positions(items, catalogue.ids)
        if settings.action is Action.DROP:
            for dataset in datasets:
                _keep_only([item for item, is_kept in zip(items, result.kept[rows]) if is_kept], dataset)
            return {}
        features = _features(datasets[0], {name: values[rows] for name, values in result.features.items()})
        for dataset in datasets:
            dataset.multimodal = features
        return {name: mask[rows] for name, mask in result.missing.items()}

    def _catalogue(self, dataset: Any) -> Catalogue:
        """The features as they are in the files. Items that only have a row count too, as in the other hosts."""
        sources, items = _sources(dataset), _items(dataset)
        named = [*(item for source in sources.values() for item in source["items"]), *items]
        ids = ascending({id_key(item): item for item in named}.values())
        features, absent = {}, {}
        for name, source in sources.items():
            # This stops on repeated ids, and on ids of another kind than those of the interactions.
            match_rows(f"'{name}'", source["items"], len(source["features"]), items)
            rows = positions(ids, source["items"])
            features[name], absent[name] = gather_rows(source["features"], rows), rows < 0

        pairs = dataset.train_set.get_sparse().tocoo()
        columns = positions(items, ids)[pairs.col]
        train = sp.coo_matrix((np.ones(pairs.nnz, bool), (pairs.row, columns)), (pairs.shape[0], len(ids)))
        catalogue = Catalogue(train, features, ids=ids, absent=absent)
        catalogue.other_ids = self._known_items
        catalogue.read_list = list_reader(self.folders, [*ids, *catalogue.other_ids])
        files = {name: Path(each.local_path) for name, each in self.config.reader.multimodal.items() if each.local_path}
        list_missed_images(catalogue, files)
        return catalogue


def training_seeds(config: Any) -> dict[str, int]:
    """The seed of each model in the config, by the name of its class."""
    return {
        model_registry.get_class(name).__name__: model_param_from_dict(name, params).optimization.properties.seed
        for name, params in config.models.items()
    }


def _items(dataset: Any) -> list[ItemId]:
    """The item of each of the data set's rows."""
    index_of = dataset.get_mappings()[1]
    return sorted(index_of, key=index_of.get)


def _sources(dataset: Any) -> Mapping[str, Mapping[str, Any]]:
    """For each modality: the `features` that WarpRec read, their `items`, and how to `normalize` them."""
    return dataset.mmimpute_arguments[2]["multimodal_data"]


def _features(dataset: Any, filled: Mapping[str, np.ndarray]) -> Any:
    """WarpRec's own tables of the `filled` rows. It normalises and pads them as it would those of a file."""
    items = _items(dataset)
    normalize = {name: source["normalize"] for name, source in _sources(dataset).items()}
    tables = {name: (values, items) for name, values in filled.items()}
    return MultiModalFeatures(tables, dataset.get_mappings()[1], normalize=normalize)


def _keep_only(items: Sequence[ItemId], dataset: Any) -> None:
    """Make the data set again, from the interactions with these items."""
    if not items:
        raise ImputationError("No item has every modality, so drop leaves nothing. Impute them.")
    train, held_out, options = dataset.mmimpute_arguments
    is_kept = nw.col(options["item_id_label"]).is_in(items)
    train = nw.from_native(train).filter(is_kept)
    users = train[options["user_id_label"]].unique().to_list()
    held_out = nw.from_native(held_out).filter(is_kept, nw.col(options["user_id_label"]).is_in(users))
    dataset.__init__(train, held_out, **options)


def _save(ids: Sequence[ItemId], folder: Path, result: Result) -> None:
    """The files that `reader.multimodal` takes: a matrix for each modality, and the item of each row."""
    pd.Series(ids).to_csv(folder / ITEMS_FILE, sep="\t", header=False, index=False)
    for name, values in result.features.items():
        np.save(folder / f"{name}.npy", values)


def _keep_arguments(original: Callable[..., None], dataset: Any, *tables: Any, **options: Any) -> None:
    """`Dataset.__init__` gives zeros to the items without a row. What it was given still tells them apart."""
    original(dataset, *tables, **options)
    dataset.mmimpute_arguments = (*tables, options)


# On import, because a Ray worker imports this module only as it unpickles a `Filler`.
wrap(require("WarpRec", "warprec.data", "Dataset", "get_mappings"), "__init__", _keep_arguments)
