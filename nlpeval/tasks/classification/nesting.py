"""SuperGLUE's nested records, opened up into a row for each example.

Gold data and submissions nest alike, and Hugging Face spells the nesting in `idx`.
"""

from dataclasses import replace

from nlpeval.core.wording import listed
from nlpeval.formats.columns import Role
from nlpeval.formats.records import unnest, with_column
from nlpeval.formats.table import Table, unpacked
from nlpeval.tasks.classification.variants import Variant


def flattened(variant: Variant, table: Table) -> Table:
    return _NESTINGS[variant.nesting](table) if variant.nesting else table


def _compound_id(table: Table, *parts: str) -> str | None:
    """The column of Hugging Face's `idx` records, under any name, even if a CSV spells them out."""
    for column, cells in table.columns.items():
        first = unpacked(cells[0])
        if isinstance(first, dict) and (column == "idx" or first.keys() >= set(parts)):
            return column
    return None


def _spans_in_a_target(table: Table) -> Table:
    return unnest(table, "target") if _holds_records(table, "target") else table


def _queries_in_passages(table: Table) -> Table:
    if "qas" in table.columns:
        return unnest(unnest(table, "passage"), "qas")
    return _with_plain_ids(table, "query")


def _answers_in_questions(table: Table) -> Table:
    """An example's id is paragraph/question/answer."""
    if not _holds_records(table, "passage"):
        return _with_plain_ids(table, "paragraph", "question", "answer")
    table = unnest(unnest(table, "passage"), "questions", {"idx": "p", "text": "paragraph"})
    table = unnest(table, "answers", {"idx": "q"})
    parts = [table.keys(table.require(Role(name, name))) for name in ("p", "q", "idx")]
    table = replace(table, columns=table.others(["p", "q"]))
    return with_column(table, "idx", ["/".join(ids) for ids in zip(*parts, strict=True)])


def _holds_records(table: Table, column: str) -> bool:
    return column in table.columns and isinstance(table.columns[column][0], dict)


def _with_plain_ids(table: Table, *parts: str) -> Table:
    if (column := _compound_id(table, *parts)) is None:
        return table
    cells = list(map(unpacked, table.columns[column]))
    for row, cell in enumerate(cells):
        if not isinstance(cell, dict) or not cell.keys() >= set(parts):
            raise table.error(f"“idx” must have {listed(parts)}. Use Hugging Face's layout.", row)
    ids = ["/".join(str(cell[part]) for part in parts) for cell in cells]
    return with_column(replace(table, columns=table.others([column])), "idx", ids)


_NESTINGS = {
    "spans in a target": _spans_in_a_target,
    "queries in passages": _queries_in_passages,
    "answers in questions": _answers_in_questions,
}
