"""What the data set commands share: reading their arguments, and printing."""

from __future__ import annotations

import importlib
import json
import logging
from argparse import Namespace
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator

from mmimpute import ImputationError, toolkit
from mmimpute.toolkit import Catalogue, with_keys

from ..files.id_lists import list_reader
from ..layouts import open_dataset, open_files
from ..layouts.dataset import Dataset, read_catalogue

LOG = logging.getLogger("mmimpute")
LOG.setLevel(logging.INFO)


def dataset_of(args: Namespace) -> Dataset:
    features = {name: Path(path).expanduser() for name, path in _pairs("--features", args.features).items()}
    if args.dataset and not (args.interactions or features):
        dataset = open_dataset(args.dataset)
    elif args.interactions and features and not args.dataset:
        dataset = open_files(args.interactions, features)
    else:
        raise ImputationError("Give either DATASET, or both --interactions FILE and --features NAME=PATH.")
    for note in dataset.notes:
        LOG.warning("mmimpute: %s", note)
    return dataset


def imputation_of(args: Namespace, method: Any) -> list[Any]:
    """The `imputation` value that the options spell."""
    keys = {key: _yaml(value) for key, value in args.keys.items()}
    if args.missing:
        keys["missing"] = _pairs("--missing", args.missing)
    return with_keys(_yaml(method), keys)


def catalogue_of(dataset: Dataset) -> Catalogue:
    catalogue = read_catalogue(dataset.interactions, dataset.features)
    source = dataset.inputs[0]
    catalogue.read_list = list_reader([Path.cwd(), source if source.is_dir() else source.parent], catalogue.ids)
    return catalogue


def show(args: Namespace, data: Any, text: str) -> int:
    print(json.dumps(data, indent=1) if args.json else text)
    return 0


def optional(module: str, purpose: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImputationError(f"{purpose} needs {module}. Install it with `pip install {module}`.") from error


@contextmanager
def workers(args: Namespace) -> Iterator[None]:
    jobs, address = getattr(args, "jobs", None), getattr(args, "scheduler", None)
    if jobs is not None and jobs < 1:
        raise ImputationError(f"--jobs must be 1 or more, not {jobs}.")
    if address is None:
        with toolkit.workers(jobs):
            yield
        return
    distributed = optional("distributed", "--scheduler")
    try:
        client = distributed.Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise ImputationError(f"No Dask scheduler answers at {address} ({error}). Check the address.") from error
    with client, toolkit.workers(jobs, dask=True):
        yield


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
    import yaml

    try:
        return yaml.safe_load(value)
    except yaml.YAMLError as error:
        raise ImputationError(f"'{value}' is not YAML. Write it as in '{{method: heat, top_n: 30}}'.") from error
