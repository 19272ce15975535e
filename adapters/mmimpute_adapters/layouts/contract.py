"""What a layout is, what it reads a data set into, and what it is given to write."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from ..files import Interactions


@dataclass(frozen=True)
class Dataset:
    """A data set on disk, whatever its layout.

    Attributes
    ----------
    layout : str
        The layout's name.
    interactions : Interactions
    features : mapping of str to Path
        For each modality, a matrix or a folder of per-item files.
    complete_copy : callable
        `complete_copy(folder, n_items)` adds all but the features to a filled copy. It returns notes for the user.
    path : Path or None
        The folder or the config that describes the data set. Loose files have none.
    id_lists : mapping of str to Path
        For some of the matrices, a file with the item id of each row.
    line : object
        The value of the config's `imputation` line, if it has one.
    notes : sequence of str
        What the user should know about how it was read.
    """

    layout: str
    interactions: Interactions
    features: Mapping[str, Path]
    complete_copy: Callable[[Path, int], Sequence[str]]
    path: Path | None = None
    id_lists: Mapping[str, Path] = field(default_factory=dict)
    line: Any = None
    notes: Sequence[str] = ()

    @property
    def folder(self) -> Path:
        """The folder in which files that belong to the data set are sought."""
        source = self.path or self.interactions.files[0]
        return source if source.is_dir() else source.parent

    @property
    def inputs(self) -> list[Path]:
        """All that is read, which no output may overwrite."""
        return [*filter(None, [self.path]), *self.interactions.files, *self.features.values(), *self.id_lists.values()]


@dataclass(frozen=True)
class Converted:
    """A data set that is ready to be written: split, with users and items numbered from 0.

    Attributes
    ----------
    destination : Path
        Where the folder will stand once it is whole. Its name is the data set's.
    table : DataFrame
        The columns userID, itemID and x_label (0 for training, 1 for validation, 2 for testing), and then rating
        and timestamp if the source has them.
    features : mapping of str to float array of shape (items, ...)
        A missing row is NaN.
    line : str
        The value of the `imputation` line for the host's config, as YAML.
    """

    destination: Path
    table: pd.DataFrame
    features: Mapping[str, np.ndarray]
    line: str

    @property
    def name(self) -> str:
        return self.destination.name

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of users and items."""
        return int(self.table["userID"].max()) + 1, len(next(iter(self.features.values())))

    def gaps(self, name: str) -> np.ndarray:
        """Which items have no row in the modality `name`."""
        values = self.features[name].reshape(self.shape[1], -1)
        gaps = np.isnan(values[:, 0])
        for row in np.flatnonzero(gaps):
            gaps[row] = np.isnan(values[row]).all()
        return gaps

    def split(self, label: int) -> pd.DataFrame:
        """The rows of one split, without the column x_label."""
        return self.table[self.table["x_label"] == label].drop(columns="x_label")


class Layout(ABC):
    """One way of laying out a data set. Subclass it to add your own.

    Attributes
    ----------
    name : str
        How messages call it.
    needs_validation : bool
        Whether its host cannot train without a validation split, so that `convert` has to draw one.
    """

    name: str
    needs_validation = True

    @abstractmethod
    def detect(self, path: Path) -> bool:
        """Whether the folder or file at `path` is in this layout. It is asked about any path, so it must be quick."""

    @abstractmethod
    def read(self, path: Path) -> Dataset:
        """The data set at a `path` that `detect` accepted."""

    @abstractmethod
    def write(self, data: Converted, folder: Path) -> None:
        """Write `data` into the empty `folder`, which is then moved to `data.destination`."""

    def finish(self, data: Converted) -> str:
        """Runs once the folder is in place, and says what the user does next."""
        return f"Its gaps are still there. Fill them with `mmimpute impute {data.destination} --out DIR`."
