"""One table that holds both outputs and references, by column or by row."""

from dataclasses import replace

from nlpeval.core.files import Data, File
from nlpeval.core.notices import ChooseColumn, InputError, SetOption
from nlpeval.core.request import Request
from nlpeval.core.wording import listed
from nlpeval.formats.columns import CANDIDATE, ID, REFERENCE, SYSTEM
from nlpeval.formats.keys import Side
from nlpeval.formats.load import TABLE_SUFFIXES
from nlpeval.formats.outputs import system_table
from nlpeval.formats.table import Table
from nlpeval.formats.texts import (
    reference_lists,
)
from nlpeval.tasks.generation import arguments
from nlpeval.tasks.generation.lining_up import line_up, noting_unknown_header
from nlpeval.tasks.generation.references import (
    merged,
    segment_rows,
)
from nlpeval.tasks.generation.score_columns import Output, with_scored_outputs
from nlpeval.tasks.generation.segments import ROLES, Segments, gathered, outputs_in
from nlpeval.tasks.generation.text_tables import (
    as_given_back,
    unwrapped,
    with_checked_references,
    with_output_texts,
)
from nlpeval.tasks.generation.unreferenced import (
    with_blank_references,
)

ADD_REFERENCES = SetOption(arguments.REFERENCES.name)


def from_one_table(request: Request, *, may_lack_references: bool = False) -> Segments:
    [system] = request.systems
    table = with_scored_outputs(as_given_back(system_table(request, arguments.CANDIDATES, ROLES)))
    if may_lack_references and not table.find(REFERENCE):
        table = with_blank_references(table)
    if not table.has_header and not table.has_chosen(REFERENCE):
        raise _no_references(table, system.file(arguments.CANDIDATES))
    if not table.find(REFERENCE) and len(table.others([table.find(ID)])) == 1:
        raise table.error("there are no references. Add them.", remedy=ADD_REFERENCES)
    table = table.without_rows_blank_in(
        [*table.require_all(CANDIDATE), *table.require_all(REFERENCE)]
    )
    table = with_output_texts(noting_unknown_header(table), request)
    table = with_checked_references(table, table.texts(table.require(CANDIDATE)), request)
    table = unwrapped(table, reference_lists([table]), request)
    if len(set(names := table.optional_texts(SYSTEM) or [])) > 1:
        return _from_rows_by_system(table, names)
    table = segment_rows(_with_repeated_outputs_merged(table)).with_id
    columns = table.require_all(CANDIDATE)
    systems = [
        Output(
            name=system.name if len(columns) == 1 else column,
            owner=system.name,
            table=table,
            column=column,
        )
        for column in columns
    ]
    return gathered([table], systems, [table], [table.reading(ROLES)])


def _no_references(table: Table, data: Data) -> InputError:
    if isinstance(data, File) and data.suffix in TABLE_SUFFIXES and len(table.columns) > 1:
        first_row = tuple(table.texts(column)[0] for column in table.columns)
        return table.error(
            f"no reference column was found in its first row, which has {listed(first_row, 12)}. "
            "Name one “reference”, choose it, or add a file of references.",
            remedy=ChooseColumn(REFERENCE.name, first_row, takes_several=True),
        )
    return table.error(
        "there are no references. Add them, or give a table whose header names a candidate "
        "and a reference column.",
        remedy=ADD_REFERENCES,
    )


def _with_repeated_outputs_merged(table: Table) -> Table:
    """An output that stands once for each of its references, under one id, counts once."""
    if not (columns := table.id_columns(ID)):
        return table
    ids = Side.of(table, columns)
    with_outputs = Side.of(table, [*columns, *table.require_all(CANDIDATE)])
    is_one_segment = len(ids.distinct) == len(with_outputs.distinct) and all(ids.values)
    return merged(table, ids) if is_one_segment and not ids.is_unique else table


def _from_rows_by_system(table: Table, names: list[str]) -> Segments:
    """A table with a row for each system and segment."""
    rows_by_system: dict[str, list[int]] = {}
    for row, name in enumerate(names):
        rows_by_system.setdefault(name, []).append(row)
    whole = replace(table, notices=())
    given = [
        replace(whole.take(rows), name=f"{table.name} ({name})", system=name)
        for name, rows in rows_by_system.items()
    ]
    first, *parts = line_up(given[0], [(part, CANDIDATE) for part in given])
    shared = reference_lists([first])
    for part in parts:
        for row, references in enumerate(reference_lists([part])):
            if references != shared[row]:
                problem = "its reference differs from the first system's. Add a segment id column."
                raise part.error(problem, row)
    systems = [system for part in parts for system in outputs_in(part, table.system or "")]
    settled = replace(table, settled=first.settled, paired=parts[-1].paired)
    segments = gathered([first], systems, [table, *parts], [settled.reading(ROLES)])
    # A column that varies between systems does not describe the segment.
    same = {
        column: cells
        for column, cells in segments.extras.items()
        if all(part.columns[column] == cells for part in parts)
    }
    return replace(segments, extras=same)
