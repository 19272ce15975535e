"""Recording one training: its rows in the results file, and its groups in the log."""

from __future__ import annotations

import logging
import math
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Collection, Mapping, Sequence

import numpy as np

from mmimpute.toolkit import ItemId

from .groups import Rankings
from .rows import append_rows, mapping_text

# MMRec rounds its metrics to four places.
RECALL_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Scores:
    """What a host measured on one split, at the epoch that validation chose.

    Attributes
    ----------
    metrics : mapping of str to float
        All of the host's metrics, named as in `Recall@20`, in any letter case.
    top_k : array of shape (users, K), or a sequence with a list for each user, optional
        The item ids that the host recommended to the users whom it evaluated, best first. Without them, the
        groups are not recorded.
    held_out : sequence with one entry for each of the same users, optional
        The user's relevant item ids, whether the model knows them or not. Where the host's nDCG is graded, each
        entry is a mapping from item id to gain.
    """

    metrics: Mapping[str, float]
    top_k: Sequence[Any] | np.ndarray | None = None
    held_out: Sequence[Collection[Any]] | None = None


@dataclass(frozen=True)
class Recorder:
    """Records the trainings on one setting, training seed and fold. It can be pickled and sent to a worker.

    `Run.recorder` makes it.
    """

    path: Path
    logger: logging.Logger
    columns: Mapping[str, object]
    imputed: Collection[ItemId] | None  # None if the setting fills nothing, and so has no groups

    def record(
        self, model: str, hyper: Mapping[str, Any], valid_metric: str, valid: Scores | None, test: Scores | None
    ) -> None:
        """Add one training to the results file, and log its groups.

        Parameters
        ----------
        model : str
            The model's name, without the setting.
        hyper : mapping
            The host's own grid point, without its seed and without the imputation setting.
        valid_metric : str
            The metric that validation goes by, such as `Recall@20`.
        valid, test : Scores or None
            None for a split that the training does not have. Never pass test scores as `valid`.
        """
        training = {
            **self.columns,
            "model": model,
            "hyper": mapping_text(hyper),
            "valid_metric": valid_metric.lower(),
            "ended": datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        }
        rows = []
        for split, scores in (("valid", valid), ("test", test)):
            if scores is None:
                continue
            groups, held_out = self._measure(scores)
            for group, metrics in groups.items():
                where = {**training, "split": split, "group": group, "held_out": held_out}
                rows += [{**where, "metric": metric, "value": value} for metric, value in metrics.items()]
            if split == "test":
                self._log_groups(groups, valid_metric)
        append_rows(self.path, rows)

    def _measure(self, scores: Scores) -> tuple[dict[str, dict[str, float]], str]:
        """The metrics of each group, and the fingerprint of the held-out items."""
        metrics = {name.lower(): float(value) for name, value in scores.metrics.items()}
        if scores.top_k is None or scores.held_out is None:
            return {"all": metrics}, ""
        rankings = Rankings(scores.top_k, scores.held_out)
        cutoffs = sorted(set(map(_cutoff, metrics)) - {0})
        groups = {"all": metrics}
        if self.imputed is not None and self._lists_fit(rankings, metrics, cutoffs):
            groups.update(rankings.by_group(self.imputed, cutoffs))
        return groups, rankings.fingerprint()

    def _lists_fit(self, rankings: Rankings, metrics: Mapping[str, float], cutoffs: Sequence[int]) -> bool:
        """Whether the lists give the host's own Recall. If not, they are of another epoch or other users."""
        for k in [k for k in cutoffs if f"recall@{k}" in metrics][-1:]:
            ours, hosts = rankings.recall(k), metrics[f"recall@{k}"]
            if not math.isclose(ours, hosts, abs_tol=RECALL_TOLERANCE):
                self.logger.warning(
                    f"mmimpute records no groups for this training: its top-K lists give recall@{k} {ours:.4f}, but "
                    f"the host says {hosts:.4f}. This model or host evaluates in a way of its own."
                )
                return False
        return True

    def _log_groups(self, groups: Mapping[str, Mapping[str, float]], valid_metric: str) -> None:
        if not self.imputed or "imputed" not in groups:
            return
        cutoffs = set(map(_cutoff, groups["imputed"]))
        k = _cutoff(valid_metric) if _cutoff(valid_metric) in cutoffs else max(cutoffs, default=0)
        for group in ("imputed", "observed"):
            figures = [f"{name} {value:.4f}" for name, value in groups[group].items() if _cutoff(name) == k]
            self.logger.info("mmimpute test, %s items: %s", group, ", ".join(figures))


def _cutoff(metric: str) -> int:
    """The K of `recall@K`, or 0 if the metric has none."""
    digits = metric.rpartition("@")[2]
    return int(digits) if digits.isdecimal() else 0
