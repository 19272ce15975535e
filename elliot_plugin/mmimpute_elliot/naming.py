"""Elliot keys result rows, recommendations and weights by the model's name, so it must hold the setting."""

from __future__ import annotations

from mmimpute import Settings
from mmimpute.toolkit import Action
from mmimpute_adapters.results import digest, slug

# A file name has 255 bytes, and Elliot and TensorFlow add 51 to a checkpoint's.
LONGEST = 204


def setting_name(settings: Settings) -> str:
    """The setting as Elliot writes parameters, with `$` for a point."""
    return slug(settings).replace(".", "$")


def model_name(name: str, settings: Settings) -> str:
    """'VBPR_seed=42_...' becomes 'VBPR+ppr-alpha=0$3_seed=42_...'. A search's table is named by the first word."""
    if settings.action is Action.NONE:
        return name
    first, separator, rest = name.partition("_")
    full = f"{first}+{setting_name(settings)}{separator}{rest}"
    return full if len(full) <= LONGEST else f"{full[: LONGEST - 9]}~{digest(full)}"
