"""Candidates and references, from line-aligned files, tables or lists, lined up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from nlpeval.core.files import Data, File
from nlpeval.core.notices import ChooseColumn, InputError, Notice, SetOption
from nlpeval.core.options import COLUMNS, STRIP_MARKUP
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Cache, Request
from nlpeval.core.wording import distinct, listed
from nlpeval.formats.columns import CANDIDATE, ID, REFERENCE, SOURCE, SYSTEM
from nlpeval.formats.given_back import ExamplesLayout
from nlpeval.formats.keys import Side
from nlpeval.formats.load import TABLE_SUFFIXES
from nlpeval.formats.markup import checked_for_markup
from nlpeval.formats.outputs import system_table, with_plain_texts
from nlpeval.formats.score_sets import SCORE
from nlpeval.formats.table import Table
from nlpeval.formats.texts import (
    check_lengths,
    given_references,
    present,
    read_lines_or_table,
    reference_lists,
)
from nlpeval.formats.wrappers import checked_for_wrappers
from nlpeval.metrics.registry import METRICS
from nlpeval.tasks.generation import arguments
from nlpeval.tasks.generation.lining_up import line_up, noting_unknown_header
from nlpeval.tasks.generation.references import (
    merged,
    segment_rows,
    with_a_row_for_each_segment,
    with_reference_texts,
)
from nlpeval.tasks.generation.score_columns import Output, with_scored_outputs
from nlpeval.tasks.generation.unreferenced import (
    gold_like,
    needs_references,
    with_blank_references,
    without_stand_in,
)
from nlpeval.tasks.table_systems import TABLE_SYSTEM_OPTIONS, as_asked

ROLES = (CANDIDATE, REFERENCE, SOURCE, ID, SYSTEM)
_ADD_REFERENCES = SetOption(arguments.REFERENCES.name)
_EXAMPLES = ExamplesLayout(
    gold="references",
    output="candidate",
    is_computed=lambda name: name.partition(":")[0] in METRICS,
    is_outside_score=lambda name: SCORE.among([name.partition(":")[0]]),
    lists=["references"],
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Segments:
    ids: Sequence[str]
    outputs: Mapping[str, Output]  # By the names that the request gives the systems.
    all_outputs: Sequence[Output]  # With those that it leaves out.
    references: Sequence[Sequence[str]]  # For each segment, all of its references.
    # By file, since each may be out of line on its own.
    reference_sets: Mapping[str, Sequence[Sequence[str]]]
    has_references: bool = True  # Else each is blank.
    sources: Sequence[str] | None = None
    extras: Mapping[str, Sequence[object]] = field(default_factory=dict)
    notices: Sequence[Notice] = ()
    readings: Sequence[FileReading] = ()

    @property
    def systems(self) -> dict[str, list[str]]:
        return {name: output.texts for name, output in self.outputs.items()}


def segments_of(request: Request, cache: Cache) -> Segments:
    slots = arguments.CANDIDATES, arguments.REFERENCES, arguments.SOURCE
    files = request.only(*slots, COLUMNS, STRIP_MARKUP, *TABLE_SYSTEM_OPTIONS)
    may_lack_references = not (request.files_in(arguments.REFERENCES) or needs_references(request))
    return cache.call(read_segments, files, may_lack_references)


def read_segments(request: Request, may_lack_references: bool = False) -> Segments:
    segments = _maybe_unreferenced(request) if may_lack_references else _with_every_system(request)
    return replace(segments, outputs=as_asked(segments.outputs, request))


def _maybe_unreferenced(request: Request) -> Segments:
    first, *others = request.systems
    data, chosen = first.file(arguments.CANDIDATES), request.get(COLUMNS, first)
    is_alone = not others and not request.files_in(arguments.SOURCE)
    if is_alone and read_lines_or_table(data, CANDIDATE, chosen, first.name).has_header:
        segments = _from_one_table(request, may_lack_references=True)
    else:
        segments = _from_files(request)
    readings = list(without_stand_in(segments.readings))
    return replace(segments, readings=readings, has_references=any(map(any, segments.references)))


def _with_every_system(request: Request) -> Segments:
    """With no references, the only system's file is a table that holds both."""
    if request.files_in(arguments.REFERENCES):
        return _from_files(request)
    if request.files_in(arguments.SOURCE):
        raise InputError("With one table, the source is a column of it. Name that “source”.")
    if len(request.systems) != 1:
        raise InputError(
            "There are no references. Add them, or give one table with both.", _ADD_REFERENCES
        )
    return _from_one_table(request)


def reference_ids(request: Request) -> list[str]:
    """All that a dict of outputs could be keyed by."""
    tables = [_read_references(data, request) for data in request.files_in(arguments.REFERENCES)]
    if not tables or len(tables[0]) == 1:
        return []
    others = tables[0].others(tables[0].find_all(REFERENCE)).values()
    return list(dict.fromkeys(cell for cells in others for cell in cells if isinstance(cell, str)))


def _read_references(data: Data, request: Request) -> Table:
    table = read_lines_or_table(data, REFERENCE, request.get(COLUMNS), "references")
    return _EXAMPLES.as_gold(table, REFERENCE)


def _read_outputs(request: Request) -> Table:
    [system] = request.systems
    data, chosen = system.file(arguments.CANDIDATES), request.get(COLUMNS, system)
    table = read_lines_or_table(data, CANDIDATE, chosen, system.name, system=system.name)
    return _with_output_texts(with_scored_outputs(_as_given_back(table)), request)


def _as_given_back(table: Table) -> Table:
    """In our own table of examples, each system's column takes its name."""
    if not (outputs := _EXAMPLES.output_columns(table)):
        return table
    table = _EXAMPLES.restored(table)
    if CANDIDATE.name in table.chosen:
        return table
    names = {column: system or column for system, column in outputs.items()}
    columns = {names.get(column, column): cells for column, cells in table.columns.items()}
    return replace(table, columns=columns).using(CANDIDATE, *names.values())


def _with_output_texts(table: Table, request: Request) -> Table:
    for column in (columns := table.require_all(CANDIDATE)):
        table = with_plain_texts(table, column)
        table.texts(column, CANDIDATE)  # Refuses records with no text that we know.
    check_lengths(table, columns)
    return checked_for_markup(table, columns, strip=request.get(STRIP_MARKUP))


def _with_reference_texts(table: Table, candidates: Sequence[str], request: Request) -> Table:
    table = with_reference_texts(table, candidates)
    check_lengths(table, columns := table.require_all(REFERENCE))
    table = checked_for_markup(table, columns, strip=request.get(STRIP_MARKUP))
    return checked_for_wrappers(table, columns, strip=request.get(STRIP_MARKUP))


def _unwrapped(table: Table, references: Sequence[Sequence[str]], request: Request) -> Table:
    columns = table.require_all(CANDIDATE)
    return checked_for_wrappers(table, columns, gold=references, strip=request.get(STRIP_MARKUP))


def _from_files(request: Request) -> Segments:
    given = [_read_references(data, request) for data in request.files_in(arguments.REFERENCES)]
    parts = request.each_system(arguments.CANDIDATES, COLUMNS, STRIP_MARKUP)
    outputs = list(map(_read_outputs, parts))
    sources = [
        read_lines_or_table(data, SOURCE, request.get(COLUMNS), "source")
        for data in request.files_in(arguments.SOURCE)
    ]
    given = given or [gold_like(sources or outputs)]
    first, *more = (
        with_a_row_for_each_segment(table, outputs[0], outputs[0].require_all(CANDIDATE))
        for table in given
    )
    others = [(more, REFERENCE), (outputs, CANDIDATE), (sources, SOURCE)]
    first, *lined_up = line_up(first, [(each, role) for tables, role in others for each in tables])
    more, outputs, sources = _split(lined_up, len(more), len(outputs))

    candidates = outputs[0].texts(outputs[0].require(CANDIDATE))
    golds = [_with_reference_texts(table, candidates, request) for table in (first, *more)]
    references = reference_lists(golds)
    outputs = [_unwrapped(table, references, request) for table in outputs]
    systems = [system for table in outputs for system in _systems(table, table.system or "")]
    readings = [
        golds[0].reading((REFERENCE, SOURCE, ID)),
        *(table.reading((REFERENCE, ID)) for table in golds[1:]),
        *(table.reading((SOURCE, ID)) for table in sources),
        *(table.reading((CANDIDATE, ID)) for table in outputs),
    ]
    segments = _segments(golds, systems, [*golds, *sources, *outputs], readings)
    if sources:
        return replace(segments, sources=sources[0].texts(sources[0].require(SOURCE)))
    return segments


def _split(tables: list[Table], first: int, second: int) -> tuple[list[Table], ...]:
    return tables[:first], tables[first : first + second], tables[first + second :]


def _from_one_table(request: Request, *, may_lack_references: bool = False) -> Segments:
    [system] = request.systems
    table = with_scored_outputs(_as_given_back(system_table(request, arguments.CANDIDATES, ROLES)))
    if may_lack_references and not table.find(REFERENCE):
        table = with_blank_references(table)
    if not table.has_header and not table.has_chosen(REFERENCE):
        raise _no_references(table, system.file(arguments.CANDIDATES))
    if not table.find(REFERENCE) and len(table.others([table.find(ID)])) == 1:
        raise table.error("there are no references. Add them.", remedy=_ADD_REFERENCES)
    table = table.without_rows_blank_in(
        [*table.require_all(CANDIDATE), *table.require_all(REFERENCE)]
    )
    table = _with_output_texts(noting_unknown_header(table), request)
    table = _with_reference_texts(table, table.texts(table.require(CANDIDATE)), request)
    table = _unwrapped(table, reference_lists([table]), request)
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
    return _segments([table], systems, [table], [table.reading(ROLES)])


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
        remedy=_ADD_REFERENCES,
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
    systems = [system for part in parts for system in _systems(part, table.system or "")]
    settled = replace(table, settled=first.settled, paired=parts[-1].paired)
    segments = _segments([first], systems, [table, *parts], [settled.reading(ROLES)])
    # A column that varies between systems does not describe the segment.
    same = {
        column: cells
        for column, cells in segments.extras.items()
        if all(part.columns[column] == cells for part in parts)
    }
    return replace(segments, extras=same)


def _systems(table: Table, owner: str) -> list[Output]:
    """Each candidate column is a system, named after its table."""
    name, columns = table.system or "", table.require_all(CANDIDATE)
    return [
        Output(
            name=name if len(columns) == 1 else f"{name} {column}",
            owner=owner,
            table=table,
            column=column,
        )
        for column in columns
    ]


def _segments(
    golds: Sequence[Table],
    systems: Sequence[Output],
    files: Sequence[Table],
    readings: Sequence[FileReading],
) -> Segments:
    extras: dict[str, Sequence[object]] = {}
    for table in golds:
        extras |= table.others(column for role in ROLES for column in table.find_all(role))
    given = given_references(golds)
    names = distinct([system.name for system in systems])
    outputs = {name: replace(each, name=name) for name, each in zip(names, systems, strict=True)}
    file_names = distinct([table.name for table in golds])
    return Segments(
        ids=segment_rows(golds[0]).ids,
        outputs=outputs,
        all_outputs=list(outputs.values()),
        references=list(map(present, given)),
        reference_sets={
            name: reference_lists([table]) for name, table in zip(file_names, golds, strict=True)
        },
        sources=golds[0].optional_texts(SOURCE),
        extras=extras,
        notices=[*(notice for table in files for notice in table.notices), *_blank_notices(given)],
        readings=readings,
    )


def _blank_notices(given: list[list[str]]) -> list[Notice]:
    partly_blank = [
        number
        for number, references in enumerate(given, 1)
        if any(map(str.strip, references)) and not all(map(str.strip, references))
    ]
    message = (
        "A blank reference counts as absent where the segment has another (segment "
        f"{listed(partly_blank)}). sacrebleu's command line counts it as a reference of length 0."
    )
    return [Notice("absent-references", message)] if partly_blank else []
