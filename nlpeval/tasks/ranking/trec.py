"""Reading qrels and runs. A run can have millions of results, so it is held in Arrow arrays."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nlpeval.core.files import Data
from nlpeval.core.notices import Alternative, InputError, Notice
from nlpeval.core.options import ColumnChoices
from nlpeval.core.reading import FileReading
from nlpeval.inputs.files.source import Source
from nlpeval.inputs.load import as_source
from nlpeval.inputs.tables.kinds import NUMBER
from nlpeval.inputs.tables.roles import Role, reading_of
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.ranking.fields import DOCUMENT, GRADE, QRELS_ROLES, QUERY, RANK, RUN_ROLES, SCORE
from nlpeval.tasks.ranking.layout import (
    Grades,
    assign_qrels_roles,
    assign_run_roles,
    is_order_chosen,
    order_role,
    ordering_by,
)
from nlpeval.tasks.ranking.lines import read_regular_lines
from nlpeval.tasks.ranking.loading import is_table, load_rows
from nlpeval.utils.arrays import Floats, Ints
from nlpeval.utils.parallel import in_threads
from nlpeval.utils.wording import listed, plural, quoted

_LARGEST_NUMBER = 10**9  # For a grade or a rank.
_SAMPLE_ROWS = 20_000  # Roles are assigned from the first rows,
_SAMPLE_BYTES = 2**16  # or from the start of a large file of plain lines.
_QUERIES_PER_THREAD = 200


@dataclass(frozen=True, eq=False)
class Qrels:
    grades: Grades
    notices: Sequence[Notice]
    reading: FileReading


@dataclass(frozen=True)
class Ranking:
    """One query's results, best first."""

    documents: pa.StringArray
    ranks: Ints | None  # Only if the file gives ranks and no scores. They may have gaps.
    scores: Floats | None


@dataclass(frozen=True)
class Run:
    rankings: Mapping[str, Ranking]
    notices: Sequence[Notice]
    reading: FileReading
    reversal: Alternative | None  # The setting that reverses it, unless the user chose the order.


def read_qrels(data: Data, chosen: ColumnChoices | None = None) -> Qrels:
    """Read the grade of each judged document, by query."""
    table = load_rows(_rereadable(data), QRELS_ROLES, chosen or {})
    table = replace(table, roles=(sample := assign_qrels_roles(_head(table))).roles)
    numbers = _whole_numbers(table, GRADE) if table.roles.get(GRADE.name) else np.ones(len(table))
    queries, documents = (_ids(table, role).to_pylist() for role in (QUERY, DOCUMENT))
    grades: dict[str, dict[str, int]] = {}
    for query, document, grade in zip(queries, documents, numbers.tolist(), strict=True):
        if document in grades.setdefault(query, {}):
            raise _repeat_error(table, query, DOCUMENT)
        grades[query][document] = int(grade)
    reading = replace(reading_of(sample, QRELS_ROLES), rows=len(table))
    # The position of each field is fixed in TREC's qrels, so there is no column to choose.
    return Qrels(
        grades, sample.notices, reading if table.has_header else replace(reading, columns=())
    )


def read_run(
    data: Data, name: str, chosen: ColumnChoices | None = None, qrels: Qrels | None = None
) -> Run:
    """Read each query's ranking. The qrels help to find the columns that hold the ids."""
    data, grades, table = _rereadable(data), qrels.grades if qrels else {}, None
    load = partial(load_rows, roles=RUN_ROLES, chosen=chosen or {}, system=name)
    if isinstance(data, Source) and (regular := _read_regular(data, load, grades)):
        sample, results = regular
    else:
        table = load(data)
        sample = assign_run_roles(_head(table), grades)
        results = _results(replace(table, roles=sample.roles))
    role, [column] = order_role(sample), sample.roles[order_role(sample).name]
    if RANK.name in results.column_names and pc.min(results[RANK.name]).as_py() == 0:
        results = results.set_column(2, RANK.name, pc.add(results[RANK.name], 1))
        sample = sample.noting("ranks-from-zero", "rank 0 was read as the first rank.")
    rankings = dict(_rankings(results))
    if repeat := _first_repeat(rankings):
        raise _repeat_error(replace(table or load(data), roles=sample.roles), *repeat)
    reversal = ordering_by(sample, RANK if role is SCORE else SCORE, column)
    reading = replace(reading_of(sample, RUN_ROLES), rows=len(results))
    return Run(rankings, sample.notices, reading, None if is_order_chosen(sample) else reversal)


def _rereadable(data: Data) -> Data:
    return source.rereadable() if (source := as_source(data)) else data


def _head(table: Table) -> Table:
    """Return the first rows, with the cells in lists."""
    columns = {name: list(cells[:_SAMPLE_ROWS]) for name, cells in table.columns.items()}
    return replace(table, columns=columns, lines=table.lines[:_SAMPLE_ROWS])


def _read_regular(
    source: Source, load: Callable[[Data], Table], grades: Grades
) -> tuple[Table, pa.Table] | None:
    """Return a sample and all results, for a large and faultless file of regular lines."""
    data = source.read()
    start = data[:_SAMPLE_BYTES].rpartition(b"\n")[0]
    if len(data) <= _SAMPLE_BYTES or not start or b"\0" in start or is_table(source, data):
        return None
    sample = assign_run_roles(_head(load(Source(source.name, start))), grades)
    if sample.has_header or _has_distances(sample):
        return None
    role = order_role(sample)
    roles = {sample.roles[each.name][0]: each.name for each in (QUERY, DOCUMENT, role)}
    types = {QUERY.name: pa.string(), DOCUMENT.name: pa.string()}
    types[role.name] = pa.float64() if role is SCORE else pa.uint32()
    results = read_regular_lines(data, [roles.get(name, name) for name in sample.columns], types)
    if results is None or any(column.null_count for column in results.columns):
        return None
    return (sample, results) if pc.all(pc.is_finite(results[role.name])).as_py() else None


def _has_distances(run: Table) -> bool:
    """Return whether the rank column only gives an order, and not the results' positions."""
    columns = run.roles[RANK.name] if order_role(run) is RANK else ()
    return any(is_order_chosen(run) or "distance" in column.lower() for column in columns)


def _results(run: Table) -> pa.Table:
    """Return the columns `query`, `document`, and `score` or `rank`."""
    columns = {role.name: _ids(run, role) for role in (QUERY, DOCUMENT)}
    if order_role(run) is SCORE:
        return pa.table({**columns, SCORE.name: _numbers(run, SCORE)})
    if _has_distances(run):
        return pa.table({**columns, SCORE.name: -_numbers(run, RANK)})
    return pa.table({**columns, RANK.name: _whole_numbers(run, RANK, least=0)})


def _ids(table: Table, role: Role) -> pa.Array:
    """Return a column of ids. Those of plain lines are compared exactly, as in trec_eval."""
    cells = table.column(*table.roles[role.name])
    ids = pa.array(table.keys(table.roles[role.name]) if isinstance(cells, Sequence) else cells)
    if (row := pc.index(ids, "").as_py()) >= 0:
        raise table.error(f"the {role.name} is blank. Fill it in, or remove the row.", row)
    return ids


def _numbers(table: Table, role: Role) -> Floats:
    return np.array(NUMBER.convert(table, *table.roles[role.name]))


def _whole_numbers(table: Table, role: Role, least: int = -_LARGEST_NUMBER) -> Ints:
    numbers = _numbers(table, role)
    if len(rows := np.flatnonzero(numbers != numbers.round().clip(least, _LARGEST_NUMBER))):
        cell = table.column(*table.roles[role.name])[rows[0]]
        problem = f"the {role.name} {quoted(cell)} is not a whole number"
        raise table.error(f"{problem} from {least:,} to {_LARGEST_NUMBER:,}.", rows[0])
    return numbers.astype(np.int64)


def _rankings(results: pa.Table) -> Iterator[tuple[str, Ranking]]:
    """Yield each query's ranking. As in trec_eval, tied scores go by falling id, as text."""
    by_score = SCORE.name in results.column_names
    order = [(SCORE.name, "descending"), (DOCUMENT.name, "descending")]
    for query, rows in _by_query(results):
        keys = -rows[SCORE.name].to_numpy() if by_score else rows[RANK.name].to_numpy()
        if not (keys[:-1] < keys[1:]).all():
            rows = rows.sort_by(order if by_score else RANK.name)
        documents, numbers = rows[DOCUMENT.name], rows.columns[-1].to_numpy()
        ranks, scores = (None, numbers) if by_score else (numbers, None)
        yield query, Ranking(documents, ranks, scores)


def _by_query(results: pa.Table) -> Iterator[tuple[str, pa.RecordBatch]]:
    # A query's rows mostly follow each other, so its id is looked up once for each block of rows.
    ids = results[QUERY.name]
    starts = np.flatnonzero(np.r_[True, pc.not_equal(ids[1:], ids[:-1]).to_numpy()])
    codes = ids.take(starts).combine_chunks().dictionary_encode()
    lengths, places = np.diff(starts, append=len(results)), codes.indices.to_numpy()
    results = results.drop_columns(QUERY.name)
    if (np.diff(places) < 0).any():
        results = results.take(np.argsort(places.repeat(lengths), kind="stable"))
    ends = np.r_[0, np.bincount(places, lengths).cumsum()].astype(int).tolist()
    for query, (start, end) in zip(codes.dictionary.to_pylist(), pairwise(ends), strict=True):
        yield query, results.slice(start, end - start).combine_chunks().to_batches()[0]


def _first_repeat(rankings: Mapping[str, Ranking]) -> tuple[str, Role] | None:
    """Return the first query that has a document or a rank twice, and which of the two."""

    def search(queries: Sequence[str]) -> tuple[str, Role] | None:
        for query in queries:
            ranking = rankings[query]
            if len(ranking.documents.unique()) < len(ranking.documents):
                return query, DOCUMENT
            if ranking.ranks is not None and not np.diff(ranking.ranks).all():
                return query, RANK
        return None

    queries = list(rankings)
    starts = range(0, len(queries), _QUERIES_PER_THREAD)
    batches = (queries[start : start + _QUERIES_PER_THREAD] for start in starts)
    return next(filter(None, in_threads(search, batches)), None)


def _repeat_error(table: Table, query: str, role: Role) -> InputError:
    """Return the error for a query's repeated document or rank, with the lines that have it."""
    rows = np.flatnonzero(pc.equal(_ids(table, QUERY), query)).tolist()
    column = _ids(table, role) if role is DOCUMENT else pa.array(_whole_numbers(table, role))
    values = column.take(rows).to_pylist()
    [(value, _)] = Counter(values).most_common(1)
    lines = [table.lines[row] for row, each in zip(rows, values, strict=True) if each == value]
    place = f"{plural(table.line_word)} {listed(lines)}"
    return table.error(f"query {query} has the {role.name} {value} twice, on {place}. Keep one.")
