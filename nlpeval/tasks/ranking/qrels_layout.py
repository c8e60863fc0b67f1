"""Which field of the qrels is which: by TREC's layouts, by its name, or by elimination."""

from collections.abc import Sequence
from itertools import groupby

from nlpeval.core.wording import counted
from nlpeval.formats.columns import Role
from nlpeval.formats.keys import Side
from nlpeval.formats.one_column import with_one_column_each
from nlpeval.formats.table import Table, as_number
from nlpeval.tasks.ranking.fields import (
    DOCUMENT,
    GRADE,
    QRELS_ADVICE,
    QRELS_ROLES,
    QUERY,
    field,
    free_columns,
    varies,
)

_FIELDS_BY_WIDTH = {2: (1, 2), 3: (1, 2, 3), 4: (1, 3, 4)}
_MOST_GRADES = 20


def with_qrels_roles(sample: Table) -> Table:
    if not sample.has_header:
        return _by_position(sample)
    sample = with_one_column_each(sample, QRELS_ROLES)
    if not sample.find(GRADE) and not sample.declines(GRADE):
        sample = _with_grade(sample)
    return _with_ids(sample)


def _by_position(sample: Table) -> Table:
    width = len(sample.columns)
    if width not in _FIELDS_BY_WIDTH:
        raise sample.error(f"it has {counted(width, 'field')}. {QRELS_ADVICE}", 0)
    for role, number in zip(QRELS_ROLES, _FIELDS_BY_WIDTH[width], strict=False):
        sample = sample.using(role, field(number))
    return sample


def _with_grade(sample: Table) -> Table:
    if len(sample.columns) == 2:
        return sample.noting("no-grades", "it has no grades, so every document in it is relevant.")

    def are_grades(column: str) -> bool:
        numbers = set(map(as_number, sample.columns[column]))
        are_whole = all(number is not None and number.is_integer() for number in numbers)
        return are_whole and len(numbers) <= _MOST_GRADES

    def highest(column: str) -> float:
        return max(sample.numbers(column))

    free = free_columns(sample, QRELS_ROLES)
    fitting = list(filter(are_grades, free))
    if len(sample.columns) == len(QRELS_ROLES):  # The others are ids, which run higher.
        lowest = [min(reversed(fitting), key=highest)] if fitting else free
        return _with_only(sample, GRADE, lowest)
    varying = [column for column in fitting if varies(sample, column)]
    positive = [column for column in fitting if highest(column) > 0]  # TREC's iteration is 0.
    return _with_only(sample, GRADE, varying or positive or fitting[-1:])


def _with_ids(sample: Table) -> Table:
    free = free_columns(sample, QRELS_ROLES)
    free = [column for column in free if _could_be_ids(sample, column)] or free
    if not sample.find(QUERY):
        # Documents may differ in every row, where queries come again, and mostly together.
        repeating = [column for column in free if len(set(sample.columns[column])) < len(sample)]
        fitting = [column for column in repeating if _tells_rows_apart(sample, column)]
        together = [column for column in fitting if _stand_together(sample.columns[column])]
        sample = _with_only(sample, QUERY, together or fitting or free)
    if not sample.find(DOCUMENT):
        sample = _with_only(sample, DOCUMENT, [name for name in free if name != sample.find(QUERY)])
    return sample


def _could_be_ids(sample: Table, column: str) -> bool:
    """A constant, the rows' numbers and fractions are none."""
    side = Side.of(sample, [column])
    are_fractions = all("." in value and as_number(value) is not None for value in side.values)
    return len(side.distinct) > 1 and not side.only_counts and not are_fractions


def _stand_together(values: Sequence[str]) -> bool:
    return len(list(groupby(values))) == len(set(values))


def _tells_rows_apart(sample: Table, queries: str) -> bool:
    """No query judges a document twice."""
    if (documents := sample.find(DOCUMENT)) is None:
        return True
    pairs = zip(sample.texts(queries), sample.texts(documents), strict=True)
    return len(set(pairs)) == len(sample)


def _with_only(sample: Table, role: Role, columns: Sequence[str]) -> Table:
    """The role goes to the only column that fits. Otherwise the user must choose."""
    return sample.using(role, columns[0] if len(columns) == 1 else sample.require(role))
