"""A file of references, joined to a rated table in which each segment has a row for each system."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from nlpeval.core.files import Data
from nlpeval.core.options import ColumnChoices
from nlpeval.core.reading import FileReading
from nlpeval.core.wording import counted
from nlpeval.formats.columns import CANDIDATE, REFERENCE, SYSTEM, TEXT
from nlpeval.formats.keys import Key, Side, identifying, keys_between
from nlpeval.formats.load import PLAIN_LINES, TABLE_SUFFIXES, VALUE, as_source, read_table
from nlpeval.formats.markup import checked_for_markup
from nlpeval.formats.pairing import BY_POSITION, GoldRows
from nlpeval.formats.table import Table
from nlpeval.formats.texts import check_lengths, read_lines_or_table, reference_lists
from nlpeval.studies.correlation.roles import HUMAN, SEGMENT

_ROLES = (REFERENCE, SEGMENT)


class JoinedReferences(NamedTuple):
    by_row: list[list[str]]  # For each rated row; empty where the file has none.
    table: Table  # With its notices.
    reading: FileReading
    key: tuple[str, ...]  # The rated table's columns that it was joined by.


def read_references(data: Data, chosen: ColumnChoices, *, strip: bool) -> Table:
    source = as_source(data)
    if source is not None and source.suffix not in TABLE_SUFFIXES:
        table = replace(
            read_lines_or_table(data, REFERENCE, None, "references"), format=PLAIN_LINES
        )
    else:
        table = read_table(data, (*_ROLES, TEXT, CANDIDATE), chosen, "references")
    table = table.using(REFERENCE, *_reference_columns(table))
    check_lengths(table, table.find_all(REFERENCE))
    return checked_for_markup(table, table.find_all(REFERENCE), strip=strip)


def _reference_columns(table: Table) -> Sequence[str]:
    """In a file of references, the texts are references whatever they are called."""
    if named := table.find_all(REFERENCE):
        return named
    others = list(table.others(table.id_columns(SEGMENT)))
    if len(others) == 1:
        return others
    texts = TEXT.among(others) or CANDIDATE.among(others) or [c for c in others if c == VALUE]
    return texts or table.require_all(REFERENCE)


def join_references(rated: Table, table: Table) -> JoinedReferences:
    key, table = _shared_key(rated, table)
    if key is None:
        key, paired = _by_place(rated, table)
    else:
        paired = f"by {key}"
    by_key: dict[str, list[str]] = defaultdict(list)
    for name, references in zip(key.other.values, reference_lists([table]), strict=True):
        by_key[name] += filter(str.strip, references)
    used = sum(name in key.gold.distinct for name in key.other.values)
    if not used:
        raise table.error(
            f"none of its ids is in {rated.name}. Check that both files are for the same set, or "
            "choose the column that they share.",
            remedy=table.choosing(SEGMENT),
        )
    if used < len(table):
        table = table.leaving_out(len(table) - used, "a segment that was not rated")
    table = replace(table.using(SEGMENT, *key.other.columns), paired=paired)
    by_row = [by_key.get(name, []) for name in key.gold.values]
    return JoinedReferences(by_row, table, table.reading(_ROLES, used), key.gold.columns)


def _shared_key(rated: Table, table: Table) -> tuple[Key | None, Table]:
    references, candidate = table.find_all(REFERENCE), rated.require(CANDIDATE)
    rows = GoldRows(table=rated, id_role=SEGMENT, answers=[candidate], unit="row")
    key, table = rows.shared_key(table, references, gold_may_repeat=True)
    if key is not None and key.other.is_unique and key.gold.columns and key.is_telling:
        return key, table
    # Either each reference has a row, or it takes several columns to name a segment.
    scored = [candidate, *rated.find_all(HUMAN), *rated.find_all(SYSTEM)]
    keys = keys_between(
        list(identifying(rated, scored, may_repeat=True)),
        list(identifying(table, references, may_repeat=True)),
    )
    repeating = [each for each in keys if not each.other.is_unique and each.shared > 1]
    if key is None or not key.shared or key.gold.only_counts:
        key = max(repeating, key=lambda each: (each.names_agree, each.shared), default=key)
    if key is None or key.other.is_unique or table.has_chosen(SEGMENT):
        return key, table
    for other in (each for each in repeating if each.names_agree):
        finer = Key(
            Side.of(rated, [*key.gold.columns, *other.gold.columns]),
            Side.of(table, [*key.other.columns, *other.other.columns]),
        )
        if len(finer.gold.distinct) > len(key.gold.distinct) and finer.shared > key.shared:
            key = finer
    return key, table


def _by_place(rated: Table, table: Table) -> tuple[Key, str]:
    """Where the references have no ids: segments' numbers, or else the order of the rows."""
    segments = Side.of(rated, columns) if (columns := rated.id_columns(SEGMENT)) else None
    start = 0 if segments and "0" in segments.distinct else 1
    numbers = Side((), [str(start + row) for row in range(len(table))])
    if segments and segments.distinct <= numbers.distinct:
        return Key(segments, numbers), f"by position, with its first row as segment {start}"
    if len(table) == len(rated):
        return Key(numbers, numbers), BY_POSITION
    systems = rated.optional_texts(SYSTEM) or []
    if set(Counter(systems).values()) != {len(table)}:
        raise table.error(
            f"it has {counted(len(table), 'row')} and shares no id with {rated.name}, which has "
            f"{len(rated):,}. Give both files the segments' ids, or a reference for each of a "
            "system's rows, in order.",
            remedy=table.choosing(SEGMENT) if table.has_header else None,
        )
    seen, places = Counter[str](), []
    for system in systems:
        places.append(numbers.values[seen[system]])
        seen[system] += 1
    return Key(Side((), places), numbers), f"{BY_POSITION} within each system"
