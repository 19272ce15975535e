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


def test_the_plugins_are_light_to_import():
    code = "import sys, mmimpute_mmrec, mmimpute_elliot, mmimpute_adapters.hosts; print(*sys.modules)"
    assert {"mmimpute", "numpy", "yaml"}.isdisjoint(python("-c", code).stdout.split())


REGISTER = "from mmimpute_adapters.hook import register\n"
WRAP_FINDERS = """
import sys
class Wrapped:
    def __init__(self, finder): self.finder = finder
    def __getattr__(self, name): return getattr(self.finder, name)
sys.meta_path[:] = map(Wrapped, sys.meta_path)
"""
ASK_THE_OTHERS = """
import sys
class Watcher:
    def find_spec(self, *args):
        specs = (finder.find_spec(*args) for finder in sys.meta_path if finder is not self)
        return next(filter(None, specs), None)
sys.meta_path.insert(0, Watcher())
"""


@pytest.mark.parametrize("before", ["", WRAP_FINDERS, ASK_THE_OTHERS])
def test_two_hosts_share_a_module_name(tmp_path, before):
    (tmp_path / "configurator.py").write_text("")
    for name in ("first", "second"):
        (tmp_path / f"{name}.py").write_text(f"def patch(module): print('{name}', module.__name__)")
    code = "".join(f"register('{name}', {{'configurator': 'patch'}})\n" for name in ("first", "second"))
    done = python("-c", f"{REGISTER}{code}{before}import configurator", cwd=tmp_path)
    assert (done.stdout, done.stderr) == ("first configurator\nsecond configurator\n", "")


def test_a_program_may_take_mmimpute_off_the_path(tmp_path):
    (tmp_path / "configurator.py").write_text("print('ran')")
    done = python("-c", "import sys; sys.path[:] = ['']; import configurator; print(sys.path)", cwd=tmp_path)
    assert (done.stdout, done.stderr) == ("ran\n['']\n", "")


def test_look_alikes_of_mmrecs_classes_run_as_they_are(tmp_path):
    (tmp_path / "configurator.py").write_text(
        "class Config:\n"
        "    def __init__(self, config): self.final_config_dict = config\n"
        "    def __getitem__(self, key): return self.final_config_dict[key]\n"
    )
    (tmp_path / "abstract_recommender.py").write_text(
        "class GeneralRecommender:\n    def __init__(self, *args, **kwargs): pass\n    pre_epoch_processing = None\n"
    )
    code = (
        "from configurator import *; from abstract_recommender import *\n"
        "for value in (None, 3, 'imputation', {'impute': 'heat'}, {'hyper_parameters': None}):\n"
        "    GeneralRecommender(), GeneralRecommender(value, model=1), GeneralRecommender(config=Config(config=value))"
    )
    done = python("-c", code, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_broken_plugin_is_named_and_stops_nothing(tmp_path):
    (tmp_path / "shop.py").write_text("")
    done = python("-c", f"{REGISTER}register('absent', {{'shop': 'patch'}})\nimport shop", cwd=tmp_path)
    assert done.returncode == 0
    assert "absent failed on the module shop" in done.stderr


@pytest.mark.parametrize("disable, status, words", [("", 0, ""), ("1", 1, "Unset it")])
def test_doctor(disable, status, words):
    done = python("-m", "mmimpute_adapters", "doctor", "--json", MMIMPUTE_DISABLE=disable)
    assert (done.returncode, json.loads(done.stdout)["active"]) == (status, not status)
    assert words in done.stdout
