"""The roles of the fields in qrels and runs, and what a sample of a field's values shows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from nlpeval.formats.columns import Role
from nlpeval.formats.table import Table, as_number, key

QUERY = Role("query", "qid query_?id q_id query topic")
DOCUMENT = Role("document", "pid doc_?id docno corpus_id passage_id document doc")
GRADE = Role("grade", "grade relevance rel label score")
SCORE = Role("score", "score")
RANK = Role("rank", "rank")
QRELS_ROLES = (QUERY, DOCUMENT, GRADE)
RUN_ROLES = (QUERY, DOCUMENT, SCORE, RANK)

QRELS_ADVICE = "Use “query 0 document grade” on every line, and give the qrels before the runs."
RUN_ADVICE = (
    "Use “query Q0 document rank score tag”, or “query document” and then a rank, a score or both."
)
TREC_FIELDS = 6  # The last is a tag, which may have spaces in it or be missing.


def field(number: int) -> str:
    """The name of a column that has no header."""
    return f"field {number}"


def all_named(table: Table, role: Role) -> list[str]:
    """The columns with any of the role's usual names, the likeliest first."""
    names = list(table.columns)
    patterns = (Role(role.name, pattern) for pattern in role.usual.split())
    return [column for pattern in patterns for column in pattern.among(names)]


def free_columns(table: Table, roles: Iterable[Role]) -> list[str]:
    """The columns of single values that none of these roles has."""
    others = table.others(column for role in roles for column in table.find_all(role))
    return [name for name, cells in others.items() if all(isinstance(c, str) for c in cells)]


def ids_in(table: Table, column: str) -> list[str]:
    return [key(cell) if isinstance(cell, str) else "" for cell in table.columns[column]]


def varies(table: Table, column: str) -> bool:
    return len(set(table.columns[column])) > 1


def holds_numbers(table: Table, column: str) -> bool:
    """Mostly: a stray cell is then an error that names its line."""
    cells = table.columns[column][:100]
    return 2 * sum(as_number(cell) is not None for cell in cells) > len(cells)


class Numbers:
    """A field's numbers for each query, in the order of the file."""

    def __init__(self, table: Table, column: str) -> None:
        by_query: dict[str, list[float]] = defaultdict(list)
        for query, cell in zip(table.texts(table.require(QUERY)), table.texts(column), strict=True):
            if (number := as_number(cell)) is not None:
                by_query[query].append(number)
        self._lists: Sequence[Sequence[float]] = list(by_query.values())
        every = [number for numbers in self._lists for number in numbers]
        steps = [after - before for numbers in self._lists for before, after in pairwise(numbers)]
        self.are_whole = all(number.is_integer() and number >= 0 for number in every)
        self.reach_first_rank = min(every, default=0) <= 1
        self.rise = bool(steps) and min(steps) > 0
        self.fall = bool(steps) and min(steps) < 0 and max(steps) <= 0
        self.have_gaps_or_ties = any(abs(step) != 1 for step in steps)

    @property
    def could_be_ranks(self) -> bool:
        return self.are_whole and all(len(set(each)) == len(each) for each in self._lists)
