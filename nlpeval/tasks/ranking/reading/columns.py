"""Finding the query, document and grade columns of qrels and runs."""

from dataclasses import replace
from functools import cache
from itertools import product

from nlpeval.inputs.tables.kinds import NUMBER
from nlpeval.inputs.tables.roles import Role, assign_roles, fits
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.ranking.reading.fields import (
    DOCUMENT,
    GRADE,
    QRELS_ROLES,
    QUERY,
    RANK,
    RUN_ROLES,
    SCORE,
    TREC_RUN_FIELDS,
    Grades,
    are_ids,
    field,
)
from nlpeval.tasks.ranking.reading.order import assign_order, run_layout_error
from nlpeval.utils.wording import counted

_QRELS_FIELDS = {2: (1, 2), 3: (1, 2, 3), 4: (1, 3, 4)}  # By the number of fields on a line.
_MAX_ID_COLUMNS = 30  # Every pair of them is tried as the query and the document.


def assign_qrels_roles(table: Table) -> Table:
    """Find the query, document and grade columns of qrels. With two columns there is no grade."""
    if not table.has_header:
        if (fields := _QRELS_FIELDS.get(len(table.columns))) is None:
            advice = "Use “query 0 document grade”, and give the qrels before the runs."
            raise table.error(f"it has {counted(len(table.columns), 'field')}. {advice}", 0)
        roles = zip(QRELS_ROLES, fields, strict=False)
        return replace(table, roles={role.name: (field(number),) for role, number in roles})
    table = assign_roles(table, QRELS_ROLES)
    if len(table.columns) == 2 or (GRADE.name in table.chosen and not table.roles[GRADE.name]):
        table = table.noting("no-grades", "it has no grades, so every document in it is relevant.")
        return _require(table, QUERY, DOCUMENT)
    return _require(table, GRADE, QUERY, DOCUMENT)


def assign_run_roles(sample: Table, grades: Grades) -> Table:
    """Find the query, document, and score or rank columns, given the first rows of a run."""
    if not sample.has_header and len(sample.columns) < 3:
        raise run_layout_error(sample)
    if sample.chosen.get(RANK.name) and SCORE.name not in sample.chosen:
        sample = sample.with_role(SCORE.name)  # A score would override the chosen rank.
    return assign_order(_assign_ids(assign_roles(sample, RUN_ROLES), grades))


def _require(table: Table, *roles: Role) -> Table:
    """Assign each role that still lacks a column to the only column that fits it.

    If no single column fits, the user is asked to choose one.
    """
    for role in roles:
        if not table.roles[role.name]:
            others = {name: columns for name, columns in table.roles.items() if name != role.name}
            wanted = [replace(each, required=each is role) for each in roles]
            table = assign_roles(replace(table, roles=others), wanted)
    return table


def _assign_ids(sample: Table, grades: Grades) -> Table:
    """Find a run's query and document columns.

    The usual columns are used, unless their ids are not in the qrels and other columns' ids are.
    """
    if not sample.has_header:
        usual = {QUERY: field(1), DOCUMENT: field(3 if _has_q0_field(sample) else 2)}
        for role, column in usual.items():
            sample = sample.with_role(role.name, *(sample.roles[role.name] or [column]))
    ids = cache(lambda column: sample.keys([column]))

    def judged_results(columns: tuple[str, str]) -> int:
        pairs = set(zip(*map(ids, columns), strict=True))
        return sum(document in grades.get(query, ()) for query, document in pairs)

    queries, documents = sample.roles[QUERY.name], sample.roles[DOCUMENT.name]
    if any(map(judged_results, product(queries, documents))):
        return sample
    free = list(sample.free_columns())[:_MAX_ID_COLUMNS]
    # Ranks can equal small ids by chance, so a column of 1, 2, 3… needs a header to be the query.
    likely = [*(() if sample.has_header else queries + documents), *free]
    likely = [column for column in likely if are_ids(ids(column))]
    if QUERY.name not in sample.chosen:
        queries += tuple(free if sample.has_header else likely)
    if DOCUMENT.name not in sample.chosen:
        documents += tuple(likely)
    pairs = [pair for pair in product(queries, documents) if pair[0] != pair[1]]
    if pairs and judged_results(best := max(pairs, key=judged_results)):
        return sample.with_role(QUERY.name, best[0]).with_role(DOCUMENT.name, best[1])
    return _require(sample, QUERY, DOCUMENT)


def _has_q0_field(sample: Table) -> bool:
    """Return whether the second field is TREC's unused “Q0”."""
    width = len(sample.columns)
    if width >= TREC_RUN_FIELDS or (width == 5 and fits(sample, field(5), NUMBER)):
        return True
    return width > 3 and set(sample.keys([field(2)])) <= {"Q0", "0"}
