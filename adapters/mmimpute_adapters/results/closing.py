"""The tables at the end of a host's log."""

from __future__ import annotations

import logging
from pathlib import Path

from mmimpute import ImputationError

from .markdown import markdown
from .summary import make_summaries
from .tables import make_table
from .trainings import Measure


def log_closing_tables(logger: logging.Logger, path: Path) -> None:
    """Show the metric that validation goes by, Recall and nDCG at the same K, and the imputed items' Recall."""
    try:
        summaries = make_summaries([path])
    except ImputationError as error:
        # The trainings are over, and the host has its own results still to write.
        logger.warning("mmimpute has no table to show. %s", error)
        return
    for summary in summaries:
        valid_metric = summary.choices.valid.metric
        k = valid_metric.rpartition("@")[2]
        shown = [("all", valid_metric), ("all", f"recall@{k}"), ("all", f"ndcg@{k}"), ("imputed", f"recall@{k}")]
        tables = [make_table(summary.choices, Measure("test", *each), "mean") for each in dict.fromkeys(shown)]
        summary.tables = [table for table in tables if table.cells]
    logger.info(
        "mmimpute results: %s\n\n%s\n`mmimpute report` on that file gives every metric and setting, LaTeX and a plot.",
        path,
        markdown(summaries, plain=True),
    )
