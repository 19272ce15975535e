"""The command line's arguments and help. Values of settings stay text, for the core's one parser."""

from __future__ import annotations

import argparse
import re
from pathlib import Path
from typing import Any, Mapping, Sequence

# Help for the keys that all methods share. The methods declare the others themselves.
SHARED_KEYS = {
    "detect": "the reasons for which a row counts as missing, such as nan,zeros (default all)",
    "simulate": "a share of the observed items to hide first: 0.3, or '{text: 0.5}'",
    "seed": "for random, simulate and the autoencoders (default 0)",
}
LAYOUT_HELP = "mmrec, elliot, mmssl, diffmm, lattice, or your own as FILE.py:CLASS"
FORCE_HELP = "replace DIR if mmimpute wrote it, and no file in it was added or changed since"
# These never load the core: a host is to find its process as Python leaves it, and `doctor` must work in a broken one.
WITHOUT_CORE = ("run", "doctor")


def parse_arguments(argv: Sequence[str]) -> argparse.Namespace:
    """The parsed command line. Its `keys` hold the options that are keys of the config line."""
    parser = make_parser(with_methods=not (argv and argv[0] in WITHOUT_CORE))
    args, unknown = parser.parse_known_args(argv)
    if hasattr(args, "method"):
        # A user's method has parameters that are not known until it is loaded, which the core's parser then checks.
        for option in dict.fromkeys(word.partition("=")[0] for word in unknown if re.match("--[a-zA-Z]", word)):
            args.subparser.add_argument(option, dest=f"key:{option[2:]}")
    args = parser.parse_args(argv)
    args.keys = {name[4:]: value for name, value in vars(args).items() if name.startswith("key:") and value is not None}
    return args


def _methods_help() -> tuple[str, dict[str, str]]:
    """The names of our methods, and the help for each of their parameters."""
    from mmimpute.toolkit import METHODS

    declared = (pair for method in METHODS.values() for pair in method.parameters.items())
    keys = {name: f"{each.help} (default {str(each.default).lower()})" for name, each in declared}
    return f"{', '.join(METHODS)}, or your own as FILE.py:FUNCTION, whose parameters are then options too", keys


def make_parser(with_methods: bool = True) -> argparse.ArgumentParser:
    methods, method_keys = _methods_help() if with_methods else ("", {})
    parser = argparse.ArgumentParser(
        prog="mmimpute", description="Fill missing item features from the graph of the training interactions."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, example: str) -> argparse.ArgumentParser:
        # An abbreviation such as --h for --hops could swallow a parameter of a user's method.
        sub = commands.add_parser(
            name, help=summary, description=summary, epilog=f"Example: mmimpute {example}", allow_abbrev=False
        )
        sub.set_defaults(subparser=sub)
        if name != "run":
            sub.add_argument("--json", action="store_true", help="print the result as JSON")
        return sub

    inspect = command(
        "inspect", "Show what a data set lacks, and how well its graph suits imputation.", "inspect data/baby"
    )
    _add_dataset(inspect, {"top_n": method_keys.get("top_n", ""), "detect": SHARED_KEYS["detect"]})

    impute = command(
        "impute",
        "Write a complete copy of a data set, in its own layout.",
        "impute data/baby --out filled/baby",
    )
    _add_dataset(impute, {**method_keys, **SHARED_KEYS})
    impute.add_argument("--method", help=f"{methods}; or a whole YAML value (default: the config's line, or heat)")
    _add_output(impute)
    impute.add_argument("--scheduler", metavar="ADDRESS", help="run the blocks on this Dask cluster")

    evaluate = command(
        "evaluate",
        "Rank settings by how well they bring back hidden rows. Settings take lists (10,20) and ranges (1..20).",
        "evaluate data/baby --method heat --top-n 10,20,50 --hops 1..10",
    )
    _add_dataset(evaluate, {**method_keys, "detect": SHARED_KEYS["detect"]})
    evaluate.add_argument("--method", help=f"any of {methods} (default all but the autoencoders)")
    evaluate.add_argument("--hide", default="0.3", help="shares of the observed rows to hide (default 0.3)")
    evaluate.add_argument("--seeds", default="3", help="how many times to hide and score (default 3)")
    evaluate.add_argument("--plot", type=Path, metavar="FILE", help="draw the scores (needs matplotlib)")

    convert = command(
        "convert",
        "Write a data set in a host's layout, with a config, ready to train. Its gaps stay gaps.",
        "convert --interactions ratings.csv --features text=text.npy --ids text=ids.txt --to mmrec --out data/shop",
    )
    _add_dataset(convert, {})
    convert.add_argument("--to", required=True, metavar="LAYOUT", help=LAYOUT_HELP)
    _add_output(convert)
    convert.add_argument("--seed", type=int, default=0, help="for a split that has to be drawn (default 0)")

    report = command(
        "report",
        "Make tables of methods by hidden shares from the trainings that hosts recorded.",
        "report log --format latex --plot recall.pdf",
    )
    _add_report(report)

    demo = command("demo", "Impute a small made-up catalogue with each method.", "demo")
    demo.add_argument("--out", type=Path, metavar="DIR", help="also save the catalogue, in MMRec's layout")
    demo.add_argument("--force", action="store_true", help=FORCE_HELP)
    doctor = command("doctor", "Check that the imputation line will be read, without training.", "doctor ../MMRec")
    doctor.add_argument("checkout", type=Path, nargs="?", metavar="PATH", help="also check this checkout of a host")
    run = command("run", "Start a host where start-up hooks cannot run.", "run main.py -m FREEDOM -d baby")
    run.add_argument("script", type=Path, metavar="SCRIPT")
    run.add_argument("arguments", nargs=argparse.REMAINDER, metavar="ARGS")
    return parser


def _add_output(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to make")
    parser.add_argument("--force", action="store_true", help=FORCE_HELP)


def _add_report(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="imputation-*.csv files or their folders; or a JSON report")
    add("--format", choices=["markdown", "csv", "latex"], default="markdown")
    add("--metric", action="append", default=[], help="such as recall@20,ndcg@20 (default: the host's for validation)")
    add("--group", action="append", default=[], help="any of all, imputed, observed (default all)")
    add("--split", choices=["test", "valid"], default="test")
    add("--by", choices=["method", "settings"], default="method", help="what gets a row (default method)")
    add("--choose-by", metavar="METRIC", help="the validation metric that chooses (default: the host's)")
    add("--baseline", metavar="ROW", help="the row that the others are tested against (default mean)")
    add("--digits", type=int, default=4, metavar="N", help="decimal places (default 4)")
    add("--plot", type=Path, metavar="FILE", help="draw the metric against the hidden share (needs matplotlib)")


def _add_dataset(parser: argparse.ArgumentParser, keys: Mapping[str, str]) -> None:
    parser.add_argument(
        "dataset",
        nargs="?",
        type=Path,
        metavar="DATASET",
        help="a folder in the layout of MMRec, MMSSL, DiffMM or LATTICE, or an Elliot config with a fixed split",
    )
    parser.add_argument("--layout", help=f"that of DATASET, if it is not detected: {LAYOUT_HELP}")
    parser.add_argument("--interactions", type=Path, metavar="FILE", help="a table of users and items")
    many: dict[str, Any] = {"nargs": "+", "action": "append", "default": []}
    parser.add_argument(
        "--features", metavar="NAME=PATH", help="a .npy, .npz, .pt or Parquet file, or a folder of ID.npy", **many
    )
    parser.add_argument("--ids", metavar="NAME=FILE", help="the item of each row in the features NAME", **many)
    parser.add_argument("--missing", metavar="NAME=FILE", help="ids of more items that lack NAME", **many)
    parser.add_argument("--jobs", type=int, metavar="N", help="threads (default: the CPUs allowed, up to 16)")
    for key, text in keys.items():
        parser.add_argument(f"--{key.replace('_', '-')}", dest=f"key:{key}", metavar="VALUE", help=text)
