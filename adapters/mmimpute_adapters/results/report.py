"""Telling the user what was imputed: lines for the log, and a JSON report."""

from __future__ import annotations

import hashlib
import json
import logging
import re
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Any, Iterable, Mapping, Sequence

import numpy as np

from mmimpute import Result, Settings, __version__
from mmimpute.toolkit import ItemId

from ..files.scratch import writing

SIGN_NAMES = {
    "no_file": "no file",
    "nan": "NaN",
    "zeros": "all zeros",
    "mean_fill": "mean-filled",
    "placeholder": "placeholder",
    "lists": "listed",
    "simulate": "hidden by simulate",
}


def make_report(ids: Sequence[ItemId], result: Result, homophily: Mapping[str, Any]) -> dict[str, Any]:
    """The JSON report of one imputation. `ids` names the rows."""
    modalities = {
        name: {
            "missing": int(result.missing[name].sum()),
            **asdict(outcome),
            "homophily": homophily.get(name),
            "ids": [ids[row] for row in np.flatnonzero(result.missing[name]).tolist()],
        }
        for name, outcome in result.outcomes.items()
    }
    return {
        "version": __version__,
        "settings": result.settings.as_dict(),
        "items": len(ids),
        "dropped": int((~result.kept).sum()),
        "modalities": modalities,
    }


def log_report(logger: logging.Logger, report: Mapping[str, Any], warning: str = "") -> None:
    settings = report["settings"]
    logger.info("mmimpute %s: %s", __version__, ", ".join(_settings_words(settings)))
    for name, found in report["modalities"].items():
        parts = [f"{found['missing']:,} of {report['items']:,} items missing{signs_text(found['signs'])}"]
        if found["unreached"] is not None:
            parts.append(f"{found['unreached']:,} reached by no neighbour")
        if found["agreement"] is not None:
            parts.append(f"agreement {found['agreement']:.3f}")
        logger.info("mmimpute %s: %s, %.2f s", name, ", ".join(parts), found["seconds"])
    if report.get("unrecommendable"):
        logger.warning(
            "mmimpute filled %d items that this host can never recommend, since they have no training interaction.",
            len(report["unrecommendable"]),
        )
    if not any(found["missing"] for found in report["modalities"].values()):
        logger.warning(
            "mmimpute found nothing missing. Blank text is encoded like any text; list such items with "
            "{method: %s, missing: {%s: FILE_OF_IDS}}.",
            settings["method"],
            list(report["modalities"])[-1],
        )
    elif report["dropped"]:
        logger.warning(
            "mmimpute dropped %d items with their interactions. The test set changed, so these scores "
            "do not compare with those of runs that keep every item.",
            report["dropped"],
        )
    elif warning:
        logger.warning("mmimpute: %s", warning)


def _settings_words(settings: Mapping[str, Any]) -> Iterable[str]:
    for key, value in settings.items():
        if key not in ("missing", "simulate") or value:
            yield f"{key} {textwrap.shorten(str(value), 120)}"


def signs_text(signs: Mapping[str, int]) -> str:
    return f" ({', '.join(f'{count:,} {SIGN_NAMES[sign]}' for sign, count in signs.items())})" if signs else ""


def write_report(path: Path, report: Mapping[str, Any]) -> None:
    unfinished = path.with_name(f".{path.name}.partial")
    with writing(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            unfinished.write_text(json.dumps(report, indent=1) + "\n")
            unfinished.replace(path)
        finally:
            if unfinished.exists():
                unfinished.unlink()


def slug(settings: Settings) -> str:
    """A short name that is safe in a file name and differs between settings: 'ppr-alpha=0.3'."""
    changed = settings.without("save").changed()
    words = [changed.pop("method")]
    for key, value in changed.items():
        text = re.sub("[{}': ]", "", str(value)) if key == "simulate" else str(value)
        words.append(f"{key}={text if re.fullmatch('[A-Za-z0-9.,]{1,24}', text) else digest(text)}")
    name = "-".join(words).replace("_", "")
    return name if len(name) <= 60 else f"{name[:51]}-{digest(name)}"


def digest(text: str, length: int = 8) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:length]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns: the first to the left, the others to the right."""
    lines = [header, *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines)]
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip() for first, *rest in lines
    )
