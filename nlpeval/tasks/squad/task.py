"""The definition of the `squad` task, as the registry lists it."""

from nlpeval.core.task import Page, Sample
from nlpeval.tasks.scoring_task import ScoringTask, row_by_row
from nlpeval.tasks.squad import sections
from nlpeval.tasks.squad.arguments import ABSTAIN, GOLD, NO_ANSWER_SCORES, PREDICTIONS, THRESHOLD
from nlpeval.tasks.squad.cards import card
from nlpeval.tasks.squad.reading import SCHEMA
from nlpeval.tasks.squad.scoring import evaluate

_SAMPLE = Sample(
    description=(
        "252 model-written and model-labelled questions, a third unanswerable, answered by a real "
        "model trained on SQuAD 1.1 and one trained on 2.0."
    ),
    files={
        GOLD.name: ["squad/gold.json"],
        PREDICTIONS.name: [f"squad/{name}.json" for name in sections.SAMPLE_SYSTEMS],
        NO_ANSWER_SCORES.name: ["squad/tinyroberta-squad2.no-answer.json"],
    },
    options={THRESHOLD.name: {"tinyroberta-squad2": 0.5}},
)
_TAGLINE = "Which questions a model gets wrong, and whether it knows when there is no answer."

SQUAD = ScoringTask(
    name="squad",
    title="SQuAD",
    help="Score answers on SQuAD 1.1 or 2.0.",
    page=Page("squad", "SQuAD", _TAGLINE),
    schema=SCHEMA,
    options=[THRESHOLD, ABSTAIN],
    samples=[_SAMPLE],
    evaluate=evaluate,
    tabs=sections.TABS,
    cards=row_by_row(card),
)
