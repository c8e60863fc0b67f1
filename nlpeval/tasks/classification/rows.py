"""Examples grouped into the rows that are counted and resampled."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from nlpeval.core.evaluation import Documents
from nlpeval.core.notices import InputError
from nlpeval.utils.row_statistics import Stats, summed_by
from nlpeval.utils.wording import listed

T = TypeVar("T")


@dataclass(frozen=True)
class Rows:
    """What is resampled: an example, a MultiRC question, or an AX-g pair."""

    unit: str
    ids: Sequence[str]
    groups: list[list[int]] | None = None  # Each row's examples; `None` if it is one example.

    @classmethod
    def of(cls, unit: str, ids: Sequence[str]) -> "Rows":
        if unit not in _ROW_OF_EACH_ID:
            return cls(unit, ids)
        groups: dict[str, list[int]] = {}
        for row, name in enumerate(_ROW_OF_EACH_ID[unit](ids)):
            groups.setdefault(name, []).append(row)
        return cls(unit, list(groups), list(groups.values()))

    @property
    def passages(self) -> Documents | None:
        """Several questions are asked of one paragraph."""
        if self.unit != "question":
            return None
        return Documents("passage", [name.partition("/")[0] for name in self.ids])

    def first(self, cells: Sequence[T]) -> Sequence[T]:
        return cells if self.groups is None else [cells[examples[0]] for examples in self.groups]

    def joined(self, cells: Sequence[str], distinct: bool = False) -> Sequence[str]:
        if self.groups is None:
            return cells
        parts = ([cells[row] for row in examples] for examples in self.groups)
        return [" | ".join(dict.fromkeys(part) if distinct else part) for part in parts]

    def summed(self, values: Stats) -> Stats:
        if self.groups is None:
            return values
        row_of_example = np.empty(values.shape[0], int)
        for row, examples in enumerate(self.groups):
            row_of_example[examples] = row
        return summed_by(row_of_example, values, len(self.groups))


def with_partners(unit: str, ids: Sequence[str], examples: set[int]) -> set[int]:
    """These examples, and any that cannot be scored without them."""
    if unit != "pair" or not examples:
        return examples
    pairs = _pairs(ids)
    broken = {pairs[example] for example in examples}
    return {example for example, pair in enumerate(pairs) if pair in broken}


def _questions(ids: Sequence[str]) -> list[str]:
    """The reader spells a MultiRC id as paragraph/question/answer."""
    questions = [name.rpartition("/")[0] for name in ids]
    if "" in questions:
        raise InputError(
            "MultiRC's gold data must nest answers in questions, or have Hugging Face's “idx” "
            "objects."
        )
    return questions


def _pairs(ids: Sequence[str]) -> list[str]:
    """AX-g's partners are rows 2k and 2k + 1; its `pair_id` does not identify the pair."""
    numbered = all(name.isdecimal() and len(name) < 20 for name in ids)
    pairs = [str(number // 2) for number in (map(int, ids) if numbered else range(len(ids)))]
    sizes = Counter(pairs)
    if lone := [name for name, pair in zip(ids, pairs, strict=True) if sizes[pair] != 2]:
        raise InputError(
            f"AX-g comes in pairs, and the ids {listed(lone)} have no partner. Add them."
        )
    return pairs


_ROW_OF_EACH_ID = {"question": _questions, "pair": _pairs}
