"""The import direction, and the examples in docstrings."""

import ast
import doctest

import pytest

from mmimpute import api
from mmimpute.config import parsing
from mmimpute.methods import contract
from support import ROOT

HOSTS = {"elliot", "common", "utils", "models"}
FILES = {"os", "pathlib", "shutil", "tempfile", "pickle", "csv", "pandas", "yaml"}
FORBIDDEN = {
    "core": {"mmimpute_adapters", "mmimpute_elliot", "mmimpute_mmrec", *HOSTS, *FILES},
    "adapters": {"mmimpute_elliot", "mmimpute_mmrec", *HOSTS},
    "elliot_plugin": {"mmimpute_mmrec"},
    "mmrec_plugin": {"mmimpute_elliot"},
}


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_imports_point_towards_the_core(folder):
    imported = set()
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    assert "numpy" in imported
    assert not imported & FORBIDDEN[folder]


@pytest.mark.parametrize("module", [api, parsing, contract])
def test_docstring_examples(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed
