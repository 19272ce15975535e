"""Wrapping a host's functions. Light to import, since it also runs when no imputation is asked for."""

from __future__ import annotations

import functools
import importlib
import sys
from typing import Any, Callable, NoReturn


def stop(message: object) -> NoReturn:
    """End the run with one message. A host's `except Exception` cannot swallow this and train on."""
    raise SystemExit(f"mmimpute: {message}")


def moved(host: str, what: str) -> NoReturn:
    """End the run because this version of `host` lacks `what`, which the plugin needs."""
    stop(
        f"this version of {host} has no {what}, so its features cannot be imputed. Use a version listed in "
        "mmimpute's docs, or remove the imputation line and train on a copy made by `mmimpute impute`."
    )


def require(host: str, module: str, name: str, *attributes: str) -> Any:
    """The class `name` of the host's `module`, once it is known to have every one of `attributes`."""
    try:
        owner = getattr(importlib.import_module(module), name, None)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        owner = None
    for attribute in attributes:
        if owner is None or not hasattr(owner, attribute):
            moved(host, f"{module}.{name}.{attribute}")
    return owner


def wrap(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Make calls of `owner.name` go to `wrapper(original, ...)`. A second wrap with it changes nothing."""
    original = getattr(owner, name)
    if getattr(original, "mmimpute_wrapper", None) is not wrapper:
        setattr(owner, name, wrapped(original, wrapper))


def wrapped(original: Callable[..., Any], wrapper: Callable[..., Any]) -> Callable[..., Any]:
    """A function that calls `wrapper(original, ...)`, and ends the run with the message of any `ImputationError`."""

    @functools.wraps(original)
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return wrapper(original, *args, **kwargs)
        except ValueError as error:
            # The core is loaded only if imputation was asked for.
            if isinstance(error, getattr(sys.modules.get("mmimpute"), "ImputationError", ())):
                stop(error)
            raise

    call.mmimpute_wrapper = wrapper  # type: ignore[attr-defined]
    return call
