"""The process that the user starts: it runs WarpRec's pipeline once for each setting, each under its own name."""

from __future__ import annotations

import inspect
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Callable, Mapping, Sequence

import ray
import torch

from mmimpute import ImputationError, Settings
from mmimpute.toolkit import Action

from ..hosts import KEY, Run, require, stop, wrap
from ..results import digest, slug
from .filling import Filler, training_seeds
from .log import LOGGER

_NO_MMIMPUTE = "the Ray worker that prepares the data has no mmimpute. Install it on every node of the cluster."


@dataclass
class _Turn:
    """One setting's run of the pipeline."""

    settings: Settings
    run: Run
    folders: list[Path]  # where the files that the line names are sought
    paused: bool = False


# WarpRec's functions are given nothing by which to find the turn that they are part of.
_turns: list[_Turn] = []


def run_sweep(pipeline: Callable[[str], None], path: str, config: Mapping[str, Any], sweep: Sequence[Settings]) -> None:
    """Run `pipeline` on the `config` at `path`, once for each setting."""
    for place, wrapper in _HOOKS:
        package, owner, function = f"warprec.{place}".rsplit(".", 2)
        wrap(require("WarpRec", package, owner, function), function, wrapper)

    # The design pipeline needs no writer, but there is a results file all the same.
    writer = config["writer"] if isinstance(config.get("writer"), dict) else {}
    dataset = str(writer.get("dataset_name") or Path(path).stem)
    results = Path(str(writer.get("local_experiment_path") or "experiments"), dataset, KEY)
    # This run goes to Ray's workers, and each turn tells them its own setting.
    run = Run([], LOGGER, results, dataset)
    for settings in sweep:
        turn = _Turn(settings, run, [Path(path).absolute().parent, Path.cwd()])
        was_connected = ray.is_initialized()
        _turns.append(turn)
        try:
            pipeline(path)
        finally:
            _turns.pop()
        if turn.paused:
            break
        if ray.is_initialized() and not was_connected and settings is not sweep[-1]:
            # The next turn connects by itself, and refuses to do so twice.
            ray.shutdown()
    run.close()


def _hide_line(original: Callable[..., None], config: Any, schema: Any) -> None:
    """`warn_unknown_keys` would say that the line is ignored."""
    original({key: value for key, value in config.items() if str(key).lower() != KEY} if _turns else config, schema)


def _name_outputs(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """`read_configuration_file`: the data set's name decides where checkpoints, results and saved runs go."""
    config = original(*args, **kwargs)
    if not _turns:
        return config
    turn = _turns[-1]
    if not config.reader.multimodal:
        raise ImputationError("There are no features to impute. List them under reader.multimodal.")
    turn.settings.check(config.reader.multimodal)
    seeds = set(training_seeds(config).values())
    if len(seeds) > 1 and not isinstance(turn.settings.seed, int):
        raise ImputationError(
            "WarpRec's models share one data set, so 'seed: host' cannot follow several training seeds. "
            "Give all the models one optimization.properties.seed, and start one run for each seed."
        )
    turn.settings = turn.settings.with_training_seed(min(seeds, default=0))
    if hasattr(config, "writer") and turn.settings.action is not Action.NONE:
        config.writer.dataset_name += f"+{slug(turn.settings)}"
    return config


def _extend_fingerprint(original: Callable[[Any], str], config: Any) -> str:
    """`run_fingerprint` decides whether a saved run is resumed. An edited method or list of ids must not be."""
    if not _turns or _turns[-1].settings.action is Action.NONE:
        return original(config)
    settings, folders = _turns[-1].settings, _turns[-1].folders
    lists = [ids for _, ids in settings.missing if isinstance(ids, str)]
    files = [folder / Path(name).expanduser() for name in lists for folder in folders]
    module = inspect.getmodule(settings.implementation.function) if settings.implementation else None
    files.append(Path(getattr(module, "__file__", None) or ""))
    contents = [file.read_bytes() for file in files if file.is_file()]
    return digest(repr([original(config), settings.without("save").as_dict(), contents]), 64)


def _fill_here(original: Callable[..., Any], *, callback: Any, config: Any, **more: Any) -> Any:
    """`initialize_datasets`, where a pipeline needs no Ray. It hands the new data sets to the callback."""
    return original(callback=_filler(callback, config) if _turns else callback, config=config, **more)


def _fill_in_worker(original: Callable[[Any], Any], context: Any) -> Any:
    """`prepare_datasets` sends the callback to a Ray worker. One without mmimpute cannot unpickle ours, and stops."""
    if not _turns:
        return original(context)
    try:
        return original(replace(context, callback=_filler(context.callback, context.config)))
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None)
        if not isinstance(cause, ImputationError) and "No module named 'mmimpute" not in str(error):
            raise
        # Otherwise Ray repeats the error for each data set that was never fetched, and buries our message.
        os.environ["RAY_IGNORE_UNHANDLED_ERRORS"] = "1"
        stop(cause if isinstance(cause, ImputationError) else _NO_MMIMPUTE)


def _filler(callback: Any, config: Any) -> Filler:
    turn = _turns[-1]
    setting = turn.settings.as_dict()
    if "save" in setting:
        # A worker has a working directory of its own.
        setting["save"] = str(Path(setting["save"]).expanduser().absolute())
    return Filler(callback, config, setting, turn.folders, turn.run)


def _check_checkpoint(original: Callable[..., Any], *, dataset: Any, **more: Any) -> Any:
    """`_load_or_build_model` loads a checkpoint, which brings back the features that it was trained on."""
    if not _turns or _turns[-1].settings.action is Action.NONE:
        return original(dataset=dataset, **more)
    # The model shares the data set's tensors, and the checkpoint is loaded into them.
    filled = {name: dataset.multimodal.get(name).clone() for name in dataset.multimodal.names()}
    model = original(dataset=dataset, **more)
    for name in getattr(model, "modality_names", ()):
        if not torch.allclose(model.modality(name).cpu(), filled[name], atol=1e-4 * float(filled[name].abs().max())):
            raise ImputationError(
                f"The checkpoint of {model.name} holds other '{name}' features than {_turns[-1].settings} gives, and "
                "would be evaluated with its own. Use the imputation line that it was trained with."
            )
    return model


def _note_pause(original: Callable[..., Any], controller: Any, *args: Any) -> Any:
    """A paused pipeline returns as if it had finished, but the sweep must not go on."""
    if _turns and controller.pause_requested:
        _turns[-1].paused = True
    return original(controller, *args)


# WarpRec's modules import functions by name, so each is wrapped in the module that calls it.
_HOOKS: list[tuple[str, Callable[..., Any]]] = [
    ("utils.config.common.warn_unknown_keys", _hide_line),
    ("utils.config.config.read_configuration_file", _name_outputs),
    ("pipelines.common.run_fingerprint", _extend_fingerprint),
    ("pipelines.design.initialize_datasets", _fill_here),
    ("pipelines.eval.initialize_datasets", _fill_here),
    ("pipelines.estimate.initialize_datasets", _fill_here),
    ("pipelines.train.prepare_datasets", _fill_in_worker),
    ("pipelines.swarm.prepare_datasets", _fill_in_worker),
    ("pipelines.eval._load_or_build_model", _check_checkpoint),
    ("utils.pause.PauseController.__exit__", _note_pause),
]
