"""Joining a file of references to a rated table, which has each segment once per system."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from nlpeval.core.request import Request
from nlpeval.inputs.dataset import PairedBy
from nlpeval.inputs.joining.join import join, without_repeats
from nlpeval.inputs.prepare import cleaned
from nlpeval.inputs.tables.roles import CANDIDATE, ID, REFERENCE, SYSTEM, convert_cells
from nlpeval.inputs.tables.row_numbers import RowNumbers
from nlpeval.inputs.tables.table import Table, rows_by_value, taken
from nlpeval.studies.correlation.reading.roles import SEGMENT
from nlpeval.studies.reading import assign_study_roles

FILE_ROLES = (replace(REFERENCE, usual=f"{REFERENCE.usual} text sentence"), SEGMENT)


class ReferenceSource(NamedTuple):
    """The references from one file, or from the rated table itself."""

    by_row: Sequence[Sequence[str]]  # For each rated row. Empty where the file has none.
    file: Table | None
    paired_by: PairedBy


def system_rows(rated: Table) -> dict[str, list[int]]:
    """Return the rows of each system."""
    return rows_by_value(rated.values[SYSTEM.name])


def join_references(rated: Table, file: Table, request: Request) -> tuple[Table, ReferenceSource]:
    """Find each rated row's references in a file, joining on the column of segment ids."""
    file = assign_study_roles(file, [SEGMENT])  # First, so that ids are never read as references.
    file = convert_cells(assign_study_roles(file, FILE_ROLES), [REFERENCE])
    if SEGMENT.name not in {*rated.chosen, *file.chosen} and (key := _shared_key(rated, file)):
        rated, file = (table.with_role(SEGMENT.name, *key) for table in (rated, file))
    key, file = rated.roles[SEGMENT.name], cleaned(file, REFERENCE, request)
    keyed = _with_ids(file, rated.keys(key) if key else ())
    has_every_row = len(file) == len(rated) and not keyed.roles[ID.name]
    ids = rated.keys(key) if key and not has_every_row else RowNumbers(range(len(rated)))
    by_row: dict[int, Sequence[str]] = {}
    for system, rows in ({"": range(len(rated))} if has_every_row else system_rows(rated)).items():
        row_of = {ids[row]: row for row in rows}  # Several raters may each have a row.
        segments = replace(rated.take([*row_of.values()]), name=f"{rated.name} {system}".strip())
        joined = join(segments.with_role(ID.name, *key), keyed, file.roles[REFERENCE.name])
        lists: Sequence[Sequence[str]] = taken(keyed.values[REFERENCE.name], joined.rows, [])
        by_id = dict(zip(row_of, lists, strict=True))
        by_row |= {row: by_id[ids[row]] for row in rows}
        file = replace(file.with_notices(*joined.table.notices), paired=joined.table.paired)
    references = [by_row[row] for row in range(len(rated))]
    return rated, ReferenceSource(references, file, joined.paired_by)


def _shared_key(rated: Table, file: Table) -> Sequence[str]:
    """Return the columns on which to join the rated table to the file of references.

    Return none if the columns already taken as segment ids match at least as many segments.
    """

    def matches(own: Sequence[str], in_file: Sequence[str] = ()) -> int:
        return len(set(rated.keys(own)) & set(file.keys(in_file or own)))

    key: list[str] = []
    for column in filter(rated.column, [*file.roles[SEGMENT.name], *file.free_columns()]):
        key = max(key, [column], [*key, column], key=matches)  # The first wins a tie.
    own, in_file = rated.roles[SEGMENT.name], file.roles[SEGMENT.name]
    if matches(key) <= (matches(own, in_file) if in_file else 0):
        return ()
    # A key may repeat in the file, if each reference has a row. But then it must identify each
    # system's output, which a column such as a topic does not.
    outputs = list(zip(rated.values[SYSTEM.name], rated.keys(key), strict=True))
    texts = set(zip(outputs, rated.values[CANDIDATE.name], strict=True))
    return key if len(set(file.keys(key))) == len(file) or len(texts) == len(set(outputs)) else ()


def _with_ids(file: Table, rated_ids: Sequence[str]) -> Table:
    """Return the file of references with one row per segment.

    If the file has no ids, its line numbers become its ids, provided that every rated id is one.
    """
    start = 0 if "0" in rated_ids else 1
    lines = list(map(str, range(start, start + len(file))))
    if not file.roles[SEGMENT.name] and rated_ids and set(rated_ids) <= set(lines):
        file = file.with_columns({"line": lines}).with_role(SEGMENT.name, "line")
    return without_repeats(file.with_role(ID.name, *file.roles[SEGMENT.name]), REFERENCE.name)
