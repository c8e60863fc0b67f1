"""Candidates with human scores: a row for each system and segment, or MQM's error rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from nlpeval.core.files import Data
from nlpeval.core.notices import Notice, SetOption, Severity
from nlpeval.core.options import ColumnChoices
from nlpeval.core.reading import FileReading
from nlpeval.core.wording import counted, listed, quoted
from nlpeval.formats.columns import CANDIDATE, REFERENCE, SOURCE, SYSTEM, Role
from nlpeval.formats.keys import Side, identifying
from nlpeval.formats.load import read_table
from nlpeval.formats.markup import checked_for_markup
from nlpeval.formats.one_column import noting_rivals, with_one_column_each
from nlpeval.formats.outputs import with_plain_texts
from nlpeval.formats.table import Table, as_number
from nlpeval.formats.texts import check_lengths, reference_lists
from nlpeval.metrics.pairing_check import GoldTexts
from nlpeval.studies.correlation.layouts import as_exported, with_a_row_for_each_system
from nlpeval.studies.correlation.mqm import is_mqm, rated_outputs
from nlpeval.studies.correlation.references import join_references, read_references
from nlpeval.studies.correlation.roles import HUMAN, ROLES, SEGMENT


@dataclass(frozen=True, eq=False)
class Ratings:
    systems: Sequence[str]
    ids: Sequence[str] | None  # Of the segments, if the table has a column for them.
    candidates: Sequence[str]
    references: Sequence[Sequence[str]]
    sources: Sequence[str] | None
    human: Sequence[float]
    human_column: str
    own_metrics: Mapping[str, Sequence[float]]  # The numeric columns that the user brought.
    extras: Mapping[str, Sequence[object]]  # The others.
    notices: Sequence[Notice]
    readings: Sequence[FileReading]

    @property
    def are_model_labelled(self) -> bool:
        """Whether a column `rater` says so of every row."""
        return {str(cell).lower() for cell in self.extras.get("rater", ())} == {"model"}

    @cached_property
    def segments(self) -> Sequence[str]:
        return self.segments_of(range(len(self.systems)))

    def segments_of(self, rows: Sequence[int]) -> Sequence[str]:
        """As in a table of only these rows. Ids that never repeat merely number the rows."""
        ids = [self.ids[row] for row in rows] if self.ids else []
        if len(set(ids)) < len(ids):
            return ids
        return _numbered([self.references[row] for row in rows])


def read_ratings(
    data: Data,
    chosen: ColumnChoices | None = None,
    reference_files: Sequence[Data] = (),
    *,
    strip_markup: bool = False,
) -> Ratings:
    table = read_table(data, ROLES, chosen, "table")
    # A column that is chosen for the references is the table's if it has one, else the files'.
    of_files = {
        role: names
        for role, names in table.chosen.items()
        if role != REFERENCE.name or not table.has_chosen(REFERENCE)
    }
    files = [read_references(each, of_files, strip=strip_markup) for each in reference_files]
    if files:
        table = _deferring_to(files, table)
    table, reshaped = _reshaped(table, needs_references=not files)
    table = _with_texts(table, needs_references=not files, strip=strip_markup)
    own = reference_lists([table]) if table.find(REFERENCE) else [[] for _ in table.lines]
    joined = [join_references(table, file) for file in files]
    if joined and joined[0].key:
        table = table.using(SEGMENT, *joined[0].key)
    references = [
        [text for texts in row for text in texts]
        for row in zip(own, *(each.by_row for each in joined), strict=True)
    ]
    table, references = _scorable(table, references)
    table = _with_segments(table, references)
    ratings = _ratings(_noting_other_ratings(table), references)
    reading = table.reading(ROLES)
    if reshaped:
        reading = replace(reshaped, left_out={**reshaped.left_out, **table.left_out})
    of_references = [notice for each in joined for notice in each.table.notices]
    return replace(
        ratings,
        notices=[*ratings.notices, *of_references, *_pairing_warnings(ratings)],
        readings=[reading, *(each.reading for each in joined)],
    )


def _deferring_to(files: Sequence[Table], table: Table) -> Table:
    """The table's own references count beside the files' only if they were chosen."""
    if any(file.has_chosen(SEGMENT) for file in files):
        # The user named the files' key. The table's is the one with its values, if not chosen too.
        table = table.using(
            SEGMENT, *(table.id_columns(SEGMENT) if table.has_chosen(SEGMENT) else ())
        )
    if table.has_chosen(REFERENCE):
        return table
    if (own := REFERENCE.among(list(table.columns))) and not is_mqm(table):
        message = "the references in their own file were used, and not those in this one."
        table = table.noting("references-replaced", message, evidence=listed(map(quoted, own)))
    return table.using(REFERENCE)


def _reshaped(table: Table, *, needs_references: bool) -> tuple[Table, FileReading | None]:
    """With a row for each output. If that takes new rows, also how the file's own were read."""
    if is_mqm(table):
        return rated_outputs(table, needs_references=needs_references)
    if table.has_chosen(CANDIDATE) and len(table.find_all(CANDIDATE)) > 1:
        return with_a_row_for_each_system(table), table.reading(ROLES)
    return as_exported(table), None


def _with_texts(table: Table, *, needs_references: bool, strip: bool) -> Table:
    table = with_one_column_each(
        table, [CANDIDATE, HUMAN, *filter(table.has_chosen, (SYSTEM, SOURCE))]
    )
    if SEGMENT.name not in table.chosen:  # Several that were chosen name it together.
        table = table.using(SEGMENT, *table.find_all(SEGMENT)[:1])
    candidate = table.require(CANDIDATE)
    if needs_references and not table.find(REFERENCE) and not _has_other_texts(table):
        problem = "it has no references. Add them in a column, or in a file of their own."
        raise table.error(problem, remedy=SetOption("references"))
    references = table.require_all(REFERENCE) if needs_references else table.find_all(REFERENCE)
    table = with_plain_texts(table, candidate)
    beside = references or table.id_columns(SEGMENT) or [table.require(HUMAN)]
    table = table.without_rows_blank_in([candidate, beside[0]])
    check_lengths(table, [candidate, *references])
    return checked_for_markup(table, [candidate, *references], strip=strip)


def _has_other_texts(table: Table) -> bool:
    """Whether a column that has no role starts with sentences, and so might be the references."""
    firsts = [cells[0] for cells in table.others(_columns_in(table, ROLES)).values()]
    return any(" " in str(cell) and "{" not in str(cell) for cell in firsts)


def _columns_in(table: Table, roles: Sequence[Role]) -> list[str]:
    return [column for role in roles for column in table.find_all(role)]


def _scorable(table: Table, references: Sequence[list[str]]) -> tuple[Table, list[list[str]]]:
    """The rows that have a rating and a reference."""
    human = table.require(HUMAN)
    ratings = table.columns[human]
    references = [
        each for each, cell in zip(references, ratings, strict=True) if cell or not any(ratings)
    ]
    table = table.without_rows_blank_in([human])
    kept = [row for row, texts in enumerate(references) if texts]
    if not kept:
        raise table.error("no rated row has a reference. Check that the files are for one set.")
    if lacking := [line for line, texts in zip(table.lines, references, strict=True) if not texts]:
        table = table.take(kept).leaving_out(len(lacking), "no reference")
        table = table.noting(
            "missing-references",
            "rows whose segment has no reference were left out. Check that the files are for the "
            "same set.",
            evidence=f"{counted(len(lacking), 'row')}: {table.line_word} {listed(lacking, 3)}",
            severity=Severity.WARNING,
        )
    return table, [references[row] for row in kept]


def _with_segments(table: Table, references: Sequence[Sequence[str]]) -> Table:
    """Under any name, a column that changes just when the references do names the segments."""
    by_reference = _numbered(references)
    count = len(set(by_reference))
    if table.find(SEGMENT) or table.declines(SEGMENT) or not 1 < count < len(table):
        return table
    for side in identifying(table, _columns_in(table, ROLES), may_repeat=True):
        pairs = set(zip(side.values, by_reference, strict=True))
        if len(pairs) == len(side.distinct) == count and not any(
            "." in id_ for id_ in side.distinct
        ):
            return table.using(SEGMENT, *side.columns)
    return table


def _noting_other_ratings(table: Table) -> Table:
    """People rate on a scale of few points, while a metric seldom gives one number twice."""
    numbers = _numeric_columns(table)
    points = len(set(map(as_number, table.columns[table.require(HUMAN)])))

    def could_be_ratings(column: str) -> bool:
        is_coarser = 2 < len(set(numbers.get(column, ()))) < points / 2
        return column in numbers and (is_coarser or bool(HUMAN.among([column])))

    return noting_rivals(table, HUMAN, ROLES, could_be_ratings)


def _ratings(table: Table, references: Sequence[Sequence[str]]) -> Ratings:
    human = table.require(HUMAN)
    segment, system = table.find_all(SEGMENT), table.find(SYSTEM)
    systems = table.keys(system) if system else ["system"] * len(table)
    columns = _numeric_columns(table)
    if partial := [name for name, values in columns.items() if len(values) < len(table)]:
        message = f"{listed(partial)} cannot count as a metric: some rows there have no number."
        table = table.noting("incomplete-column", message)
    if alike := _lookalikes(systems):
        message = f"{listed(map(quoted, alike))} count as different systems. Is one a slip?"
        table = table.noting("similar-names", message)
    return Ratings(
        systems=systems,
        ids=Side.of(table, segment).values if segment else None,
        candidates=table.texts(table.require(CANDIDATE)),
        references=references,
        sources=_sources(table),
        human=table.numbers(human),
        human_column=human,
        own_metrics={name: values for name, values in columns.items() if name not in partial},
        extras=table.others([*_columns_in(table, ROLES), *columns]),
        notices=table.notices,
        readings=(),
    )


def _pairing_warnings(ratings: Ratings) -> Iterator[Notice]:
    """Each system is checked alone, or one that is out of step would be lost among the others."""
    rows_of: dict[str, list[int]] = defaultdict(list)
    for row, system in enumerate(ratings.systems):
        rows_of[system].append(row)
    for system, rows in rows_of.items():
        gold = GoldTexts([ratings.references[row] for row in rows], "segment")
        yield from gold.check(system, [ratings.candidates[row] for row in rows])


def _sources(table: Table) -> list[str] | None:
    """Few metrics read them, so a column of something else, such as chat turns, is no error."""
    column = table.find(SOURCE)
    is_text = column is not None and all(isinstance(cell, str) for cell in table.columns[column])
    return table.optional_texts(SOURCE) if is_text else None


def _numbered(references: Sequence[Sequence[str]]) -> list[str]:
    """An id for each row, which the rows with the same references share."""
    keys = list(map(tuple, references))
    ids = {key: str(number) for number, key in enumerate(dict.fromkeys(keys), 1)}
    return [ids[key] for key in keys]


def _numeric_columns(table: Table) -> dict[str, list[float]]:
    """The numbers in each of the user's own columns that holds mostly numbers."""
    others = table.others(_columns_in(table, ROLES))
    parsed = {
        name: [number for cell in cells if (number := as_number(cell)) is not None]
        for name, cells in others.items()
        if not re.search(r"(^|[\W_])(id|idx|index|rater|year)$|^\d+$", name.lower())
    }
    return {name: numbers for name, numbers in parsed.items() if len(numbers) > len(table) / 2}


def _lookalikes(names: Sequence[str]) -> list[str]:
    """The names that differ from another only in case or a final full stop."""
    plain = {name: name.casefold().rstrip(".") for name in names}
    counts = Counter(plain.values())
    return [name for name in plain if counts[plain[name]] > 1]
