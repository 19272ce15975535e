"""`mmimpute report`: the tables and the plot of the trainings that hosts recorded."""

from __future__ import annotations

import io
import os
import sys
from argparse import Namespace
from pathlib import Path

from mmimpute import ImputationError

from ..files import REPORT
from ..results.latex import latex
from ..results.markdown import markdown
from ..results.plot import draw
from ..results.reading import PATTERN
from ..results.report import read_report, report_lines
from ..results.rows import csv_text
from ..results.summary import add_tables, log_notes, make_summaries, records
from . import plots
from .common import show

MOST_DIGITS = 12


def main(args: Namespace) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The tables end up in files that LaTeX and others read as UTF-8, whatever the system's own encoding is.
        sys.stdout.reconfigure(encoding="utf-8")
    paths = [path / REPORT if _is_imputed_copy(path) else path for path in args.paths]
    # The pattern `log/imputation-*` matches JSON reports too.
    with_scores = [path for path in paths if path.suffix != ".json"]
    return _show_tables(args, with_scores) if with_scores else _show_reports(args, paths)


def _is_imputed_copy(path: Path) -> bool:
    return os.path.isfile(path / REPORT) and not any(path.rglob(PATTERN))


def _show_reports(args: Namespace, paths: list[Path]) -> int:
    if args.plot or args.format != "markdown":
        raise ImputationError(f"{paths[0]} tells what was imputed, and has no scores. Give the run's {PATTERN}.")
    reports = [read_report(path) for path in paths]
    text = "\n\n".join("\n".join(report_lines(report)) for report in reports)
    return show(args, reports if len(reports) > 1 else reports[0], text)


def _show_tables(args: Namespace, paths: list[Path]) -> int:
    if not 0 <= args.digits <= MOST_DIGITS:
        raise ImputationError(f"--digits must be from 0 to {MOST_DIGITS}, not {args.digits}.")
    if args.plot:
        plots.check(args.plot)
    summaries = make_summaries(paths, args.by, args.choose_by, args.baseline)
    add_tables(summaries, _words(args.metric), _words(args.group) or ["all"], args.split, args.baseline)
    cells = records(summaries)
    if args.json or args.format != "markdown" or not cells:
        log_notes(summaries)
    if not cells:
        raise ImputationError("The chosen trainings have no such scores. Ask for another metric, group or split.")
    if args.plot:
        draw(summaries, args.plot)

    if args.format == "csv":
        text = csv_text([list(cells[0]), *(list(cell.values()) for cell in cells)])
    else:
        text = (latex if args.format == "latex" else markdown)(summaries, args.digits)
    return show(args, cells, text.rstrip("\n"))


def _words(options: list[str]) -> list[str]:
    """The names in options that were given several times, or with commas."""
    words = (word.strip().lower() for option in options for word in option.split(","))
    return list(dict.fromkeys(filter(None, words)))
