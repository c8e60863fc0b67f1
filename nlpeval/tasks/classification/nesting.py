"""SuperGLUE's nested records, flattened to a row for each example.

Gold data and submissions nest alike. Hugging Face's rows are flat, with a record as their `idx`.
"""

from dataclasses import replace

from nlpeval.inputs.files.records import unnest
from nlpeval.inputs.tables.cells import unpacked
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.classification.variants import Variant


def flattened(variant: Variant, table: Table) -> Table:
    """Return the table with a row for each example, whose `idx` is a plain id."""
    if variant.nesting == "spans in a target" and _holds_records(table, "target"):
        return unnest(table, "target")
    if variant.nesting == "queries in passages":
        if "qas" in table.columns:
            return unnest(unnest(table, "passage"), "qas")
        return _with_plain_ids(table, "idx.query")
    if variant.nesting == "answers in questions":
        if not _holds_records(table, "passage"):
            return _with_plain_ids(table, "idx.paragraph", "idx.question", "idx.answer")
        table = unnest(unnest(table, "passage"), "questions", {"idx": "p", "text": "paragraph"})
        return _with_plain_ids(unnest(table, "answers", {"idx": "q"}), "p", "q", "idx")
    return table


def _holds_records(table: Table, column: str) -> bool:
    return column in table.columns and isinstance(unpacked(table.columns[column][0]), dict)


def _with_plain_ids(table: Table, *parts: str) -> Table:
    """Join these columns or nested fields into one id, such as paragraph/question/answer."""
    if not all(map(table.column, parts)):
        return table
    others = {name: cells for name, cells in table.columns.items() if name not in parts}
    return replace(table, columns=others | {"idx": table.keys(parts)})
