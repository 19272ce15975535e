"""What the data set commands share: reading their arguments, and printing."""

from __future__ import annotations

import json
import logging
import os
from argparse import Namespace
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Iterator, Mapping

import yaml

from mmimpute import ImputationError
from mmimpute.toolkit import Catalogue, match_modality, modality_key, parse_gap_keys, with_keys, workers

from ..files import FeatureFiles, list_reader
from ..files.reading import optional
from ..layouts import Dataset, find_layout, open_dataset, open_files

LOG = logging.getLogger("mmimpute")
LOG.setLevel(logging.INFO)


def dataset_of(args: Namespace) -> Dataset:
    """The data set that the arguments name. Its features are not read yet."""
    features = _paths("--features", args.features)
    if args.dataset and not (args.interactions or features):
        dataset = open_dataset(args.dataset, find_layout(args.layout) if args.layout else None)
    elif args.interactions and features and not (args.dataset or args.layout):
        dataset = open_files(args.interactions, features)
    else:
        raise ImputationError("Give either DATASET, or both --interactions FILE and --features NAME=PATH.")
    id_lists = {match_modality(name, dataset.features): path for name, path in _paths("--ids", args.ids).items()}
    notes = [*dataset.interactions.notes, *dataset.notes]
    # `convert` draws a split instead, and says so.
    if dataset.interactions.training.all() and args.command != "convert":
        notes.append(f"{dataset.interactions.source} has no held-out split, so every interaction is taken as training.")
    for note in notes:
        LOG.warning("mmimpute: %s", note)
    return replace(dataset, id_lists={**dataset.id_lists, **id_lists}, notes=notes)


def imputation_of(args: Namespace, dataset: Dataset, method: Any, inherited: Mapping[str, Any] = {}) -> list[Any]:
    """The `imputation` value for `method`. The options win over its own keys, and those over the data set's line.

    From that line come the keys that say which rows are missing, and the `inherited` ones. No method is imported.
    """
    value = _yaml(method)
    own = parse_gap_keys(value)
    from_line = {**parse_gap_keys(dataset.line), **(inherited if isinstance(value, str) else {})}
    keys = {key: given for key, given in from_line.items() if key not in own}
    keys.update({key: _yaml(given) for key, given in args.keys.items()})
    if args.missing:
        # The option replaces the list of its own modality only.
        earlier = {**from_line, **own}.get("missing")
        lists = {**(earlier if isinstance(earlier, dict) else {}), **_pairs("--missing", args.missing)}
        keys["missing"] = {modality_key(name): ids for name, ids in lists.items()}
    return with_keys(value, keys)


def method_folders(dataset: Dataset) -> list[Path]:
    """Where a user's method file is sought before the working directory: beside the config, if there is one."""
    return [dataset.folder] if dataset.line is not None or (dataset.path and dataset.path.is_file()) else []


def features_of(dataset: Dataset) -> FeatureFiles:
    files = FeatureFiles(dataset.interactions, dataset.features, dataset.id_lists)
    files.catalogue.read_list = list_reader([Path.cwd(), dataset.folder.absolute()], files.catalogue.ids)
    return files


def catalogue_of(dataset: Dataset) -> Catalogue:
    return features_of(dataset).catalogue


def show(args: Namespace, data: Any, text: str) -> int:
    print(json.dumps(data, indent=1) if args.json else text)
    return 0


@contextmanager
def workers_of(args: Namespace) -> Iterator[None]:
    jobs, address = getattr(args, "jobs", None), getattr(args, "scheduler", None)
    if jobs is not None and jobs < 1:
        raise ImputationError(f"--jobs must be 1 or more, not {jobs}.")
    if address is None:
        with workers(jobs):
            yield
        return
    distributed = optional("distributed", "--scheduler")
    try:
        client = distributed.Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise ImputationError(f"No Dask scheduler answers at {address} ({error}). Check the address.") from error
    with client, workers(jobs, dask=True):
        yield


def _paths(option: str, groups: list[list[str]]) -> dict[str, Path]:
    # A shell does not always expand the ~ in NAME=~/file.
    return {name: Path(os.path.expanduser(path)) for name, path in _pairs(option, groups).items()}


def _pairs(option: str, groups: list[list[str]]) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for text in (text for group in groups for text in group):
        name, _, path = text.partition("=")
        if not name or not path or name in pairs or "/" in name:
            raise ImputationError(f"{option} takes NAME=PATH with each name once, as in text=FILE, not '{text}'.")
        pairs[name] = path
    return pairs


def _yaml(value: Any) -> Any:
    if not (isinstance(value, str) and value.lstrip().startswith(("{", "["))):
        return value
    try:
        return yaml.safe_load(value)
    except yaml.YAMLError as error:
        raise ImputationError(f"'{value}' is not YAML. Write it as in '{{method: heat, top_n: 30}}'.") from error
