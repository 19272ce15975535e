"""Telling the user what was imputed: lines for the log, and a JSON report. docs/results.md describes its format."""

from __future__ import annotations

import json
import logging
import os
import textwrap
from dataclasses import asdict
from pathlib import Path
from typing import Any, Iterable, Mapping, Sequence

import numpy as np

from mmimpute import ImputationError, Result, __version__
from mmimpute.toolkit import ItemId

from ..files.scratch import writing

FORMAT_VERSION = 2
SIGN_NAMES = {
    "no_file": "no file",
    "nan": "NaN",
    "zeros": "all zeros",
    "mean_fill": "mean-filled",
    "lists": "listed",
    "simulate": "hidden by simulate",
}


def make_report(
    ids: Sequence[ItemId], result: Result, homophily: Mapping[str, Any], notes: Mapping[str, Sequence[str]]
) -> dict[str, Any]:
    """The JSON report of one imputation. `ids` names the rows, and `notes` say what was found in each modality."""
    modalities = {
        name: {
            "missing": int(result.missing[name].sum()),
            **asdict(outcome),
            "homophily": homophily.get(name),
            "notes": list(notes.get(name, ())),
            "ids": ids_where(ids, result.missing[name]),
            "missing_ids": ids_where(ids, result.missing[name] & ~result.hidden[name]),
            "hidden_ids": ids_where(ids, result.hidden[name]),
        }
        for name, outcome in result.outcomes.items()
    }
    return {
        "format": FORMAT_VERSION,
        "version": __version__,
        "settings": result.settings.as_dict(),
        "items": len(ids),
        "dropped": int((~result.kept).sum()),
        "modalities": modalities,
    }


def ids_where(ids: Sequence[ItemId], mask: np.ndarray) -> list[ItemId]:
    return [ids[row] for row in np.flatnonzero(mask).tolist()]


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


def read_report(path: str | os.PathLike[str]) -> dict[str, Any]:
    """A JSON report of any format version, with the fields of the newest.

    Format 1 did not tell really missing ids from hidden ones. Where a modality had both kinds, `missing_ids` and
    `hidden_ids` are None.
    """
    try:
        report = json.loads(Path(path).read_bytes())
        is_newer = report.setdefault("format", 1) > FORMAT_VERSION
        if report["format"] == 1:
            for found in report["modalities"].values():
                found.update(_ids_apart(found), notes=[])
        if not is_newer:
            report_lines(report)  # fails unless the report has what we show of it
    except OSError as error:
        raise ImputationError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ImputationError(f"{path} is not a report of mmimpute, or is cut off. Check the path.") from error
    if is_newer:
        raise ImputationError(f"{path} was written by a newer mmimpute. Upgrade this one to read it.")
    return report


def _ids_apart(found: Mapping[str, Any]) -> dict[str, Any]:
    if "simulate" not in found["signs"]:
        return {"missing_ids": found["ids"], "hidden_ids": []}
    if len(found["signs"]) == 1:
        return {"missing_ids": [], "hidden_ids": found["ids"]}
    return {"missing_ids": None, "hidden_ids": None}


def report_lines(report: Mapping[str, Any]) -> list[str]:
    """The settings, and what was found and done in each modality."""
    settings = report["settings"]
    lines = [f"mmimpute {report['version']}: {', '.join(_settings_words(settings))}"]
    for name, found in report["modalities"].items():
        parts = [f"{found['missing']:,} of {report['items']:,} items missing{signs_text(found['signs'])}"]
        if found["agreement"] is not None:
            parts.append(f"agreement {found['agreement']:.3f}")
        lines.append(f"mmimpute {name}: {', '.join(parts)}, {found['seconds']:.2f} s")
        if found["unreached"]:
            lines.append(
                f"mmimpute {name}: {settings['method']} had nothing to go on for {found['unreached']:,} of them."
            )
        lines += [f"mmimpute {name}: {note}" for note in found["notes"]]
    if report.get("unrecommendable"):
        lines.append(
            f"mmimpute: {len(report['unrecommendable']):,} of the filled items cannot be recommended at all, since "
            "this host ranks only items with a training interaction."
        )
    return lines


def log_report(logger: logging.Logger, report: Mapping[str, Any], warning: str = "", in_host: bool = False) -> None:
    """Log `report`, and the method's `warning`. Hints are in a config's words if `in_host`, and else in options."""
    for line in report_lines(report):
        logger.info("%s", line)
    if not any(found["missing"] for found in report["modalities"].values()):
        logger.warning("%s", _nothing_missing(report, in_host))
    elif report["dropped"]:
        logger.warning(
            "mmimpute dropped %d items with their interactions. The test set changed, so these scores "
            "do not compare with those of runs that keep every item.",
            report["dropped"],
        )
    elif warning:
        logger.warning("mmimpute: %s", warning)


def _nothing_missing(report: Mapping[str, Any], in_host: bool) -> str:
    name = list(report["modalities"])[-1]
    listing = f"`missing: {{{name}: FILE}}`" if in_host else f"--missing {name}=FILE"
    hiding = "`simulate: 0.3`" if in_host else "--simulate 0.3"
    return (
        f"mmimpute found nothing missing. If you know of items that lack a modality, list their ids in a file and add "
        f"{listing}. To try the method on complete data, add {hiding}."
    )


def _settings_words(settings: Mapping[str, Any]) -> Iterable[str]:
    for key, value in settings.items():
        if key not in ("missing", "simulate") or value:
            yield f"{key} {textwrap.shorten(str(value), 120)}"


def signs_text(signs: Mapping[str, int]) -> str:
    """As in ` (3 NaN, 12 listed)`."""
    counts = [f"{count:,} {SIGN_NAMES.get(sign, sign)}" for sign, count in signs.items()]
    return f" ({', '.join(counts)})" if counts else ""


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns: the first to the left, the others to the right."""
    lines = [header, *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines)]
    return "\n".join(
        "  ".join([first.ljust(widths[0]), *map(str.rjust, rest, widths[1:])]).rstrip() for first, *rest in lines
    )
