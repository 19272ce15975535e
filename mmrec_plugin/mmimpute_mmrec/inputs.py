"""Giving a model the other files of its data set folder, but no cache built from other features.

A name does not tell the two apart, but the model does: a cache is a file that it writes when it finds none. So the
model is built in an overlay that has no other file. If it looks for one of the user's files and does not write it,
that file is an input. It is copied in, and the model is built again from the start.
"""

from __future__ import annotations

import logging
import os
import re
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator

from mmimpute import ImputationError
from mmimpute_adapters.files import scratch, side_files

from .dropping import refuse_inputs
from .source import Source
from .watching import Use, paused, stop_watching, watch

# Once a model has needed this many files of one subfolder, that folder holds a file for each item.
_MANY = 5


class Inputs:
    """The other files of one overlay. They are copies, so that a model that saves over one cannot harm the user's.

    Attributes
    ----------
    used : set of Path
        Everything that a model has looked for. Like all paths here, they are relative to the data set folder.
    """

    def __init__(self, source: Source, overlay: Path, renumbered: bool) -> None:
        self._source, self._overlay, self._renumbered = source, overlay, renumbered
        self.used: set[Path] = set()
        # While a model is being built, the user's files that it found absent at each look.
        self._looks: list[list[Path]] | None = None
        self._listings_count = True
        self._withheld: set[Path] = set()
        self._copy(sorted(source.inputs))
        # A model may also read files beside its data set's folder.
        watch(overlay.parent, self._notice)

    def close(self) -> None:
        stop_watching(self._overlay.parent)

    def build(self, attempt: Callable[[], None]) -> None:
        """Call `attempt`, which builds the model, until it has had all of its inputs."""
        while True:
            with paused():
                before = set(self._overlay.parent.rglob("*"))
            looks: list[list[Path]] = []
            self._looks = looks
            try:
                attempt()
                needed = [path for look in looks for path in look]
                needed = [path for path in needed if self._is_absent(path) and self._is_safe(path)]
            except (Exception, SystemExit) as error:
                needed = self._explain(error, looks)
                if not needed:
                    raise
            finally:
                self._looks = None
            if not needed:
                return
            with paused():
                # What this attempt wrote was made without the inputs.
                for path in sorted(set(self._overlay.parent.rglob("*")) - before, reverse=True):
                    remove = os.rmdir if path.is_dir() and not path.is_symlink() else os.unlink
                    remove(path)
                self._add(needed)
            logging.getLogger().info("mmimpute builds the model again, with %s.", ", ".join(map(str, needed[:_MANY])))

    @contextmanager
    def ignoring_listings(self) -> Iterator[None]:
        """For the base constructor, which lists the folder only to find the features."""
        self._listings_count = False
        try:
            yield
        finally:
            self._listings_count = True

    @contextmanager
    def naming_the_users_folder(self) -> Iterator[None]:
        """The overlay is gone by the time an error is read, so the error names the folder that it stood for."""
        try:
            yield
        except SystemExit as error:
            if isinstance(error.code, str):
                error.code = self._in_users_terms(error.code)
            raise
        except Exception as error:
            if str(self._overlay.parent) not in str(error) or isinstance(error, ImputationError):
                raise
            for path in self._withheld:
                if path.name in str(error):
                    raise ImputationError(
                        f"The model reads {self._source.folder / path}, which may be a graph built from the unfilled "
                        f"features. If it is an input, name it in the config, as in `my_input: {path}`."
                    ) from None
            if isinstance(error, FileNotFoundError):
                message = self._in_users_terms(str(error))
                raise ImputationError(f"The model needs a file that is not there. Provide it. {message}") from None
            if isinstance(error, OSError) and error.filename:
                error.filename = self._in_users_terms(os.fsdecode(error.filename))
            error.args = tuple(self._in_users_terms(each) if isinstance(each, str) else each for each in error.args)
            raise

    def _in_users_terms(self, text: str) -> str:
        text = text.replace(str(self._overlay), str(self._source.folder))
        return text.replace(str(self._overlay.parent), str(self._source.folder.parent))

    def _notice(self, path: Path, use: Use) -> None:
        path = Path(os.path.relpath(path, self._overlay))
        self.used.add(path)
        if (self._source.folder / path.parent).is_dir():
            (self._overlay / path.parent).mkdir(parents=True, exist_ok=True)
        sought = [path, *self._children(path)] if use is Use.LIST and self._listings_count else [path]
        absent = [each for each in sought if self._is_absent(each)]
        if self._looks is not None:
            self._looks.append(absent)
        elif absent:
            # Training cannot start again, so a file that is first sought then is judged by what it holds.
            self._add([each for each in absent if self._is_safe(each)])

    def _explain(self, error: BaseException, looks: list[list[Path]]) -> list[Path]:
        """The user's files whose absence may have caused `error`: those of the last look that found any absent."""
        # Libraries written in C open files unseen, but name them in their errors.
        named = re.search(re.escape(f"{self._overlay}{os.sep}") + r"""([^\s'":,]+)""", str(error))
        if named:
            looks = [[Path(named[1]), *self._children(Path(named[1]))], *looks]
        for look in reversed(looks):
            # A model can also fail while it builds a cache, as when memory runs out. The old one is no input for that.
            is_cause = look is looks[-1] and len(look) == 1 and isinstance(error, (AssertionError, SystemExit))
            absent = [path for path in look if self._is_absent(path)]
            needed = [path for path in absent if is_cause or path.name in str(error) or self._is_safe(path)]
            if needed:
                return needed
        return []

    def _children(self, path: Path) -> list[Path]:
        folder = self._source.folder / path
        return [path / name for name in sorted(os.listdir(folder))] if folder.is_dir() else []

    def _is_absent(self, path: Path) -> bool:
        with paused():
            return os.path.exists(self._source.folder / path) and not os.path.lexists(self._overlay / path)

    def _is_safe(self, path: Path) -> bool:
        """For a file that the model can do without: some models read another's cache, and never write it."""
        if self._source.names(path) or not self._source.may_be_cache(path):
            return True
        if path not in self._withheld:
            self._withheld.add(path)
            logging.getLogger().info(
                "mmimpute keeps %s from the model, as it may be built from the unfilled features. If it is an "
                "input, name it in the config, as in `my_input: %s`.",
                self._source.folder / path,
                path,
            )
        return False

    def _add(self, paths: list[Path]) -> None:
        self._source.inputs.update(paths)
        for parent, count in Counter(path.parent for path in self._source.inputs).items():
            if count >= _MANY and parent.name not in ("", "..") and any(path.parent == parent for path in paths):
                siblings = [each for each in self._children(parent) if not self._source.may_be_cache(each)]
                paths = [*paths, *siblings]
        self._source.inputs.update(paths)
        self._copy(paths)

    def _copy(self, paths: list[Path]) -> None:
        if self._renumbered:
            refuse_inputs(self._source)
        with scratch.writing(self._overlay):
            for path in paths:
                if (self._source.folder / path).is_dir():
                    (self._overlay / path).mkdir(parents=True, exist_ok=True)
                elif not (self._overlay / path).exists():
                    side_files.copy(self._source.folder / path, self._overlay / path)
