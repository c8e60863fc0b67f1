"""Several GLUE or SuperGLUE tasks at once, with the official average."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from nlpeval.core.arrays import Floats
from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import InputError, Notice, warning
from nlpeval.core.request import Cache, Request, SystemInputs
from nlpeval.core.wording import listed
from nlpeval.reporting.export import cell_text
from nlpeval.tasks.classification.all_files import gold_files, only_file, prediction_files
from nlpeval.tasks.classification.arguments import GOLD, PREDICTIONS
from nlpeval.tasks.classification.features import GOLD_LABEL, PREDICTED_LABEL
from nlpeval.tasks.classification.scoring import evaluate
from nlpeval.tasks.classification.variants import Variant, variants

Parts = Mapping[Variant, Evaluation]
_LARGEST_ERROR = 5  # Of a predicted number: STS-B's scores run from 0 to 5.


def evaluate_all(request: Request, cache: Cache) -> Evaluation:
    gold = gold_files(request.files_in(GOLD))
    predicted = {
        system.name: prediction_files(system.files_in(PREDICTIONS)) for system in request.systems
    }
    all_files = (gold, *predicted.values())
    shared = [
        variant for variant in variants().values() if all(variant in files for files in all_files)
    ]
    if not shared:
        raise InputError(
            "No task has both gold data and predictions. Name each file or its folder after its "
            "task, as in CoLA.tsv or CoLA/dev.tsv."
        )

    def part(variant: Variant) -> Evaluation:
        systems = tuple(
            SystemInputs(name=name).with_files(PREDICTIONS, only_file(variant, files))
            for name, files in predicted.items()
        )
        alone = Request(task=variant.name, systems=systems)
        return evaluate(variant, alone.with_files(GOLD, only_file(variant, gold)), cache)

    parts = {variant: part(variant) for variant in shared}
    benchmark = max(
        ("GLUE", "SuperGLUE"), key=lambda name: sum(name in each.benchmarks for each in shared)
    )
    weights, average_notice = _weights(shared, benchmark)
    unpaired = {variant.name for files in all_files for variant in files if variant not in parts}
    inputs = [text for part in parts.values() for text in part.inputs]
    labels = [
        cell
        for part in parts.values()
        for cell in part.texts.get(GOLD_LABEL) or part.texts["answers"]
    ]
    return Evaluation(
        task=benchmark.lower(),
        unit="example",
        ids=[f"{variant.name}/{name}" for variant, part in parts.items() for name in part.ids],
        inputs=inputs,
        texts={"text": inputs, GOLD_LABEL: labels},
        systems=[_system(name, parts, weights, benchmark) for name in predicted],
        notices=[average_notice, *_notices(parts, sorted(unpaired))],
    )


def _notices(parts: Parts, unpaired: Sequence[str]) -> Iterator[Notice]:
    for variant, part in parts.items():
        for notice in part.all_notices():
            # A task's settings can be given only where it is scored alone.
            advice = " If so, score this task alone." if notice.remedy else ""
            yield replace(notice, message=f"{variant.title}: {notice.message}{advice}", remedy=None)
    if unpaired:
        message = f"Not scored, for lack of gold data or of predictions: {listed(unpaired, 20)}."
        yield warning("unpaired-tasks", message)


def _weights(shared: Sequence[Variant], benchmark: str) -> tuple[dict[str, float], Notice]:
    """Metrics are averaged within a task, then tasks are; MNLI's two sets are one task."""
    keys_by_task: dict[str, list[str]] = {}
    for variant in shared:
        if variant.averaged_as and benchmark in variant.benchmarks:
            keys = (f"{variant.name}/{metric}" for metric in variant.metrics)
            keys_by_task.setdefault(variant.averaged_as, []).extend(keys)
    weights = {
        key: 1 / len(keys_by_task) / len(keys) for keys in keys_by_task.values() for key in keys
    }
    official = (each.averaged_as for each in variants().values() if benchmark in each.benchmarks)
    lacking = [task for task in dict.fromkeys(official) if task and task not in keys_by_task]
    message = f"The {benchmark} average is over {listed(keys_by_task, 20) or 'no task'}."
    if lacking:
        return weights, warning(
            "average", f"{message} The official one also has {listed(lacking, 20)}."
        )
    return weights, Notice("average", message)


def _system(name: str, parts: Parts, weights: Mapping[str, float], benchmark: str) -> System:
    """Each task's statistics are zero on the other tasks' rows."""
    size, start = sum(map(len, parts.values())), 0
    measures: dict[str, Measure] = {}
    for variant, part in parts.items():
        for key in variant.metrics:
            measure = part.system(name).measures[key]
            measures[f"{variant.name}/{key}"] = replace(
                measure,
                title=f"{variant.title} {measure.title}",
                stats=np.pad(measure.stats, ((start, size - start - len(part)), (0, 0))),
                notices=(),
            )
        start += len(part)
    if weights:
        averaged = [measures[key] for key in weights]
        measures = {"average": _average(benchmark, averaged, list(weights.values())), **measures}
    systems = {variant: part.system(name) for variant, part in parts.items()}
    shown = [
        cell_text(cell) for system in systems.values() for cell in system.outputs[PREDICTED_LABEL]
    ]
    rightness = [
        _rightness(system.measures[variant.row_metric]) for variant, system in systems.items()
    ]
    return System(
        name=name,
        measures=measures,
        outputs={PREDICTED_LABEL: shown},
        row_measure=mean_of("Rightness", np.concatenate(rightness)),
    )


def _rightness(row_measure: Measure) -> Floats:
    """From 0 to 1, so that rows of different tasks can be sorted together."""
    if row_measure.higher_is_better:
        return row_measure.each() / 100
    return 1 - row_measure.each() / _LARGEST_ERROR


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

    return Measure(
        title=f"{benchmark} average",
        stats=np.hstack([measure.stats for measure in measures]),
        pool=pool,
        finish=finish,
        scores_rows=False,
        reason="a task's score is undefined",
    )
