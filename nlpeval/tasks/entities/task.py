"""The definition of the `entities` task, as the registry lists it."""

from nlpeval.core.task import Page, Sample
from nlpeval.tasks.entities.cards import card
from nlpeval.tasks.entities.reading import GOLD, LABELS, PREDICTIONS, SCHEMA
from nlpeval.tasks.entities.scoring import evaluate
from nlpeval.tasks.entities.sections import TYPES
from nlpeval.tasks.scoring_task import ScoringTask, row_by_row

_SAMPLE = Sample(
    description="80 model-written and model-labelled sentences, tagged by spaCy and by BERT.",
    files={
        GOLD.name: ["entities/gold.jsonl"],
        PREDICTIONS.name: ["entities/spacy-sm.jsonl", "entities/bert-base-ner.jsonl"],
    },
)

ENTITIES = ScoringTask(
    name="entities",
    title="Named entities",
    help="Score named entities by precision, recall and F1, as conlleval and seqeval do.",
    page=Page("entities", "Named entities", "Which names a tagger misses, invents or mislabels."),
    schema=SCHEMA,
    options=[LABELS],
    samples=[_SAMPLE],
    evaluate=evaluate,
    tabs=[TYPES],
    cards=row_by_row(card),
)
