"""The command line's arguments and help. Values of settings stay text, for the core's one parser."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any

SETTINGS = {
    "top_n": "neighbours kept for each item (default 20)",
    "hops": "rounds of propagation (default 10)",
    "time": "heat's diffusion time (default 1.0)",
    "alpha": "PageRank's restart probability (default 0.5)",
    "center": "propagate deviations from the mean: true or false (default true)",
    "variant": "paper, or released for the authors' code (default paper)",
    "detect": "the signs that count as missing: nan,zeros,mean_fill,lists (default all)",
    "simulate": "a share of the observed items to hide first: 0.3, or '{text: 0.5}'",
    "seed": "for random, simulate and the autoencoders (default 0)",
}
METHODS = "zeros, random, mean, neigh_mean, multi_hop, ppr, heat, fusion, autoencoder, graph_autoencoder"


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mmimpute", description="Fill missing item features from the graph of the training interactions."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, example: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, epilog=f"Example: mmimpute {example}")
        if name != "run":
            sub.add_argument("--json", action="store_true", help="print the result as JSON")
        return sub

    inspect = command(
        "inspect", "Show what a data set lacks, and how well its graph suits imputation.", "inspect data/baby"
    )
    _add_dataset(inspect, ["top_n", "detect"])

    impute = command(
        "impute",
        "Write a complete copy of a data set, in its own layout.",
        "impute data/baby --out filled/baby",
    )
    _add_dataset(impute, list(SETTINGS))
    impute.add_argument("--method", default="heat", help=f"{METHODS}; or a whole YAML value (default heat)")
    impute.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to make")
    impute.add_argument("--force", action="store_true", help="replace DIR if it exists")
    impute.add_argument("--scheduler", metavar="ADDRESS", help="run the blocks on this Dask cluster")

    evaluate = command(
        "evaluate",
        "Rank settings by how well they bring back hidden rows. Settings take lists (10,20) and ranges (1..20).",
        "evaluate data/baby --method heat --top-n 10,20,50 --hops 1..10",
    )
    _add_dataset(evaluate, [key for key in SETTINGS if key not in ("simulate", "seed")])
    evaluate.add_argument("--method", help=f"any of {METHODS} (default all but the autoencoders)")
    evaluate.add_argument("--hide", default="0.3", help="shares of the observed rows to hide (default 0.3)")
    evaluate.add_argument("--seeds", default="3", help="how many times to hide and score (default 3)")
    evaluate.add_argument("--plot", type=Path, metavar="FILE", help="draw the scores (needs matplotlib)")

    demo = command("demo", "Impute a small made-up catalogue with each method.", "demo")
    demo.add_argument("--out", type=Path, metavar="DIR", help="also save the catalogue, in MMRec's layout")
    command("doctor", "Check that the imputation line will be read in this environment.", "doctor")
    run = command("run", "Start a host where start-up hooks cannot run.", "run main.py -m FREEDOM -d baby")
    run.add_argument("script", type=Path, metavar="SCRIPT")
    run.add_argument("arguments", nargs=argparse.REMAINDER, metavar="ARGS")
    return parser


def _add_dataset(parser: argparse.ArgumentParser, settings: list[str]) -> None:
    parser.add_argument(
        "dataset",
        nargs="?",
        type=Path,
        metavar="DATASET",
        help="a folder in the layout of MMRec, MMSSL or DiffMM, or an Elliot config with a fixed split",
    )
    parser.add_argument("--interactions", type=Path, metavar="FILE", help="a table of users and items")
    many: dict[str, Any] = {"nargs": "+", "action": "append", "default": []}
    parser.add_argument("--features", metavar="NAME=PATH", help="a .npy matrix or a folder of ID.npy", **many)
    parser.add_argument("--missing", metavar="NAME=FILE", help="ids of more items that lack NAME", **many)
    parser.add_argument("--jobs", type=int, metavar="N", help="threads (default: the CPUs allowed, up to 16)")
    for key in settings:
        parser.add_argument(f"--{key.replace('_', '-')}", metavar="VALUE", help=SETTINGS[key])
