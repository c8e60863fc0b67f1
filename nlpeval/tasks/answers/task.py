"""The definition of the `answers` task, as the registry lists it."""

from nlpeval.core.task import Page, Sample
from nlpeval.tasks.answers.cards import card
from nlpeval.tasks.answers.evaluation import CHOSEN_METRICS, evaluate
from nlpeval.tasks.answers.reading import OUTPUTS, REFERENCES, SCHEMA
from nlpeval.tasks.scored.reading.systems import group_by_system
from nlpeval.tasks.scoring_task import ScoringTask, row_by_row


def _sample(title: str, folder: str, rows: str) -> Sample:
    systems = [f"answers/{folder}/{name}.jsonl" for name in ("smollm2-135m", "flan-t5-base")]
    return Sample(
        title=title,
        description=f"{rows}, model-written and model-labelled, answered by two real small models.",
        files={REFERENCES.name: [f"answers/{folder}/gold.jsonl"], OUTPUTS.name: systems},
    )


_TAGLINE = "Whether a language model's answers are wrong, or only worded differently."

ANSWERS = ScoringTask(
    name="answers",
    title="Free-form answers",
    help="Score a language model's free-form answers: texts, numbers or chosen options.",
    page=Page("answers", "Free-form answers", _TAGLINE),
    schema=SCHEMA,
    options=[CHOSEN_METRICS],
    samples=[
        _sample("Short answers", "facts", "60 questions of general knowledge"),
        _sample("Word problems", "sums", "48 arithmetic problems"),
    ],
    group_files=group_by_system,
    evaluate=evaluate,
    cards=row_by_row(card),
)
