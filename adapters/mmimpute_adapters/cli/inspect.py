"""`mmimpute inspect`: the paper's Table I for a data set, its gaps, and its homophily."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

import numpy as np

from mmimpute.toolkit import homophilies, parse

from ..pipeline import Imputation
from ..results.report import signs_text, table
from .common import catalogue_of, dataset_of, imputation_of, show


def main(args: Namespace) -> int:
    dataset = dataset_of(args)
    sweep = parse(imputation_of(args, dataset, "neigh_mean"))
    catalogue = catalogue_of(dataset)
    gaps = Imputation(catalogue, sweep[0]).gaps
    complete = gaps.complete()
    homophily = homophilies(catalogue, gaps, [settings.parameters["top_n"] for settings in sweep])
    alone = np.diff(catalogue.graph.adjacency(1).indptr) == 0
    pairs, rows = dataset.interactions, dataset.interactions.rows(catalogue.ids)

    def size(items: np.ndarray) -> dict[str, int]:
        chosen = items[rows]
        keys = pairs.users[chosen].astype(np.int64) * len(items) + rows[chosen]
        return {
            "users": _distinct(pairs.users[chosen]),
            "items": int(items.sum()),
            "interactions": _distinct(keys),
            "training": _distinct(keys[pairs.training[chosen]]),
        }

    found = {
        "layout": dataset.layout,
        "notes": list(dataset.notes),
        "all": size(np.ones_like(complete)),
        "after_dropping": size(complete),
        "no_neighbour": int(alone.sum()),
        "modalities": {
            name: {
                "shape": catalogue.features[name].shape[1:],
                "missing": int(gaps.missing(name).sum()),
                "signs": gaps.counts(name),
                "missing_with_no_neighbour": int((gaps.missing(name) & alone).sum()),
                "homophily": homophily[name],
                "notes": list(gaps.notes.get(name, ())),
            }
            for name in catalogue.features
        },
    }
    return show(args, found, _text(found))


def _distinct(values: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(np.sort(values), prepend=-1)))


def _text(found: dict[str, Any]) -> str:
    sizes = table(
        ["", *found["all"]],
        [
            [key.replace("_", " "), *(f"{count:,}" for count in found[key].values())]
            for key in ("all", "after_dropping")
        ],
    )
    depths = next(iter(found["modalities"].values()))["homophily"]
    modalities = table(
        ["modality", "shape", "missing", "share", "with no neighbour", *(f"homophily@{n}" for n in depths)],
        [
            [
                name,
                "x".join(map(str, each["shape"])),
                f"{each['missing']:,}{signs_text(each['signs'])}",
                f"{each['missing'] / found['all']['items']:.1%}",
                f"{each['missing_with_no_neighbour']:,}",
                *("none" if value is None else f"{value:.3f}" for value in each["homophily"].values()),
            ]
            for name, each in found["modalities"].items()
        ],
    )
    lines = [sizes, "", modalities, "", f"Items with no neighbour in training: {found['no_neighbour']:,}"]
    lines += [f"{name}: {note}" for name, each in found["modalities"].items() for note in each["notes"]]
    return "\n".join(lines)
