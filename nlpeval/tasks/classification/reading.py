"""The layouts of GLUE, SuperGLUE and a user's own table, as a row for each labelled example."""

from dataclasses import replace

from nlpeval.core.files import Data
from nlpeval.core.options import ColumnChoices
from nlpeval.core.wording import counted, listed, quoted
from nlpeval.formats.load import VALUE, read_table
from nlpeval.formats.pairing import GoldRows
from nlpeval.formats.records import with_column
from nlpeval.formats.table import Table, as_number
from nlpeval.tasks.classification.labels import (
    ID,
    LABEL,
    PREDICTION,
    PROBABILITIES,
    prediction_column,
)
from nlpeval.tasks.classification.nesting import flattened
from nlpeval.tasks.classification.variants import Variant


def read_gold(variant: Variant, data: Data, chosen: ColumnChoices | None) -> Table:
    table = flattened(variant, read_table(data, variant.roles, chosen, "gold"))
    if not table.has_header or (VALUE in table.columns and table.find(variant.label) is None):
        table = _named(table, variant)
    ids = table.find(ID)
    if filled := [column for role in variant.text_roles if (column := table.find(role))]:
        table = table.without_rows_blank_in(filled)
    elif ids:
        table = table.without_rows_blank_in([ids])
    if variant.kind != "text":
        hidden = {"-1", ""}
        if table.find(variant.label) is None and filled and "label" not in table.chosen:
            raise table.error(
                f"it has no labels, as in a hidden test set; its columns are "
                f"{listed(table.columns, 12)}. Use the dev set, or choose the label column.",
                remedy=table.choosing(variant.label),
            )
        if set(table.keys(table.require(variant.label))) <= hidden:
            raise table.error(
                "this split has no labels: they are all -1 or blank. Use the dev set."
            )
    return table


def _named(table: Table, variant: Variant) -> Table:
    """Name the columns of a file that has no header."""
    if "label" in table.chosen:
        return table
    if VALUE in table.columns:
        names = {VALUE: "label"}
    elif variant.headerless and max(map(int, table.columns)) == len(variant.headerless):
        names = {str(number): name for number, name in enumerate(variant.headerless, 1)}
    elif len(table.columns) <= 1 + len(variant.texts):

        def variety(column: str) -> int:
            return len("".join(set(table.texts(column))))

        label = min(reversed(list(table.columns)), key=variety)  # Labels are short, and repeat.
        others = [column for column in table.columns if column != label]
        names = {label: "label"} | dict(zip(others, variant.texts, strict=False))
    else:
        return table
    renamed = {names.get(column, column): cells for column, cells in table.columns.items()}
    return replace(table, columns=renamed)


def read_predictions(
    variant: Variant, name: str, data: Data, chosen: ColumnChoices | None
) -> Table:
    # A chosen label column is the gold file's.
    chosen = {role: names for role, names in (chosen or {}).items() if role != LABEL.name}
    roles = (ID, LABEL, PREDICTION, PROBABILITIES)
    table = flattened(variant, read_table(data, roles, chosen, name))
    cells = table.columns.get(VALUE, ())
    if cells and all(isinstance(cell, list) and len(cell) == 1 for cell in cells):
        return with_column(table, VALUE, [cell[0] for cell in cells])  # An array of shape (n, 1)
    if list(table.columns) == ["1", "2"]:
        first = table.keys("1")
        are_scores = all(as_number(cell) is not None and "." in cell for cell in table.texts("1"))
        if len(set(first)) == len(first) and not are_scores:
            return replace(table, columns={"id": first, "prediction": table.columns["2"]})
    # Beside other columns, “label” may be a copy of the gold labels.
    label = None if table.find(PREDICTION) else table.find(LABEL)
    if label and table.others([label, table.find(ID), "score"]):
        message = (
            f"{quoted(label)} was read as the predictions. If they are elsewhere, choose their "
            "column."
        )
        return table.noting("label-as-prediction", message, table.choosing(PREDICTION))
    return table


def in_gold_order(gold: GoldRows, table: Table) -> Table:
    """The predictions, one for each gold example. A label has no "missing" to score."""
    column = prediction_column(table)
    outputs = [column] if column else list(table.others([table.find(ID)]))
    joined = gold.join(table, outputs)
    if missing := joined.missing():
        raise table.error(
            f"it has {counted(len(table), 'prediction')} for {counted(len(gold.ids), 'example')}, "
            f"and lacks the ids {listed(missing)}. Check that both files are for the same split."
        )
    return joined.table.take([row for row in joined.rows if row is not None])
