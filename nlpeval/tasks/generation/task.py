"""The definition of the `score` task, as the registry lists it."""

from functools import partial

from nlpeval.core.task import Page, Sample
from nlpeval.inputs.gold import gold_ids
from nlpeval.inputs.schema import MARKUP_OPTIONS
from nlpeval.inputs.systems.renaming import TABLE_SYSTEM_OPTIONS
from nlpeval.metrics.options import LANG, TEXT_METRICS, TOKENIZE
from nlpeval.reporting.tabs.gap_errors import GAP
from nlpeval.tasks.generation.arguments import (
    CANDIDATES,
    KEEP_UNREFERENCED,
    REFERENCES,
    SCORES,
    SOURCE,
)
from nlpeval.tasks.generation.cards import card
from nlpeval.tasks.generation.errors.repairs import with_repairs
from nlpeval.tasks.generation.reading import SCHEMA
from nlpeval.tasks.generation.scoring import evaluate
from nlpeval.tasks.generation.sections import TABS
from nlpeval.tasks.generation.sets import describe_sets, offer_sets
from nlpeval.tasks.scoring_task import ScoringTask, row_by_row

_SAMPLE_SYSTEMS = ("t5-small", "flan-t5-base", "flan-t5-small")
_SAMPLE = Sample(
    description=(
        "200 model-written English sentences with two German references each, translated by three "
        "real models."
    ),
    files={
        CANDIDATES.name: [f"translation/{name}.txt" for name in _SAMPLE_SYSTEMS],
        REFERENCES.name: ["translation/references.jsonl"],
    },
    options={TEXT_METRICS.name: ("bleu", "chrf", "ter")},
)
_TAGLINE = "Which system is better, whether the difference is significant, and why."
_READING_OPTIONS = (*MARKUP_OPTIONS, KEEP_UNREFERENCED, *TABLE_SYSTEM_OPTIONS)

GENERATION = ScoringTask(
    name="score",
    title="Generated text",
    help="Score generated text against references.",
    page=Page("compare-systems", "Compare systems", _TAGLINE),
    slots=[REFERENCES, SOURCE],
    system_slots=[CANDIDATES, SCORES],
    options=[TEXT_METRICS, TOKENIZE, LANG, *_READING_OPTIONS],
    roles=SCHEMA.role_names,
    samples=[_SAMPLE],
    opens_on=GAP.name,
    gold_ids=partial(gold_ids, SCHEMA),
    evaluate=evaluate,
    tabs=TABS,
    cards=row_by_row(card),
    describe_sets=lambda evaluation: with_repairs(describe_sets(evaluation)),
    offer_sets=offer_sets,
)
