"""Which column of the qrels or of a run is which, where the names alone do not say."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import product

import pandas as pd

from nlpeval.core.notices import Alternative, InputError
from nlpeval.core.questions import question
from nlpeval.inputs.tables.cells import as_number, plain_name
from nlpeval.inputs.tables.kinds import NUMBER
from nlpeval.inputs.tables.roles import Role, assign_roles, choosing, fits, reading_of
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.ranking.fields import (
    DOCUMENT,
    GRADE,
    QRELS_ROLES,
    QUERY,
    RANK,
    RUN_ROLES,
    SCORE,
    TREC_RUN_FIELDS,
    are_ids,
    field,
)
from nlpeval.utils.wording import counted, quoted

Grades = Mapping[str, Mapping[str, int]]  # By query, then by document.

_QRELS_FIELDS = {2: (1, 2), 3: (1, 2, 3), 4: (1, 3, 4)}  # By the number of fields on a line.
_QRELS_ADVICE = "Use “query 0 document grade” on every line, and give the qrels before the runs."
_RUN_ADVICE = (
    "Use “query Q0 document rank score tag”, or “query document” and then a rank, a score or both."
)
_MAX_ID_COLUMNS = 30  # Every pair of them is tried as the query and the document.


def assign_qrels_roles(table: Table) -> Table:
    """Return the qrels with their query, document and grade columns. Two columns need no grade."""
    if not table.has_header:
        if (fields := _QRELS_FIELDS.get(len(table.columns))) is None:
            raise _layout_error(table, _QRELS_ADVICE)
        roles = zip(QRELS_ROLES, fields, strict=False)
        return replace(table, roles={role.name: (field(number),) for role, number in roles})
    table = assign_roles(table, QRELS_ROLES)
    if len(table.columns) == 2 or (GRADE.name in table.chosen and not table.roles[GRADE.name]):
        table = table.noting("no-grades", "it has no grades, so every document in it is relevant.")
        return _require(table, QUERY, DOCUMENT)
    return _require(table, GRADE, QUERY, DOCUMENT)


def assign_run_roles(sample: Table, grades: Grades) -> Table:
    """Return a run's first rows with their query, document, and score or rank columns."""
    if not sample.has_header and len(sample.columns) < 3:
        raise _layout_error(sample, _RUN_ADVICE)
    if sample.chosen.get(RANK.name) and SCORE.name not in sample.chosen:
        sample = sample.with_role(SCORE.name)
    sample = _with_ids(assign_roles(sample, RUN_ROLES), grades)
    if not sample.roles[SCORE.name] and not sample.roles[RANK.name]:
        sample = _with_unnamed_order(sample)
    return sample if is_order_chosen(sample) else _with_order_questions(sample)


def is_order_chosen(run: Table) -> bool:
    """Return whether the user chose the column that orders the results."""
    return order_role(run).name in run.chosen


def order_role(run: Table) -> Role:
    """Return the role that orders the results. As in trec_eval, a score overrides a rank."""
    return SCORE if run.roles[SCORE.name] else RANK


def ordering_by(run: Table, role: Role, column: str) -> Alternative:
    """Return the answer that makes this column the score or the rank."""
    label = f"Order by {quoted(column)}, {'highest' if role is SCORE else 'lowest'} first"
    return Alternative(label, replace(choosing(run, role), value=(column,)))


def _layout_error(table: Table, advice: str) -> InputError:
    return table.error(f"it has {counted(len(table.columns), 'field')}. {advice}", 0)


def _require(table: Table, *roles: Role) -> Table:
    """Give each of the roles that has no column the only one that fits, or ask."""
    for role in roles:
        if not table.roles[role.name]:
            others = {name: columns for name, columns in table.roles.items() if name != role.name}
            table = assign_roles(replace(table, roles=others), [replace(role, required=True)])
    return table


def _with_ids(sample: Table, grades: Grades) -> Table:
    """Use the named or usual id columns, unless only other columns match the qrels."""
    if not sample.has_header:
        usual = {QUERY: field(1), DOCUMENT: field(3 if _has_iteration(sample) else 2)}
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
    # Ranks can equal small ids by chance, so a counter needs a header to be the query.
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


def _has_iteration(sample: Table) -> bool:
    """Return whether the second field is TREC's unused “Q0”."""
    width = len(sample.columns)
    if width >= TREC_RUN_FIELDS or (width == 5 and fits(sample, field(5), NUMBER)):
        return True
    return width > 3 and set(sample.keys([field(2)])) <= {"Q0", "0"}


class _Numbers:
    """How a column's numbers change down the file, within each query."""

    def __init__(self, sample: Table, column: str) -> None:
        numbers = pd.Series(list(map(as_number, sample.column(column))), dtype=float)
        self.steps = numbers.groupby(list(sample.keys(sample.roles[QUERY.name]))).diff()
        self.rise, self.fall = _are_positive(self.steps), _are_positive(-self.steps)
        self.vary = numbers.nunique() > 1
        self.are_whole = numbers.dropna().mod(1).eq(0).all() and not numbers.lt(0).any()
        self.could_be_ranks = self.are_whole and numbers.min() <= 1


def _are_positive(steps: "pd.Series[float]") -> bool:
    """Return whether some steps are positive, and none is negative."""
    return bool(steps.gt(0).any() and not steps.lt(0).any())


def _free_numbers(sample: Table) -> dict[str, _Numbers]:
    columns = [column for column in sample.free_columns() if fits(sample, column, NUMBER)]
    return {column: _Numbers(sample, column) for column in columns}


def _with_unnamed_order(sample: Table) -> Table:
    """Find the score and the rank by TREC's layout, or else by their values."""
    is_trec = sample.roles[DOCUMENT.name] == (field(3),) and sample.roles[QUERY.name] == (field(1),)
    if is_trec and field(5) in sample.columns:
        return sample.with_role(RANK.name, field(4)).with_role(SCORE.name, field(5))
    numbers = _free_numbers(sample.with_role("iteration", field(2)) if is_trec else sample)
    is_qrels = (
        is_trec and "0" in sample.column(field(2)) and all(n.are_whole for n in numbers.values())
    )
    if is_qrels or not (numbers or sample.has_header):
        raise _layout_error(sample, _RUN_ADVICE)
    if len(numbers) == 1:
        return _with_only_number(sample, *numbers.popitem())
    ranks = [column for column, each in numbers.items() if each.could_be_ranks and not each.fall]
    scores = [column for column in numbers if column not in ranks]
    if ranks and len(scores) == 1:
        return sample.with_role(RANK.name, ranks[-1]).with_role(SCORE.name, *scores)
    raise InputError(
        f"{sample.name}: it is not clear which column orders the results. Choose one.",
        choosing(sample, SCORE),
        choices=[ordering_by(sample, RANK if name in ranks else SCORE, name) for name in numbers],
        reading=reading_of(sample, [SCORE, RANK]),
    )


def _with_only_number(sample: Table, column: str, numbers: _Numbers) -> Table:
    """Files list the best result first, so ranks rise from 0 or 1 and scores fall."""
    if numbers.fall or not numbers.are_whole:
        role, other, is_doubtful = SCORE, RANK, numbers.rise or numbers.could_be_ranks
    else:
        role, other, is_doubtful = RANK, SCORE, not (numbers.rise or numbers.could_be_ranks)
    sample = sample.with_role(role.name, column)
    if not is_doubtful:
        return sample
    statement = f"{quoted(column)} could be a score, a rank or a distance. Which result is best?"
    return _asking(sample, "rank-or-score", statement, [ordering_by(sample, other, column)])


def _with_order_questions(sample: Table) -> Table:
    """Ask if the ranks contradict the scores, or if another column could be the score."""
    if order_role(sample) is RANK:
        return sample
    scores = _Numbers(sample, *sample.roles[SCORE.name])
    for rank in sample.roles[RANK.name]:
        ranks = _Numbers(sample, rank)
        if ranks.are_whole and _are_positive(ranks.steps * scores.steps):
            statement = "the score rises with the rank, so the two give opposite orders."
            answers = [ordering_by(sample, RANK, rank)]
            sample = _asking(sample, "score-rises-with-rank", statement, answers)
    rivals = [
        ordering_by(sample, SCORE, column)
        for column, each in (_free_numbers(sample) if sample.has_header else {}).items()
        if each.vary and (not scores.fall if each.fall else SCORE.name in plain_name(column))
    ]
    statement = "several columns could be the score, and they order the results differently."
    return _asking(sample, "several-columns", statement, rivals) if rivals else sample


def _asking(sample: Table, code: str, statement: str, answers: Sequence[Alternative]) -> Table:
    role = order_role(sample)
    as_given = ordering_by(sample, role, *sample.roles[role.name]).label
    return sample.with_notices(question(sample.name, code, statement, *answers, as_given=as_given))
