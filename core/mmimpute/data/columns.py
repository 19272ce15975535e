"""Telling the user, item and split columns of a table, for files and DataFrames alike.

Held-out interactions must never reach the graph, so a column that could be a split is either understood or refused.
"""

from __future__ import annotations

import re
import reprlib
from typing import Any, Sequence

import numpy as np

from ..errors import ImputationError
from .ids import Column, factorize, id_key

TRAIN, VALID, TEST = 0, 1, 2

_SPLIT_WORDS = {
    **dict.fromkeys(["train", "training"], TRAIN),
    **dict.fromkeys(["val", "valid", "validation", "dev"], VALID),
    **dict.fromkeys(["test", "testing", "heldout", "holdout"], TEST),
}
_SPLIT_NUMBERS = {"0": TRAIN, "1": VALID, "2": TEST}
_YES, _NO = {"1", "true", "yes", "t", "y"}, {"0", "false", "no", "f", "n"}
# A column such as is_test says yes or no about one split.
_FLAG = re.compile(f"(?:is|in)?({'|'.join(_SPLIT_WORDS)})(?:set|flag|mask)?")
_ROLES = {
    "user": re.compile(r"(user|reviewer|customer)s?(ids?|idx|index)?|uid"),
    "item": re.compile(r"(item|product|movie)s?(ids?|idx|index)?|iid|asin"),
    "split": re.compile(f"xlabel|split|subset|set|partition|fold|{_FLAG.pattern}"),
}
_NAMED_LIKE_A_SPLIT = re.compile(r"split|fold|train|(?<!la)test|valid|holdout|heldout|eval")
_NAMED_LIKE_FEEDBACK = re.compile(r"rating|time|verified|vote|helpful")
# A column with more distinct values than this is no split.
_MOST_FOLDS = 20


def columns_for(role: str, header: Sequence[object]) -> list[int]:
    """The places in `header` that name a `role` (user, item or split), as 'userID' and 'user_id:token' do."""
    return [place for place, name in enumerate(header) if _ROLES[role].fullmatch(_plain(name))]


def find_columns(source: object, header: Sequence[object]) -> dict[str, int]:
    """The place in `header` of the 'user' and the 'item' column, and of the 'split' column if there is one."""
    found = {role: columns_for(role, header) for role in _ROLES}
    for role, places in found.items():
        if len(places) > 1:
            fix = "Merge them into one that says train, valid or test" if role == "split" else "Keep one"
            raise ImputationError(f"{source} has several {role} columns: {[header[at] for at in places]}. {fix}.")
    if not (found["user"] and found["item"]):
        raise ImputationError(
            f"Cannot tell the user and item columns of {source} from {reprlib.repr(list(header))}. "
            "Name them userID and itemID."
        )
    return {role: places[0] for role, places in found.items() if places}


def split_labels(source: object, name: object, column: Column) -> np.ndarray:
    """For each value in the split column `name`: 0 for training, 1 for validation and 2 for testing."""
    codes, values = factorize(column)
    if (codes < 0).any():
        raise ImputationError(f"{source} has a row that lacks its split ('{name}'). Complete the row, or remove it.")
    words = [_word(value) for value in values]
    flag = _FLAG.fullmatch(_plain(name))
    if flag:
        if_yes = _SPLIT_WORDS[flag[1]]
        meanings = {**dict.fromkeys(_YES, if_yes), **dict.fromkeys(_NO, TEST if if_yes == TRAIN else TRAIN)}
        fix = "Use true and false"
    else:
        meanings = {**_SPLIT_WORDS, **_SPLIT_NUMBERS}
        fix = "Use 0 or train, 1 or valid, and 2 or test"
    if _plain(name) == "fold" and not set(words) <= set(_SPLIT_WORDS):
        # Numbered folds do not say which of them is held out.
        raise _may_be_a_split(source, name, set(words))
    for word in words:
        if word not in meanings:
            raise ImputationError(f"{source} has {reprlib.repr(word)} in its split column '{name}'. {fix}.")
    return np.array([meanings[word] for word in words], np.int8)[codes]


def refuse_unnamed_split(source: object, name: object, column: Column) -> None:
    """Raise an error if a column that has no role could be a split, by its `name` or by its values."""
    try:
        # The first rows are enough to rule out most columns, such as timestamps.
        first_rows = column.iloc[:1000] if hasattr(column, "iloc") else column[:1000]
        if len(factorize(first_rows)[1]) > _MOST_FOLDS:
            return
        values = factorize(column)[1]
    except TypeError:  # The cells hold lists or the like.
        return
    if len(values) > _MOST_FOLDS:
        return
    words = {_word(value) for value in values} - {""}
    if _NAMED_LIKE_A_SPLIT.search(_plain(name)) and len(words) > 1:
        raise _may_be_a_split(source, name, words)
    says_split = bool(words & set(_SPLIT_WORDS))
    # All ones, or ones and twos, are ordinary ratings.
    coded = (words <= set(_SPLIT_NUMBERS) and "0" in words) or (words <= _YES | _NO and bool(words & _NO))
    if says_split or (coded and not _NAMED_LIKE_FEEDBACK.search(_plain(name))):
        raise _may_be_a_split(source, name, words)


def _may_be_a_split(source: object, name: object, words: set[str]) -> ImputationError:
    return ImputationError(
        f"Column {name!r} of {source} holds {reprlib.repr(sorted(words))}, which may or may not be the split. "
        "If it is, name it x_label in the header, with 0 or train on the training rows and 2 or test on the held-out "
        "ones. If it is not, remove it or name it rating."
    )


def _plain(name: object) -> str:
    """A column's name in lower case, without punctuation or a type such as ':token'."""
    return re.sub(r":.*|[\W_]", "", str(name).lower())


def _word(value: Any) -> str:
    return re.sub("(?<=[a-z])[-_ ]", "", str(id_key(value)).lower())
