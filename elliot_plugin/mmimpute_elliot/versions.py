"""Which versions of Elliot the plugin fits, told from a checkout's source for `mmimpute doctor`."""

from __future__ import annotations

from pathlib import Path

from mmimpute_adapters.hosts import Diagnosis, definitions

NEXT_VERSION = (
    "this is Elliot's next version, which cannot load multimodal features yet, so there is nothing to impute. "
    "Remove the imputation line, or use Elliot 0.3.1, one of its multimodal forks, or WarpRec."
)

# Each module of Elliot that the plugin touches, with what it needs there.
_NEEDED = {
    "namespace/namespace_model.py": ["NameSpaceModel.fill_base", "NameSpaceModel.fill_model"],
    "dataset/dataset.py": ["DataSetLoader.generate_dataobjects"],
    "dataset/modular_loaders/loader_coordinator_mixin.py": ["LoaderCoordinator.coordinate_information"],
    "hyperoptimization/model_coordinator.py": ["ModelCoordinator.single", "ModelCoordinator.objective"],
    "result_handler/result_handler.py": ["ResultHandler.save_best_statistical_results"],
}


def examine(checkout: Path) -> Diagnosis | None:
    """Whether the hooks fit the Elliot in `checkout`, or None if it holds no Elliot."""
    package = next((each for each in (checkout / "elliot", checkout) if (each / "namespace").is_dir()), None)
    if package is None or not (package / "run.py").is_file():
        return None
    found = {file: definitions(package / file) for file in _NEEDED}
    if "ConfigContext" in found["namespace/namespace_model.py"]:
        return Diagnosis("Elliot", [NEXT_VERSION])
    problems = [
        f"elliot/{file} has no {name}. Use Elliot 0.3.1 or a fork of it, or train on a copy made by `mmimpute impute`."
        for file, names in _NEEDED.items()
        for name in names
        if name not in found[file]
    ]
    return Diagnosis("Elliot", problems)
