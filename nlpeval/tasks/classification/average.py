"""Several GLUE or SuperGLUE tasks at once, with the official average."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.measure import Measure
from nlpeval.core.results import Floats, InputError, Notice
from nlpeval.core.wording import listed
from nlpeval.formats.load import Data, as_source
from nlpeval.formats.source import Source, system_names
from nlpeval.tasks.classification import scoring as glue
from nlpeval.tasks.classification.reading import Task, squeezed, task_named, tasks

_NOT_DEV = ("train", "test", "license", "readme", "ids", "original", "msr")
_Files = dict[str, list[Source]]  # By task.


def evaluate_all(gold: Data, predicted: Data | None) -> Evaluation:
    """Each zip or folder of predictions is a system, and so are all loose files together."""
    members = (member for source in _sources(gold) for member in source.members())
    golds = _by_task(member for member in members if _may_be_dev(member))
    systems = _systems(_sources(predicted))
    shared = [
        task
        for task in tasks().values()
        if all(task.name in files for files in (golds, *systems.values()))
    ]
    if not shared or not systems:
        raise InputError(
            "No task has both gold data and predictions. Name each file or its folder after its "
            "task, as in CoLA.tsv or CoLA/dev.tsv."
        )
    parts = {
        task.name: glue.evaluate(
            task, _only(task, golds), {name: _only(task, own) for name, own in systems.items()}
        )
        for task in shared
    }
    benchmark = max(("GLUE", "SuperGLUE"), key=lambda b: sum(b in t.benchmarks for t in shared))
    weights, notice = _weights(shared, benchmark)
    notices = [notice, *_notices(parts, set(golds).union(*systems.values()))]
    ids = [f"{name}/{own}" for name, part in parts.items() for own in part.ids]
    inputs = [text for part in parts.values() for text in part.inputs]
    combined = [_system(name, parts, weights, benchmark) for name in systems]
    return Evaluation(
        benchmark.lower(), "example", ids, {"text": inputs}, inputs, combined, dict, notices
    )


def _sources(data: Data | None) -> list[Source]:
    given = data if isinstance(data, list | tuple) else [data]
    sources = [source for own in given if own is not None and (source := as_source(own))]
    if len(sources) < len(given):
        raise InputError(
            "For all tasks at once, give the gold data and the predictions as folders, zips or "
            "files."
        )
    return sources


def _may_be_dev(source: Source) -> bool:
    name = source.path.name.lower()
    # GLUE's download has the diagnostics twice: diagnostic-full.tsv is the one with labels.
    bare_diagnostics = name == "diagnostic.tsv" and source.path.parent.name == "diagnostic"
    return not bare_diagnostics and not any(word in name for word in _NOT_DEV)


def _systems(sources: Sequence[Source]) -> dict[str, _Files]:
    packs = {source: members for source in sources if (members := source.members()) != [source]}
    files = dict(zip(system_names([pack.path for pack in packs]), packs.values(), strict=True))
    if loose := [source for source in sources if source not in packs]:
        files["predictions"] = loose
    return {name: _by_task(own) for name, own in files.items()}


def _by_task(sources: Iterable[Source]) -> _Files:
    found: _Files = {}
    for source in sources:
        if task := _task_of(source):
            found.setdefault(task.name, []).append(source)
    return found


def _task_of(source: Source) -> Task | None:
    """From the file's name, or else its folder's: `MNLI-m.tsv`, `MNLI/dev_matched.tsv`."""
    stem, folder = source.path.name.split(".")[0], source.path.parent.name
    if squeezed(folder) == "mnli" and "mismatched" in stem:
        return tasks()["mnli-mm"]
    return task_named(stem) or task_named(folder)


def _only(task: Task, files: _Files) -> Source:
    first, *others = files[task.name]
    if others:
        raise InputError(f"{first.name} and {others[0].name} are both for {task.title}. Keep one.")
    return first


def _notices(parts: Mapping[str, Evaluation], seen: set[str]) -> Iterator[Notice]:
    for name, part in parts.items():
        for notice in part.all_notices():
            yield replace(notice, message=f"{tasks()[name].title}: {notice.message}")
    if unpaired := sorted(seen - parts.keys()):
        message = f"Not scored, for lack of gold data or of predictions: {listed(unpaired, 20)}."
        yield Notice("unpaired-tasks", message)


def _weights(shared: Sequence[Task], benchmark: str) -> tuple[dict[str, float], Notice]:
    """Metrics are averaged within a task, then tasks are; MNLI's two sets are one task."""
    groups: dict[str, list[str]] = {}
    for task in shared:
        if task.averaged_as and benchmark in task.benchmarks:
            groups.setdefault(task.averaged_as, []).extend(f"{task.name}/{m}" for m in task.metrics)
    official = {t.averaged_as: None for t in tasks().values() if benchmark in t.benchmarks}
    lacking = [name for name in official if name and name not in groups]
    message = f"The {benchmark} average is over {listed(groups, 20) or 'no task'}."
    message += f" The official one also has {listed(lacking, 20)}." if lacking else ""
    weights = {key: 1 / len(groups) / len(keys) for keys in groups.values() for key in keys}
    return weights, Notice("average", message)


def _system(
    name: str, parts: Mapping[str, Evaluation], weights: Mapping[str, float], benchmark: str
) -> System:
    """Each task's statistics are zero on the other tasks' rows."""
    size, start = sum(map(len, parts.values())), 0
    measures: dict[str, Measure] = {}
    for task_name, part in parts.items():
        task = tasks()[task_name]
        for key in task.metrics:
            own = part.system(name).measures[key]
            stats = np.pad(own.stats, ((start, size - start - len(part)), (0, 0)))
            title = f"{task.title} {own.title}"
            measures[f"{task_name}/{key}"] = replace(own, title=title, stats=stats, notices=())
        start += len(part)
    if weights:
        averaged = [measures[key] for key in weights]
        measures = {"average": _average(benchmark, averaged, list(weights.values())), **measures}
    shown = [str(own) for part in parts.values() for own in part.system(name).outputs["prediction"]]
    return System(name, measures, {"prediction": shown})


def _average(benchmark: str, measures: Sequence[Measure], weights: Sequence[float]) -> Measure:
    """The tasks' statistics side by side, so that the average is resampled like any score."""
    cuts = np.cumsum([measure.stats.shape[1] for measure in measures])[:-1]

    def pool(rows: Floats, stats: Floats) -> Floats:
        blocks = zip(measures, np.split(stats, cuts, axis=1), strict=True)
        return np.hstack([measure.pool(rows, block) for measure, block in blocks])

    def finish(totals: Floats) -> Floats:
        blocks = zip(measures, np.split(totals, cuts, axis=-1), strict=True)
        scores = [measure.finish(block) for measure, block in blocks]
        return np.asarray(np.average(scores, axis=0, weights=weights))

    stats = np.hstack([measure.stats for measure in measures])
    return Measure(
        f"{benchmark} average", stats, finish, pool=pool, reason="a task's score is undefined"
    )
