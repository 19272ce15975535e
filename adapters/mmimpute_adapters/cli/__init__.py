"""The `mmimpute` command. Each subcommand is the module of its name, imported only when it runs."""

from __future__ import annotations

import importlib
import logging
import os
import sys
from argparse import Namespace
from typing import Callable, Sequence

from .arguments import WITHOUT_CORE, parse_arguments


def main(argv: Sequence[str] | None = None) -> int:
    args = parse_arguments(sys.argv[1:] if argv is None else argv)
    command = importlib.import_module(f"{__name__}.{args.command}").main
    if args.command == "run":
        return command(args)  # Whatever the host's script raises is its own.
    try:
        status = command(args) if args.command in WITHOUT_CORE else _with_core(command, args)
        print(end="", flush=True)
    except BrokenPipeError:
        # The reader has seen enough, as with `| head`. Python flushes once more at exit, which must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status


def _with_core(command: Callable[[Namespace], int], args: Namespace) -> int:
    from mmimpute import ImputationError

    from .common import LOG, workers_of

    handler = logging.StreamHandler()
    LOG.addHandler(handler)
    try:
        with workers_of(args):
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
