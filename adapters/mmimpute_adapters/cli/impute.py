"""`mmimpute impute`: a complete copy of a data set, in the same layout."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

import numpy as np

from mmimpute import ImputationError
from mmimpute.toolkit import parse_one

from ..files import scratch, side_files
from ..files.item_folder import write_items
from ..files.matrix_file import copy_to_file
from ..layouts import REPORT
from ..layouts.dataset import Dataset, names_in_copy
from ..pipeline import Imputation
from ..results.report import log_report, write_report
from .common import LOG, catalogue_of, dataset_of, imputation_of, show


def main(args: Namespace) -> int:
    settings = parse_one(imputation_of(args, args.method))
    if settings.save:
        raise ImputationError("'save' keeps the features of a host's run. Here, --out names the folder.")
    if not settings.fills:
        raise ImputationError(
            f"{settings.method} fills nothing, so it makes no complete copy. Use it in a host's config."
        )
    dataset = dataset_of(args)
    settings.check(dataset.features)
    out = args.out.resolve()
    _check_destination(out, dataset, args.force)
    catalogue = catalogue_of(dataset)
    imputation = Imputation(catalogue, settings)
    names = names_in_copy(dataset.features)

    with scratch.whole_folder(out) as folder:

        def copy(name: str, features: np.ndarray) -> np.ndarray:
            # Per-item files were read into an array of our own, which is filled in place.
            return features if dataset.features[name].is_dir() else copy_to_file(folder / names[name], features)

        result, report = imputation.fill(copy)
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
    log_report(LOG, report, settings.warning)
    filled = ", ".join(f"{each['missing']:,} {name}" for name, each in report["modalities"].items())
    return show(args, report, f"Wrote {args.out}, with rows imputed by {settings}: {filled}.")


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
