"""The files and options that `glue` and `classify` take."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TypeGuard

from nlpeval.core.options import CommaList, Slot


@dataclass(frozen=True, kw_only=True)
class _LabelOrder(CommaList):
    """An option that lists the labels that 0, 1, 2 stand for. It also takes a `label2id` dict."""

    def is_by_system(self, value: object) -> bool:
        return super().is_by_system(value) and not _is_label_to_id(value)

    def from_python(self, value: str | Iterable[object]) -> tuple[str, ...]:
        if _is_label_to_id(value):
            return super().from_python(sorted(value, key=value.__getitem__))
        if isinstance(value, str) and "," not in value:  # "10" means "1,0".
            return super().from_python(list(value))
        return super().from_python(value)

    def from_words(self, words: Sequence[str]) -> tuple[str, ...]:
        return super().from_python(words[-1])


def _is_label_to_id(value: object) -> TypeGuard[Mapping[object, int]]:
    return isinstance(value, Mapping) and all(isinstance(code, Integral) for code in value.values())


GOLD = Slot(
    name="gold",
    label="Gold data",
    help="The examples with their correct labels: the original file, or any table.",
)
PREDICTIONS = Slot(
    name="predictions",
    label="Predictions",
    help="One file of labels, probabilities or logits for each system, unless in the gold data.",
    required=False,
    when_optional="unless in the gold data",
)
LABELS = _LabelOrder(
    name="labels",
    label="Label order",
    help="The labels that the predicted integers 0, 1, 2 stand for, separated by commas.",
    per_system=True,
)
