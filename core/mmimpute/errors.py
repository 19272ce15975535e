"""The one error that users see, and help with wording it."""

from __future__ import annotations

import difflib
import reprlib
from typing import Iterable


class ImputationError(ValueError):
    """Imputation cannot be done. The message gives the cause and the fix."""


def unknown(kind: str, word: object, valid: Iterable[str]) -> ImputationError:
    """The error for a word that is not one of `valid`, naming the nearest that is."""
    choices = list(valid)
    nearest = difflib.get_close_matches(str(word)[:100].lower(), choices, n=1, cutoff=0)[0]
    return ImputationError(
        f"Unknown {kind} {reprlib.repr(word)}. Did you mean '{nearest}'? Valid: {', '.join(choices)}."
    )
