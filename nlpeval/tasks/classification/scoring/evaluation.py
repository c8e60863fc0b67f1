"""The evaluation of one classification task, and the function that builds it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from nlpeval.core.evaluation import Documents, Evaluation
from nlpeval.inputs.dataset import Dataset
from nlpeval.tasks.classification.roles import LABEL
from nlpeval.tasks.classification.rows import RowGrouping
from nlpeval.tasks.classification.scoring.features import example_features, feature_columns
from nlpeval.tasks.classification.variants import TaskVariant
from nlpeval.tasks.common.clusters import DOCUMENTS


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class VariantEvaluation(Evaluation):
    """An evaluation of one task, with the extra data that its cards show.

    Attributes:
        variant: The task.
        groups: The positions of each row's examples, or `None` if every row is one example.
        columns: The gold file's columns, with a cell for each example.
        positive_label: The class that binary F1 is computed for, if there is one.
    """

    variant: TaskVariant
    groups: Sequence[Sequence[int]] | None = None
    columns: Mapping[str, Sequence[object]] = field(default_factory=dict)
    positive_label: str = ""

    def cells(self, column: str, row: int) -> list[str]:
        """Return a gold column's cell for each of the row's examples, or blanks if it is absent."""
        cells = self.columns.get(column)
        examples = [row] if self.groups is None else self.groups[row]
        return [str(cells[example]) if cells else "" for example in examples]


def labelled_examples(
    variant: TaskVariant, data: Dataset, rows: RowGrouping, labels: Sequence[str | float]
) -> VariantEvaluation:
    """Return an evaluation of the rows with these gold labels. It has no systems yet."""
    texts = {name: rows.joined(cells, distinct=True) for name, cells in data.inputs.items()}
    inputs = list(map(" ".join, zip(*texts.values(), strict=True))) or [""] * len(rows.ids)
    extras = {name: rows.first(cells) for name, cells in data.extras.items()}
    features = feature_columns(variant, extras)
    # MultiRC asks several questions about each paragraph, whose number starts their ids.
    paragraphs = [name.partition("/")[0] for name in rows.ids] if variant.row == "question" else []
    return VariantEvaluation(
        variant=variant,
        task=variant.name,
        unit=variant.row,
        ids=rows.ids,
        inputs=inputs,
        texts={**texts, LABEL.name: labels},
        describe=partial(example_features, variant, texts, inputs, labels, features),
        extras={n: cells for n, cells in extras.items() if n in features or DOCUMENTS.among([n])},
        documents=Documents("passage", paragraphs) if paragraphs else None,
        groups=rows.groups,
        columns={**data.table.columns, **data.inputs},
        systems=[],
    )
