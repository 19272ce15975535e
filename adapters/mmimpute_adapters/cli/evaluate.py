"""`mmimpute evaluate`: rank settings by agreement, and print the line to paste."""

from __future__ import annotations

from argparse import Namespace
from collections import defaultdict
from typing import Any, Sequence

from mmimpute import Score, Settings
from mmimpute.toolkit import QUICK_METHODS, parse, parse_hiding, rank

from ..files import scratch
from ..results.report import table
from . import plots
from .common import catalogue_of, dataset_of, imputation_of, method_folders, show

SHOWN = 20


def main(args: Namespace) -> int:
    shares, seeds = parse_hiding(args.hide, args.seeds)
    if args.plot:
        plots.check(args.plot)
    dataset = dataset_of(args)
    sweep = parse(imputation_of(args, dataset, args.method or QUICK_METHODS), method_folders(dataset))
    scores = rank(catalogue_of(dataset), sweep, shares, seeds, scratch.copy_of)
    data, text = present(scores)
    show(args, {**data, "notes": list(dataset.notes)}, text)
    if args.plot:
        plots.draw(scores, args.plot)
    return 0


def present(scores: Sequence[Score]) -> tuple[dict[str, Any], str]:
    """The scores for JSON, and as text: a table for each share, then the setting that is best over them all."""
    totals: dict[Settings, float] = defaultdict(float)
    shares: dict[float, list[Score]] = defaultdict(list)
    for score in scores:
        totals[score.settings] += score.agreement
        shares[score.hide].append(score)
    line = f"imputation: {max(totals, key=totals.__getitem__)}"
    parts = []
    for share, ranked in shares.items():
        rows = [
            [
                score.settings,
                *(f"{value:.3f}" for value in (score.agreement, score.spread, *score.modalities.values())),
                f"{score.seconds:.2f}",
            ]
            for score in ranked[:SHOWN]
        ]
        header = [f"{share:.0%} hidden", "agreement", "spread", *ranked[0].modalities, "seconds"]
        more = f"\n... and {len(ranked) - SHOWN} more (--json has them all)" if len(ranked) > SHOWN else ""
        parts.append(table(header, rows) + more)
    parts.append(
        f"Agreement is 0 for mean fill and 1 for the truth. It is a guide to Recall, not a measure of it.\n{line}"
    )
    data = [{**vars(score), "settings": score.settings.as_dict()} for score in scores]
    return {"scores": data, "line": line}, "\n\n".join(parts)
