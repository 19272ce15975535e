"""An output folder never costs a user a file."""

import os
import shutil

import numpy as np
import pytest

from mmimpute import ImputationError
from mmimpute_adapters.files import output_folder
from support import small, snapshot


def edit_in_place(out):
    np.load(out / "text_feat.npy", mmap_mode="r+")[0, 0] += 1


def add_deep(out):
    (out / "runs").mkdir()
    (out / "runs" / "notes.txt").write_text("mine")


CHANGES = {
    "notes.txt": lambda out: (out / "notes.txt").write_text("mine"),
    ".hidden": lambda out: (out / ".hidden").write_text("mine"),
    "runs": add_deep,
    "link": lambda out: (out / "link").symlink_to("nowhere"),
    "text_feat.npy": edit_in_place,
}


@pytest.fixture(params=["today's", "0.1.0's"])
def out(cli, shop, tmp_path, request):
    """An earlier copy."""
    cli("impute", shop, "--method", "mean", "--out", tmp_path / "out")
    if request.param == "0.1.0's":
        (tmp_path / "out" / ".mmimpute_files.json").unlink()
    # File times advance in ticks of some milliseconds, and whatever a test does next is to come later.
    finished, clock = (tmp_path / "out" / "mmimpute_report.json").stat().st_mtime_ns, tmp_path / "clock"
    while not clock.exists() or clock.stat().st_mtime_ns <= finished:
        clock.touch()
    return tmp_path / "out"


def test_force_replaces_an_untouched_copy(cli, shop, out):
    before = snapshot(out)
    assert "add --force" in cli.error("impute", shop, "--out", out)
    cli.error("impute", shop, "--out", out, "--force", "--method", "{method: heat, missing: {text: 900}}")
    assert snapshot(out) == before
    cli("impute", shop, "--out", out, "--force")
    np.testing.assert_array_equal(np.load(out / "text_feat.npy"), small().imputed().features["text"])


@pytest.mark.parametrize("name", CHANGES)
def test_force_spares_what_was_added_or_changed(cli, shop, out, name):
    CHANGES[name](out)
    before = snapshot(out)
    assert name in cli.error("impute", shop, "--out", out, "--force")
    assert snapshot(out) == before


def test_a_copy_that_was_moved_to_another_disk_is_still_ours(cli, shop, tmp_path):
    cli("impute", shop, "--out", tmp_path / "out")
    shutil.copytree(tmp_path / "out", tmp_path / "moved", copy_function=shutil.copyfile)
    assert "Wrote" in cli("impute", shop, "--out", tmp_path / "moved", "--force")


@pytest.mark.parametrize("also", [None, "mmimpute_report.json", ".mmimpute_files.json"])
def test_force_spares_any_other_folder(cli, shop, tmp_path, also):
    (tmp_path / "home").mkdir()
    for name in filter(None, ["thesis.tex", also]):
        (tmp_path / "home" / name).write_text("mine")
    assert "thesis.tex" in cli.error("impute", shop, "--out", tmp_path / "home", "--force")
    assert (tmp_path / "home" / "thesis.tex").read_text() == "mine"


def test_the_output_never_overlaps_the_input(cli, shop, tmp_path):
    (tmp_path / "link").symlink_to(shop)
    for out in (shop, shop.parent, shop / "inside", tmp_path / "link"):
        assert "overlaps the input" in cli.error("impute", shop, "--out", out, "--force")


@pytest.mark.parametrize("replace", [False, True])
def test_a_folder_that_appears_during_the_run_stays(tmp_path, replace):
    with pytest.raises(ImputationError, match="another folder"), output_folder(tmp_path / "out", replace):
        (tmp_path / "out").mkdir()
        (tmp_path / "out" / "mine").touch()
    assert [path.name for path in tmp_path.rglob("*")] == ["out", "mine"]


def test_of_two_parallel_runs_the_first_to_finish_keeps_its_output(tmp_path):
    with pytest.raises(ImputationError, match="exists"), output_folder(tmp_path / "out") as slow:
        (slow / "result").write_text("slow")
        with output_folder(tmp_path / "out") as quick:
            (quick / "result").write_text("quick")
    assert (tmp_path / "out" / "result").read_text() == "quick"
    assert os.listdir(tmp_path) == ["out"]


@pytest.mark.parametrize(
    "name, advice",
    [("loop", "back to itself"), ("loop/out", "back to itself"), ("x" * 300, "shorter"), ("file/out", "is a file")],
    ids=lambda value: value[:10],
)
@pytest.mark.parametrize("command", ["impute", "demo"])
def test_an_impossible_output_gets_advice_that_fits(cli, shop, tmp_path, command, name, advice):
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "file").touch()
    error = cli.error(command, *[shop] * (command == "impute"), "--out", tmp_path / name)
    assert advice in error and "Free some space" not in error
