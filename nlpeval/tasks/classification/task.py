"""The registry entries for `glue TASK`, `glue all` and `classify`."""

from dataclasses import replace
from functools import partial

from nlpeval.core.bundle import bundled
from nlpeval.core.options import COLUMNS
from nlpeval.core.task import Page, Sample, Task
from nlpeval.inputs.schema import MARKUP_OPTIONS
from nlpeval.inputs.systems.renaming import TABLE_SYSTEM_OPTIONS
from nlpeval.reporting.results.scores import Scores
from nlpeval.tasks.classification.arguments import GOLD, LABELS, PREDICTIONS
from nlpeval.tasks.classification.reading.schema import schema_of
from nlpeval.tasks.classification.scoring.evaluate import evaluate
from nlpeval.tasks.classification.scoring.evaluation import VariantEvaluation
from nlpeval.tasks.classification.suite.average import evaluate_all
from nlpeval.tasks.classification.suite.files import (
    group_by_system,
    is_gold_file,
    is_prediction_file,
)
from nlpeval.tasks.classification.variants import OWN_LABELS, TaskVariant, variants
from nlpeval.tasks.classification.views.cards import suite_card, variant_card
from nlpeval.tasks.classification.views.tabs import tabs_for
from nlpeval.tasks.scoring_task import ScoringTask, row_by_row

GLUE = "glue"
_PAGE = Page(GLUE, "GLUE", "Where a classifier goes wrong on GLUE, SuperGLUE or your own labels.")
_HELP = "Score a GLUE or SuperGLUE task, or all of them with the official average."
_ORIGIN = "Examples are model-written and model-labelled; the predictions come from real models."


def _samples(variant: TaskVariant) -> list[Sample]:
    """Return the task's bundled sample, if it has one. t5-small comes first, as the baseline."""
    folder = f"glue/{variant.name}"
    stems = sorted((path.stem for path in bundled("data", folder).glob("*.jsonl")), reverse=True)
    models = [f"{folder}/{name}.jsonl" for name in variant.sample or stems if name != "gold"]
    files = {GOLD.name: [f"{folder}/gold.jsonl"], PREDICTIONS.name: models}
    return [Sample(description=_ORIGIN, files=files)] if models else []


def _task(variant: TaskVariant) -> ScoringTask[VariantEvaluation]:
    labels = [replace(LABELS, unset=",".join(variant.labels))] if variant.kind == "classes" else []
    return ScoringTask(
        name=variant.name,
        title=variant.title,
        help=_HELP,
        about=f"{variant.asks} {variant.example}".strip(),
        page=_PAGE,
        family=GLUE,
        spellings=variant.spellings,
        schema=schema_of(variant),
        options=[*labels, *TABLE_SYSTEM_OPTIONS],
        samples=_samples(variant),
        evaluate=partial(evaluate, variant),
        tabs=tabs_for(variant),
        cards=row_by_row(variant_card),
    )


def _four_tasks(file: str) -> list[str]:
    return [f"glue/{task}/{file}.jsonl" for task in ("cola", "sst2", "mrpc", "stsb")]


_ALL_SAMPLE = Sample(
    description=f"flan-t5-base on samples of four GLUE tasks. {_ORIGIN}",
    files={GOLD.name: _four_tasks("gold"), PREDICTIONS.name: _four_tasks("flan-t5-base")},
)
_FILES_HELP = "Zips, or files named after their tasks, such as CoLA.tsv."
_ORDERS_HELP = (
    "The labels that the predicted integers 0, 1, 2 stand for, in every task with those classes. "
    "You can list several orders. To limit an order to one task, start it with the task's name, "
    "as in rte:1,0."
)
_ALL = ScoringTask(
    name="all",
    title="All tasks, with the average",
    help=_HELP,
    page=_PAGE,
    family=GLUE,
    slots=[replace(GOLD, help=_FILES_HELP, several=True, reads_member=is_gold_file)],
    system_slots=[
        replace(PREDICTIONS, help=_FILES_HELP, several=True, reads_member=is_prediction_file)
    ],
    samples=[_ALL_SAMPLE],
    options=[replace(LABELS, help=_ORDERS_HELP), *MARKUP_OPTIONS, *TABLE_SYSTEM_OPTIONS],
    refuses={COLUMNS.name: "Columns differ by task. To choose them, score that task alone."},
    group_files=group_by_system,
    evaluate=evaluate_all,
    cards=row_by_row(suite_card),
)
GLUE_TASKS: list[Task[Scores]] = [*map(_task, variants().values()), _ALL]

_MNLI = variants()["mnli"]
_OWN_SAMPLE = replace(
    _samples(_MNLI)[0],
    description=f"Inference examples by genre. {_ORIGIN}",
    options={LABELS.name: _MNLI.labels},  # This gives the order of the probabilities.
)
_OWN_HELP = "Score predictions of your own labels."
CLASSIFY = replace(_task(OWN_LABELS), help=_OWN_HELP, family=None, samples=[_OWN_SAMPLE])
