"""`mmimpute doctor`: will a host started with this Python read the imputation line, and can it act on it?"""

from __future__ import annotations

import importlib
import json
import os
import shutil
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from .. import hook
from ..hosts import Diagnosis

# Asks a fresh process, which starts as a host's would.
_PROBE = "import sys; hook = sys.modules.get('mmimpute_adapters.hook'); print(bool(hook and hook.active()))"
_IMPORTS = "import mmimpute_adapters.hosts.run, {plugins}"


def main(args: Namespace) -> int:
    active, advice = _check_environment()
    hosts = _examine(args.checkout) if args.checkout else []
    # One checkout can hold two hosts, as the paper's does.
    fits = not hosts or any(not host.problems for host in hosts)
    if args.json:
        found = {"hosts": [host._asdict() for host in hosts], "fits": fits} if args.checkout else {}
        print(json.dumps({"active": active, "python": sys.executable, "advice": advice, **found}, indent=1))
    else:
        print(f"The hooks are {'active' if active else 'NOT active'} in {sys.executable}.", *advice, sep="\n")
        for host in hosts:
            verdict = "The hooks do NOT fit." if host.problems else "The hooks fit."
            print(f"{args.checkout} is {host.host}. {verdict}", *host.problems, *host.notes, sep="\n")
    return 0 if active and fits else 1


def _check_environment() -> tuple[bool, list[str]]:
    """Whether the hooks are active and can load, and what to do if not."""
    imports = _IMPORTS.format(plugins=", ".join(hook.plugins()))
    active = _python(sys.executable, _PROBE).stdout.strip().endswith("True")
    broken = _python(sys.executable, imports).stderr.strip().splitlines()[-1:] if active else []
    advice = []
    if hook.disabled():
        advice.append("MMIMPUTE_DISABLE is set. Unset it.")
    elif not active:
        advice.append(
            "Python did not run mmimpute_hook.pth, as happens with `pip install --target` or PYTHONPATH. "
            f"In mmimpute's checkout, run `{sys.executable} -m pip install .`; "
            "or start the host with `mmimpute run SCRIPT ARGS...`."
        )
    elif broken and "Error" in broken[0]:
        active = False
        advice.append(f"The plugins do not load ({broken[0]}). Install mmimpute again, with its dependencies.")
    usual = shutil.which("python")
    if active and usual and not _python(usual, _PROBE).stdout.strip().endswith("True"):
        advice.append(f"`python` here is {usual}, which has no hooks. Start the host with {sys.executable}.")
    return active, advice


def _examine(checkout: Path) -> list[Diagnosis]:
    """What each plugin that knows the checkout says about it. None of the host's code runs."""
    if not os.path.isdir(checkout):
        return [Diagnosis("not a folder", ["Give the folder that holds the host's code."])]
    found = []
    for name in hook.plugins():
        try:
            plugin = importlib.import_module(name)
        except ImportError:
            continue  # `_check_environment` has reported it.
        if hasattr(plugin, "examine"):
            found.append(plugin.examine(checkout))
    advice = (
        "Give the top folder of a checkout of MMRec, Elliot or WarpRec, or of a fork. For any other program, train on "
        "a copy made by `mmimpute impute`, or write a plugin as docs/own-host.md shows."
    )
    return [each for each in found if each] or [Diagnosis("no host that mmimpute knows", [advice])]


def _python(executable: str, code: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([executable, "-c", code], capture_output=True, text=True)
