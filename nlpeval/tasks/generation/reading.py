"""A request's files as segments: from a file for each system, or from one table."""

from dataclasses import replace

from nlpeval.core.notices import InputError
from nlpeval.core.options import COLUMNS, STRIP_MARKUP
from nlpeval.core.request import Cache, Request
from nlpeval.formats.columns import CANDIDATE, ID, REFERENCE, SOURCE
from nlpeval.formats.table import Table
from nlpeval.formats.texts import (
    read_lines_or_table,
    reference_lists,
)
from nlpeval.inputs.table_systems import TABLE_SYSTEM_OPTIONS, as_asked
from nlpeval.tasks.generation import arguments
from nlpeval.tasks.generation.lining_up import line_up
from nlpeval.tasks.generation.one_table import ADD_REFERENCES, from_one_table
from nlpeval.tasks.generation.references import (
    with_a_row_for_each_segment,
)
from nlpeval.tasks.generation.segments import Segments, gathered, outputs_in
from nlpeval.tasks.generation.text_tables import (
    read_outputs,
    read_references,
    unwrapped,
    with_checked_references,
)
from nlpeval.tasks.generation.unreferenced import (
    gold_like,
    needs_references,
    without_stand_in,
)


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
        segments = from_one_table(request, may_lack_references=True)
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
            "There are no references. Add them, or give one table with both.", ADD_REFERENCES
        )
    return from_one_table(request)


def reference_ids(request: Request) -> list[str]:
    """All that a dict of outputs could be keyed by."""
    tables = [read_references(data, request) for data in request.files_in(arguments.REFERENCES)]
    if not tables or len(tables[0]) == 1:
        return []
    others = tables[0].others(tables[0].find_all(REFERENCE)).values()
    return list(dict.fromkeys(cell for cells in others for cell in cells if isinstance(cell, str)))


def _from_files(request: Request) -> Segments:
    given = [read_references(data, request) for data in request.files_in(arguments.REFERENCES)]
    parts = request.each_system(arguments.CANDIDATES, COLUMNS, STRIP_MARKUP)
    outputs = list(map(read_outputs, parts))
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
    golds = [with_checked_references(table, candidates, request) for table in (first, *more)]
    references = reference_lists(golds)
    outputs = [unwrapped(table, references, request) for table in outputs]
    systems = [system for table in outputs for system in outputs_in(table, table.system or "")]
    readings = [
        golds[0].reading((REFERENCE, SOURCE, ID)),
        *(table.reading((REFERENCE, ID)) for table in golds[1:]),
        *(table.reading((SOURCE, ID)) for table in sources),
        *(table.reading((CANDIDATE, ID)) for table in outputs),
    ]
    segments = gathered(golds, systems, [*golds, *sources, *outputs], readings)
    if sources:
        return replace(segments, sources=sources[0].texts(sources[0].require(SOURCE)))
    return segments


def _split(tables: list[Table], first: int, second: int) -> tuple[list[Table], ...]:
    return tables[:first], tables[first : first + second], tables[first + second :]
