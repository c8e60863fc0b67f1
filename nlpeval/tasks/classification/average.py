"""Several GLUE or SuperGLUE tasks at once, with the official average."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from nlpeval.analysis.averages import mean_of_metrics, mean_of_sets
from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.core.evaluation import Documents, Sets, System
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import InputError, Notice, warning
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Request
from nlpeval.tasks.classification.all_examples import exported_tasks
from nlpeval.tasks.classification.all_files import (
    FilesByVariant,
    gold_files,
    only_file,
    prediction_files,
)
from nlpeval.tasks.classification.arguments import GOLD, PREDICTIONS
from nlpeval.tasks.classification.checks import joined_flags
from nlpeval.tasks.classification.evaluation import BenchmarkEvaluation
from nlpeval.tasks.classification.features import GOLD_LABEL, PREDICTED_LABEL
from nlpeval.tasks.classification.parts import Parts, evaluate_part
from nlpeval.tasks.classification.variants import Variant, variants
from nlpeval.tasks.common.clusters import DOCUMENTS, FEWEST, count_of, own_documents
from nlpeval.tasks.common.sets import score_sets, scored
from nlpeval.utils.arrays import Floats, Ints
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import listed

_LARGEST_ERROR = 5  # Of a predicted number: STS-B's scores run from 0 to 5.


def evaluate_all(request: Request, cache: Cache) -> BenchmarkEvaluation:
    """Without systems, the gold data is our own table of examples."""
    if request.systems:
        return _of_files(request, cache)
    tables = exported_tasks(request)
    parts = {
        variant: evaluate_part(variant, request, cache, gold=table, predictions={}, scored=tables)
        for variant, table in tables.items()
    }
    first, *_ = all_extras = [part.extras for part in parts.values()]
    added = {
        name: [cell for extras in all_extras for cell in extras[name]]
        for name in first
        if all(name in extras for extras in all_extras)
    }
    evaluation = _together(parts, [], [each for part in parts.values() for each in part.readings])
    return replace(evaluation, describe=partial(with_columns, {}, added), extras=added)


def _of_files(request: Request, cache: Cache) -> BenchmarkEvaluation:
    gold, notices = gold_files(request.files_in(GOLD))
    predicted = {}
    for system in request.systems:
        predicted[system.name], unplaced = prediction_files(system.files_in(PREDICTIONS))
        notices += unplaced
    all_files = (gold, *predicted.values())
    shared = [
        variant for variant in variants().values() if all(variant in files for files in all_files)
    ]
    if not shared:
        raise InputError(
            "No task has both gold data and predictions. Name each file or its folder after its "
            "task, as in CoLA.tsv or CoLA/dev.tsv."
        )
    parts = {
        variant: evaluate_part(
            variant,
            request,
            cache,
            gold=only_file(variant, gold),
            predictions={name: only_file(variant, files) for name, files in predicted.items()},
            scored=shared,
        )
        for variant in shared
    }
    if unpaired := _unpaired(gold, predicted, shared):
        message = f"Not scored, for lack of gold data or of predictions: {'; '.join(unpaired)}."
        notices.append(warning("unpaired-tasks", message))
    readings = [reading for part in parts.values() for reading in part.readings]
    readings.sort(key=lambda each: [None, *predicted].index(each.system))
    return _together(parts, notices, readings)


def _together(
    parts: Parts, notices: Sequence[Notice], readings: Sequence[FileReading]
) -> BenchmarkEvaluation:
    parts = {variant: scored(part) for variant, part in parts.items()}
    shared = list(parts)
    benchmark = max(
        ("GLUE", "SuperGLUE"), key=lambda name: sum(name in each.benchmarks for each in shared)
    )
    tasks = _tasks(parts, benchmark)
    title, average_notice = _extent(shared, benchmark)
    inputs = [text for part in parts.values() for text in part.inputs]
    labels = [
        cell
        for part in parts.values()
        for cell in part.texts.get(GOLD_LABEL) or part.texts["answers"]
    ]
    return BenchmarkEvaluation(
        parts=parts,
        task=benchmark.lower(),
        unit="example",
        ids=[f"{variant.name}/{name}" for variant, part in parts.items() for name in part.ids],
        inputs=inputs,
        texts={"text": inputs, GOLD_LABEL: labels},
        documents=_documents(parts),
        sets=tasks if len(parts) > 1 else None,
        systems=[_system(name, parts, tasks, title) for name in parts[shared[0]].system_names],
        notices=[average_notice, *(n for part in parts.values() for n in part.notices), *notices],
        readings=readings,
    )


def _documents(parts: Parts) -> Documents | None:
    """Those that each task resamples when it is scored alone."""
    names: list[Hashable] = []
    units = set()
    for variant, part in parts.items():
        documents = own_documents(part, DOCUMENTS)
        if documents and count_of(documents) >= FEWEST:
            names += ((variant.name, name) for name in documents.names)
            units.add(documents.unit)
        else:
            names += [None] * len(part)
    return Documents(units.pop() if len(units) == 1 else "document", names) if units else None


def _unpaired(
    gold: FilesByVariant, predicted: Mapping[str, FilesByVariant], shared: Sequence[Variant]
) -> list[str]:
    """Each task that only some have files for, and who has none."""
    told = []
    for variant in variants().values():
        lacking = [name for name, files in predicted.items() if variant not in files]
        if variant in shared or (variant not in gold and len(lacking) == len(predicted)):
            continue
        whose = f" from {listed(lacking)}" if len(lacking) < len(predicted) else ""
        what = f"predictions{whose}" if variant in gold else "gold data"
        told.append(f"{variant.title} has no {what}")
    return told


def _averaged(candidates: Iterable[Variant], benchmark: str) -> dict[str, list[Variant]]:
    """By their place in the average. MNLI's two sets have one."""
    by_task: dict[str, list[Variant]] = {}
    for variant in candidates:
        if variant.averaged_as and benchmark in variant.benchmarks:
            by_task.setdefault(variant.averaged_as, []).append(variant)
    return by_task


def _tasks(parts: Parts, benchmark: str) -> Sets:
    """Return the tasks as test sets, with their weights in the official average."""
    averaged = _averaged(parts, benchmark).values()
    weights = {variant: 1 / len(sets) for sets in averaged for variant in sets}
    return Sets(
        feature="task",
        names=[variant.name for variant in parts],
        of_row=np.repeat(np.arange(len(parts)), list(map(len, parts.values()))),
        weights=[weights.get(variant, 0) for variant in parts],
        weighting="Each task counts equally in the mean, however many test sets it has.",
        have_own_metrics=True,
    )


def _extent(shared: Sequence[Variant], benchmark: str) -> tuple[str, Notice]:
    """The average's title, and what it is over. Fewer tasks are a choice; half of one is a slip."""
    given, official = _averaged(shared, benchmark), _averaged(variants().values(), benchmark)
    absent = [task for task in official if task not in given]
    halves = [each.title for task in given for each in official[task] if each not in shared]
    title = f"{benchmark} average"
    message = f"The {title} is over {listed(given, 20) or 'no task'}."
    if absent or halves:
        message += f" The official one also has {listed([*absent, *halves], 20)}."
    if absent:
        title += f" of {len(given)} of {len(official)} tasks"
    elif halves:
        title += f" without {listed(halves)}"
    return title, warning("average", message) if halves else Notice("average", message)


def _system(name: str, parts: Parts, tasks: Sets, title: str) -> System:
    systems = {variant: part.system(name) for variant, part in parts.items()}
    shown = [cell for system in systems.values() for cell in system.outputs[PREDICTED_LABEL]]
    rightness = [
        _rightness(system.measures[variant.row_metric]) for variant, system in systems.items()
    ]
    return System(
        name=name,
        score=partial(_score, systems, tasks, title),
        outputs={PREDICTED_LABEL: shown},
        row_measure=mean_of("Rightness", np.concatenate(rightness)),
        check=partial(joined_flags, list(systems.values()), list(map(len, parts.values()))),
    )


def _score(
    systems: Mapping[Variant, System], tasks: Sets, title: str, rows: Ints
) -> dict[str, Measure]:
    """Score any rows: each task's metrics, and the average of the tasks that are among them."""

    def score_task(of_task: Ints) -> dict[str, Measure]:
        place = tasks.of_row[rows[of_task[0]]]
        variant, start = list(systems)[place], np.searchsorted(tasks.of_row, place)
        measures = systems[variant].measures_on(rows[of_task] - start)
        official = {
            f"{variant.name}/{key}": measures[key].with_display(
                title=f"{variant.title} {measures[key].title}", notices=()
            )
            for key in variant.metrics
        }
        if not tasks.weight(variant.name):
            return official
        return {"average": mean_of_metrics(title, list(official.values())), **official}

    among = tasks.take(rows)
    return {key: mean_of_sets(each, among) for key, each in score_sets(score_task, among).items()}


def _rightness(row_measure: Measure) -> Floats:
    """From 0 to 1, so that rows of different tasks can be sorted together."""
    if row_measure.higher_is_better:
        return row_measure.each() / 100
    return 1 - row_measure.each() / _LARGEST_ERROR
