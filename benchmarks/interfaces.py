"""What the line adds inside real MMRec and Elliot, found through the host tests' environment variables.

`baby` times one setting, a sweep and three folds. `methods` times every method through every interface, and `large`
does so on catalogues 20 times the size, without the autoencoders.
"""

from __future__ import annotations

import argparse
import json
import re
import warnings
from pathlib import Path

import mmimpute
from mmimpute.methods import METHODS
from mmimpute_adapters.results.report import table
from timing import MMIMPUTE, Data, made_up, paper_sized, process, scratch, seconds

CLOCK = Path(__file__).with_name("host_clock.py").resolve()
WIDTHS = {"image": 128, "text": 64}
# Users, items, interactions a user, and interactions of three heavy users.
CATALOGUES = {"sparse": (3000, 1500, 8, 0), "dense": (2000, 500, 100, 0), "heavy": (3000, 1500, 8, 1200)}


def in_host(host: str, data: Data, sweep: list[object], **keys: object) -> list[float]:
    """Our seconds for each setting and fold, then those of cleaning up."""
    from hosts.rigs import Elliot, MMRec

    with scratch() as name:
        if host == "MMRec":
            rig = MMRec(Path(name), "MMIMPUTE_MMREC")
            data.save_mmrec(rig.data)
            rig.configure("VBPR", imputation=sweep)
            log = rig.execute([CLOCK, "mmrec"], rig.src)
        else:
            rig = Elliot(Path(name), "MMIMPUTE_ELLIOT_PAPER")
            data.save_elliot(rig.data)
            rig.configure(imputation=sweep, **keys)
            log = rig.execute(["-B", CLOCK, "elliot", rig.config], rig.source)
    return json.loads(re.search("SECONDS (.*) END", log)[1])


def baby(folder: Path) -> None:
    from hosts.rigs import THREE_FOLDS, UNSPLIT

    data = paper_sized(folder, "baby")
    for host in ("MMRec", "Elliot"):
        alone = sum(in_host(host, data, ["heat"]))
        _, *further, _ = in_host(host, data, ["heat", {"method": "heat", "hops": 5}, "ppr", "fusion"])
        print(f"{host}: {alone:.2f} s for a run; further heat, ppr and fusion settings {listed(further)}")
    *folds, cleaning = in_host("Elliot", data, ["heat"], data_config=UNSPLIT, splitting=THREE_FOLDS)
    print(f"Elliot, three folds: {listed([each + cleaning / len(folds) for each in folds])}")


def listed(times: list[float]) -> str:
    return f"{', '.join(f'{each:.2f}' for each in times)} s"


def methods(scale: int) -> None:
    names = [name for name, method in METHODS.items()]
    names = [name for name in names if scale == 1 or "autoencoder" not in name]
    for label, (users, items, per_user, heavy) in CATALOGUES.items():
        for share in (0.01, 0.9):
            data = made_up(users * scale, items * scale, per_user, WIDTHS, share, heavy * scale)
            data.table.loc[data.table.index[::20], "x_label"] = 1
            data.table.loc[data.table.index[1::20], "x_label"] = 2
            columns = {"Python": in_python(data, names), "command": in_command(data, names)}
            columns.update({host: in_host(host, data, names) for host in ("MMRec", "Elliot")})
            rows = [[name, *(f"{times[at]:.2f}" for times in columns.values())] for at, name in enumerate(names)]
            print(table([f"{label}, {share:.0%} missing", *columns], rows), end="\n\n", flush=True)


def in_python(data: Data, names: list[str]) -> list[float]:
    warnings.simplefilter("ignore")
    train = data.train
    return [seconds(lambda name=name: mmimpute.impute(train, data.features, name), 2, 0.5) for name in names]


def in_command(data: Data, names: list[str]) -> list[float]:
    with scratch() as folder:
        source = data.save_mmrec(Path(folder, "shop"))
        return [process([*MMIMPUTE, "impute", source, "--method", n, "--out", Path(folder, n)])[0] for n in names]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["baby", "methods", "large"])
    parser.add_argument("data", nargs="?", type=Path, help="for baby, the folder of real data sets")
    args = parser.parse_args()
    baby(args.data) if args.part == "baby" else methods(20 if args.part == "large" else 1)
