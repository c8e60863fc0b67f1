"""The layouts of GLUE, SuperGLUE and a user's own table, as a row for each labelled example."""

from dataclasses import replace

from nlpeval.core.files import Data
from nlpeval.core.options import ColumnChoices
from nlpeval.core.wording import listed
from nlpeval.formats.load import VALUE, read_table
from nlpeval.formats.pairing import GoldRows
from nlpeval.formats.records import with_column
from nlpeval.formats.table import Table, as_number
from nlpeval.tasks.classification.labels import ID
from nlpeval.tasks.classification.nesting import flattened
from nlpeval.tasks.classification.own_examples import as_gold
from nlpeval.tasks.classification.resemblance import hint_for_gold, noting_another_task
from nlpeval.tasks.classification.variants import Variant


def read_gold(variant: Variant, data: Data, chosen: ColumnChoices | None) -> Table:
    table = as_gold(variant, flattened(variant, read_table(data, variant.roles, chosen, "gold")))
    if not table.has_header or (VALUE in table.columns and table.find(variant.label) is None):
        table = _named(table, variant)
    if filled := [column for role in variant.text_roles if (column := table.find(role))]:
        table = table.without_rows_blank_in(filled)
    elif ids := table.id_columns(ID):
        table = table.without_rows_blank_in(ids)
    if variant.kind != "text" and table.find(variant.label) is None:
        if hint := hint_for_gold(variant, table):
            problem = f"it has no labels for {variant.title}.{hint} Check the task."
            raise table.error(problem, remedy=table.choosing(variant.label))
        if filled and "label" not in table.chosen:
            raise table.error(
                f"it has no labels, as in a hidden test set; its columns are "
                f"{listed(table.columns, 12)}. Use the dev set, or choose the label column.",
                remedy=table.choosing(variant.label),
            )
        table.require(variant.label)
    if variant.kind == "classes":
        table = _without_one_hot_labels(table, table.require(variant.label))
    return noting_another_task(variant, table)


def _without_one_hot_labels(table: Table, column: str) -> Table:
    """Lists of zeros with a single one, as Keras has its labels, become the place of the one."""
    places, widths = [], set()
    for cell in table.columns[column]:
        numbers = list(map(as_number, cell)) if isinstance(cell, list) else []
        if set(numbers) != {0, 1} or numbers.count(1) != 1:
            return table
        places.append(str(numbers.index(1)))
        widths.add(len(numbers))
    if len(widths) != 1:
        return table
    message = "one-hot labels were read as the place of the 1, from 0."
    return with_column(table, column, places).noting("one-hot-labels", message)


def gold_rows(variant: Variant, table: Table) -> GoldRows:
    answers = ["answers"] if variant.kind == "text" else table.find_all(variant.label)
    answers = [column for column in answers if column in table.columns]
    return GoldRows(table=table, id_role=ID, answers=answers, unit="example", may_be_numbered=True)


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
