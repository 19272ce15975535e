"""Users' methods: the guide as written, the contract, and what a method cannot reach."""

import gc
import random
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from types import FunctionType, ModuleType

import numpy as np
import pytest
import scipy.sparse as sp
import yaml

import mmimpute
from mmimpute import ImputationError
from mmimpute.diffusion import Kernel
from mmimpute.testing import check_method
from mmimpute.toolkit import METHODS, Catalogue, fill, find_gaps, parse, parse_one
from support import ROOT, small

DATA = small()
GUIDE = (ROOT / "docs" / "own-method.md").read_text()
MINE, USAGE, DECLARED = re.findall(r"```python\n(.*?)```", GUIDE, re.S)


def block(language):
    return re.search(rf"```{language}\n(.*?)```", GUIDE, re.S)[1]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(MINE)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def constant(task, value=1.0):
    return np.full((task.missing.sum(), task.features.shape[1]), value)


def test_the_guides_line_sweeps_the_parameter(folder):
    sweep = parse(yaml.safe_load(block("yaml"))["imputation"])
    assert list(map(str, sweep)) == ["heat", "fusion", '{method: "mine.py:shrunk", weight: 0.2}', "mine.py:shrunk"]
    assert parse(yaml.safe_load(str(sweep[2]))) == [sweep[2]]
    mean = DATA.imputed("mean").features["text"]
    little, half = (DATA.imputed(settings).features["text"] - mean for settings in sweep[2:])
    np.testing.assert_allclose(2.5 * little, half, atol=1e-5)
    assert abs(half).max() > 0.1
    assert [path.name for path in folder.iterdir()] == ["mine.py"]


def test_the_guides_commands_and_python(folder):
    def run(*arguments):
        return subprocess.run([sys.executable, *arguments], check=True, capture_output=True, text=True).stdout

    _, ranking, wrote = (run("-m", "mmimpute_adapters", *shlex.split(line)[1:]) for line in block("sh").splitlines())
    assert ranking.count("mine.py:shrunk") >= 2 and "weight: 0.2" in wrote
    assert "shrunk" in run("-c", USAGE)


def test_the_guides_declared_method(folder):
    (folder / "declared.py").write_text(DECLARED)
    filled = DATA.imputed("declared.py:blend", share=1).features["text"]
    np.testing.assert_allclose(filled, DATA.imputed("heat", top_n=10).features["text"], atol=1e-6)
    with pytest.raises(ImputationError, match="'share' must be from 0 to 1, not 2"):
        parse({"method": "declared.py:blend", "share": 2})


def test_a_module_and_the_guides_entry_point(folder, monkeypatch):
    group, entry = block("toml").replace('"', "").splitlines()
    (folder / "mine-1.dist-info").mkdir()
    (folder / "mine-1.dist-info" / "METADATA").write_text("Name: mine\nVersion: 1\n")
    (folder / "mine-1.dist-info" / "entry_points.txt").write_text(
        f"{group.replace('project.entry-points.', '')}\n{entry}\n"
    )
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setitem(sys.modules, "mine", None)
    del sys.modules["mine"]
    expected = DATA.imputed("mine.py:shrunk", weight=0.2).features
    for name in ("mine:shrunk", "Shrunk"):
        np.testing.assert_equal(DATA.imputed(name, weight=0.2).features, expected)
    with pytest.raises(ImputationError, match="Did you mean 'shrunk'"):
        parse("shrank")


def test_a_file_is_sought_beside_the_config_first_and_may_import_its_neighbours(folder):
    (folder / "configs").mkdir()
    (folder / "configs" / "own_helper.py").write_text("DEFAULT = 7")
    (folder / "configs" / "mine.py").write_text("from own_helper import DEFAULT\ndef shrunk(task, k=DEFAULT): pass")
    assert parse_one("mine.py:shrunk", [folder / "configs"]).parameters == {"k": 7}


def test_the_default_decides_how_a_parameter_is_read():
    def method(task, needed, k=3, rate=0.1, fast=False, metric="cosine", layers=(8, 4), other=None):
        pass

    keys = {"needed": "1e-3", "k": "5", "rate": 1, "fast": "yes", "metric": "a,b", "layers": [2, 2], "other": "all"}
    parameters = parse_one({"method": method, **keys}).parameters
    assert list(map(repr, parameters.values())) == ["0.001", "5", "1.0", "True", "'a,b'", "(2, 2)", "'all'"]
    assert len(parse({"method": method, "needed": [1, 2], "k": "1..3", "layers": [[2], [4, 4]]})) == 12
    with pytest.raises(ImputationError, match="needs a value for 'needed'"):
        parse(method)


def test_two_functions_of_one_name_stay_apart():
    assert len(parse([lambda task: 0, lambda task: 1])) == 2


@pytest.mark.parametrize(
    "method, message",
    [
        ("absent.py:f", "tried absent.py"),
        ("mine.py:shrank", "mine.py has no 'shrank'"),
        ("mine.py:np", "is a module, not a function"),
        ("absent.module:f", "cannot be imported"),
        (":f", "not the name of a module"),
        (lambda: 0, "cannot be a method"),
        (lambda task, seed=1: 0, "that key belongs to all methods"),
        ({"method": constant, "valeu": 2}, "Did you mean 'value'"),
        ({"method": constant, "top_n": 2}, "'top_n' has no effect on constant"),
        ({"method": constant, "value": 1e300}, "constant gave values too large for float32"),
        ({"method": "random", "seed": "host"}, "needs a host's training seed"),
        (lambda task: None, "<lambda> gave a NoneType that is not an array of numbers for 'image'"),
        (lambda task: task.graph()[task.missing], "not an array of numbers"),
        (lambda task: task.features, "gave shape (120, 16) for 'image'"),
        (lambda task: constant(task)[0], "a dense array of shape (17, 16)"),
        (lambda task: task.features[task.missing], "gave NaN or infinity"),
        (lambda task: np.ma.masked_equal(constant(task), 1), "gave NaN or infinity"),
        (lambda task: iter([(slice(4), constant(task)[:, :4])]), "skipped or repeated 12 of 16 columns"),
        (lambda task: iter([(slice(None), constant(task))] * 2), "skipped or repeated 16 of 16 columns"),
        (lambda task: iter(constant(task)), "yielded a ndarray"),
    ],
)
def test_a_faulty_method_is_named(folder, method, message):
    with pytest.raises(ImputationError, match=re.escape(message)):
        DATA.imputed(method)


def test_a_method_can_change_nothing_that_others_use():
    def vandal(task):
        for array in (task.features, task.missing, task.modality.mean, *task.others.values()):
            assert not array.flags.writeable
        task.train.data[:], task.graph(20).indices[:] = 0, 0
        task.train.indices[:] = 0
        return constant(task, np.random.rand() + random.random())

    before = random.getstate(), np.random.get_state()
    scores = mmimpute.evaluate(DATA.train, DATA.features, [vandal, "heat"], seeds=1)
    np.testing.assert_equal((random.getstate(), np.random.get_state()), before)
    assert scores[0].agreement == mmimpute.evaluate(DATA.train, DATA.features, "heat", seeds=1)[0].agreement


def test_the_checks_catch_a_method_that_ignores_its_seed():
    with pytest.raises(AssertionError, match="Two runs differ"):
        check_method(lambda task: constant(task, np.random.rand()))


def reachable_arrays(root):
    """Every array that attributes, containers, closures and views lead to from `root`."""
    seen, waiting = {}, [root]
    while waiting:
        each = waiting.pop()
        if id(each) in seen or isinstance(each, (type, ModuleType)):
            continue
        seen[id(each)] = each
        if isinstance(each, np.ndarray):
            waiting.append(each.base)
        else:
            waiting += (each.__closure__ or ()) if isinstance(each, FunctionType) else gc.get_referents(each)
    return [each for each in seen.values() if isinstance(each, np.ndarray) and each.dtype.kind == "f"]


@pytest.mark.parametrize("name", [*METHODS, "a user's"])
@pytest.mark.parametrize("route", ["impute", "in place", "evaluate"])
def test_no_method_can_reach_a_hidden_row(name, route):
    features = {key: np.random.RandomState(len(key)).rand(120, 6) for key in ("image", "text")}
    hiding = {"image": 0.3, "text": 0.3}
    hidden = mmimpute.impute(DATA.train, features, "mean", simulate=hiding).hidden
    secrets = np.concatenate([values[hidden[key]] for key, values in features.items()])
    visible, calls = features["text"][~hidden["text"]], []

    def spy(task, **parameters):
        assert np.isnan(task.features[task.missing]).all() and all(np.isnan(x).any() for x in task.others.values())
        values = np.concatenate([array.ravel() for array in reachable_arrays(task)])
        assert np.isin(visible, values).all() and not np.isin(secrets, values).any()
        calls.append(task.name)
        return constant(task)

    # With the spy as its function, each of our methods is called just as it always is.
    method = (
        replace(METHODS[name], function=spy, check=None, warning="", takes_many_hops=False) if name in METHODS else spy
    )
    if route == "evaluate":
        mmimpute.evaluate(DATA.train, features, method, hide=0.3, seeds=1)
    elif route == "impute":
        mmimpute.impute(DATA.train, features, method, simulate=hiding)
    else:
        catalogue, settings = Catalogue(DATA.train, features), parse_one({"method": method, "simulate": hiding})
        fill(catalogue, settings, find_gaps(catalogue, settings), copy=lambda _, values: values)
    assert sorted(calls) == ["image", "text"]


def test_a_kernel_with_a_negative_entry_is_refused():
    with pytest.raises(ValueError, match="no negative entry"):
        Kernel(sp.csr_matrix([[0.0, -1.0], [1.0, 0.0]]))
