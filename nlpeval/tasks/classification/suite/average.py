"""Combining several GLUE or SuperGLUE tasks into one evaluation, with a test set for each task."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from nlpeval.analysis.averages import mean_of_metrics, mean_of_sets, score_sets
from nlpeval.analysis.slices.user_columns import with_columns
from nlpeval.core.errors import Scorer
from nlpeval.core.evaluation import Documents, Evaluation, Sets, System
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import Notice, warning
from nlpeval.core.request import Request
from nlpeval.tasks.classification.roles import LABEL, PREDICTION
from nlpeval.tasks.classification.scoring.evaluation import VariantEvaluation
from nlpeval.tasks.classification.suite.errors import AVERAGE, TaskMeasures, suite_repairs
from nlpeval.tasks.classification.suite.export import exported_tasks
from nlpeval.tasks.classification.suite.files import files_by_task
from nlpeval.tasks.classification.suite.parts import evaluate_part
from nlpeval.tasks.classification.variants import TaskVariant, variants
from nlpeval.tasks.common.clusters import DOCUMENTS, FEWEST, count_of, own_documents
from nlpeval.tasks.common.derived import merged_flags
from nlpeval.utils.arrays import Floats, Ints, Mask
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import listed

Parts = Sequence[VariantEvaluation]
_LARGEST_ERROR = 5  # STS-B's scores run from 0 to 5.


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class SuiteEvaluation(Evaluation):
    """An evaluation whose rows are those of its `parts`, one task after another."""

    parts: Parts


def evaluate_all(request: Request, cache: Cache) -> SuiteEvaluation:
    """Score every task in a request.

    If the request has no prediction files, its gold file must be a table that nlpeval exported.
    """
    if request.systems:
        files, notices = files_by_task(request)
        parts, columns = [evaluate_part(*task, request, cache) for task in files.items()], []
    else:
        tables, notices = exported_tasks(request), []
        parts = [evaluate_part(task, [table], request, cache) for task, table in tables.items()]
        columns = [name for name in parts[0].extras if all(name in part.extras for part in parts)]
    given = [part.variant for part in parts]
    benchmark = max(
        ("GLUE", "SuperGLUE"), key=lambda name: sum(name in v.benchmarks for v in given)
    )
    tasks, (title, coverage) = _test_sets(parts, benchmark), _average_title(given, benchmark)
    inputs = [text for part in parts for text in part.inputs]
    labels = [cell for part in parts for cell in part.texts[part.variant.label.name]]
    extras = {name: [cell for part in parts for cell in part.extras[name]] for name in columns}
    owners = [None, *(system.name for system in request.systems)]
    return SuiteEvaluation(
        parts=parts,
        task=benchmark.lower(),
        unit="example",
        ids=[f"{part.variant.name}/{name}" for part in parts for name in part.ids],
        inputs=inputs,
        texts={"text": inputs, LABEL.name: labels},
        extras=extras,
        describe=partial(with_columns, {}, extras),
        documents=_documents(parts),
        sets=tasks if len(parts) > 1 else None,
        systems=[_system(name, parts, tasks, title) for name in parts[0].system_names],
        notices=[coverage, *(notice for part in parts for notice in part.notices), *notices],
        readings=[r for owner in owners for p in parts for r in p.readings if r.system == owner],
    )


def _documents(parts: Parts) -> Documents | None:
    """Return the groups of rows that confidence intervals resample, chosen for each task alone."""
    names, units = list[Hashable](), set()
    for part in parts:
        documents = own_documents(part, DOCUMENTS)
        if documents and count_of(documents) >= FEWEST:
            names += ((part.task, name) for name in documents.names)
            units.add(documents.unit)
        else:
            names += [None] * len(part)
    return Documents(units.pop() if len(units) == 1 else "document", names) if units else None


def _averaged(tasks: Iterable[TaskVariant], benchmark: str) -> dict[TaskVariant, str]:
    """Map each task that the official average includes to the name under which it is averaged.

    MNLI matched and MNLI mismatched share one name, so together they count as one task.
    """
    return {v: v.averaged_as for v in tasks if v.averaged_as and benchmark in v.benchmarks}


def _test_sets(parts: Parts, benchmark: str) -> Sets:
    """Return the tasks as test sets, with their weights in the official average."""
    averaged = _averaged((part.variant for part in parts), benchmark)
    weights = {task: 1 / list(averaged.values()).count(name) for task, name in averaged.items()}
    return Sets(
        feature="task",
        names=[part.task for part in parts],
        of_row=np.repeat(np.arange(len(parts)), list(map(len, parts))),
        weights=[weights.get(part.variant, 0) for part in parts],
        weighting="Each task counts equally in the mean, however many test sets it has.",
        have_own_metrics=True,
    )


def _average_title(tasks: Sequence[TaskVariant], benchmark: str) -> tuple[str, Notice]:
    """Return the title of the average, and a notice that lists the tasks in it.

    Leaving out a whole task is usually deliberate. Leaving out half of MNLI gets a warning.
    """
    official = _averaged(variants().values(), benchmark)
    given = dict.fromkeys(_averaged(tasks, benchmark).values())
    absent = dict.fromkeys(name for name in official.values() if name not in given)
    halves = [task.title for task, name in official.items() if name in given and task not in tasks]
    title = f"{benchmark} average"
    message = f"The {title} is over {listed(given, 20) or 'no task'}."
    if absent or halves:
        message += f" The official average also includes {listed([*absent, *halves], 20)}."
    if absent:
        title += f" of {len(given)} of {len(given) + len(absent)} tasks"
    elif halves:
        title += f" without {listed(halves)}"
    return title, warning("average", message) if halves else Notice("average", message)


def _system(name: str, parts: Parts, tasks: Sets, title: str) -> System:
    """Combine one system's results on all the tasks."""
    systems = [part.system(name) for part in parts]

    def check() -> dict[str, Mask]:
        flags = (system.check() for system in systems)
        return merged_flags(len(tasks.of_row), zip(tasks.rows().values(), flags, strict=True))

    def score(by_task: TaskMeasures) -> Scorer:
        return partial(_score, by_task, parts, tasks, title)

    by_row = [_rightness(part.system(name).measures[part.variant.row_metric]) for part in parts]
    return System(
        name=name,
        score=score([system.measures for system in systems]),
        repairs=partial(suite_repairs, parts, systems, tasks, score),
        outputs={PREDICTION.name: [c for each in systems for c in each.outputs[PREDICTION.name]]},
        row_measure=mean_of("Rightness", np.concatenate(by_row)),
        check=check,
    )


def _score(
    by_task: TaskMeasures, parts: Parts, tasks: Sets, title: str, rows: Ints
) -> dict[str, Measure]:
    """Score a system on any rows: each task's official metrics, and the average of those tasks."""

    def score_task(among_rows: Ints) -> dict[str, Measure]:
        place = tasks.of_row[rows[among_rows[0]]]
        variant, start = parts[place].variant, np.searchsorted(tasks.of_row, place)
        official = {}
        for key in variant.metrics:
            measure = by_task[place][key].take(rows[among_rows] - start)
            own_title = f"{variant.title} {measure.title}"
            official[f"{variant.name}/{key}"] = measure.with_display(title=own_title)
        if not tasks.weight(variant.name):
            return official
        return {AVERAGE: mean_of_metrics(title, list(official.values())), **official}

    present = tasks.take(rows)
    by_metric = score_sets(score_task, present)
    return {key: mean_of_sets(of_key, present) for key, of_key in by_metric.items()}


def _rightness(measure: Measure) -> Floats:
    """Return each row's score on a scale from 0 to 1, so that all tasks can be sorted together."""
    return measure.each() / 100 if measure.higher_is_better else 1 - measure.each() / _LARGEST_ERROR
