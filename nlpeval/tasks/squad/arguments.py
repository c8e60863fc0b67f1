"""What the task takes."""

from nlpeval.core.options import Number, Slot, Text

DEFAULT_THRESHOLD = 1.0  # The official scorer's.

GOLD = Slot(name="gold", label="Gold data", help="SQuAD's JSON, or Hugging Face rows.")
PREDICTIONS = Slot(
    name="predictions", label="Predictions", help="For each system, a map from id to answer."
)
NO_ANSWER_SCORES = Slot(
    name="no_answer_scores",
    label="No-answer scores",
    help="A system's map from id to a number, which is higher if there is no answer.",
    required=False,
    positional=False,
)
THRESHOLD = Number(
    name="threshold",
    label="Threshold",
    help="A system abstains where its no-answer score is above this.",
    unset=str(DEFAULT_THRESHOLD),
    per_system=True,
)
ABSTAIN = Text(
    name="abstain",
    label="Text for no answer",
    help="A prediction that means no answer, such as “unanswerable”.",
    per_system=True,
)
