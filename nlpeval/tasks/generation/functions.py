"""Python functions as metrics. Each is called once, and the request holds the scores that it gave.

So a saved result opens with the same numbers, and without running anybody's code.
"""

import inspect
import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.task import Task
from nlpeval.inputs.dataset import Dataset
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.tasks.arguments import keywords_for_call, request_for
from nlpeval.tasks.common.companions import with_labelled
from nlpeval.tasks.generation.arguments import CANDIDATES, SCORES
from nlpeval.tasks.generation.reading import candidates_of, read_segments
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import counted, quoted

Outcome = TypeVar("Outcome")
Function = Callable[..., Any]
_Metric = str | Function | Mapping[str, Function]
Metrics = _Metric | Sequence[_Metric]
_BY_PLACE = ("candidate", "reference", "source")


def run_with_functions(
    task: Task[Outcome], *, metrics: Metrics | None, **arguments: Any
) -> Outcome:
    """As `run_with`, where a metric may be a function, or a dict of functions by name."""
    named = _named(TEXT_METRICS.default if metrics is None else metrics)
    cache = Cache()
    request = request_for(task, {**arguments, "metrics": [word for word, _ in named]}, cache)
    functions = [(word.partition(":")[0], function) for word, function in named if function]
    with keywords_for_call(request, arguments):
        if functions and not task.missing(request):
            segments = read_segments(request, cache)
            files = [_file_of(name, function, segments) for name, function in functions]
            request = with_labelled(request, SCORES, files, CANDIDATES)
        return task.run(request, cache)


def _named(metrics: Metrics) -> list[tuple[str, Function | None]]:
    if isinstance(metrics, str):
        return [(metrics, None)]
    if isinstance(metrics, Mapping):
        return list(metrics.items())
    if callable(metrics):
        function = metrics.func if isinstance(metrics, partial) else metrics
        return [(getattr(function, "__name__", type(function).__name__).strip("<>"), metrics)]
    named = [pair for metric in metrics for pair in _named(metric)]
    names = [word.lower() for word, function in named if function]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(
            f"Two functions are named {quoted(repeated[0])}. Give them in a dict by name."
        )
    return named


def _file_of(name: str, function: Function, segments: Dataset) -> File:
    """Return the scores as `comet-score` writes them, each system's in the order of its file."""
    by_system = {}
    for system, texts in zip(segments.systems, candidates_of(segments), strict=True):
        scores = zip(texts, _call(name, function, texts, segments), segments.ids, strict=True)
        rows = [{"mt": text, "score": _number(score, name, at)} for text, score, at in scores]
        if len(rows) == len(system.file):
            rows = [
                rows[row] for row in sorted(range(len(rows)), key=system.table.lines.__getitem__)
            ]
        by_system[system.given_name] = rows
    return File(f"{name}.json", json.dumps(by_system).encode(), label=name)


def _call(name: str, function: Function, candidates: list[str], segments: Dataset) -> list[Any]:
    """Once for each segment; or once for all, if it has a parameter named `candidates`."""
    references = list(map(list, segments.gold)) or None
    columns: dict[str, Sequence[object] | None] = {
        "candidate": candidates,
        "candidates": candidates,
        "reference": references and [first for first, *_ in references],
        "references": references,
        "source": segments.inputs.get("source"),
        "sources": segments.inputs.get("source"),
    }
    wanted = _wanted(function, columns)
    for parameter, text in wanted.items():
        if columns.get(text) is None:
            raise InputError(
                f"There is nothing to pass to {name} as {quoted(parameter.name)}. A metric takes "
                "candidate and, where the data has them, reference or references, and source."
            )

    def on(values: Iterable[object]) -> Any:
        pairs = list(zip(wanted, values, strict=True))
        by_place = (value for each, value in pairs if each.kind is each.POSITIONAL_ONLY)
        by_name = {
            each.name: value for each, value in pairs if each.kind is not each.POSITIONAL_ONLY
        }
        return function(*by_place, **by_name)

    given = [list(columns[text] or ()) for text in wanted.values()]
    if "candidates" not in wanted.values():
        return [on(column[row] for column in given) for row in range(len(candidates))]
    returned = on(given)
    scores = list(returned) if isinstance(returned, Iterable) else [returned]
    if len(scores) != len(candidates):
        raise InputError(
            f"{name} gave {counted(len(scores), 'score')} for {len(candidates):,} segments. "
            "Return one for each."
        )
    return scores


def _wanted(function: Function, known: Mapping[str, object]) -> dict[inspect.Parameter, str]:
    """The text for each parameter that needs one: by its name, or else by its place."""
    wanted = {}
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        is_open = each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        is_required = each.default is each.empty and not is_open
        # Without its default and its annotation, which need not be hashable.
        bare = inspect.Parameter(each.name, each.kind)
        if each.name in known and (is_required or known[each.name] is not None):
            wanted[bare] = each.name
        elif is_required:
            wanted[bare] = _BY_PLACE[place] if place < len(_BY_PLACE) else each.name
    return wanted


def _number(value: Any, name: str, segment: str) -> float:
    try:
        number = math.nan if isinstance(value, str) else float(value)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(
            f"{name} gave {quoted(repr(value))} for segment {segment}. Return a number, or True "
            "or False."
        )
    return number
