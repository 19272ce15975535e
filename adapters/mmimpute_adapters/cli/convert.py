"""`mmimpute convert`: a data set in a host's layout, ready to train. Nothing is imputed."""

from __future__ import annotations

import os
from argparse import Namespace
from pathlib import Path

import numpy as np

from mmimpute import ImputationError
from mmimpute.toolkit import named_rows, parse_one

from ..files import check_output, output_folder
from ..layouts import find_layout
from ..layouts.conversion import Conversion
from .common import LOG, catalogue_of, dataset_of, imputation_of, show

# The value of the `imputation` line in the config that is written.
LINE = "heat"


def main(args: Namespace) -> int:
    layout = find_layout(args.to)
    if not 0 <= args.seed < 2**32:
        raise ImputationError(f"--seed must be from 0 to {2**32 - 1:,}, not {args.seed}.")
    dataset = dataset_of(args)
    check_output(args.out, args.force, dataset.inputs)
    catalogue = catalogue_of(dataset)
    # Lists under `missing` hold the old ids, so their items become plain gaps.
    settings = parse_one(imputation_of(args, dataset, LINE))
    settings.check(catalogue.features)
    conversion = Conversion(
        dataset, catalogue, {name: named_rows(catalogue, name, settings) for name in catalogue.features}
    )

    with output_folder(args.out, args.force) as folder:
        data = conversion.write(layout, folder, Path(os.path.abspath(args.out)), LINE, args.seed)
    for note in conversion.notes:
        LOG.warning("mmimpute: %s", note)

    users, items = data.table["userID"].nunique(), data.shape[1]
    train, valid, test = np.bincount(data.table["x_label"], minlength=3).tolist()
    gaps = {name: int(data.gaps(name).sum()) for name in data.features}
    found = {
        "layout": layout.name,
        "users": users,
        "items": items,
        "interactions": {"train": train, "valid": valid, "test": test},
        "without_a_row": gaps,
        "notes": [*dataset.notes, *conversion.notes],
        "next": layout.finish(data),
    }
    text = (
        f"Wrote {args.out} in {layout.name}'s layout: {users:,} users and {items:,} items.\n"
        f"Interactions: {train:,} for training, {valid:,} for validation and {test:,} for testing.\n"
        f"Items without a row: {', '.join(f'{count:,} {name}' for name, count in gaps.items())}.\n{found['next']}"
    )
    return show(args, found, text)
