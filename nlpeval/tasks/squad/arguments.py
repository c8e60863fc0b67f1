"""The files and options that the task takes."""

from nlpeval.core.options import Number, Slot, Text

DEFAULT_THRESHOLD = 1.0  # As in the official scorer.

GOLD = Slot(name="gold", label="Gold data", help="SQuAD's JSON, or Hugging Face rows.")
PREDICTIONS = Slot(name="predictions", label="Predictions", help="Each system's answers, by id.")
NO_ANSWER_SCORES = Slot(
    name="no_answer_scores",
    label="No-answer scores",
    help="A number for each id, which is higher if the system thinks that there is no answer.",
    required=False,
    positional=False,
)
THRESHOLD = Number(
    name="threshold",
    label="Threshold",
    help="A system gives no answer if its no-answer score is above this value.",
    unset=str(DEFAULT_THRESHOLD),
    per_system=True,
)
ABSTAIN = Text(
    name="abstain",
    label="Text for no answer",
    help="A prediction that means no answer, such as “unanswerable”.",
    per_system=True,
)
