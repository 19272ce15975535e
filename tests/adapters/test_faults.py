"""Signals, full disks, forks and plain file systems."""

import os
import signal
import subprocess
import sys
import tracemalloc
from contextlib import suppress

import pytest

from mmimpute_adapters.files import scratch
from support import snapshot

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


def python(code, tmp_path, *arguments):
    (tmp_path / "tmp").mkdir(exist_ok=True)
    start = (
        "import os, signal, sys; from mmimpute_adapters.files import scratch\nfrom mmimpute_adapters.cli import main\n"
    )
    command = [sys.executable, "-c", start + code, *map(str, arguments)]
    return subprocess.run(command, env={**os.environ, "TMPDIR": str(tmp_path / "tmp")}, capture_output=True, text=True)


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_users_signal_handler_is_left_in_charge(tmp_path, when):
    steps = ["signal.signal(signal.SIGTERM, lambda *_: print('mine'))", "folder = scratch.make_folder()"]
    steps = steps if when == "before" else steps[::-1]
    done = python("\n".join([*steps, "os.kill(os.getpid(), signal.SIGTERM); print(folder.exists())"]), tmp_path)
    assert done.stdout.split() == ["mine", "True"]
    assert not os.listdir(tmp_path / "tmp")


@pytest.mark.parametrize("leave", ["sys.exit()", "os.kill(os.getpid(), signal.SIGTERM)"])
def test_a_forked_worker_leaves_its_parents_overlay(tmp_path, leave):
    done = python(
        f"folder = scratch.make_folder()\nif not os.fork(): {leave}\nos.wait(); print(folder.exists())", tmp_path
    )
    assert done.stdout == "True\n"
    assert not os.listdir(tmp_path / "tmp")


def test_sigterm_ends_process_1_of_a_container(tmp_path):
    # The kernel drops a signal to process 1 that has no handler, as this `os.kill` does.
    code = "scratch.make_folder(); kill, os.kill = os.kill, lambda *_: None; kill(os.getpid(), 15); print('trains on')"
    done = python(code, tmp_path)
    assert (done.returncode, done.stdout, os.listdir(tmp_path / "tmp")) == (143, "", [])


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_reader_that_stops_early_gets_no_traceback(shop, tmp_path, options):
    code = "reader, writer = os.pipe(); os.close(reader); os.dup2(writer, 1); sys.exit(main(sys.argv[1:]))"
    done = python(code, tmp_path, "inspect", shop, *options)
    assert (done.returncode, done.stderr) == (141, "")


def test_a_huge_user_id_takes_no_memory(cli, shop):
    (shop / "shop.inter").write_text("userID,itemID\n0,0\n0,1\n400000000,0\n400000000,2\n")
    tracemalloc.start()
    try:
        cli("impute", shop, "--out", shop.parent / "out")
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def test_a_full_disk_leaves_the_old_output(cli, shop, tmp_path):
    cli("impute", shop, "--out", tmp_path / "out", "--method", "mean")
    before = snapshot(tmp_path / "out")
    code = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)); sys.exit(main(sys.argv[1:]))"
    done = python(code, tmp_path, "impute", shop, "--out", tmp_path / "out", "--force")
    assert done.returncode == 2 and "Free some space" in done.stderr
    assert snapshot(tmp_path / "out") == before
    assert not list(tmp_path.glob(".mmimpute*"))


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_command_leaves_no_output(shop, tmp_path, number):
    code = f"import shutil; shutil.copyfile = lambda *_: os.kill(os.getpid(), {int(number)}); main(sys.argv[1:])"
    assert python(code, tmp_path, "impute", shop, "--out", tmp_path / "out").returncode == -number
    assert not (tmp_path / "out").exists()
    assert bool(list(tmp_path.glob(".mmimpute-partial-*"))) == (number == signal.SIGKILL)


def test_a_folder_goes_whole_while_a_thread_writes_in_it(tmp_path, monkeypatch):
    folder, unlink = scratch.make_folder(parent=tmp_path), os.unlink
    (folder / "first").touch()

    def unlink_as_another_is_written(*arguments, **keys):
        with suppress(OSError):
            (folder / "late").touch()
        unlink(*arguments, **keys)

    monkeypatch.setattr(os, "unlink", unlink_as_another_is_written)
    scratch.remove(folder)
    assert not os.listdir(tmp_path)


def test_a_read_only_data_folder_gives_a_writable_copy(cli, shop, tmp_path):
    for path in (*shop.iterdir(), shop):
        path.chmod(0o555)
    before = snapshot(shop)
    cli("impute", shop, "--out", tmp_path / "out")
    assert snapshot(shop) == before
    assert all(path.stat().st_mode & 0o200 for path in (tmp_path / "out").iterdir())


def test_removing_on_threads_follows_no_link(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "kept").touch()
    folder = scratch.make_folder(parent=tmp_path)
    for item in range(1200):
        (folder / f"{item}.npy").touch()
    (folder / "to_folder").symlink_to(tmp_path / "mine")
    (folder / "to_file").symlink_to(tmp_path / "mine" / "kept")
    scratch.remove(folder, on_threads=True)
    assert [path.name for path in tmp_path.rglob("*")] == ["mine", "kept"]
