"""`mmimpute impute`: a complete copy of a data set, in the same layout."""

from __future__ import annotations

from argparse import Namespace
from functools import partial
from typing import Any

from mmimpute import ImputationError, Settings
from mmimpute.toolkit import parse, parse_one

from ..files import REPORT, check_output, output_folder
from ..layouts import Dataset
from ..pipeline import Imputation
from ..results.report import log_report, write_report
from .common import LOG, dataset_of, features_of, imputation_of, method_folders, show


def main(args: Namespace) -> int:
    dataset = dataset_of(args)
    settings = _settings(args, dataset)
    settings.check(dataset.features)
    check_output(args.out, args.force, dataset.inputs)
    files = features_of(dataset)
    imputation = Imputation(files.catalogue, settings)

    with output_folder(args.out, args.force) as folder:
        result, report = imputation.fill(partial(files.copy, folder))
        copy_notes = dataset.complete_copy(folder, len(files.catalogue.ids))
        # This comes second, so that a new id list takes the place of an old one that was copied.
        files.save(folder, result)
        report["notes"] = [*dataset.notes, *copy_notes]
        write_report(folder / REPORT, report)
    log_report(LOG, report, settings.warning)
    for note in copy_notes:
        LOG.warning("mmimpute: %s", note)
    filled = ", ".join(f"{each['missing']:,} {name}" for name, each in report["modalities"].items())
    return show(args, report, f"Wrote {args.out}, with rows imputed by {settings}: {filled}.")


def _settings(args: Namespace, dataset: Dataset) -> Settings:
    """What the config's line says, if there is one, and the options on top of that."""
    if args.method is None and dataset.line is not None:
        # `save` is for the host's runs.
        sweep = parse(imputation_of(args, dataset, dataset.line), method_folders(dataset))
        if len(sweep) > 1:
            raise ImputationError(
                f"The imputation line of {dataset.path} and the options make {len(sweep)} settings, but a copy holds "
                f"one. Choose it with --method, as in --method '{sweep[0]}'."
            )
        settings = sweep[0].without("save")
    else:
        settings = parse_one(
            imputation_of(args, dataset, args.method or "heat", _hiding(dataset.line)), method_folders(dataset)
        )
    if settings.save or "save" in args.keys:
        raise ImputationError("'save' keeps the features of a host's run. Here, --out names the folder.")
    if not settings.fills:
        raise ImputationError(f"{settings.method} fills nothing, so it makes no copy. Name a method with --method.")
    return settings


def _hiding(line: Any) -> dict[str, Any]:
    """The keys with which the line hides rows. Another --method is to meet the same gaps."""
    keys = {str(key).lower(): value for key, value in line.items()} if isinstance(line, dict) else {}
    return {key: keys[key] for key in ("simulate", "seed") if key in keys and keys.get("simulate")}
