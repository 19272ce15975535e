"""`mmimpute run`: start a host's script with the hooks in place."""

from __future__ import annotations

import runpy
import sys
from argparse import Namespace

from .. import hook
from ..hosts.patching import stop


def main(args: Namespace) -> int:
    if not args.script.is_file():
        stop(f"there is no script {args.script}. Give the host's own, as in `mmimpute run main.py -m FREEDOM`.")
    hook.install(force=True)
    sys.argv = [str(args.script), *args.arguments]
    sys.path.insert(0, str(args.script.resolve().parent))
    runpy.run_path(str(args.script), run_name="__main__")
    return 0
