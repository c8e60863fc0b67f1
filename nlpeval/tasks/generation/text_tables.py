"""One table of outputs or of references, with its texts plain and checked."""

from collections.abc import Sequence
from dataclasses import replace

from nlpeval.core.files import Data
from nlpeval.core.options import COLUMNS, STRIP_MARKUP
from nlpeval.core.request import Request
from nlpeval.formats.columns import CANDIDATE, REFERENCE
from nlpeval.formats.given_back import ExamplesLayout
from nlpeval.formats.markup import checked_for_markup
from nlpeval.formats.outputs import with_plain_texts
from nlpeval.formats.score_sets import SCORE
from nlpeval.formats.table import Table
from nlpeval.formats.texts import (
    check_lengths,
    read_lines_or_table,
)
from nlpeval.formats.wrappers import checked_for_wrappers
from nlpeval.metrics.registry import METRICS
from nlpeval.tasks.generation import arguments
from nlpeval.tasks.generation.references import (
    with_reference_texts,
)
from nlpeval.tasks.generation.score_columns import with_scored_outputs

_EXAMPLES = ExamplesLayout(
    gold="references",
    output="candidate",
    is_computed=lambda name: name.partition(":")[0] in METRICS,
    is_outside_score=lambda name: SCORE.among([name.partition(":")[0]]),
    lists=["references"],
)


def read_references(data: Data, request: Request) -> Table:
    table = read_lines_or_table(data, REFERENCE, request.get(COLUMNS), "references")
    return _EXAMPLES.as_gold(table, REFERENCE)


def read_outputs(request: Request) -> Table:
    [system] = request.systems
    data, chosen = system.file(arguments.CANDIDATES), request.get(COLUMNS, system)
    table = read_lines_or_table(data, CANDIDATE, chosen, system.name, system=system.name)
    return with_output_texts(with_scored_outputs(as_given_back(table)), request)


def as_given_back(table: Table) -> Table:
    """In our own table of examples, each system's column takes its name."""
    if not (outputs := _EXAMPLES.output_columns(table)):
        return table
    table = _EXAMPLES.restored(table)
    if CANDIDATE.name in table.chosen:
        return table
    names = {column: system or column for system, column in outputs.items()}
    columns = {names.get(column, column): cells for column, cells in table.columns.items()}
    return replace(table, columns=columns).using(CANDIDATE, *names.values())


def with_output_texts(table: Table, request: Request) -> Table:
    for column in (columns := table.require_all(CANDIDATE)):
        table = with_plain_texts(table, column)
        table.texts(column, CANDIDATE)  # Refuses records with no text that we know.
    check_lengths(table, columns)
    return checked_for_markup(table, columns, strip=request.get(STRIP_MARKUP))


def with_checked_references(table: Table, candidates: Sequence[str], request: Request) -> Table:
    table = with_reference_texts(table, candidates)
    check_lengths(table, columns := table.require_all(REFERENCE))
    table = checked_for_markup(table, columns, strip=request.get(STRIP_MARKUP))
    return checked_for_wrappers(table, columns, strip=request.get(STRIP_MARKUP))


def unwrapped(table: Table, references: Sequence[Sequence[str]], request: Request) -> Table:
    columns = table.require_all(CANDIDATE)
    return checked_for_wrappers(table, columns, gold=references, strip=request.get(STRIP_MARKUP))
