"""The start-up hook: hand a host's modules to its plugin as they are imported.

This runs at every Python start in the environment, so it imports only what `site` already has. It also runs in
programs that have nothing to do with mmimpute, so it never raises an error of its own.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

__all__ = ["active", "disabled", "install", "plugins", "register"]

# For each plugin, the modules that it waits for, and the name of its function for each.
_PLUGINS: "dict[str, dict[str, str]]" = {
    "mmimpute_mmrec": {
        "configurator": "configurator",
        "abstract_recommender": "abstract_recommender",
        "quick_start": "quick_start",
    },
    "mmimpute_elliot": {"namespace_model": "namespace_model", "elliot.run": "run"},
    "mmimpute_adapters.warprec": {
        f"warprec.pipelines.{name}": "pipeline" for name in ("design", "train", "eval", "estimate", "swarm")
    },
}
# Where the plugins could be found when Python started. A program may take those folders off `sys.path` later.
_start_path: "list[str]" = []
_active = False


def register(plugin: str, modules: "Mapping[str, str]") -> None:
    """Add a host. Call this before the host is imported, as a line in your package's `.pth` file does.

    Parameters
    ----------
    plugin : str
        The name of your plugin's module. It is imported only when one of `modules` is.
    modules : mapping of str to str
        For each module of the host, the function of the plugin that is given that module once it has run.
        The name `utils.config` also matches `fork.utils.config`. Other programs and other hosts may have a module
        of the same name, so each function first checks that the module is its host's.
    """
    _PLUGINS.setdefault(plugin, {}).update(modules)
    install()


def plugins() -> "list[str]":
    """The module names of all plugins, ours included."""
    return list(_PLUGINS)


def install(force: bool = False) -> None:
    """Start watching imports. A second call changes nothing, since Python may process a start-up file twice."""
    global _active
    _start_path.extend([folder for folder in sys.path if folder not in _start_path])
    if (force or not disabled()) and not _active:
        sys.meta_path.insert(0, _Finder())
        _active = True


def active() -> bool:
    """Whether imports are being watched."""
    return _active


def disabled() -> bool:
    """Whether the user has turned the hook off."""
    return os.environ.get("MMIMPUTE_DISABLE", "").lower() not in ("", "0", "false", "no")


def _waiting_for(name: str) -> "list[tuple[str, str]]":
    """Each plugin that waits for the module `name`, with its function."""
    return [
        (plugin, function)
        for plugin, modules in _PLUGINS.items()
        for module, function in modules.items()
        if name == module or name.endswith("." + module)
    ]


class _Finder:
    def __init__(self) -> None:
        self._seeking: set[str] = set()

    def find_spec(self, name: str, path: "Any" = None, target: "Any" = None) -> "ModuleSpec | None":
        if name in self._seeking or not _waiting_for(name):
            return None
        # Other tools wrap the finders, so this one may not be in the list as itself. It is asked again, and declines.
        self._seeking.add(name)
        try:
            for finder in list(sys.meta_path):
                spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
                if spec is not None:
                    if hasattr(spec.loader, "exec_module"):
                        spec.loader = _Loader(name, spec.loader)  # type: ignore[assignment]
                    return spec
            return None
        finally:
            self._seeking.discard(name)

    def invalidate_caches(self) -> None:
        """There are none, but a tool that wraps finders may pass this call on without asking."""


class _Loader:
    """Stands in for the real loader until the module runs."""

    def __init__(self, name: str, loader: "Any") -> None:
        self._name, self._loader = name, loader

    def __getattr__(self, name: str) -> "Any":
        return getattr(object.__getattribute__(self, "_loader"), name)

    def exec_module(self, module: "ModuleType") -> None:
        if getattr(module, "__loader__", None) is self:
            module.__loader__ = self._loader
        if module.__spec__ is not None and module.__spec__.loader is self:  # type: ignore[comparison-overlap]
            module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        for plugin, function in _waiting_for(self._name):
            try:
                getattr(_import(plugin), function)(module)
            except Exception as error:
                print(
                    f"mmimpute: {plugin} failed on the module {self._name} ({error!r}). If this program is its host, "
                    "an imputation line will have no effect: run `mmimpute doctor`.",
                    file=sys.stderr,
                )


def _import(plugin: str) -> "ModuleType":
    if plugin not in sys.modules:
        path = sys.path
        sys.path = [*path, *_start_path]
        try:
            __import__(plugin)
        finally:
            sys.path = path
    return sys.modules[plugin]
