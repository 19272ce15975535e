"""The WarpRec adapter. The start-up hook calls `pipeline` with each of WarpRec's five pipeline modules.

That one wrap is all that a run without the imputation line meets. `sweep` runs the pipeline once for each setting,
`filling` fills its data sets, and `recording` follows its evaluations.
"""

from __future__ import annotations

import sys
from pathlib import Path
from types import ModuleType
from typing import Any, Callable

from ..hosts import Diagnosis, definitions, read_sweep, wrap

__all__ = ["examine", "pipeline"]

PLACE = "at the top level of the config"

# Each module of WarpRec that the adapter touches, with what it needs there.
_NEEDED = {
    "common/initialize.py": ["initialize_datasets"],
    "data/dataset.py": ["Dataset.__init__"],
    "data/entities/multimodal.py": ["MultiModalFeatures.get"],
    "evaluation/evaluator.py": ["Evaluator.evaluate"],
    "pipelines/common.py": ["prepare_datasets"],
    "pipelines/eval.py": ["_load_or_build_model"],
    "utils/config/common.py": ["read_configuration_file", "warn_unknown_keys"],
}


def pipeline(module: ModuleType) -> None:
    """`design_pipeline` and its like: read the line, which WarpRec's own reading of the config leaves out."""
    name = f"{module.__name__.rpartition('.')[2]}_pipeline"
    if hasattr(module, name):
        wrap(module, name, _read_line)


def examine(checkout: Path) -> Diagnosis | None:
    """Whether the hooks fit the WarpRec in `checkout`, or None if it holds no WarpRec."""
    folders = [each for each in (checkout / "warprec", checkout) if (each / "pipelines" / "design.py").is_file()]
    if not folders:
        return None
    if sys.version_info < (3, 12):
        return Diagnosis(
            "WarpRec", ["WarpRec needs Python 3.12 or newer. Install and run mmimpute in its environment."]
        )
    problems = [
        f"warprec/{file} has no {name}. Use a version of WarpRec that mmimpute's docs list."
        for file, names in _NEEDED.items()
        for name in names
        if name not in definitions(folders[0] / file)
    ]
    return Diagnosis("WarpRec", problems)


def _read_line(original: Callable[[str], None], path: str) -> None:
    import yaml

    try:
        config: Any = yaml.safe_load(Path(path).read_text("utf-8"))
    except (OSError, ValueError, yaml.YAMLError):  # WarpRec is about to say so itself.
        config = None
    folder = Path(path).absolute().parent
    sweep = read_sweep(config, config, PLACE, [folder])
    if not sweep:
        return original(path)

    from .sweep import run_sweep

    return run_sweep(original, path, config, sweep)
