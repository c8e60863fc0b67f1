"""Evaluations that keep what their cards show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from nlpeval.core.evaluation import Evaluation
from nlpeval.tasks.classification.variants import Variant


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class VariantEvaluation(Evaluation):
    """A row may be several examples, as a question is its options."""

    groups: Sequence[Sequence[int]] | None = None  # Each row's examples, if it may be several.
    # For each example: the gold file's columns, and its texts under their roles' names.
    columns: Mapping[str, Sequence[object]] = field(default_factory=dict)

    def given(self, column: str, row: int) -> list[str]:
        """What the row's examples have in a column; blanks if there is none."""
        cells = self.columns.get(column)
        examples = [row] if self.groups is None else self.groups[row]
        return [str(cells[example]) if cells else "" for example in examples]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class BenchmarkEvaluation(Evaluation):
    parts: Mapping[Variant, VariantEvaluation]  # Their rows in turn are its rows.
