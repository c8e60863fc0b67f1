"""Grouping examples into rows, which are what is counted and resampled.

In most tasks a row is one example. In MultiRC it is a question with all its answer options, and in
AX-g it is a pair of examples that differ only in a pronoun.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from nlpeval.core.notices import InputError
from nlpeval.inputs.tables.table import rows_by_value
from nlpeval.tasks.classification.labels import is_small_integer
from nlpeval.utils.row_statistics import Stats, summed_by
from nlpeval.utils.wording import listed

T = TypeVar("T")
SEPARATOR = " | "  # Between the values of a row's examples, when they share one cell.


@dataclass(frozen=True)
class RowGrouping:
    """The rows of a dataset.

    Attributes:
        ids: Each row's id.
        groups: The positions of each row's examples, or `None` if every row is one example.
    """

    ids: Sequence[str]
    groups: list[list[int]] | None = None

    def first(self, cells: Sequence[T]) -> Sequence[T]:
        """Return the cell of each row's first example."""
        return cells if self.groups is None else [cells[examples[0]] for examples in self.groups]

    def joined(self, cells: Sequence[str], distinct: bool = False) -> Sequence[str]:
        """Return the cells of each row's examples as one text, optionally without repeats."""
        if self.groups is None:
            return cells
        parts = ([cells[example] for example in examples] for examples in self.groups)
        return [SEPARATOR.join(dict.fromkeys(part) if distinct else part) for part in parts]

    def summed(self, values: Stats) -> Stats:
        """Return the sum of the values of each row's examples."""
        if self.groups is None:
            return values
        rows = np.repeat(np.arange(len(self.groups)), list(map(len, self.groups)))
        return summed_by(rows, values[np.concatenate(self.groups)], len(self.groups))


def group_examples(unit: str, ids: Sequence[str]) -> RowGrouping:
    """Group the examples with these ids into rows of this unit: "example", "question" or "pair"."""
    if unit == "example":
        return RowGrouping(ids)
    groups = rows_by_value(pair_ids(ids) if unit == "pair" else _question_ids(ids))
    return RowGrouping(list(groups), list(groups.values()))


def _question_ids(ids: Sequence[str]) -> list[str]:
    """Return the question of each MultiRC example, whose id is paragraph/question/answer."""
    if not all("/" in name for name in ids):
        raise InputError("MultiRC needs its original nested file, or Hugging Face's “idx” column.")
    return [name.rpartition("/")[0] for name in ids]


def pair_ids(ids: Sequence[str]) -> list[str]:
    """Return the id of each AX-g example's pair. Examples 2k and 2k + 1 form pair k.

    The dataset's own `pair_id` column is not used, because different pairs share its values.
    """
    numbers = map(int, ids) if all(map(is_small_integer, ids)) else range(len(ids))
    pairs = [str(number // 2) for number in numbers]
    sizes = Counter(pairs)
    if lone := [name for name, pair in zip(ids, pairs, strict=True) if sizes[pair] != 2]:
        raise InputError(
            "AX-g is scored in pairs of examples (ids 0 and 1, 2 and 3, and so on), but the ids "
            f"{listed(lone)} have no partner. Give both examples of each pair."
        )
    return pairs
