"""Several tables of segments, each with its rows in the first one's order."""

from collections.abc import Sequence
from dataclasses import replace

from nlpeval.core.notices import InputError, Severity
from nlpeval.core.wording import counted, listed
from nlpeval.formats.columns import ID, Role
from nlpeval.formats.keys import Side
from nlpeval.formats.pairing import Joined
from nlpeval.formats.table import Table
from nlpeval.tasks.generation.references import segment_rows


def line_up(references: Table, others: Sequence[tuple[Table, Role]]) -> list[Table]:
    """The references, then the others. Each other comes with the role of its texts."""
    given = _without_unknown_headers([references, *(table for table, _ in others)])
    references, *tables = _without_surplus_blanks(given)
    gold = segment_rows(references)
    joins = []
    for table, (_, role) in zip(tables, others, strict=True):
        texts = table.require_all(role)
        if len(table) != len(references) and gold.shared_key(table, texts)[0] is None:
            raise _unequal(references, table)
        joins.append(gold.join(table, texts))
    kept = _scored_rows(references, joins)
    first = references.using(ID, *gold.key_columns(joins))
    if len(kept) < len(references):
        first = _only(first, kept)
    return [first, *(_in_order(joined, kept) for joined in joins)]


def noting_unknown_header(table: Table) -> Table:
    if not (names := table.unknown_header()):
        return table
    return table.noting(
        "no-header",
        "the first row was scored as a segment. If it is a header, choose the columns by name.",
        evidence=listed(names),
        severity=Severity.WARNING,
    )


def _without_unknown_headers(tables: Sequence[Table]) -> list[Table]:
    """A first row that looks like a header is one, if the table has just that row too many."""
    size = min(map(_filled_length, tables))
    return [
        replace(table.take(range(1, len(table))), has_header=True).leaving_out(1, "column names")
        if table.unknown_header() and len(table) == size + 1
        else noting_unknown_header(table)
        for table in tables
    ]


def _without_surplus_blanks(tables: Sequence[Table]) -> list[Table]:
    """Blank rows at the end are segments only as far as another file has text."""
    size = max(1, *map(_filled_length, tables))
    return [table if len(table) <= size else table.take(range(size)) for table in tables]


def _filled_length(table: Table) -> int:
    columns = table.columns.values()
    ends = range(len(table), 0, -1)
    return next((end for end in ends if any(str(cells[end - 1]).strip() for cells in columns)), 0)


def _unequal(first: Table, second: Table) -> InputError:
    shorter, longer = sorted((first, second), key=len)
    return InputError(
        f"{shorter.name} has {counted(len(shorter), 'segment')} but {longer.name} has "
        f"{len(longer):,}. Give one line or entry for each segment, in the same order; a "
        "segment's several references go in one list, or in a file each."
    )


def _scored_rows(references: Table, joins: Sequence[Joined]) -> list[int]:
    """All rows; or, as with COCO's annotations, a part that every system has ids for."""
    systems = [joined for joined in joins if joined.table.system is not None]
    kept = [
        row
        for row in range(len(references))
        if any(joined.rows[row] is not None for joined in systems)
    ]
    unscored = set(range(len(references))).difference(kept)
    for joined in joins:
        table = joined.table
        surplus = _surplus_ids(joined) if table.system is not None else []
        if missing := joined.missing(() if surplus else unscored):
            problem = f"it lacks the ids {listed(missing)} of {references.name}. Use the same ids."
            raise table.error(problem)
        if surplus:
            problem = f"{references.name} has no reference for the ids {listed(surplus)}."
            raise table.error(f"{problem} Add them, or leave those outputs out.")
    return kept


def _surplus_ids(joined: Joined) -> list[str]:
    if not (columns := joined.table.find_all(ID)):
        return []
    used = set(joined.rows)
    ids = Side.of(joined.table, columns).values
    return [name for row, name in enumerate(ids) if row not in used]


def _only(references: Table, rows: Sequence[int]) -> Table:
    return (
        references.take(rows)
        .leaving_out(len(references) - len(rows), "no output")
        .noting(
            "unscored-references",
            "only the segments that have an output were scored. If outputs were lost, the score "
            "is not that of the whole set.",
            evidence=f"{len(rows):,} of {len(references):,}",
            severity=Severity.WARNING,
        )
    )


def _in_order(joined: Joined, kept: Sequence[int]) -> Table:
    rows = [row for gold_row in kept if (row := joined.rows[gold_row]) is not None]
    return joined.table.take(rows)
