"""The figure of `report --plot`: a metric against the hidden share, for all items and for the two groups."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Mapping, Sequence

import numpy as np

from mmimpute import ImputationError

from ..files.scratch import writing
from .cells import shares_of
from .rows import GROUPS
from .summary import Summary
from .tables import Table, ascending_shares, make_table, share_name

MARKERS = "osD^vPX"
MOST_LINES, MOST_ROWS = 14, 60


def draw(summaries: Sequence[Summary], path: Path) -> None:
    """Draw a row of panels for each experiment and metric, with a panel for each group that has the metric."""
    from matplotlib.figure import Figure

    rows = []
    for summary in summaries:
        for table in {table.measure.metric: table for table in summary.tables}.values():
            by_group = [make_table(summary.choices, table.measure._replace(group=group), "") for group in GROUPS]
            rows.append((summary.experiment.title, [each for each in by_group if each.cells]))
    n_lines = max(len(table.rows) for _, tables in rows for table in tables)
    if n_lines > MOST_LINES or len(rows) > MOST_ROWS:
        raise ImputationError(
            f"The plot would have {n_lines} lines and {len(rows)} rows of panels, but has room for {MOST_LINES} and "
            f"{MOST_ROWS}. Give fewer files or metrics, or use --by method."
        )
    n_columns = max(len(tables) for _, tables in rows)
    names = list(dict.fromkeys(name for _, tables in rows for table in tables for name in table.rows))
    styles = {name: _style(name, place) for place, name in enumerate(names)}

    figure = Figure(figsize=(3.4 * n_columns + 1.5, 3.3 * len(rows)), dpi=130, constrained_layout=True)
    for panels, (title, tables) in zip(figure.subplots(len(rows), n_columns, sharey="row", squeeze=False), rows):
        shares = ascending_shares(share for table in tables for share in table.shares)
        # Exposure has no panel for all items, and its groups are to stand below the other metrics' groups.
        for axes in panels[: -len(tables)]:
            axes.set_visible(False)
        panels = panels[-len(tables) :]
        lines: dict[str, Any] = {}
        for axes, table in zip(panels, tables):
            lines.update(_draw_panel(axes, table, shares, styles))
            axes.set_title(_literal(f"{title}\n{table.measure.group} items"), fontsize="medium")
        panels[0].set_ylabel(_literal(f"{tables[0].measure.split} {tables[0].measure.metric}"))
        panels[0].tick_params(labelleft=True)
        labels = [_literal(f" {name}") for name in lines]  # matplotlib hides a label that starts with an underscore
        panels[-1].legend(list(lines.values()), labels, loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False)
    with writing(path.parent):
        figure.savefig(str(path))


def _draw_panel(axes: Any, table: Table, shares: Sequence[str], styles: Mapping[str, Any]) -> dict[str, Any]:
    """A line for each method, in a band of one standard deviation."""
    places = _places(axes, shares)
    lines = {}
    for number, name in enumerate(table.rows):
        cells = {places[share]: table.cells[name, share] for share in shares if (name, share) in table.cells}
        x = np.array(list(cells))
        means = np.array([cell.mean for cell in cells.values()])
        stds = np.array([cell.std or 0 for cell in cells.values()])
        if len(shares) == 1:
            x = x + (number + 1) / (len(table.rows) + 1) - 0.5  # side by side, or they would hide each other
        (lines[name],) = axes.plot(x, means, **styles[name])
        if len(x) > 1:
            axes.fill_between(x, means - stds, means + stds, color=styles[name]["color"], alpha=0.15, linewidth=0)
        else:
            axes.errorbar(x, means, stds, color=styles[name]["color"], capsize=3)
    axes.grid(alpha=0.3)
    return lines


def _places(axes: Any, shares: Sequence[str]) -> dict[str, float]:
    """Where each share stands on the x axis: at its percentage if it is one number of one kind, or else in turn."""
    kinds = {tuple(shares_of(share)) for share in shares if share}
    if len(kinds) == 1 and all(len(set(shares_of(share).values())) == 1 for share in shares):
        places = [100 * max(shares_of(share).values()) for share in shares]
        labels = [f"{place:g}" for place in places]
        axes.set_xlabel(_literal(f"{', '.join(kinds.pop()) or 'items'} hidden (%)"))
    else:
        places = list(range(len(shares)))
        labels = [_literal(share_name(share).replace(", ", "\n")) for share in shares]
    axes.set_xticks(places)
    axes.set_xticklabels(labels)
    return dict(zip(shares, places))


def _style(name: str, place: int) -> dict[str, Any]:
    if name == "truth":
        return {"color": "0.3", "linestyle": "--", "marker": "."}
    return {"color": f"C{place % 10}", "marker": MARKERS[place % len(MARKERS)], "markersize": 4}


def _literal(text: str) -> str:
    """Between dollar signs, matplotlib would read a formula."""
    return text.replace("$", r"\$")
