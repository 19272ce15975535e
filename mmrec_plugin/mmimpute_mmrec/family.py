"""What a checkout's source says about which member of MMRec's family it is, and whether the hooks fit."""

from __future__ import annotations

from pathlib import Path

from mmimpute_adapters.hosts import Diagnosis, definitions

_BASE = "common/abstract_recommender.py"
# What the plugin wraps or relies on. Forks rename the package `utils`.
_HOOK_POINTS = {
    "*/configurator.py": ["Config.__init__", "Config.__getitem__"],
    "*/dataloader.py": ["TrainDataLoader.pretrain_setup"],
    _BASE: ["GeneralRecommender.__init__", "AbstractRecommender.pre_epoch_processing"],
    "common/trainer.py": ["Trainer.fit"],
}
_WAY_ROUND = "Remove the line, and train on a copy made by `mmimpute impute`."


def finds_features_by_name(base: Path) -> bool:
    """Whether the file with `GeneralRecommender` loads each NAME_feat.npy, whatever `*_feature_file` keys say."""
    source = base.read_bytes()
    return b"_feat.npy" in source and b"_feature_file" not in source


def examine(checkout: Path) -> Diagnosis | None:
    """For `mmimpute doctor PATH`."""
    bases = [*checkout.glob(_BASE), *checkout.glob(f"src/{_BASE}"), *sorted(checkout.glob(f"*/{_BASE}"))]
    if not bases:
        return None
    base, root = bases[0], bases[0].parents[1]
    problems, notes = [], []
    for pattern, names in _HOOK_POINTS.items():
        defined = {name for path in root.glob(pattern) for name in definitions(path)}
        problems += [f"There is no {name} in {root / pattern}. {_WAY_ROUND}" for name in names if name not in defined]
    if not _mentions(root, "*/configurator.py", "final_config_dict"):
        problems.append(f"Its Config has no final_config_dict, from which the line is read. {_WAY_ROUND}")

    if finds_features_by_name(base):
        notes.append("Each NAME_feat.npy and NAME_feat.pt in the data set's folder is a modality.")
    elif not _mentions(root, _BASE, "_feature_file"):
        problems.append(
            "Its GeneralRecommender reads no feature file, so the line cannot reach the models. Fill the arrays "
            "with mmimpute.impute in the script that hands them over."
        )
    if _mentions(root, "models/*.py", "missing_modal"):
        notes.append("While missing_modal is on, the items in its mask file are imputed. `drop` is refused.")
    if not _mentions(root, "*/topk_evaluator.py", "get_eval_items"):
        notes.append("Its evaluator is not MMRec's, so the results may lack the imputed and observed groups.")
    where = "" if root in (checkout, checkout / "src") else f", in its folder {root.name}"
    return Diagnosis(f"MMRec or a fork of it{where}", problems, notes)


def _mentions(root: Path, pattern: str, word: str) -> bool:
    return any(word.encode() in path.read_bytes() for path in root.glob(pattern))
