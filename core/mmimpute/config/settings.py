"""One imputation, fully specified. `parsing.parse` makes these from what users type."""

from __future__ import annotations

import enum
import json
from dataclasses import dataclass, field, replace
from typing import Any, Collection, Mapping, Tuple, Union

from ..data.ids import ItemId
from ..errors import ImputationError
from ..methods.contract import Method
from ..names import match_modality

# The ways of finding missing rows that `detect` can name, in the order in which they are tried.
DETECTORS = ("nan", "zeros", "placeholder", "lists")
# The `seed` that stands for the host's training seed.
HOST_SEED = "host"
_YAML_WORDS = {"yes", "no", "on", "off", "true", "false", "null"}

# For each modality, item ids or the name of a file of them.
Lists = Tuple[Tuple[str, Union[str, Tuple[ItemId, ...]]], ...]
# One share for the same items in every modality, or one for each modality.
Shares = Union[float, Tuple[Tuple[str, float], ...]]


class Action(enum.Enum):
    """What is done about the missing rows. Users name all but the first where they would name a method."""

    FILL = "fill"  # run a method
    TRUTH = "truth"  # put the hidden rows back, and give the really missing ones the mean
    DROP = "drop"  # remove the items that lack any modality
    NONE = "none"  # leave everything as it is


@dataclass(frozen=True, eq=False, repr=False)
class Settings:
    """One point of a sweep. `str(settings)` is its YAML value, and `impute` takes it in place of a method.

    Attributes
    ----------
    method : str
        The method's name, or `truth`, `drop` or `none`.
    parameters : mapping
        The value of each of the method's own parameters, such as `top_n`.
    missing, detect, simulate, seed, save
        The keys that all methods share.
    implementation : Method or None
        The method that runs, if one does.
    """

    method: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    missing: Lists = ()
    detect: tuple[str, ...] = DETECTORS
    simulate: Shares = 0.0
    seed: int | str = 0
    save: str = ""
    implementation: Method | None = None

    @property
    def action(self) -> Action:
        return Action.FILL if self.implementation else Action(self.method)

    @property
    def fills(self) -> bool:
        """Whether every item stays, and ends up with all of its rows."""
        return self.action in (Action.FILL, Action.TRUTH)

    @property
    def warning(self) -> str:
        """What to tell whoever uses this method, if anything."""
        return self.implementation.warning if self.implementation else ""

    def with_training_seed(self, seed: int) -> Settings:
        """These settings with `seed: host` replaced by the host's `seed`. Any other seed stays."""
        return replace(self, seed=int(seed)) if self.seed == HOST_SEED else self

    def fixed_seed(self) -> int:
        """The seed as a number."""
        if isinstance(self.seed, str):
            raise ImputationError("'seed: host' needs a host's training seed, and here there is none. Give a number.")
        return self.seed

    def without(self, *keys: str) -> Settings:
        """These settings with some of the shared keys at their defaults."""
        return replace(self, **{key: getattr(Settings, key) for key in keys})

    def used_keys(self) -> list[str]:
        """The keys that have an effect, besides `method`."""
        if self.action is Action.NONE:
            return []
        keys = [*self.parameters, "missing", "detect", "simulate"]
        if self.simulate or (self.implementation and self.implementation.uses_seed):
            keys.append("seed")
        return [*keys, "save"] if self.save and self.fills else keys

    def as_dict(self) -> dict[str, Any]:
        """Every key in use, as JSON values that parse back to these settings."""
        values = {
            **self.parameters,
            "missing": {name: ids if isinstance(ids, str) else list(ids) for name, ids in self.missing},
            "detect": list(self.detect),
            "simulate": dict(self.simulate) if isinstance(self.simulate, tuple) else self.simulate,
            "seed": self.seed,
            "save": self.save,
        }
        return {"method": self.method, **{key: values[key] for key in self.used_keys()}}

    def changed(self) -> dict[str, Any]:
        """The part of `as_dict` that differs from the defaults."""
        declared = self.implementation.parameters_given(self.parameters) if self.implementation else {}

        def is_default(key: str) -> bool:
            if key in declared:
                return _flow(self.parameters[key]) == _flow(declared[key].default)
            return key != "method" and getattr(self, key) == getattr(Settings, key)

        return {key: value for key, value in self.as_dict().items() if not is_default(key)}

    def check(self, modalities: Collection[str]) -> None:
        """Raise the errors that the modalities' names alone reveal, so that no data need be loaded first."""
        shares = self.simulate if isinstance(self.simulate, tuple) else ()
        for name, _ in (*self.missing, *shares):
            match_modality(name, modalities)
        if self.implementation and self.implementation.check:
            self.implementation.check(self.method, modalities)

    def __str__(self) -> str:
        """The shortest YAML value for these settings."""
        changed = self.changed()
        if len(changed) > 1:
            return _flow(changed)
        return self.method

    __repr__ = __str__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> tuple[str, int]:
        # Two functions can have one name, as all lambdas do.
        return str(self), id(self.implementation and self.implementation.function)


def _flow(value: object) -> str:
    """`value` in YAML's one-line style."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(each)}" for key, each in value.items()) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str):
        needs_no_quotes = value.isidentifier() and value.lower() not in _YAML_WORDS
        return value if needs_no_quotes else json.dumps(value, ensure_ascii=False)
    return json.dumps(value, default=repr)
