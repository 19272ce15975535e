"""Hosts have fixed places for modalities. Giving them out in one way makes every host fill the same values."""

from __future__ import annotations

from typing import Collection, Sequence

from mmimpute import ImputationError
from mmimpute.toolkit import modality_key


def assign_slots(host: str, modalities: Collection[str], slots: Sequence[str]) -> dict[str, str]:
    """The modality in each slot that is used: the one of the slot's name, or else the next that has no slot."""
    if len(modalities) > len(slots):
        raise ImputationError(
            f"{host}'s config has room for {len(slots)} modalities, but there are {len(modalities)}. "
            "Choose among them with --interactions and --features."
        )
    by_key = {modality_key(name): name for name in sorted(modalities)}
    own = {slot: by_key.pop(modality_key(slot)) for slot in slots if modality_key(slot) in by_key}
    taken = {**own, **dict(zip([slot for slot in slots if slot not in own], by_key.values()))}
    return {slot: taken[slot] for slot in slots if slot in taken}


def describe_slots(slots: dict[str, str]) -> str:
    """A sentence for each modality that a host will know under another name."""
    moved = {slot: name for slot, name in slots.items() if modality_key(slot) != modality_key(name)}
    return "".join(f"The config gives {name} to the host as its {slot} modality.\n" for slot, name in moved.items())
