"""The figure of `evaluate --plot`: agreement by hidden share, and the heat map of the paper's Figure 3."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any, Sequence

import numpy as np

from mmimpute import ImputationError, Score

from ..files.reading import optional
from ..files.scratch import writing

FORMATS = (".png", ".svg", ".pdf")


def check(path: Path) -> None:
    optional("matplotlib", "--plot")
    if path.suffix.lower() not in FORMATS or not path.parent.is_dir():
        raise ImputationError(f"--plot needs a {', '.join(FORMATS)} file in a folder that exists, not {path}.")


def draw(scores: Sequence[Score], path: Path) -> None:
    from matplotlib.figure import Figure

    grid = _grid(scores)
    figure = Figure(figsize=(11 if grid else 6.5, 4.2), dpi=110, constrained_layout=True)
    axes = figure.subplots(1, 2 if grid else 1, squeeze=False)[0]
    _by_share(axes[0], scores)
    if grid:
        _heat_map(figure, axes[1], grid)
    with writing(path.parent):
        figure.savefig(str(path))


def _by_share(axes: Any, scores: Sequence[Score]) -> None:
    """For each method, its best setting at each share."""
    best: dict[str, dict[float, Score]] = {}
    for score in scores:
        best.setdefault(score.settings.method, {}).setdefault(score.hide, score)
    for method, points in best.items():
        means, spreads = zip(*((score.agreement, score.spread) for score in points.values()))
        axes.errorbar([100 * share for share in points], means, spreads, marker="o", capsize=3, label=method)
    axes.set(xlabel="observed rows hidden (%)", ylabel="agreement", title="Each method's best setting")
    axes.set_xticks(sorted({100 * score.hide for score in scores}))
    axes.grid(alpha=0.3)
    axes.legend()


def _grid(scores: Sequence[Score]) -> list[Score]:
    """At the lowest share, the best family of settings that differ only in top_n and hops."""
    families: dict[object, list[Score]] = {}
    for score in scores:
        if score.hide == scores[0].hide and {"top_n", "hops"} <= set(score.settings.parameters):
            others = {**score.settings.parameters, "top_n": 1, "hops": 1}
            families.setdefault(replace(score.settings, parameters=others), []).append(score)
    return next((family for family in families.values() if len(family) > 1), [])


def _heat_map(figure: Any, axes: Any, grid: Sequence[Score]) -> None:
    top_ns, hops = (sorted({score.settings.parameters[key] for score in grid}) for key in ("top_n", "hops"))
    values = np.full((len(top_ns), len(hops)), np.nan)
    for score in grid:
        point = score.settings.parameters
        values[top_ns.index(point["top_n"]), hops.index(point["hops"])] = score.agreement
    figure.colorbar(axes.imshow(values, origin="lower", aspect="auto"), ax=axes, label="agreement")
    axes.set(xticks=range(len(hops)), xticklabels=hops, yticks=range(len(top_ns)), yticklabels=top_ns)
    axes.set(xlabel="hops", ylabel="top_n", title=f"{grid[0].settings.method}, {grid[0].hide:.0%} hidden")
