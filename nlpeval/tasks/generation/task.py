"""The entry for the registry."""

from functools import partial

from nlpeval.core.task import Page, Sample
from nlpeval.inputs.gold import gold_ids
from nlpeval.inputs.schema import MARKUP_OPTIONS
from nlpeval.inputs.systems.renaming import TABLE_SYSTEM_OPTIONS
from nlpeval.metrics.options import LANG, TEXT_METRICS, TOKENIZE
from nlpeval.reporting.tabs.systems import SYSTEMS
from nlpeval.tasks.generation import sections
from nlpeval.tasks.generation.arguments import (
    CANDIDATES,
    KEEP_UNREFERENCED,
    REFERENCES,
    SCORES,
    SOURCE,
)
from nlpeval.tasks.generation.reading import SCHEMA
from nlpeval.tasks.generation.scoring import evaluate
from nlpeval.tasks.generation.sets import describe_sets, in_one_set, offer_sets
from nlpeval.tasks.scoring_task import ScoringTask

_SAMPLE = Sample(
    description=(
        "200 model-written English sentences with two German references each, translated by three "
        "real models."
    ),
    files={
        CANDIDATES.name: [
            f"translation/{model}.txt" for model in ("t5-small", "flan-t5-base", "flan-t5-small")
        ],
        REFERENCES.name: ["translation/references.jsonl"],
    },
    options={TEXT_METRICS.name: ("bleu", "chrf", "ter")},
)


GENERATION = ScoringTask(
    name="score",
    title="Generated text",
    help="Score generated text against references.",
    page=Page(
        "compare-systems",
        "Compare systems",
        "Which system is better, whether that is chance, and why.",
    ),
    slots=[REFERENCES, SOURCE],
    system_slots=[CANDIDATES, SCORES],
    options=[
        TEXT_METRICS,
        TOKENIZE,
        LANG,
        *MARKUP_OPTIONS,
        KEEP_UNREFERENCED,
        *TABLE_SYSTEM_OPTIONS,
    ],
    roles=SCHEMA.role_names,
    samples=[_SAMPLE],
    opens_on=SYSTEMS.name,
    gold_ids=partial(gold_ids, SCHEMA),
    evaluate=evaluate,
    tabs=[*map(in_one_set, [sections.WORDS, sections.NGRAMS, sections.BLEU_GAP]), sections.METRICS],
    cards=sections.cards,
    describe_sets=describe_sets,
    offer_sets=offer_sets,
)
