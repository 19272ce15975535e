"""The start-up hook: hand a host's modules to its plugin as they are imported.

This runs at every Python start in the environment, so it imports only what `site` already has.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

# By a module's last name, since forks rename the packages above. Each plugin has a function of that name,
# which checks that the module really is its host's.
PLUGINS = {
    "configurator": "mmimpute_mmrec",
    "abstract_recommender": "mmimpute_mmrec",
    "quick_start": "mmimpute_mmrec",
    "namespace_model": "mmimpute_elliot",
    "run": "mmimpute_elliot",
}


def install(force: bool = False) -> None:
    """Idempotent: Python may process a start-up file twice."""
    if (force or not disabled()) and not active():
        sys.meta_path.insert(0, _Finder())


def active() -> bool:
    return any(isinstance(finder, _Finder) for finder in sys.meta_path)


def disabled() -> bool:
    return os.environ.get("MMIMPUTE_DISABLE", "").lower() not in ("", "0", "false", "no")


class _Finder:
    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        last = name.rpartition(".")[2]
        if last not in PLUGINS or (last == "run" and name != "elliot.run"):
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = _Loader(spec, last)  # type: ignore[assignment]
                return spec
        return None


class _Loader:
    """Stands in for the real loader until the module runs."""

    def __init__(self, spec: "Any", hook: str) -> None:
        self._spec, self._loader, self._hook = spec, spec.loader, hook

    def __getattr__(self, name: str) -> "Any":
        return getattr(self._loader, name)

    def exec_module(self, module: "ModuleType") -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        getattr(__import__(PLUGINS[self._hook]), self._hook)(module)
