"""Reading candidates with their human ratings and references."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import pandas as pd

from nlpeval.core.files import Data
from nlpeval.core.notices import InputError, Notice, SetOption
from nlpeval.core.options import COLUMNS, as_list
from nlpeval.core.request import Request
from nlpeval.core.view import Condition, Relation
from nlpeval.inputs.adapters.evouna import is_evouna, split_evouna_answers, with_evouna_verdicts
from nlpeval.inputs.adapters.export import restore_cells
from nlpeval.inputs.checks import pairing_notices
from nlpeval.inputs.joining.pairing import PairingTest, vectors
from nlpeval.inputs.load import load_table
from nlpeval.inputs.prepare import cleaned
from nlpeval.inputs.systems.naming import ONLY_SYSTEM
from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.cells import are_texts
from nlpeval.inputs.tables.roles import (
    CANDIDATE,
    REFERENCE,
    SOURCE,
    SYSTEM,
    Role,
    choosing,
    convert_cells,
    reading_of,
    sample_of,
)
from nlpeval.inputs.tables.table import Table, rows_by_value, taken
from nlpeval.studies.correlation.reading.mqm import is_mqm, read_mqm
from nlpeval.studies.correlation.reading.references import (
    FILE_ROLES,
    ReferenceSource,
    join_references,
    system_rows,
)
from nlpeval.studies.correlation.reading.roles import HUMAN, ROLES, SEGMENT
from nlpeval.studies.reading import (
    NO_OPTIONS,
    ask_if_name_is_vague,
    assign_study_roles,
    without_blank_rows,
)
from nlpeval.studies.study import StudyInput
from nlpeval.utils.wording import listed, quoted

_EXPORTED = {"system", "segment", "reference", "candidate", "rating"}  # An `--examples` file's.
_ROW = "row"  # The key in `Table.values` of each row's position before any was left out.
_DOC = Role("document", "doc(ument)?(_?id)?")
_NO_METRIC = re.compile(r"(^|[\W_])(id|idx|index|rater|year|annotator\d*)$|^\d+$", re.IGNORECASE)


@dataclass(frozen=True, eq=False, kw_only=True)
class Ratings(StudyInput):
    """A rated table, by column. Each row is one system's candidate for one segment."""

    systems: Sequence[str]
    ids: Sequence[str]  # The segments' ids. It is empty if the table has no column for them.
    candidates: Sequence[str]
    references: Sequence[Sequence[str]]
    sources: Sequence[str] | None
    human: Sequence[float]  # The ratings.
    human_column: str  # The name of their column.
    own_metrics: Mapping[str, Sequence[float]]  # The user's numeric columns.
    extras: Mapping[str, Sequence[object]]  # The user's other columns.

    @property
    def are_model_labelled(self) -> bool:
        """Whether a model gave the ratings: a column `rater` says "model" in every row."""
        return {str(cell).lower() for cell in self.extras.get("rater", ())} == {"model"}

    @cached_property
    def are_verdicts(self) -> bool:
        """Whether the ratings say only whether each output is right."""
        return _are_verdicts(self.human)

    @cached_property
    def segments(self) -> Sequence[str]:
        """Each row's segment."""
        return self.segments_of(range(len(self.systems)))

    def distinct_segments(self, rows: Sequence[int]) -> Sequence[str]:
        """Like `segments_of`, but tell apart segments that are numbered within each document."""
        columns = filter(are_texts, (self.extras[name] for name in _DOC.among([*self.extras])))
        documents = (taken(cells, rows, "") for cells in columns)
        return list(map(str, zip(self.segments_of(rows), *documents, strict=True)))

    def segments_of(self, rows: Sequence[int]) -> Sequence[str]:
        """Return a segment name for each of these rows.

        The ids are used if some rows share one. Otherwise rows with the same references (or, for
        right-or-wrong ratings, the same source) count as one segment.
        """
        ids = taken(self.ids, rows, "") if self.ids else []
        texts = taken(self.references, rows, ())
        if self.are_verdicts and self.sources:  # Different questions often have the same answer.
            texts = [[self.sources[row]] for row in rows]
        elif not any(texts):
            texts = [[str(row)] for row in rows]
        return ids if len(set(ids)) < len(ids) else _numbered(texts)


def _are_verdicts(ratings: Sequence[float]) -> bool:
    return all(rating in (0, 1) or math.isnan(rating) for rating in ratings)


def read_ratings(
    data: Data, reference_files: Sequence[Data] = (), request: Request = NO_OPTIONS
) -> Ratings:
    """Read a table of rated outputs, and any separate files of references."""
    table, *files = _load(data, reference_files, request)
    table = read_mqm(table, needs_references=not files) if is_mqm(table) else _read_table(table)
    table = table if SYSTEM.name in table.values else _with_systems(table)
    table, sources = _find_references(table, files, request)
    references = [[t for each in sources for t in each.by_row[row]] for row in range(len(table))]
    table = table.with_values(REFERENCE.name, references).with_values(_ROW, range(len(table)))
    table = _scorable(table, needs_references=bool(sources))
    table = _with_metrics(_with_segment_column(_clean_each_system(table, request)))
    files = [each.file for each in sources if each.file]
    ratings = Ratings(
        systems=table.values[SYSTEM.name],
        ids=table.keys(key) if (key := table.roles[SEGMENT.name]) else (),
        candidates=table.values[CANDIDATE.name],
        references=table.values[REFERENCE.name],
        sources=table.values.get(SOURCE.name),
        human=table.values[HUMAN.name],
        human_column=columns[0] if len(columns := table.roles[HUMAN.name]) == 1 else HUMAN.name,
        own_metrics={name: table.columns[name] for name in table.roles["metrics"]},
        extras={name: table.column(name) for name in key if key[1:]} | table.free_columns(),
        notices=[notice for each in (table, *files) for notice in each.notices],
        readings=[reading_of(table, ROLES), *(reading_of(file, FILE_ROLES) for file in files)],
    )
    return replace(ratings, notices=[*ratings.notices, *_check_pairing(table, ratings, sources)])


def _load(data: Data, reference_files: Sequence[Data], request: Request) -> list[Table]:
    """Load the rated table and the reference files, each with the user's choice of its columns."""
    chosen = request.get(COLUMNS)
    load_file = partial(load_table, name="references", may_be_lines=True)
    tables = [load_table(data, ROLES, chosen, name="table")]
    tables += (load_file(each, FILE_ROLES, chosen) for each in reference_files)

    def own(table: Table, role: str) -> list[str]:
        names = as_list(chosen[role]) or [""]
        return [n for n in names if table.column(n) or not any(each.column(n) for each in tables)]

    return [replace(t, chosen={r: names for r in chosen if (names := own(t, r))}) for t in tables]


def _read_table(table: Table) -> Table:
    """Return a row for each output, with the values of its roles."""
    if table.columns.keys() > _EXPORTED:
        table = restore_cells(table, ["reference"])
    if is_evouna(table := split_evouna_answers(table)) and CANDIDATE.name not in table.chosen:
        table = with_evouna_verdicts(table, CANDIDATE.name, HUMAN.name)
    table = assign_study_roles(table, ROLES)
    candidates, ratings = table.roles[CANDIDATE.name], table.roles[HUMAN.name]
    if 1 < len(candidates) != len(ratings):
        problem = "choose one column of ratings for each column of candidates, in the same order."
        raise table.error(problem, remedy=choosing(table, HUMAN))
    beside = table.roles[REFERENCE.name] or table.roles[SEGMENT.name] or ratings
    table = without_blank_rows(table, [*candidates, beside[0]])
    table = convert_cells(table, [CANDIDATE, REFERENCE, HUMAN, SOURCE])
    if len(candidates) == 1:
        if len(ratings) > 1:  # Each column is a rater, who may have skipped some rows.
            means = pd.DataFrame(table.values[HUMAN.name]).mean(axis="columns")
            table = table.with_values(HUMAN.name, means.tolist())
        return ask_if_name_is_vague(table, HUMAN, partial(_could_be_ratings, table))
    # Each column is a system. The other columns are shared by all, so they cannot be metrics.
    stacked = table.take([*range(len(table))] * len(candidates))
    for name in (CANDIDATE.name, HUMAN.name):
        by_system = zip(*table.values[name], strict=True)
        stacked = stacked.with_values(name, [value for values in by_system for value in values])
    stacked = stacked.with_values(SYSTEM.name, [name for name in candidates for _ in table.lines])
    return stacked.with_role("unused", *table.free_columns())


def _with_systems(table: Table) -> Table:
    """Give each row its system's name, and report names that differ only by a likely typo."""
    columns = table.roles[SYSTEM.name]
    names = table.keys(columns) if columns else [ONLY_SYSTEM] * len(table)
    distinct = list(dict.fromkeys(names))
    for places in rows_by_value(name.casefold().rstrip(".") for name in distinct).values():
        if len(places) > 1:
            alike = listed(quoted(distinct[place]) for place in places)
            table = table.noting("similar-names", f"{alike} were read as different systems.")
    return table.with_values(SYSTEM.name, names)


def _could_be_ratings(table: Table, column: str) -> bool:
    """Return whether a column is named like ratings, or has as few values as a rating scale."""
    points, others = (len(set(table.keys([name]))) for name in (column, *table.roles[HUMAN.name]))
    return _is_metric(table, column) and (2 < points < others / 2 or bool(HUMAN.among([column])))


def _is_metric(table: Table, column: str) -> bool:
    """Return whether a column holds numbers, and is not named like an id."""
    return not _NO_METRIC.search(column) and kinds.most(kinds.NUMBER.fits, table.columns[column])


def _judges(table: Table) -> list[str]:
    """Return the columns that hold an automatic judge's right-or-wrong verdicts.

    There are none unless the human ratings are right-or-wrong too.
    """

    def has_verdicts(column: str) -> bool:
        scores = list(map(kinds.as_score, table.columns[column]))
        return None not in scores and kinds.most((0, 1).__contains__, scores)

    columns = table.free_columns() if _are_verdicts(table.values[HUMAN.name]) else ()
    return [name for name in columns if not _NO_METRIC.search(name) and has_verdicts(name)]


def _find_references(
    table: Table, files: Sequence[Table], request: Request
) -> tuple[Table, list[ReferenceSource]]:
    """Collect the references from the table and from the files of references.

    The files replace the table's own reference column, unless the user chose that column.
    """
    has_own = REFERENCE.name in table.values
    if not has_own and not files and not _judges(table):
        has_texts = any(kinds.TEXTS.is_likely(sample_of(table, c)) for c in table.free_columns())
        remedy = choosing(table, REFERENCE) if has_texts else SetOption("references")
        raise table.error("it has no references. Give a column or a file of them.", remedy=remedy)
    sources = []
    if has_own and files and REFERENCE.name not in table.chosen:
        statement = "its references were replaced by those in the files of references."
        table = table.with_role(REFERENCE.name).noting("references-replaced", statement)
    elif has_own:
        table = cleaned(table, REFERENCE, request)
        sources.append(ReferenceSource(table.values[REFERENCE.name], None, "key"))
    for file in files:
        table, references = join_references(table, file, request)
        sources.append(references)
    return table, sources


def _scorable(table: Table, *, needs_references: bool) -> Table:
    """Leave out the rows with no rating or no reference. Ask first if half have no reference."""
    judges = {name: kinds.SCORE.convert(table, name) for name in _judges(table)}
    rows = zip(table.values[HUMAN.name], *judges.values(), strict=True)
    unrated = [row for row, ratings in enumerate(rows) if any(map(math.isnan, ratings))]
    table = table.with_columns({name: list(map(str, each)) for name, each in judges.items()})
    table = table.without(unrated, "a missing verdict" if judges else "no rating")
    references = table.values[REFERENCE.name] if needs_references else ()
    lacking = [row for row, texts in enumerate(references) if not texts]
    if len(lacking) == len(table):
        raise table.error("no row has both a rating and a reference. Check the columns.")
    if 2 * len(lacking) >= len(table):
        statement = "half of its rows or more have no reference. Check the segments' ids."
        table = table.asking("few-references", statement, as_given="Leave those rows out")
    return table.without(lacking, "no reference", warning="missing-references")


def _clean_each_system(table: Table, request: Request) -> Table:
    """Remove markup from each system's candidates on their own, as `score` does."""
    texts: dict[int, str] = {}
    for system, rows in system_rows(table).items():
        part = replace(table.take(rows), name=system)
        part = cleaned(part, CANDIDATE, request, part.values[REFERENCE.name])
        texts |= zip(rows, part.values[CANDIDATE.name], strict=True)
        table = replace(table, notices=part.notices, removed=part.removed)
    return table.with_values(CANDIDATE.name, [texts[row] for row in range(len(table))])


def _with_segment_column(table: Table) -> Table:
    """Find an unusually named segment column: it changes exactly when the references do."""
    if table.roles[SEGMENT.name] or SEGMENT.name in table.chosen:
        return table
    numbers = _numbered(table.values[REFERENCE.name])
    for column in table.free_columns() if 1 < len(set(numbers)) < len(table) else ():
        ids = table.keys([column])
        if _numbered(ids) == numbers and "." not in "".join(ids):
            return table.with_role(SEGMENT.name, column)
    return table


def _numbered(values: Sequence[Sequence[str]]) -> list[str]:
    """Number the distinct values from 1, in order of first appearance."""
    numbers: dict[tuple[str, ...], str] = {}
    return [numbers.setdefault(tuple(value), str(len(numbers) + 1)) for value in values]


def _with_metrics(table: Table) -> Table:
    """Convert the user's numeric columns, and give them the role `metrics`."""
    metrics = {}
    for name in filter(partial(_is_metric, table), table.free_columns()):
        try:
            metrics[name] = kinds.NUMBER.convert(table, name)
        except InputError:
            statement = f"{quoted(name)} is not used as a metric, since some rows have no number."
            table = table.noting("incomplete-column", statement)
    return table.with_columns(metrics).with_role("metrics", *metrics)


def _check_pairing(
    table: Table, ratings: Ratings, sources: Sequence[ReferenceSource]
) -> Iterator[Notice]:
    """Check that each system's outputs are aligned with each source of references."""
    for system, rows in system_rows(table).items():
        candidates, ids = (taken(each, rows, "") for each in (ratings.candidates, ratings.segments))
        own_rows = (Condition(SYSTEM.name, Relation.EQUALS, system),)
        for source in sources:
            references = [source.by_row[table.values[_ROW][row]] for row in rows]
            test = PairingTest(vectors(references), candidates)
            yield from pairing_notices(system, test, ids, source.paired_by, within=own_rows)
