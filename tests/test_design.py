"""Which code may import which, and the examples in docstrings."""

import ast
import doctest
import importlib
from importlib.util import resolve_name

import pytest

from support import ROOT

PACKAGES = {
    "mmimpute": "core",
    "mmimpute_adapters": "adapters",
    "mmimpute_elliot": "elliot_plugin",
    "mmimpute_mmrec": "mmrec_plugin",
}
HOSTS = {"elliot", "common", "utils", "models"}
FILES = {"os", "pathlib", "shutil", "tempfile", "pickle", "csv", "pandas", "yaml"}
FORBIDDEN = {
    "mmimpute": {"mmimpute_adapters", "mmimpute_elliot", "mmimpute_mmrec", *HOSTS, *FILES},
    "mmimpute_adapters": {"mmimpute_elliot", "mmimpute_mmrec", *HOSTS},
    "mmimpute_elliot": {"mmimpute_mmrec"},
    "mmimpute_mmrec": {"mmimpute_elliot"},
}
SOURCES = {
    ".".join(path.relative_to(ROOT / folder).with_suffix("").parts).replace(".__init__", ""): path
    for package, folder in PACKAGES.items()
    for path in (ROOT / folder / package).rglob("*.py")
}


def imports(module):
    """Each (module, name) that `module` imports anywhere, also inside functions. The name is None for `import x`."""
    package = module if SOURCES[module].stem == "__init__" else module.rpartition(".")[0]
    for node in ast.walk(ast.parse(SOURCES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((alias.name, None) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from ((source, alias.name) for alias in node.names)


def top(module):
    return module.partition(".")[0]


@pytest.mark.parametrize("package", PACKAGES)
def test_imports_point_towards_the_core(package):
    imported = {top(source) for module in SOURCES if top(module) == package for source, _ in imports(module)}
    assert "numpy" in imported
    assert not imported & FORBIDDEN[package]


@pytest.mark.parametrize("package", ["mmimpute_adapters", "mmimpute_elliot", "mmimpute_mmrec"])
def test_only_public_names_cross_from_one_package_to_another(package):
    crossing = {
        (source, name)
        for module in SOURCES
        if top(module) == package
        for source, name in imports(module)
        if top(source) in set(PACKAGES) - {package}
    }
    private = {pair for pair in crossing if pair[1] not in getattr(importlib.import_module(pair[0]), "__all__", ())}
    assert crossing and not private


def test_there_is_no_import_cycle():
    def needed(module):
        named = (f"{source}.{name}" if f"{source}.{name}" in SOURCES else source for source, name in imports(module))
        return {each for each in named if each in SOURCES} - {module}

    # Take away the modules that need none of those still left. Only a cycle can remain.
    remaining = {module: needed(module) for module in SOURCES}
    for _ in SOURCES:
        remaining = {module: needs for module, needs in remaining.items() if needs & set(remaining)}
    assert not remaining


@pytest.mark.parametrize("module", [name for name, path in SOURCES.items() if ">>>" in path.read_text("utf-8")])
def test_docstring_examples(module):
    failed, attempted = doctest.testmod(importlib.import_module(module))
    assert attempted and not failed
