"""What a method is: a function from a `Task` and its own parameters to the missing rows.

It returns an array of shape (missing items, width). To save memory, it may instead yield `Blocks`.
"""

from __future__ import annotations

import inspect
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Callable, Collection, Iterator, Mapping, Sequence, Tuple

import numpy as np

from ..errors import ImputationError
from ..parameters import Parameter
from ..randomness import remember_random_state
from .task import Task

# Pairs of a slice of columns and the missing rows' values in those columns. Each column comes once.
Blocks = Iterator[Tuple[slice, np.ndarray]]
Parameters = Mapping[str, Parameter]


@dataclass(frozen=True)
class Method:
    """A function with all that the rest of mmimpute knows about it. `declare` makes one.

    Attributes
    ----------
    name : str
    function : callable
    parameters : mapping of str to Parameter
        The keys that the method takes. Parsing, sweeps and the command line's help all follow from them.
    aliases : sequence of str
        Other spellings of the name, such as the paper's.
    uses_seed : bool
        Whether `task.seed` changes the result.
    warning : str
        What to tell whoever uses the method.
    check : callable, optional
        Takes the method's name and the modalities' names, and raises `ImputationError` if it cannot run on them.
    adjust : callable, optional
        Takes `parameters` and the values given, and returns the parameters that apply with those values.
    trains : bool
        Whether the method trains a network. `evaluate` runs such methods only when it is asked to.
    takes_many_hops : bool
        Whether `hops` may be a list, each block then having a first axis for it. A grid over `hops` is then one run.
    modalities_at_once : bool
        Whether the method mostly keeps to one thread, so that several modalities are best filled at once.
    """

    name: str
    function: Callable[..., Any]
    parameters: Parameters
    aliases: Sequence[str] = ()
    uses_seed: bool = True
    warning: str = ""
    check: Callable[[str, Collection[str]], None] | None = None
    adjust: Callable[[Parameters, Mapping[str, Any]], Parameters] | None = None
    trains: bool = False
    takes_many_hops: bool = False
    modalities_at_once: bool = False

    def __call__(self, task: Task, **given: Any) -> np.ndarray:
        """The missing rows, of shape (missing items, width). This is how one method builds on another."""
        defaults = {name: parameter.default for name, parameter in self.parameters_given(given).items()}
        rows = np.empty((int(task.missing.sum()), task.modality.width), np.float32)
        for columns, values in self.blocks(task, {**defaults, **given}):
            rows[:, columns] = values
        return rows

    def parameters_given(self, values: Mapping[str, Any]) -> Parameters:
        """The parameters that apply, and their defaults, once some have these `values`."""
        return self.adjust(self.parameters, values) if self.adjust else self.parameters

    def blocks(self, task: Task, parameters: Mapping[str, Any], leading: tuple[int, ...] = ()) -> Blocks:
        """Run the method, and check all that it gives. Each block has the `leading` axes before its rows."""
        width, n_missing = task.modality.width, int(task.missing.sum())
        times_filled = np.zeros(width, int)
        with ExitStack() as at_the_end:
            if self.uses_seed:
                at_the_end.callback(remember_random_state())
            answer = self.function(task, **parameters)
            for block in answer if isinstance(answer, Iterator) else [(slice(None), answer)]:
                if not (isinstance(block, tuple) and len(block) == 2 and isinstance(block[0], slice)):
                    raise self._fault(task, f"yielded a {type(block).__name__}", "Yield (slice of columns, values).")
                columns, values = block
                times_filled[columns] += 1
                yield columns, self._checked(task, values, (*leading, n_missing, len(times_filled[columns])))
        if (times_filled != 1).any():
            wrong = np.count_nonzero(times_filled != 1)
            raise self._fault(task, f"skipped or repeated {wrong:,} of {width:,} columns", "Yield each column once.")

    def _checked(self, task: Task, answer: Any, shape: tuple[int, ...]) -> np.ndarray:
        advice = f"It must give the missing rows as a dense array of shape {shape}."
        values = np.asarray(answer.detach().cpu() if hasattr(answer, "detach") else answer)
        if values.dtype.kind not in "fiub":
            raise self._fault(task, f"gave a {type(answer).__name__} that is not an array of numbers", advice)
        if values.shape != shape:
            raise self._fault(task, f"gave shape {values.shape}", advice)
        if np.ma.is_masked(answer) or not np.isfinite(values).all():
            raise self._fault(
                task,
                "gave NaN or infinity",
                "It must give finite numbers, although the missing rows of task.features are NaN. "
                "If the features are too large for float32 arithmetic, scale them down.",
            )
        return values

    def _fault(self, task: Task, what: str, advice: str) -> ImputationError:
        return ImputationError(f"The method {self.name} {what} for '{task.name}'. {advice}")


def declare(parameters: Mapping[str, Parameter] = {}, **properties: Any) -> Callable[[Callable[..., Any]], Method]:
    """A decorator that gives a method's parameters their ranges and help. An undecorated function is a method too.

    Parameters
    ----------
    parameters : mapping of str to Parameter
        Any other parameter of the function takes values like its default.
    **properties
        Further attributes of `Method`, such as `warning`.

    Examples
    --------
    >>> @declare({"copies": Parameter.whole(2, "how many times the mean", 1, 10)})
    ... def scaled(task, copies):
    ...     return np.tile(copies * np.nanmean(task.features, axis=0), (task.missing.sum(), 1))
    >>> scaled.parameters["copies"].read("copies", "1..3")
    [1, 2, 3]
    """

    def as_method(function: Callable[..., Any]) -> Method:
        name = getattr(function, "__name__", type(function).__name__)
        undeclared = {key: each for key, each in _own_parameters(function, name).items() if key not in parameters}
        return Method(name, function, {**parameters, **undeclared}, **properties)

    return as_method


def _own_parameters(function: Callable[..., Any], name: str) -> dict[str, Parameter]:
    """The function's named parameters after the first, which takes the task."""
    try:
        signature = inspect.signature(function)
        signature.bind_partial("the task")
    except (TypeError, ValueError) as error:
        raise ImputationError(f"{name} cannot be a method. Define it as `def {name}(task, weight=0.5)`.") from error
    later = list(signature.parameters.values())[1:]
    named = [each for each in later if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    return {each.name: Parameter.like(each.default) for each in named}
