"""`mmimpute impute`: a complete copy of a data set, in the same layout."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

import numpy as np

from mmimpute import ImputationError
from mmimpute.parsing import parse_one

from .. import scratch, side_files
from ..item_folder import write_items
from ..layouts import REPORT
from ..layouts.dataset import Dataset, names_in_copy, read_catalogue
from ..matrix_file import copy_to_file
from ..report import fill_and_report, log_report, write_report
from .common import LOG, dataset_of, imputation_of, lists_read, show


def main(args: Namespace) -> int:
    typed = parse_one(imputation_of(args, args.method))
    if typed.method in ("drop", "none"):
        raise ImputationError(f"{typed.method} fills nothing, so it makes no complete copy. Use it in a host's config.")
    dataset = dataset_of(args)
    typed.check(dataset.features)
    out = args.out.resolve()
    _check_destination(out, dataset, args.force)
    catalogue = read_catalogue(dataset.interactions, dataset.features)
    settings = lists_read(typed, dataset, catalogue)
    catalogue.signs(settings)  # any fault in the input is to come before anything is written
    names = names_in_copy(dataset.features)

    with scratch.whole_folder(out) as folder:

        def copy(name: str, features: np.ndarray) -> np.ndarray:
            # Per-item files were read into an array of our own, which is filled in place.
            return features if dataset.features[name].is_dir() else copy_to_file(folder / names[name], features)

        result, report = fill_and_report(catalogue, typed, settings, copy)
        for name, path in dataset.features.items():
            if path.is_dir():
                files = map(dataset.interactions.folder(path).name_of, catalogue.ids)
                write_items(folder / names[name], result.features[name], list(enumerate(files)))
        for name, source in dataset.copied.items():
            side_files.copy(source, folder / name)
        for name, text in dataset.written.items():
            (folder / name).write_text(text, "utf-8")
        report["notes"] = list(dataset.notes)
        write_report(folder / REPORT, report)
    log_report(LOG, report)
    filled = ", ".join(f"{each['missing']:,} {name}" for name, each in report["modalities"].items())
    return show(args, report, f"Wrote {args.out}, with rows imputed by {typed}: {filled}.")


def _check_destination(out: Path, dataset: Dataset, force: bool) -> None:
    for given in (*dataset.inputs, *dataset.features.values(), *dataset.copied.values()):
        # Both where a link stands and where it leads.
        for path in (given.resolve(), given.parent.resolve() / given.name):
            if out == path or out in path.parents or path in out.parents:
                raise ImputationError(f"--out {out} overlaps the input {given}. Choose a folder apart from it.")
    if out.exists() and not force:
        raise ImputationError(f"{out} exists. Choose another --out, or add --force to replace it.")
    if out.exists() and (not out.is_dir() or out in (Path.cwd(), *Path.cwd().parents)):
        raise ImputationError(f"--force replaces no file, nor the folder you are in. Choose another --out than {out}.")
