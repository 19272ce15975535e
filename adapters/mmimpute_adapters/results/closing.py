"""The table at the end of a host's log."""

from __future__ import annotations

import logging
from pathlib import Path

import pandas as pd

from .report import table


def log_closing_table(logger: logging.Logger, path: Path) -> None:
    rows = pd.read_csv(path, keep_default_na=False)
    rows = rows[(rows["group"] == "all") & (rows["metric"] == rows["valid_metric"])]
    means = rows.groupby(["settings", "model", "hyper", "metric", "split"], sort=False)["value"].mean()
    lines = [[*key, f"{value:.4f}"] for key, value in means.items()]
    logger.info("mmimpute results: %s\n%s", path, table([*means.index.names, "mean"], lines))
