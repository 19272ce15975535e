import json
import os
import subprocess
import sys

import pytest


def python(*arguments, cwd=None, **variables):
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=cwd, env={**os.environ, **variables}, capture_output=True, text=True)


def test_an_unrelated_program_imports_only_the_hook():
    loaded = python("-c", "import sys; print(*sys.modules)").stdout.split()
    assert [name for name in loaded if name.startswith(("mmimpute", "numpy"))] == [
        "mmimpute_adapters",
        "mmimpute_adapters.hook",
    ]


def test_installing_twice_adds_one_finder():
    code = (
        "from sys import meta_path as m; import mmimpute_adapters.hook as h; n = len(m); h.install(); print(len(m) - n)"
    )
    assert python("-c", code).stdout == "0\n"


def test_another_programs_modules_of_the_same_names_are_left_alone(tmp_path):
    (tmp_path / "utils").mkdir()
    (tmp_path / "utils" / "configurator.py").write_text("class Config:\n    def __init__(self): pass\n")
    code = (
        "import sys, utils.configurator as c\n"
        "print(vars(c.Config.__init__), type(c.__loader__).__name__, 'numpy' in sys.modules)"
    )
    assert python("-c", code, cwd=tmp_path).stdout == "{} SourceFileLoader False\n"


@pytest.mark.parametrize("disable, status, words", [("", 0, ""), ("1", 1, "Unset it")])
def test_doctor(disable, status, words):
    done = python("-m", "mmimpute_adapters", "doctor", "--json", MMIMPUTE_DISABLE=disable)
    assert (done.returncode, json.loads(done.stdout)["active"]) == (status, not status)
    assert words in done.stdout
