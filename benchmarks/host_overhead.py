"""The CPU time that mmimpute takes inside a real host, found through the host tests' environment variables.

`elliot` gives the share of a training run that goes into recording it, on office and on beauty. `warprec` gives
all that the line adds to the design pipeline on Baby, with the paper's widths.
"""

from __future__ import annotations

import argparse
import importlib
import os
import re
import sys
import time
from pathlib import Path

from cpu_clock import clock, spent


def inside(host: str, config: str) -> None:
    """Start the host in this interpreter, and print the seconds."""
    sys.path.insert(0, os.getcwd())
    start = importlib.import_module("elliot.run" if host == "elliot" else "warprec.pipelines")
    began = time.process_time()
    importlib.import_module("mmimpute_elliot.experiment" if host == "elliot" else "mmimpute_adapters.warprec.sweep")
    spent["importing"] = time.process_time() - began
    clock("recording", "mmimpute_adapters.hosts", "Recorder.record", "Run.close")
    if host == "elliot":
        clock("recording", "mmimpute_elliot.training", "_BestEpoch.scores", "Features.recorder")
        clock("checking", "mmimpute_elliot.training", "check_rows")
        clock("filling", "mmimpute_elliot.training", "Features.attach")
        start.run_experiment(config)
    else:
        clock("recording", "mmimpute_adapters.warprec.recording", "_Evaluation.update", "_Evaluation.scores")
        clock("checking", "mmimpute_adapters.warprec.recording", "check_rows")
        clock("filling", "mmimpute_adapters.warprec.filling", "Filler.on_dataset_creation")
        start.design_pipeline(config)
    run = time.process_time() - began
    parts = [f"{label} {seconds:.2f} s ({seconds / run:.1%})" for label, seconds in spent.items()]
    print(f"SECONDS {', '.join(parts)}; together {sum(spent.values()):.2f} s of {run:.1f} s END")


def main(host: str, folder: Path, epochs: int) -> None:
    from timing import paper_sized, scratch  # noqa: I001 - this puts the tests on the path
    from hosts.rigs import Elliot
    from hosts.warprec_rig import WarpRec
    from support import real

    files = {"office": {"image": "title", "text": "description"}, "beauty": {"text": "text"}}
    for name in files if host == "elliot" else ["baby"]:
        with scratch() as temporary:
            if host == "elliot":
                rig = Elliot(Path(temporary), "MMIMPUTE_ELLIOT_PAPER")
                rig.names, working_directory = list(files[name]), rig.source
                real(name, **files[name]).save_elliot(rig.data)
                models = rig.model(epochs=epochs, factors=64, batch_size=1024)
            else:
                rig = WarpRec(Path(temporary))
                rig.use(paper_sized(folder, name))
                models, working_directory = rig.model(epochs=epochs, batch_size=4096), rig.folder
            rig.configure(imputation="heat", models=models)
            log = rig.execute(["-B", Path(__file__).resolve(), "--inside", host, rig.config], working_directory)
        print(f"{name}, VBPR, {epochs} epochs: {re.search('SECONDS (.*) END', log)[1]}")


if __name__ == "__main__" and sys.argv[1:2] == ["--inside"]:
    inside(*sys.argv[2:])
elif __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("host", choices=["elliot", "warprec"])
    parser.add_argument("data", type=Path, help="the folder of real data sets")
    parser.add_argument("--epochs", type=int, default=5)
    arguments = parser.parse_args()
    os.environ["MMIMPUTE_DATA"] = str(arguments.data.resolve())
    main(arguments.host, arguments.data, arguments.epochs)
