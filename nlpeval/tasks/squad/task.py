"""The entry for the registry."""

from nlpeval.core.options import STRIP_MARKUP
from nlpeval.core.task import Page, Sample
from nlpeval.formats.columns import role_names
from nlpeval.tasks.scoring_task import ScoringTask
from nlpeval.tasks.squad import sections
from nlpeval.tasks.squad.arguments import ABSTAIN, GOLD, NO_ANSWER_SCORES, PREDICTIONS, THRESHOLD
from nlpeval.tasks.squad.reading import ROLES
from nlpeval.tasks.squad.scoring import evaluate, read_gold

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

SQUAD = ScoringTask(
    name="squad",
    title="SQuAD",
    help="Score answers on SQuAD 1.1 or 2.0.",
    page=Page(
        "squad",
        "SQuAD",
        "Where a reading model goes wrong, and whether it knows when there is no answer.",
    ),
    slots=[GOLD],
    system_slots=[PREDICTIONS, NO_ANSWER_SCORES],
    options=[THRESHOLD, ABSTAIN, STRIP_MARKUP],
    roles=role_names(ROLES),
    samples=[_SAMPLE],
    gold_ids=lambda request, cache: read_gold(request, cache).ids,
    evaluate=evaluate,
    tabs=sections.TABS,
    cards=sections.cards,
)
