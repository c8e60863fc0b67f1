"""The definition of the `qna` task, as the registry lists it."""

from functools import partial

from nlpeval.core.task import Sample
from nlpeval.inputs.gold import gold_ids
from nlpeval.inputs.schema import MARKUP_OPTIONS
from nlpeval.tasks.common.pages import MS_MARCO
from nlpeval.tasks.qna.cards import cards
from nlpeval.tasks.qna.evaluation import WELL_FORMED, evaluate
from nlpeval.tasks.qna.reading import CANDIDATES, REFERENCES, SCHEMA
from nlpeval.tasks.scoring_task import ScoringTask

_SAMPLE = Sample(
    description="81 model-written and model-labelled queries, answered by two real models.",
    files={
        REFERENCES.name: ["qna/references.jsonl"],
        CANDIDATES.name: ["qna/tinyroberta-squad2.jsonl", "qna/flan-t5-base.jsonl"],
    },
)

QNA = ScoringTask(
    name="qna",
    title="Question answering",
    help="Score MS MARCO question answering.",
    page=MS_MARCO,
    slots=[REFERENCES],
    system_slots=[CANDIDATES],
    options=[WELL_FORMED, *MARKUP_OPTIONS],
    roles=SCHEMA.role_names,
    samples=[_SAMPLE],
    gold_ids=partial(gold_ids, SCHEMA),
    evaluate=evaluate,
    cards=cards,
)
