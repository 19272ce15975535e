"""Tables as Markdown, which also reads well as plain text in a terminal or a log."""

from __future__ import annotations

import re
from typing import Callable, Sequence

from .choosing import average, setting_name
from .summary import Summary
from .tables import Cell, Table, ascending_shares, share_name

Escape = Callable[[str], str]

# Signs that would start some formatting. An underscore within a word starts none.
_SPECIAL = re.compile(r"[\\`*|<>\[\]~$&#]|(?<![^\W_])_|_(?![^\W_])")


def markdown(summaries: Sequence[Summary], digits: int = 4, plain: bool = False) -> str:
    """`plain` is for a log: no bold and no escapes."""

    def escape(text: str) -> str:
        text = " ".join(text.split())
        return text if plain else _SPECIAL.sub(r"\\\g<0>", text)

    blocks = []
    for summary in summaries:
        blocks.append(f"## {escape(summary.experiment.title)}")
        for table in summary.tables:
            blocks += [escape(table_title(table)) + ":", _scores(table, escape, digits, "" if plain else "**")]
        blocks.append(escape(_legend(summary.tables)))
        blocks += _choices(summary, escape, digits)
        blocks.append("\n".join(f"- {escape(note)}" for note in (*summary.best_on_validation(), *summary.notes)))
    return "\n\n".join(filter(None, blocks)) + "\n"


def table_title(table: Table) -> str:
    split, group, metric = table.measure
    return f"{'Test' if split == 'test' else 'Validation'} {metric} of {group} items"


def percent(share: float | None) -> str:
    return "" if share is None else f"{round(100 * share)}%"


def _scores(table: Table, escape: Escape, digits: int, bold: str) -> str:
    def score(cell: Cell) -> str:
        mean = f"{bold}{cell.mean:.{digits}f}{bold}" if cell.best else f"{cell.mean:.{digits}f}"
        return mean + ("" if cell.std is None else f" ± {cell.std:.{digits}f}") + f" ({cell.count})"

    def p_value(cell: Cell) -> str:
        p = cell.corrected_p
        return "" if p is None else "< 0.001" if p < 0.001 else f"{p:.3f}"

    rows = table.rows
    columns = [["method", *map(escape, rows)]]
    for simulate in table.shares:
        cells = table.column(simulate)
        shown = {escape(share_name(simulate)): score, "won back": lambda cell: percent(cell.won_back), "p": p_value}
        for name, show in shown.items():
            texts = [show(cells[row]) if row in cells else "" for row in rows]
            if any(texts):
                columns.append([name, *texts])
    return _grid(columns, n_left=1)


def _legend(tables: Sequence[Table]) -> str:
    cells = [cell for table in tables for cell in table.cells.values()]
    sentences = ["Mean ± standard deviation (count) over seeds and folds."] if cells else []
    if any(cell.won_back is not None for cell in cells):
        sentences.append("Won back: the share of the way from mean to truth.")
    if any(cell.p is not None for cell in cells):
        sentences.append(f"p: paired t-test against {tables[0].baseline}, with Holm's correction within each table.")
    return " ".join(sentences)


def _choices(summary: Summary, escape: Escape, digits: int) -> list[str]:
    """What validation chose, wherever there was a choice."""
    choices = summary.choices
    places = [place for place, count in choices.n_candidates.items() if count > 1 or choices.chosen[place].per_repeat]
    shares = ascending_shares(simulate for _, simulate in places)
    lines = [["share", "setting", "hyper-parameters", "validation", "out of"]]
    for place in sorted(places, key=lambda place: shares.index(place[1])):
        candidate = choices.chosen[place]
        score = average(candidate.scores(choices.valid).values())
        texts = share_name(place[1]), setting_name(candidate.first), candidate.hyper
        lines.append([*map(escape, texts), f"{score:.{digits}f}", str(choices.n_candidates[place])])
    title = f"Chosen by mean validation {escape(choices.valid.metric)}:"
    return [title, _grid(list(zip(*lines)), n_left=3)] if places else []


def _grid(columns: Sequence[Sequence[str]], n_left: int) -> str:
    """The first `n_left` columns are aligned to the left, and the others to the right."""
    padded = []
    for place, (header, *cells) in enumerate(columns):
        width = max(3, *map(len, (header, *cells)))
        pad, rule = (str.ljust, "-" * width) if place < n_left else (str.rjust, "-" * (width - 1) + ":")
        padded.append([pad(text, width) for text in (header, rule, *cells)])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*padded))
