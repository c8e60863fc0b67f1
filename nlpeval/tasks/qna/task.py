"""The definition of the `qna` task, as the registry lists it."""

from nlpeval.core.task import Sample
from nlpeval.tasks.common.pages import MS_MARCO
from nlpeval.tasks.qna.cards import card
from nlpeval.tasks.qna.evaluation import WELL_FORMED, evaluate
from nlpeval.tasks.qna.reading import CANDIDATES, REFERENCES, SCHEMA
from nlpeval.tasks.scoring_task import ScoringTask, row_by_row

_SAMPLE = Sample(
    description="81 model-written and model-labelled queries, answered by two real models.",
    files={
        REFERENCES.name: ["qna/references.jsonl"],
        CANDIDATES.name: ["qna/tinyroberta-squad2.jsonl", "qna/flan-t5-base.jsonl"],
    },
)

QNA = ScoringTask(
    name="qna",
    title="MS MARCO QnA",
    help="Score MS MARCO's QnA task by its official rules. For other questions, use “answers”.",
    page=MS_MARCO,
    schema=SCHEMA,
    options=[WELL_FORMED],
    samples=[_SAMPLE],
    evaluate=evaluate,
    cards=row_by_row(card),
)
