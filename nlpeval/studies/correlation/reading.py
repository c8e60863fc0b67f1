"""Candidates with human scores: a row for each system and segment, or MQM's error rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from nlpeval.core.files import Data
from nlpeval.core.notices import Notice
from nlpeval.core.options import ColumnChoices
from nlpeval.core.wording import listed, quoted
from nlpeval.formats.columns import CANDIDATE, ID, REFERENCE, SOURCE, SYSTEM, Role
from nlpeval.formats.load import from_records, read_table
from nlpeval.formats.table import Table, as_number
from nlpeval.formats.texts import check_lengths, reference_lists

HUMAN = Role("human", "human(_?(score|rating))? score rating mqm(_score)? da z_?score judge?ment")
SEGMENT = replace(ID, name="segment", usual=f"seg(ment)?(_?id)? {ID.usual} item(_id)?")
ROLES = (CANDIDATE, REFERENCE, HUMAN, SYSTEM, SEGMENT, SOURCE)


@dataclass(frozen=True, eq=False)
class Ratings:
    systems: Sequence[str]
    segments: Sequence[str]
    candidates: Sequence[str]
    references: Sequence[Sequence[str]]
    sources: Sequence[str] | None
    human: Sequence[float]
    human_column: str
    own_metrics: Mapping[str, Sequence[float]]  # The numeric columns that the user brought.
    notices: Sequence[Notice]


def read_ratings(data: Data, chosen: ColumnChoices | None = None) -> Ratings:
    table = read_table(data, ROLES, chosen, "table")
    if {"rater", "severity", "category", "target", "system", "seg_id"} <= table.columns.keys():
        table = _from_mqm(table)
    candidate = table.require(CANDIDATE)
    table = table.without_rows_blank_in([candidate, table.require(REFERENCE)])
    check_lengths(table, [candidate, *table.find_all(REFERENCE)])
    human = table.require(HUMAN)
    table = table.without_rows_blank_in([human])
    references = reference_lists([table])
    by_reference = _numbered(references)
    segment, system = table.find(SEGMENT), table.find(SYSTEM)
    ids = table.keys(segment) if segment else by_reference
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
        # Ids that never repeat merely number the rows.
        segments=ids if len(set(ids)) < len(ids) else by_reference,
        candidates=table.texts(candidate),
        references=references,
        sources=_sources(table),
        human=table.numbers(human),
        human_column=human,
        own_metrics={name: values for name, values in columns.items() if name not in partial},
        notices=table.notices,
    )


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
    others = table.others(column for role in ROLES for column in table.find_all(role))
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


def _from_mqm(table: Table) -> Table:
    """Score each output from its errors, with the weights of Freitag et al. (2021)."""
    names = ("system", "seg_id", "rater", "target", "category", "severity")
    texts: dict[tuple[str, str], str] = {}
    penalties: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for system, segment, rater, text, category, severity in zip(
        *map(table.texts, names), strict=True
    ):
        texts.setdefault((system, segment), re.sub("</?v>", "", text))
        penalties[system, segment][rater] -= _mqm_weight(category.lower(), severity.lower())
    human = {output: round(fmean(by_rater.values()), 6) for output, by_rater in penalties.items()}
    translators = {system for system, _ in texts if system.lower().startswith("ref")}
    if not translators:
        raise table.error("no system's name starts with “ref”, so it has no reference. Add one.")

    def mean_score(translator: str) -> float:
        return fmean(score for (system, _), score in human.items() if system == translator)

    best = max(sorted(translators), key=mean_score)
    source_texts = (re.sub("</?v>", "", text) for text in table.optional_texts(SOURCE) or ())
    sources = dict(zip(table.texts("seg_id"), source_texts, strict=False))
    rows = [
        {
            "system": system,
            "segment": segment,
            "candidate": text,
            "reference": texts[best, segment],
            "human": str(human[system, segment]),
            **({"source": sources[segment]} if sources else {}),
        }
        for (system, segment), text in texts.items()
        if system not in translators and (best, segment) in texts
    ]
    if not rows:
        raise table.error("it holds only human translations. Add the systems' rows.")
    message = f"scores were computed from the MQM errors, with “{best}” as the reference."
    return replace(from_records(table.name, rows), notices=table.notices).noting("mqm", message)


def _mqm_weight(category: str, severity: str) -> float:
    if category.startswith("non-translation"):
        return 25
    if severity == "minor":
        return 0.1 if category == "fluency/punctuation" else 1
    return 5 if severity == "major" else 0
