"""Several GLUE or SuperGLUE tasks at once, with the official average."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from nlpeval.metrics.measure import Measure
from nlpeval.readers.glue import Task, squeezed, task_named, tasks
from nlpeval.readers.load import Data, as_source
from nlpeval.readers.source import Source, system_names
from nlpeval.results import Floats, InputError, Notice
from nlpeval.tasks import glue
from nlpeval.tasks.evaluation import Evaluation, System
from nlpeval.wording import listed

_NOT_DEV = ("train", "test", "license", "readme", "ids", "original", "msr")


def _task_of(source: Source) -> Task | None:
    """From the file's name, or else its folder's: `MNLI-m.tsv`, `MNLI/dev_matched.tsv`."""
    stem, folder = source.path.name.split(".")[0], source.path.parent.name
    if squeezed(folder) == "mnli" and "mismatched" in stem:
        return tasks()["mnli-mm"]
    return task_named(stem) or task_named(folder)


def _by_task(sources: Sequence[Source], gold: bool) -> dict[str, Source]:
    found: dict[str, Source] = {}
    for source in sources:
        task = _task_of(source)
        if task is None or (gold and any(word in source.path.name.lower() for word in _NOT_DEV)):
            continue
        if (other := found.setdefault(task.name, source)) is not source:
            raise InputError(f"{other.name} and {source.name} are both for {task.title}. Keep one.")
    return found


def _files(data: Data | None) -> list[Source]:
    given = data if isinstance(data, list | tuple) else [data]
    sources = [source for own in given if (source := as_source(own))]
    if len(sources) < len(given):
        raise InputError(
            "For all tasks at once, give the gold data and the predictions as folders, zips or files."
        )
    return sources


def evaluate_all(gold: Data, predicted: Data | None) -> Evaluation:
    """Each zip or folder of predictions is a system, and so are all loose files together."""
    golds = _by_task([member for source in _files(gold) for member in source.members()], gold=True)
    predictions = _files(predicted)
    opened = {source: source.members() for source in predictions}
    packs = [source for source, members in opened.items() if members != [source]]
    files = dict(
        zip(system_names([p.path for p in packs]), (opened[p] for p in packs), strict=True)
    )
    if loose := [source for source in predictions if source not in packs]:
        files["predictions"] = loose
    systems = {name: _by_task(own, gold=False) for name, own in files.items()}
    shared = [
        t for n, t in tasks().items() if n in golds and all(n in own for own in systems.values())
    ]
    if not shared or not systems:
        raise InputError(
            "No task has both gold data and predictions. Name each file or its folder after its "
            "task, as in CoLA.tsv or CoLA/dev.tsv."
        )
    parts = {
        task.name: glue.evaluate(
            task, golds[task.name], {n: own[task.name] for n, own in systems.items()}
        )
        for task in shared
    }
    benchmark = max(("GLUE", "SuperGLUE"), key=lambda b: sum(b in t.benchmarks for t in shared))
    weights, notice = _weights(shared, benchmark)
    notices = [notice, *(n for part in parts.values() for n in part.all_notices())]
    if unpaired := sorted({n for own in (golds, *systems.values()) for n in own} - parts.keys()):
        message = f"Not scored, for lack of gold data or of predictions: {listed(unpaired, 20)}."
        notices.append(Notice("unpaired-tasks", message))
    ids = [f"{name}/{own}" for name, part in parts.items() for own in part.ids]
    inputs = [text for part in parts.values() for text in part.inputs]
    combined = [_system(name, parts, weights, benchmark) for name in systems]
    return Evaluation(
        benchmark.lower(), "example", ids, {"text": inputs}, inputs, combined, dict, notices
    )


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
    size, start = sum(map(len, parts.values())), 0
    measures: dict[str, Measure] = {}
    for task_name, part in parts.items():
        task = tasks()[task_name]
        for key in task.metrics:
            own = part.system(name).measures[key]
            stats = np.pad(own.stats, ((start, size - start - len(part)), (0, 0)))
            measures[f"{task_name}/{key}"] = replace(
                own, title=f"{task.title} {own.title}", stats=stats
            )
        start += len(part)
    average = (
        {"average": _average(benchmark, [measures[k] for k in weights], list(weights.values()))}
        if weights
        else {}
    )
    shown = [str(own) for part in parts.values() for own in part.system(name).outputs["prediction"]]
    return System(name, average | measures, {"prediction": shown})


def _average(benchmark: str, measures: Sequence[Measure], weights: Sequence[float]) -> Measure:
    """The tasks' statistics side by side, so that the average is resampled like any score."""
    cuts = np.cumsum([measure.stats.shape[1] for measure in measures])[:-1]

    def pool(rows: Floats, stats: Floats) -> Floats:
        blocks = zip(measures, np.split(stats, cuts, axis=1), strict=True)
        return np.hstack([measure.pool(rows, block) for measure, block in blocks])

    def finish(totals: Floats) -> Floats:
        blocks = zip(measures, np.split(totals, cuts, axis=-1), strict=True)
        return np.stack([measure.finish(block) for measure, block in blocks], -1) @ np.array(
            weights
        )

    stats = np.hstack([measure.stats for measure in measures])
    return Measure(
        f"{benchmark} average", stats, finish, pool=pool, reason="a task's score is undefined"
    )
