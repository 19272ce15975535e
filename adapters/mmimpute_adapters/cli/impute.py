"""`mmimpute impute`: a complete copy of a data set, in the same layout."""

from __future__ import annotations

from argparse import Namespace

import numpy as np

from mmimpute import ImputationError
from mmimpute.toolkit import parse_one

from ..files import REPORT, check_output, output_folder, side_files
from ..files.item_folder import write_items
from ..files.matrix_file import copy_to_file
from ..layouts.dataset import names_in_copy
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
    check_output(args.out, args.force, [*dataset.inputs, *dataset.features.values(), *dataset.copied.values()])
    catalogue = catalogue_of(dataset)
    imputation = Imputation(catalogue, settings)
    names = names_in_copy(dataset.features)

    with output_folder(args.out, args.force) as folder:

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
