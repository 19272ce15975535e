"""`mmimpute doctor`: will a host started with this Python read the imputation line?"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from argparse import Namespace

from .. import hook

# Asks a fresh process, which starts as a host's would.
_PROBE = "import sys; hook = sys.modules.get('mmimpute_adapters.hook'); print(bool(hook and hook.active()))"
_IMPORTS = "import mmimpute_mmrec.grid, mmimpute_elliot.experiment"


def main(args: Namespace) -> int:
    active = _python(sys.executable, _PROBE).stdout.strip().endswith("True")
    broken = _python(sys.executable, _IMPORTS).stderr.strip().splitlines()[-1:] if active else []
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

    if args.json:
        print(json.dumps({"active": active, "python": sys.executable, "advice": advice}, indent=1))
    else:
        print(f"The hooks are {'active' if active else 'NOT active'} in {sys.executable}.", *advice, sep="\n")
    return 0 if active else 1


def _python(executable: str, code: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([executable, "-c", code], capture_output=True, text=True)
