"""What the tasks take."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import TypeGuard

from nlpeval.core.options import CommaList, Slot


@dataclass(frozen=True, kw_only=True)
class _LabelOrder(CommaList):
    """Labels by their integers: a list of them, or Hugging Face's `label2id`."""

    def is_by_system(self, value: object) -> bool:
        return super().is_by_system(value) and not _is_label_to_id(value)

    def from_python(self, value: str | Iterable[object]) -> tuple[str, ...]:
        if _is_label_to_id(value):
            return super().from_python(sorted(value, key=value.__getitem__))
        if isinstance(value, str) and "," not in value:  # "10" is 1, then 0.
            return super().from_python(list(value))
        return super().from_python(value)

    def from_words(self, words: Sequence[str]) -> tuple[str, ...]:
        return super().from_python(words[-1])


def _is_label_to_id(value: object) -> TypeGuard[Mapping[object, int]]:
    return isinstance(value, Mapping) and all(isinstance(code, Integral) for code in value.values())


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
    when_optional="unless in the gold data",
)
LABELS = _LabelOrder(
    name="labels",
    label="Label order",
    help="What the predictions' 0, 1, 2 stand for, with commas between.",
    per_system=True,
)

_FOR_ALL_TASKS = "Zips, or files named after their tasks, such as CoLA.tsv."
ALL_GOLD = replace(GOLD, help=_FOR_ALL_TASKS, several=True)
ALL_PREDICTIONS = replace(PREDICTIONS, help=_FOR_ALL_TASKS, several=True)
ALL_LABELS = replace(
    LABELS,
    help=(
        "What the predictions' 0, 1, 2 stand for, in each task whose classes it names. Orders may "
        "follow one another, and one that starts with a task, as in rte:1,0, is for that alone."
    ),
)
