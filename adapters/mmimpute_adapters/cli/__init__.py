"""The `mmimpute` command. Each subcommand is the module of its name, imported only when it runs."""

from __future__ import annotations

import gc
import importlib
import logging
import sys
from typing import Sequence

from .arguments import make_parser


def main(argv: Sequence[str] | None = None) -> int:
    args = make_parser().parse_args(argv)
    module = f"{__name__}.{args.command}"
    if args.command in ("run", "doctor"):
        # The host is to find its process as Python would leave it, and `doctor` must work in a broken one.
        return importlib.import_module(module).main(args)

    # Imports leave no garbage, yet searching their objects for it, now and at exit, takes a tenth of a short run.
    gc.disable()
    command = importlib.import_module(module).main
    gc.freeze()
    gc.enable()

    from mmimpute import ImputationError

    from .common import LOG, workers

    handler = logging.StreamHandler()
    LOG.addHandler(handler)
    try:
        with workers(args):
            return command(args)
    except ImputationError as error:
        print(f"mmimpute: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("mmimpute: out of memory. Use fewer --jobs, or allow the process more.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        LOG.removeHandler(handler)
