"""Drawing the held-out splits that a data set lacks."""

from __future__ import annotations

import numpy as np

from mmimpute import ImputationError

from ..files.interactions import TEST, TRAIN, VALID

# The share of each user's items that goes into each split that is drawn.
SHARE = 0.1


def complete_split(
    users: np.ndarray, items: np.ndarray, given: np.ndarray, needs_validation: bool, seed: int
) -> tuple[np.ndarray, list[str]]:
    """The split of each interaction, and a note if any was drawn. Interactions that are held out stay so.

    Parameters
    ----------
    users, items, given : int arrays of shape (interactions,)
        The users' and items' numbers, and the split that the data came with.
    needs_validation : bool
        Whether to draw a validation split even where a test split is given.
    seed : int
    """
    wanted = [TEST, VALID] if needs_validation or (given == TRAIN).all() else [TEST]
    lacking = [label for label in wanted if not (given == label).any()]
    if not lacking:
        return given, []
    split, training = np.array(given), given == TRAIN
    split[training] = _draw(users[training], items[training], lacking, seed)
    names = " and ".join({TEST: "test", VALID: "validation"}[label] for label in reversed(lacking))
    if (split == given).all():
        raise ImputationError(
            f"The interactions have no {names} split, and no user has enough items to hold one out. "
            "Check that the user and item columns are the right ones."
        )
    each = " for each" if len(lacking) > 1 else ""
    return split, [
        f"The interactions have no {names} split, so {SHARE:.0%} of each user's training items, and at least one, "
        f"were drawn{each} with seed {seed}."
    ]


def _draw(users: np.ndarray, items: np.ndarray, labels: list[int], seed: int) -> np.ndarray:
    """A split for each interaction. It does not depend on the order of the rows."""
    # A pair that occurs twice goes into one split, or the model would train on what it is tested on.
    pairs, pair_of_row = np.unique(users.astype(np.int64) * (items.max() + 1) + items, return_inverse=True)
    owners = pairs // (items.max() + 1)
    counts = np.bincount(owners)
    # Adding a fraction to each owner shuffles the pairs within each user.
    order = np.argsort(owners + np.random.RandomState(seed).random_sample(len(pairs)) / 2, kind="stable")
    place = np.empty(len(pairs), np.int64)
    place[order] = np.arange(len(pairs)) - (np.cumsum(counts) - counts)[owners]

    # A user with too few items to keep one for training keeps them all.
    held_out = np.maximum(np.floor(SHARE * counts + 0.5), 1) * (counts > len(labels))
    split = np.full(len(pairs), TRAIN, np.int8)
    for turn, label in enumerate(labels):
        split[(turn * held_out[owners] <= place) & (place < (turn + 1) * held_out[owners])] = label
    return split[pair_of_row]
