"""What the tasks take."""

from dataclasses import replace

from nlpeval.core.options import CommaList, Slot

GOLD = Slot(
    name="gold",
    label="Gold data",
    help="The original layout, Hugging Face rows, or your own table.",
)
PREDICTIONS = Slot(
    name="predictions",
    label="Predictions",
    help=(
        "A file for each system: labels, probabilities or logits. None if they are columns of "
        "the gold data."
    ),
    required=False,
)
LABELS = CommaList(
    name="labels",
    label="Label order",
    help="What the predictions' 0, 1, 2 stand for, with commas between.",
    per_system=True,
)

_FOR_ALL_TASKS = "Zips, or files named after their tasks, such as CoLA.tsv."
ALL_GOLD = replace(GOLD, help=_FOR_ALL_TASKS, several=True)
ALL_PREDICTIONS = replace(PREDICTIONS, help=_FOR_ALL_TASKS, several=True, required=True)
