"""The entries for the registry: one for each variant, one for all at once, and `classify`."""

from dataclasses import replace
from functools import partial

from nlpeval.core.bundle import bundled
from nlpeval.core.options import COLUMNS
from nlpeval.core.task import Page, Sample, Task
from nlpeval.inputs.schema import MARKUP_OPTIONS
from nlpeval.inputs.systems.renaming import TABLE_SYSTEM_OPTIONS
from nlpeval.reporting.results.scores import Scores
from nlpeval.reporting.tabs.systems import SYSTEMS
from nlpeval.tasks.classification.all_files import group_by_system, is_gold_file, is_prediction_file
from nlpeval.tasks.classification.arguments import (
    ALL_GOLD,
    ALL_LABELS,
    ALL_PREDICTIONS,
    GOLD,
    LABELS,
    PREDICTIONS,
)
from nlpeval.tasks.classification.average import evaluate_all
from nlpeval.tasks.classification.cards import benchmark_cards, variant_cards
from nlpeval.tasks.classification.evaluation import VariantEvaluation
from nlpeval.tasks.classification.schema import gold_ids, schema_of
from nlpeval.tasks.classification.scoring import evaluate
from nlpeval.tasks.classification.sections import tabs_for
from nlpeval.tasks.classification.variants import OWN_LABELS, Variant, variants
from nlpeval.tasks.scoring_task import ScoringTask

GLUE = "glue"
_PAGE = Page(
    "glue",
    "GLUE",
    "Where a classifier goes wrong: on GLUE, on SuperGLUE, or on your own labels.",
)
_HELP = "Score a GLUE or SuperGLUE task, or all of them with the official average."
_ORIGIN = "Examples are model-written and model-labelled; the predictions come from real models."


def _samples(variant: Variant) -> list[Sample]:
    """Its sample, if it has one. t5-small comes first, as the baseline."""
    folder = f"glue/{variant.name}"
    files = sorted((path.stem for path in bundled("data", folder).glob("*.jsonl")), reverse=True)
    models = [f"{folder}/{name}.jsonl" for name in variant.sample or files if name != "gold"]
    sample = Sample(
        description=_ORIGIN, files={GOLD.name: [f"{folder}/gold.jsonl"], PREDICTIONS.name: models}
    )
    return [sample] if models else []


def _task(variant: Variant) -> ScoringTask[VariantEvaluation]:
    labels = replace(LABELS, unset=",".join(variant.labels))
    label_order = [labels] if variant.kind == "classes" else []
    return ScoringTask(
        name=variant.name,
        title=variant.title,
        help=_HELP,
        about=f"{variant.asks} {variant.example}".strip(),
        page=_PAGE,
        family=GLUE,
        spellings=variant.spellings,
        slots=[GOLD],
        system_slots=[PREDICTIONS],
        options=[*label_order, *MARKUP_OPTIONS, *TABLE_SYSTEM_OPTIONS],
        roles=schema_of(variant).role_names,
        samples=_samples(variant),
        gold_ids=partial(gold_ids, variant),
        evaluate=partial(evaluate, variant),
        tabs=tabs_for(variant),
        cards=partial(variant_cards, variant),
    )


_ALL = ScoringTask(
    name="all",
    title="All tasks, with the average",
    help=_HELP,
    page=_PAGE,
    family=GLUE,
    slots=[replace(ALL_GOLD, reads_member=is_gold_file)],
    system_slots=[replace(ALL_PREDICTIONS, reads_member=is_prediction_file)],
    samples=[
        Sample(
            description=f"flan-t5-base on samples of four GLUE tasks. {_ORIGIN}",
            files={
                slot.name: [
                    f"glue/{task}/{file}.jsonl" for task in ("cola", "sst2", "mrpc", "stsb")
                ]
                for slot, file in ((GOLD, "gold"), (PREDICTIONS, "flan-t5-base"))
            },
        )
    ],
    options=[ALL_LABELS, *MARKUP_OPTIONS, *TABLE_SYSTEM_OPTIONS],
    refuses={
        COLUMNS.name: "Columns differ by task, and cannot be set for all. Score that task alone."
    },
    opens_on=SYSTEMS.name,
    group_files=group_by_system,
    evaluate=evaluate_all,
    cards=benchmark_cards,
)
GLUE_TASKS: list[Task[Scores]] = [*map(_task, variants().values()), _ALL]

_INFERENCE = variants()["mnli"]
CLASSIFY = replace(
    _task(OWN_LABELS),
    help="Score predictions of your own labels.",
    family=None,
    samples=[
        replace(
            sample,
            description=f"Inference examples by genre. {_ORIGIN}",
            options={LABELS.name: _INFERENCE.labels},  # The order of its probabilities.
        )
        for sample in _samples(_INFERENCE)
    ],
)
