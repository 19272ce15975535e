"""Imputation as the outermost axis of MMRec's own grid search. `patches` calls this as each point goes by."""

from __future__ import annotations

import logging
import os
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Callable, Iterator, Sequence

from mmimpute import ImputationError, Settings
from mmimpute.toolkit import Action, parse, remember_random_state
from mmimpute_adapters.hosts import KEY, Run, moved, wrapped
from mmimpute_adapters.results import slug

from . import masks
from .changes import change, undo_changes
from .dropping import refuse_inputs, reload_loader
from .evaluations import Evaluations
from .overlay import Overlay
from .paths import Paths
from .source import Source

# Where MMRec and its forks save recommendations and weights.
_OUTPUT_KEYS = ("recommend_topk", "checkpoint_dir")


class Grid:
    """One config's sweep. `finds_by_name` says that the fork finds its features by their file names."""

    def __init__(self, config: Any, sweep: Sequence[Settings], finds_by_name: bool) -> None:
        if config["end2end"]:
            raise ImputationError(
                "With end2end, the model reads raw images and text, which cannot be imputed. "
                "Turn it off, or set `imputation: none` for this model."
            )
        masks.check_sweep(sweep, config)
        # The config holds each setting as text, so that a script can still save it. All lambdas have one name.
        self._points: dict[str, Settings] = {}
        for number, settings in enumerate(sweep, 1):
            self._points[f"{settings} #{number}" if str(settings) in self._points else str(settings)] = settings
        config[KEY] = list(self._points)
        # Outermost, so that each setting is imputed once and its graph caches serve its other points.
        config["hyper_parameters"] = [KEY, *(key for key in config["hyper_parameters"] if key.lower() != KEY)]

        self._sweep, self._finds_by_name, self._results = sweep, finds_by_name, Path("log").resolve()
        self._runs: dict[str, Run] = {}
        self._source: Source | None = None
        self._overlay: Overlay | None = None
        # MMRec's training loader, and the split that it came with.
        self._loader: Any = None
        self._training: Any = None
        # The splits to train on, once a `drop` has made MMRec's own loaders unfit.
        self._splits: list[Any] = []
        self._busy = False

    def __deepcopy__(self, memo: object) -> Grid:
        """A copy of the config belongs to the same sweep."""
        return self

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """Some forks pickle the config into their checkpoints. There, the grid becomes None."""
        return type(None), ()

    def start_point(self, config: Any, loader: Any) -> Overlay:
        """Point `config` at an overlay with its current setting's features."""
        undo_changes(config)
        settings, source = self._current_setting(config), self._read(config, loader)
        overlay = self._overlay
        is_new = overlay is None or overlay.source is not source or overlay.settings != settings
        if overlay is None or is_new:
            self._remove_overlay()
            overlay = self._overlay = Overlay(source, settings, self._run(config), config)
        change(config, overlay.config_values)
        if is_new and (settings.action is Action.DROP or self._splits):
            self._splits = type(loader.dataset)(config).split()
            reload_loader(loader, self._splits[0])
        if len(self._sweep) > 1:
            folders = {key: os.path.join(config[key], slug(settings), "") for key in _OUTPUT_KEYS if config[key]}
            change(config, folders)
        return overlay

    def build(self, model: Any, config: Any, loader: Any, construct: Callable[[], None]) -> None:
        """Run the constructor of `model` on the overlay."""
        if self._busy:  # This is the constructor of a parent class, or of a model inside the model.
            return construct()
        # A script of the user's own may not have called `pretrain_setup`.
        overlay = self.start_point(config, loader)
        restore_random_state = remember_random_state(uses_gpu=str(config["device"]).startswith("cuda"))
        attributes = dict(vars(model))

        def attempt() -> None:
            restore_random_state()
            model.__dict__ = dict(attributes)
            construct()

        with self._working_on(overlay):
            overlay.build(attempt)
        overlay.check(model)
        if any(settings.action is Action.DROP for settings in self._sweep):
            refuse_inputs(overlay.source)

    @contextmanager
    def loading_features(self) -> Iterator[None]:
        with ExitStack() as stack:
            if self._overlay:
                stack.enter_context(self._overlay.inputs.ignoring_listings())
            yield

    def fit(self, trainer: Any, loaders: Sequence[Any], train: Callable[[], Any]) -> Any:
        """Call `train`, and record its scores. `loaders` are those for validation and testing."""
        if self._busy:
            return train()
        config, overlay = trainer.config, self._overlay
        if overlay is None:
            moved("MMRec", "call of GeneralRecommender.__init__ before training")
        for loader, split in zip(loaders, self._splits[1:]):
            if loader is not None and loader.dataset is not split:
                reload_loader(loader, split, training=self._splits[0])
        evaluations, unchecked = Evaluations(trainer), [trainer.model]

        def check_before_first_epoch(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
            # By now `pre_epoch_processing` has run too. Later, training itself may change the features.
            if unchecked:
                overlay.check(unchecked.pop())
            return original(*args, **kwargs)

        undo_changes(config, overlay.config_values)
        change(config, overlay.config_values)
        with ExitStack() as stack:
            stack.callback(undo_changes, config, overlay.config_values)
            stack.enter_context(self._working_on(overlay))
            stack.enter_context(_wrapping(trainer, "_train_epoch", check_before_first_epoch))
            stack.enter_context(_wrapping(getattr(trainer, "evaluator", None), "evaluate", evaluations.evaluate))
            outcome = train()

        hyper = {key: config[key] for key in config["hyper_parameters"] if key not in (KEY, "seed")}
        recorder = self._run(config).recorder(overlay.settings, _training_seed(config))
        valid, test = map(evaluations.scores, outcome[1:3])
        recorder.record(config["model"], hyper, config["valid_metric"], valid, test)
        return outcome

    def close(self) -> None:
        self._remove_overlay()
        for run in self._runs.values():
            run.close()

    def _current_setting(self, config: Any) -> Settings:
        names = config[KEY] if isinstance(config[KEY], list) else [config[KEY]]
        is_ours = names and all(isinstance(name, str) and name in self._points for name in names)
        # A script may have set another line since.
        points = [self._points[name] for name in names] if is_ours else parse(config[KEY])
        if len(points) > 1:
            raise ImputationError("A sweep needs MMRec's grid in quick_start. Run that, or give one setting.")
        seed = _training_seed(config)
        return points[0] if seed is None else points[0].with_training_seed(seed)

    def _read(self, config: Any, loader: Any) -> Source:
        """The user's data set. It is read again only if the loader or the config's paths have changed."""
        if loader is not self._loader:
            self._loader, self._training, self._source, self._splits = loader, loader.dataset, None, []
        paths = Paths.of(config, self._training, self._finds_by_name)
        if self._source is None or self._source.paths != paths:
            self._source = Source(paths, self._training, config)
            for settings in self._sweep:
                settings.check(self._source.features)
        return self._source

    def _run(self, config: Any) -> Run:
        name = config["dataset"]
        if name not in self._runs:
            self._runs[name] = Run(self._sweep, logging.getLogger(), self._results, name, config["model"])
        return self._runs[name]

    @contextmanager
    def _working_on(self, overlay: Overlay) -> Iterator[None]:
        self._busy = True
        try:
            with overlay.inputs.naming_the_users_folder():
                yield
        finally:
            self._busy = False

    def _remove_overlay(self) -> None:
        if self._overlay:
            self._overlay.remove()
        self._overlay = None


def _training_seed(config: Any) -> int | None:
    """Outside MMRec's grid, the config still has its list of seeds."""
    seeds = config["seed"] if isinstance(config["seed"], list) else [config["seed"]]
    return seeds[0] if len(seeds) == 1 else None


@contextmanager
def _wrapping(instance: Any, name: str, wrapper: Callable[..., Any]) -> Iterator[None]:
    """Wrap a method of one object for a while, if the object has it."""
    if not hasattr(instance, name):
        yield
        return
    own = vars(instance).get(name)
    setattr(instance, name, wrapped(getattr(instance, name), wrapper))
    try:
        yield
    finally:
        delattr(instance, name)
        if own:
            setattr(instance, name, own)
