"""Reading a host's source without running it, for `mmimpute doctor PATH` and to tell the host's keys from ours."""

from __future__ import annotations

import ast
import re
from pathlib import Path
from typing import NamedTuple, Sequence


class Diagnosis(NamedTuple):
    """What a plugin's function `examine(checkout)` says about a checkout of its host. For any other, it gives None.

    Attributes
    ----------
    host : str
        Which host it is, such as "MMRec".
    problems : sequence of str
        Each reason why the line cannot work there, with what to do. There is none if the hooks fit.
    notes : sequence of str
        What else a user of this checkout should know.
    """

    host: str
    problems: Sequence[str] = ()
    notes: Sequence[str] = ()


def definitions(path: Path) -> set[str]:
    """The functions, classes and methods in a Python file, as in `{"main", "Config", "Config.__init__"}`.

    A file that is absent or is not valid Python has none.
    """
    try:
        statements = ast.parse(path.read_bytes()).body
    except (OSError, SyntaxError, ValueError):
        return set()
    names = set()
    for statement in statements:
        if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
            names.add(statement.name)
        if isinstance(statement, ast.ClassDef):
            methods = [each.name for each in statement.body if isinstance(each, ast.FunctionDef)]
            names.update(f"{statement.name}.{method}" for method in methods)
    return names


def reads_key(source: Path, key: str) -> bool:
    """Whether any Python file under the folder `source` reads the config key `key`."""
    # The key in quotes counts, except where it is being set, as in `{"key": 1}` or `config["key"] = 1`.
    reading = re.compile(rf"""["']{re.escape(key)}["'](?!\s*:|\]\s*=[^=])""".encode())
    return any(path.is_file() and reading.search(path.read_bytes()) for path in source.rglob("*.py"))
