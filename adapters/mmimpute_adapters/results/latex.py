"""Tables as LaTeX. They need only the package booktabs."""

from __future__ import annotations

from typing import Sequence

from .markdown import percent, table_title
from .significance import LEVEL
from .summary import Summary
from .tables import Cell, Table, share_name

# More shares side by side would not fit a page, so further ones go into a block below.
MOST_SHARES, MOST_SHARES_WITH_WON_BACK = 3, 2

_ESCAPES = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        # After a line break these would be taken as its options.
        **{sign: f"{{{sign}}}" for sign in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "`": r"\textasciigrave{}",
    }
)


def escape(text: str) -> str:
    printable = "".join(sign if sign.isprintable() else " " for sign in text)
    return printable.translate(_ESCAPES).replace("--", "-{}-{}")


def latex(summaries: Sequence[Summary], digits: int = 4) -> str:
    return "\n".join(_table(summary, table, digits) for summary in summaries for table in summary.tables)


def _table(summary: Summary, table: Table, digits: int) -> str:
    has_won_back = any(cell.won_back is not None for cell in table.cells.values())
    shares, at_once = table.shares, MOST_SHARES_WITH_WON_BACK if has_won_back else MOST_SHARES
    blocks = [
        _tabular(table, shares[start : start + at_once], has_won_back, digits)
        for start in range(0, len(shares), at_once)
    ]
    caption = _caption(summary, table, has_won_back)
    lines = [r"\begin{table}[htbp]", r"\centering\small", rf"\caption{{{caption}}}", r"\smallskip"]
    return "\n".join([*lines, "\\par\\medskip\n".join(blocks) + r"\end{table}", ""])


def _caption(summary: Summary, table: Table, has_won_back: bool) -> str:
    cells, count = table.cells.values(), _common_count(table)
    if count == 1:
        sentences = ["One training each."]
    else:
        repeats = f"{count} repeats" if count else "as many repeats as the brackets say"
        sentences = [rf"Mean $\pm$ standard deviation over {repeats}."]
    if any(cell.best for cell in cells):
        sentences.append("The best method is in bold.")
    if has_won_back:
        sentences.append("Won back is the share of the way from mean to truth.")
    if any(cell.p is not None for cell in cells):
        baseline = escape(table.baseline)
        sentences.append(rf"$^\dagger$~marks $p < {LEVEL}$ against {baseline} (paired $t$-test, Holm's correction).")
    return " ".join([escape(f"{table_title(table)}, {summary.experiment.title}."), *sentences])


def _common_count(table: Table) -> int | None:
    counts = {cell.count for cell in table.cells.values()}
    return counts.pop() if len(counts) == 1 else None


def _tabular(table: Table, shares: Sequence[str], has_won_back: bool, digits: int) -> str:
    with_count = _common_count(table) is None
    header = ["Method"]
    for simulate in shares:
        header += [escape(share_name(simulate)), *["won back"] * has_won_back]
    lines = [rf"\begin{{tabular}}{{l{('lr' if has_won_back else 'l') * len(shares)}}}", r"\toprule"]
    lines += [" & ".join(header) + r" \\", r"\midrule"]
    for row in table.rows:
        if row == "truth" and len(table.rows) > 1:
            lines.append(r"\midrule")
        texts = [escape(row)]
        for simulate in shares:
            cell = table.cells.get((row, simulate))
            texts.append(_score(cell, digits, with_count) if cell else "--")
            if has_won_back:
                texts.append(escape(percent(cell.won_back)).replace("-", "$-$") if cell else "")
        lines.append(" & ".join(texts) + r" \\")
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _score(cell: Cell, digits: int, with_count: bool) -> str:
    text = rf"\mathbf{{{cell.mean:.{digits}f}}}" if cell.best else f"{cell.mean:.{digits}f}"
    if cell.std is not None:
        text += rf" \pm {cell.std:.{digits}f}"
    if cell.corrected_p is not None and cell.corrected_p < LEVEL:
        text += r"^\dagger"
    return f"${text}$" + (f" ({cell.count})" if with_count else "")
