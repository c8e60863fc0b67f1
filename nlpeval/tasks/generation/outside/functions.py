"""Python functions as metrics.

Each function is called before scoring, and its scores are added to the request as a plain table for
each system. A saved result therefore opens with the same numbers and runs nobody's code.
"""

import inspect
import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.task import Task
from nlpeval.inputs.dataset import Dataset, SystemOutputs
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.tasks.arguments import keywords_for_call, request_for
from nlpeval.tasks.common.companions import with_labelled
from nlpeval.tasks.generation.arguments import CANDIDATES, SCORES
from nlpeval.tasks.generation.reading import read_segments
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import counted, quoted

Outcome = TypeVar("Outcome")
Function = Callable[..., Any]
_Metric = str | Function | Mapping[str, Function]
Metrics = _Metric | Sequence[_Metric]
_BY_POSITION = {0: "candidate", 1: "reference", 2: "source"}


def run_with_functions(
    task: Task[Outcome], *, metrics: Metrics | None, **arguments: Any
) -> Outcome:
    """Run a task on Python keywords. A metric may be a function, or a dict of functions by name."""
    named, cache = _named(TEXT_METRICS.default if metrics is None else metrics), Cache()
    request = request_for(task, {**arguments, "metrics": [key for key, _ in named]}, cache)
    functions = [(key.partition(":")[0], function) for key, function in named if function]
    with keywords_for_call(request, arguments):
        if functions and not task.missing(request):
            data = read_segments(request, cache)
            for name, function in functions:
                files = [_score_file(name, function, data, system) for system in data.systems]
                request = with_labelled(request, SCORES, files, CANDIDATES)
        return task.run(request, cache)


def _named(metrics: Metrics) -> list[tuple[str, Function | None]]:
    """Return each metric's key, with its function or `None` if it is only a name."""
    if isinstance(metrics, str):
        return [(metrics, None)]
    if isinstance(metrics, Mapping):
        return list(metrics.items())
    if callable(metrics):
        function = metrics.func if isinstance(metrics, partial) else metrics
        return [(getattr(function, "__name__", type(function).__name__).strip("<>"), metrics)]
    named = [pair for metric in metrics for pair in _named(metric)]
    names = [key.lower() for key, function in named if function]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"Two functions are named {quoted(repeated[0])}. Name them in a dict.")
    return named


def _score_file(name: str, function: Function, data: Dataset, system: SystemOutputs) -> File:
    """Return a table of one system's outputs and their scores, labelled `SYSTEM=METRIC`."""
    texts = [text or "" for text in system.outputs]
    scores = zip(texts, _call(name, function, texts, data), data.ids, strict=True)
    rows = [{"candidate": text, "score": _number(score, name, at)} for text, score, at in scores]
    if len(rows) == len(system.file):  # A table without a key follows the system's own file.
        rows = [rows[row] for row in sorted(range(len(rows)), key=system.table.lines.__getitem__)]
    label = f"{system.given_name}={name}"
    return File(f"{system.given_name}.{name}.json", json.dumps(rows).encode(), label=label)


def _call(name: str, function: Function, candidates: list[str], data: Dataset) -> list[Any]:
    """Call a function on each segment, or once on all if it has a parameter named `candidates`."""
    columns: dict[str, Sequence[object]] = {
        "candidate": candidates,
        "reference": [references[0] for references in data.gold],
        "references": list(map(list, data.gold)),
        "source": data.inputs.get("source", ()),
    }
    columns |= {"candidates": candidates, "sources": columns["source"]}
    signature = inspect.signature(function)
    arguments = _arguments(name, signature, columns)

    def call(values: Mapping[str, object]) -> Any:
        bound = signature.bind_partial()
        bound.arguments.update(values)
        return function(*bound.args, **bound.kwargs)

    if "candidates" not in arguments:
        rows = range(len(candidates))
        return [call({key: column[row] for key, column in arguments.items()}) for row in rows]
    returned = call(arguments)
    scores = list(returned) if isinstance(returned, Iterable) else [returned]
    if len(scores) != len(candidates):
        problem = f"{name} gave {counted(len(scores), 'score')} for {len(candidates):,} segments."
        raise InputError(f"{problem} Return one score for each segment.")
    return scores


def _arguments(
    name: str, signature: inspect.Signature, columns: Mapping[str, Sequence[object]]
) -> dict[str, list[object]]:
    """Choose a column for each parameter: by its name or, if it is required, by its position."""
    arguments = {}
    for position, (key, parameter) in enumerate(signature.parameters.items()):
        is_variadic = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        is_required = parameter.default is parameter.empty and not is_variadic
        column = _BY_POSITION.get(position, key) if is_required and key not in columns else key
        if columns.get(column):
            arguments[key] = list(columns[column])
        elif is_required:
            raise InputError(
                f"There is nothing to pass to {name} as {quoted(key)}. A metric function can have "
                "the parameter “candidate”. It can also have “reference”, “references” and "
                "“source”, but only if the data has those texts."
            )
    return arguments


def _number(value: Any, name: str, segment: str) -> float:
    """Return what a function gave as a finite number, or raise an `InputError`."""
    with suppress(TypeError, ValueError):
        if not isinstance(value, str) and math.isfinite(float(value)):
            return float(value)
    problem = f"{name} gave {quoted(repr(value))} for segment {segment}."
    raise InputError(f"{problem} Return a number, or True or False.")
