"""Choosing what intervals and tests resample: single rows, documents, or a column's groups."""

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from nlpeval.core.evaluation import Documents, Evaluation, System
from nlpeval.core.notices import InputError, Notice, SetOption, Severity
from nlpeval.core.options import Text
from nlpeval.inputs.tables.cells import key, plain_name
from nlpeval.inputs.tables.roles import Role
from nlpeval.tasks.common.derived import E, find_feature, spelt_like, uncached, with_notices
from nlpeval.tasks.common.metadata import DOCUMENT
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import counted, plural, quoted

BY_ROW = "none"
CLUSTER = Text(
    name="cluster",
    label="Cluster",
    help=(
        "The column or feature that groups related examples, such as a document id. Confidence "
        f"intervals and tests resample whole groups. “{BY_ROW}” resamples single examples."
    ),
    unset="the data's documents",
)
# With 5 documents, the smallest p-value of a permutation test is 2/32, which is over 0.05.
FEWEST = 6
_ENOUGH = 30
CONVERSATIONS = Role("conversation", r"(conv(ersation)?|dialog(ue)?|thread|session)_?(ids?|idx)")
DOCUMENTS = Role(
    "document",
    f"{DOCUMENT.usual} doc(ument)?s? {CONVERSATIONS.usual} conversation dialog(ue)? "
    "(article|passage|paragraph|story|talk)_?(ids?|idx)",
)
_NOUNS = Role(
    "noun",
    "article|author|book|category|chapter|context|conversation|dialog|dialogue|document|domain"
    "|genre|language|paragraph|passage|premise|question|session|source|speaker|story|talk"
    "|template|thread|topic|user",
)
_TO_ROWS = SetOption(CLUSTER.name, BY_ROW)


@dataclass(frozen=True)
class _Alone:
    """Stands in for a missing group name, so that the row forms a group by itself."""

    row: int


def clustered(evaluation: E, name: str | None, document_columns: Role) -> E:
    """Return the evaluation with its measures set to resample the chosen groups of rows."""
    name = (name or "").strip()
    if name.lower() == BY_ROW:
        return _by_row(evaluation)
    find = partial(_chosen, name=name) if name else own_documents
    if (documents := find(evaluation, document_columns)) is None:
        return _by_row(evaluation)
    size = count_of(documents)
    if size == len(evaluation):
        message = (
            f"No two {plural(evaluation.unit)} share a value of {quoted(name)}, so each is "
            "resampled on its own."
        )
        return _by_row(evaluation, Notice("clusters", message))
    if size < (2 if documents.is_declared else FEWEST) and not name:
        return _limited_to(evaluation, documents)
    if size == 1:
        raise InputError(
            f"All {plural(evaluation.unit)} have the same {quoted(name)}, which leaves nothing to "
            "resample. Choose a feature with more groups, or resample single rows.",
            _TO_ROWS,
        )
    evaluation, numbers = uncached(evaluation), _numbers(documents)
    systems = [_clustered_system(system, numbers) for system in evaluation.systems]
    evaluation = replace(evaluation, documents=documents, systems=systems)
    return with_notices(evaluation, _notice(evaluation.unit, documents))


def own_documents(evaluation: Evaluation, document_columns: Role) -> Documents | None:
    """Return the default grouping of rows into documents, or `None` if no rows share a document.

    The task's own grouping is tried first, and then columns with names such as `doc_id`.
    """
    candidates = _named_documents(evaluation, document_columns)
    return next((each for each in candidates if count_of(each) < len(evaluation)), None)


def count_of(documents: Documents) -> int:
    """Return the number of documents."""
    return len(set(documents.names))


def cluster_choices(evaluation: Evaluation) -> list[str]:
    """Return the columns and features that can group rows. This computes the features."""
    columns = _columns(evaluation)
    names = [name for name, cells in columns.items() if _groups_rows(cells)]
    names += (name for name, each in evaluation.features.items() if _groups_rows(each.values))
    task_units = [evaluation.documents.unit] if evaluation.documents else []
    return list(dict.fromkeys([*task_units, *names, BY_ROW]))


def _groups_rows(cells: Sequence[object]) -> bool:
    return 1 < count_of(_documents("", cells)) < len(cells)


def _named_documents(evaluation: Evaluation, document_columns: Role) -> Iterator[Documents]:
    if own := evaluation.documents:
        yield replace(own, names=_documents(own.unit, own.names).names)
    for columns in document_columns.by_pattern(list(evaluation.extras)):
        yield from (_documents(_unit(name), evaluation.extras[name]) for name in columns)


def _columns(evaluation: Evaluation) -> Mapping[str, Sequence[object]]:
    return {**evaluation.long_texts, **evaluation.texts, **evaluation.extras}


def _chosen(evaluation: Evaluation, document_columns: Role, name: str) -> Documents:
    """Return the grouping that the user named: a column, the task's documents, or a feature."""
    columns = _columns(evaluation)
    if column := spelt_like(name, list(columns)):
        return _documents(_unit(column), columns[column])
    for documents in _named_documents(evaluation, document_columns):
        if spelt_like(name, [documents.unit, plural(documents.unit)]):
            return documents
    feature, values = find_feature(evaluation, name, CLUSTER, cluster_choices)
    return _documents(_unit(feature), values)


def _unit(column: str) -> str:
    """Return what to call one group of a column.

    >>> [_unit(column) for column in ("docid", "conv_id", "Article", "speakers", "batch no")]
    ['document', 'conversation', 'article', 'speaker', '“batch no” group']
    """
    noun = re.sub(r"_?(ids?|idx|name)$|s$", "", plain_name(column))
    noun = {"doc": "document", "conv": "conversation"}.get(noun, noun)
    if DOCUMENT.among([column]):
        return DOCUMENT.name
    return noun if _NOUNS.among([noun]) else f"{quoted(column)} group"


def _documents(unit: str, cells: Sequence[object]) -> Documents:
    def name(cell: object) -> Hashable:
        if isinstance(cell, str):
            return key(cell) or None
        if isinstance(cell, list | tuple | dict):
            return repr(cell) if cell else None
        return None if isinstance(cell, _Alone) or not isinstance(cell, Hashable) else cell

    names = enumerate(map(name, cells))
    return Documents(unit, [_Alone(row) if each is None else each for row, each in names])


def _numbers(documents: Documents) -> Ints:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in documents.names])


def _clustered_system(system: System, numbers: Ints) -> System:
    row_measure = None if system.row_measure is None else system.row_measure.clustered(numbers)
    measures = {name: measure.clustered(numbers) for name, measure in system.measures.items()}
    return replace(system, measures=measures, row_measure=row_measure)


def _by_row(evaluation: E, *notices: Notice) -> E:
    return with_notices(replace(evaluation, documents=None), *notices)


def _limited_to(evaluation: E, documents: Documents) -> E:
    """Fall back to resampling single rows, because there are too few documents to resample.

    The confidence intervals are labelled as valid only for these documents.
    """
    size, rows = count_of(documents), plural(evaluation.unit)
    these = f"this {documents.unit}" if size == 1 else f"these {counted(size, documents.unit)}"
    message = (
        f"The {rows} come from only {counted(size, documents.unit)}, too few to resample. "
        f"Confidence intervals and tests resample {rows}, so they apply only to {these}."
    )

    def labelled(system: System) -> System:
        measures = system.measures.items()
        return replace(
            system,
            measures={k: each.with_display(scope=f"for {these} only") for k, each in measures},
        )

    evaluation = replace(uncached(evaluation), systems=list(map(labelled, evaluation.systems)))
    return _by_row(evaluation, Notice("clusters", message))


def _notice(unit: str, documents: Documents) -> Notice:
    size = count_of(documents)
    message = (
        f"Confidence intervals and tests resample whole {plural(documents.unit)} ({size:,} of "
        f"them), because the {plural(unit)} in one {documents.unit} are not independent."
    )
    if alone := sum(isinstance(name, _Alone) for name in documents.names):
        message += f" Each {unit} with no {documents.unit} ({alone:,} of them) is its own group."
    if size < FEWEST:
        message += f" With fewer than {FEWEST} groups, no test between systems can reach p < 0.05."
    elif size < _ENOUGH:
        message += " With so few groups, the intervals are wide and approximate."
    message += f" To compare with other tools, resample single {plural(unit)}."
    return Notice(
        "clusters", message, Severity.WARNING if size < FEWEST else Severity.INFO, _TO_ROWS
    )
