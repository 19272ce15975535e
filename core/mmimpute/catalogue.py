"""A data set in memory: checked input, and what every setting shares (the graph and the scan for gaps)."""

from __future__ import annotations

import reprlib
from typing import Any, Mapping, Sequence

import numpy as np
import scipy.sparse as sp

from . import limits
from .errors import ImputationError
from .graph import Graph
from .ids import positions
from .modality import Modality
from .names import match_modality, modality_key, modality_seed
from .settings import ItemId, Settings
from .signs import Scan, scan


class Catalogue:
    def __init__(
        self,
        train: Any,
        features: Mapping[str, Any],
        *,
        ids: Sequence[ItemId] | None = None,
        absent: Mapping[str, np.ndarray] = {},
    ) -> None:
        """`ids` names the rows, ascending (by default their numbers). `absent` marks those that had no file."""
        if not isinstance(features, Mapping) or not features:
            raise ImputationError("No features were given. Pass them by modality, as in {'text': array}.")
        if len({modality_key(name) for name in features}) < len(features):
            raise ImputationError(f"Two of the names {list(features)} mean one modality. Rename one.")
        if not sp.issparse(train) or len(train.shape) != 2:
            raise ImputationError(
                f"The training interactions must be a SciPy sparse users x items matrix, not "
                f"{type(train).__name__}. Convert them with scipy.sparse.csr_matrix."
            )
        self.features = {name: np.asarray(array) for name, array in features.items()}
        for name, array in self.features.items():
            check_features(f"'{name}'", array, train.shape[1])
        rows = {name: len(array) for name, array in self.features.items()}
        if len(set(rows.values())) > 1:
            raise ImputationError(
                f"The modalities differ in their number of rows: {rows}. Give each a row for every item, "
                "with NaN where the item has no feature."
            )
        self.ids: Sequence[ItemId] = range(max(rows.values())) if ids is None else ids
        self.graph = Graph(_binary(train, len(self.ids)))
        # Ids that the data set itself calls missing, by modality.
        self.listed: dict[str, Sequence[ItemId]] = {}
        self._absent = absent
        self._scans: dict[str, Scan] = {}
        self._latest: dict[str, Modality] = {}

    def matrix(self, name: str) -> np.ndarray:
        """The features with one flat row an item."""
        return self.features[name].reshape(len(self.ids), -1)

    def signs(self, settings: Settings) -> dict[str, dict[str, np.ndarray]]:
        """For each modality and sign, which items are missing. An item counts under its first sign only."""
        settings.check(self.features)
        signs = {name: self._found(name, settings) for name in self.features}
        observed = {name: ~union(found) for name, found in signs.items()}
        for name, hidden in _hide(observed, settings).items():
            signs[name]["simulate"] = hidden
        for name, found in signs.items():
            if union(found).all():
                raise ImputationError(
                    f"All {len(self.ids):,} items lack '{name}' ({counts(found)}), so there is nothing to "
                    "impute from. Check its features, or leave this modality out."
                )
        return signs

    def modalities(self, signs: Mapping[str, Mapping[str, np.ndarray]]) -> list[Modality]:
        for name, found in signs.items():
            missing, scanned = union(found), self._scans[name]
            if name not in self._latest or (self._latest[name].missing != missing).any():
                mean = scanned.mean if (scanned.plain != missing).all() else None
                self._latest[name] = Modality(name, self.matrix(name), missing, mean)
        return [self._latest[name] for name in signs]

    def _found(self, name: str, settings: Settings) -> dict[str, np.ndarray]:
        if name not in self._scans:
            self._scans[name] = scan(self.matrix(name))
        masks = {**self._scans[name].signs, "lists": self._lists(name, settings)}
        taken = self._absent.get(name, np.zeros(len(self.ids), bool))
        found = {"no_file": taken}
        for sign in settings.detect:
            found[sign] = masks[sign] & ~taken
            taken = taken | masks[sign]
        if (masks["nan"] & ~taken).any():
            raise ImputationError(f"'{name}' holds NaN or infinity, but 'detect' leaves out 'nan'. Add it.")
        return found

    def _lists(self, name: str, settings: Settings) -> np.ndarray:
        wanted = list(self.listed.get(name, ())) if "lists" in settings.detect else []
        for word, ids in settings.missing:
            if isinstance(ids, str):
                raise ImputationError(f"In Python, 'missing' takes ids and not the file '{ids}'. Read it first.")
            wanted += ids if match_modality(word, self.features) == name else ()
        rows = positions(wanted, self.ids)
        strangers = [item for item, row in zip(wanted, rows) if row < 0]
        if strangers:
            raise ImputationError(
                f"{len(strangers)} ids listed as missing '{name}' are not items of this data set: "
                f"{reprlib.repr(strangers)}. Its ids run from {self.ids[0]!r} to {self.ids[-1]!r}; correct the list."
            )
        mask = np.zeros(len(self.ids), bool)
        mask[rows] = True
        return mask


def union(found: Mapping[str, np.ndarray]) -> np.ndarray:
    return np.logical_or.reduce(list(found.values()))


def complete_items(signs: Mapping[str, Mapping[str, np.ndarray]]) -> np.ndarray:
    """Which items have every modality: those that `drop` keeps."""
    return ~np.any([union(found) for found in signs.values()], axis=0)


def counts(found: Mapping[str, np.ndarray]) -> dict[str, int]:
    return {sign: int(mask.sum()) for sign, mask in found.items() if mask.any()}


def check_features(label: str, array: np.ndarray, n_items: int) -> None:
    if array.dtype.kind not in "fiub":
        raise ImputationError(f"{label} holds {array.dtype} values. Save the features as a dense array of numbers.")
    if array.ndim < 2 or not array.size:
        raise ImputationError(f"{label} has shape {array.shape}. It needs a row of features for each item.")
    if len(array) > limits.ITEMS or array[0].size > limits.WIDTH:
        raise ImputationError(
            f"{label} has shape {array.shape}, past the limit of {limits.ITEMS:,} items and "
            f"{limits.WIDTH:,} values an item. Use fewer."
        )
    if len(array) < n_items:
        raise ImputationError(
            f"{label} has {len(array):,} rows, but there are {n_items:,} items, and which of them have no "
            "row cannot be told. Give it a row for every item, with NaN where the item has no feature."
        )


def _binary(train: Any, n_items: int) -> sp.csr_matrix:
    if train.shape[0] > limits.USERS:
        raise ImputationError(f"{train.shape[0]:,} users are past the limit of {limits.USERS:,}. Renumber them.")
    marks = train.copy() if train.format == "csr" else train.tocoo(copy=True)
    # A stored zero is what removing a held-out pair leaves behind, so it must not count.
    marks.data = marks.data != 0
    marks = marks.tocsr()
    marks.sum_duplicates()
    marks.eliminate_zeros()
    if not marks.nnz:
        raise ImputationError("There are no training interactions to build the graph from. Check the split.")
    return sp.csr_matrix((np.ones(marks.nnz, np.int32), marks.indices, marks.indptr), (train.shape[0], n_items))


def _hide(observed: Mapping[str, np.ndarray], settings: Settings) -> dict[str, np.ndarray]:
    """The rows that `simulate` hides. A larger share hides the same items and more."""

    def draw(pool: np.ndarray, share: float, *salt: int) -> np.ndarray:
        shuffled = np.random.RandomState([settings.seed, *salt]).permutation(np.flatnonzero(pool))
        hidden = np.zeros(len(pool), bool)
        hidden[shuffled[: round(share * len(shuffled))]] = True
        return hidden

    if isinstance(settings.simulate, tuple):
        shares = {match_modality(word, observed): share for word, share in settings.simulate}
        return {name: draw(observed[name], share, modality_seed(name)) for name, share in shares.items()}
    if not settings.simulate:
        return {}
    return dict.fromkeys(observed, draw(np.logical_and.reduce(list(observed.values())), settings.simulate))
