"""One imputation, fully specified. `parsing.parse` makes these from what users type."""

from __future__ import annotations

import importlib.util
import json
from dataclasses import dataclass
from typing import Any, Collection, Tuple, Union

from .errors import ImputationError
from .methods import METHODS
from .names import match_modality

SIGNS = ("nan", "zeros", "mean_fill", "lists")
RELEASED_DEFAULTS = {"time": 5.0, "alpha": 0.1, "center": False}
_YAML_WORDS = {"yes", "no", "on", "off", "true", "false", "null"}

ItemId = Union[int, str]
# For each modality, item ids or the name of a file of them.
Lists = Tuple[Tuple[str, Union[str, Tuple[ItemId, ...]]], ...]
# One share for the same items in every modality, or one for each modality.
Shares = Union[float, Tuple[Tuple[str, float], ...]]


@dataclass(frozen=True)
class Settings:
    method: str
    top_n: int = 20
    hops: int = 10
    time: float = 1.0
    alpha: float = 0.5
    center: bool = True
    variant: str = "paper"
    missing: Lists = ()
    detect: tuple[str, ...] = SIGNS
    simulate: Shares = 0.0
    seed: int = 0

    def used_keys(self) -> list[str]:
        """The keys that have an effect, besides `method`."""
        if self.method == "none":
            return []
        keys = [*METHODS[self.method].keys, "missing", "detect", "simulate"]
        if self.variant == "released":
            keys = [key for key in keys if key != "center"]
        return [*keys, "seed"] if self.simulate and "seed" not in keys else keys

    def as_dict(self) -> dict[str, Any]:
        """Every key in use, as plain JSON values that parse back to these settings."""
        values = {key: getattr(self, key) for key in ["method", *self.used_keys()]}
        for key, value in values.items():
            if key == "missing":
                values[key] = {name: ids if isinstance(ids, str) else list(ids) for name, ids in value}
            elif isinstance(value, tuple):
                values[key] = list(value) if key == "detect" else dict(value)
        return values

    def changed(self) -> dict[str, Any]:
        """The part of `as_dict` that differs from the defaults."""
        defaults = {**vars(Settings("")), **(RELEASED_DEFAULTS if self.variant == "released" else {})}
        return {key: value for key, value in self.as_dict().items() if getattr(self, key) != defaults[key]}

    def check(self, modalities: Collection[str]) -> None:
        """Raise what can be known from the modalities' names alone, so before any data is loaded."""
        for name, _ in (*self.missing, *(self.simulate if isinstance(self.simulate, tuple) else ())):
            match_modality(name, modalities)
        if not METHODS[self.method].learned:
            return
        if len(modalities) < 2:
            raise ImputationError(
                f"{self.method} predicts one modality from the others, but there is only "
                f"'{next(iter(modalities))}'. Add a modality, or use a graph method such as heat."
            )
        if importlib.util.find_spec("torch") is None:
            raise ImputationError(f"{self.method} needs PyTorch. Install it with `pip install torch`.")

    def __str__(self) -> str:
        """The shortest YAML value for these settings."""
        changed = self.changed()
        return _flow(changed) if len(changed) > 1 else self.method

    __repr__ = __str__


def _flow(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str):
        bare = value.isidentifier() and value.lower() not in _YAML_WORDS
        return value if bare else json.dumps(value, ensure_ascii=False)
    return json.dumps(value)
