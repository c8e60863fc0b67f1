"""Which field of a run is which. Its ids are the fields whose values the qrels have."""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import pairwise, product
from typing import NamedTuple

from nlpeval.core.notices import InputError, Severity
from nlpeval.core.wording import counted, quoted
from nlpeval.formats.columns import Role, plain_name
from nlpeval.formats.one_column import is_named_like, noting_rivals, with_one_column_each
from nlpeval.formats.table import Table
from nlpeval.tasks.ranking.fields import (
    DOCUMENT,
    QUERY,
    RANK,
    RUN_ADVICE,
    RUN_ROLES,
    SCORE,
    TREC_FIELDS,
    Numbers,
    all_named,
    field,
    free_columns,
    holds_numbers,
    ids_in,
    varies,
)

Grades = Mapping[str, Mapping[str, int]]  # By query, then by document.

_MOST_COLUMNS = 30  # Every two are tried as the query and the document.
_BEYOND_CHANCE = 4  # Numbers meet by chance, so they must meet this many times as often.


class _Ids(NamedTuple):
    query: str
    document: str


def with_run_roles(sample: Table, grades: Grades) -> Table:
    if not sample.has_header and len(sample.columns) < 3:
        raise _misfit(sample)
    chosen = [role for role in (QUERY, DOCUMENT) if sample.has_chosen(role)]
    sample = with_one_column_each(sample, [*chosen, SCORE, RANK])
    ids = _id_columns(sample, grades)
    sample = _with_order(sample.using(QUERY, ids.query).using(DOCUMENT, ids.document))
    return noting_rivals(sample, SCORE, RUN_ROLES, partial(_could_be_score, sample))


def _could_be_score(sample: Table, column: str) -> bool:
    """It has a score's name, or the file is in its order and not in that of the score."""
    if not holds_numbers(sample, column) or not varies(sample, column):
        return False
    return is_named_like(SCORE, column) or (
        Numbers(sample, column).fall and not Numbers(sample, sample.require(SCORE)).fall
    )


def has_distances(sample: Table) -> bool:
    """Whether the chosen rank is some other number that is lowest for the best result."""
    if not sample.has_chosen(RANK) or sample.find(SCORE):
        return False
    column = sample.require(RANK)
    return varies(sample, column) and not Numbers(sample, column).could_be_ranks


def _misfit(sample: Table) -> InputError:
    return sample.error(f"it has {counted(len(sample.columns), 'field')}. {RUN_ADVICE}", 0)


class _Evidence:
    """What a sample of a run has in common with the qrels. Columns are read only when needed."""

    def __init__(self, sample: Table, grades: Grades) -> None:
        self._grades = grades
        self._ids = cache(partial(ids_in, sample))

    def has_queries(self, column: str) -> bool:
        return not self._grades.keys().isdisjoint(self._ids(column))

    def hits(self, ids: _Ids) -> int:
        """How many judged pairs of a query and a document these columns hold."""
        if not self.has_queries(ids.query):
            return 0
        pairs = set(zip(self._ids(ids.query), self._ids(ids.document), strict=True))
        return sum(document in self._grades.get(query, ()) for query, document in pairs)

    def counts(self, column: str) -> bool:
        """Whether its values run from 0 or 1 without a gap, as ranks do."""
        values = set(self._ids(column)) - {"0"}
        return values == set(map(str, range(1, len(values) + 1)))

    def changes(self, column: str) -> int:
        return sum(before != after for before, after in pairwise(self._ids(column)))


def _id_columns(sample: Table, grades: Grades) -> _Ids:
    """The expected columns, unless others clearly hold more of the judged pairs."""
    evidence = _Evidence(sample, grades)
    expected = max(
        _pairs(_expected(sample, QUERY), _expected(sample, DOCUMENT)),
        key=lambda ids: (evidence.hits(ids), evidence.has_queries(ids.query)),
        default=None,
    )
    hits = evidence.hits(expected) if expected else 0
    if expected and hits and not sample.has_header:
        return expected
    best = max(_possible(sample, evidence), key=evidence.hits, default=None)
    if best is None or evidence.hits(best) <= hits:
        return expected or _Ids(sample.require(QUERY), sample.require(DOCUMENT))
    if expected is None or not evidence.has_queries(expected.query):
        return best
    if not any(holds_numbers(sample, column) for column in set(best) - set(expected)):
        return best
    may_be_ranks = not sample.has_header or any(map(evidence.counts, set(best) - set(expected)))
    is_far_better = evidence.hits(best) >= _BEYOND_CHANCE * (hits + 1)
    return best if is_far_better and not may_be_ranks else expected


def _possible(sample: Table, evidence: _Evidence) -> list[_Ids]:
    queries, documents = _expected(sample, QUERY), _expected(sample, DOCUMENT)
    free = free_columns(sample, [SCORE, RANK])[:_MOST_COLUMNS]
    if sample.has_chosen(QUERY):
        others = []
    elif sample.has_header:  # Else qrels whose ids are the wrong way round would be matched.
        others = [column for column in free if column not in documents]
    else:  # Ranks may equal the ids of queries, but only a query's lines stand together.
        usual = evidence.changes(queries[0])
        others = [column for column in free if evidence.changes(column) < usual]
    queries = list(filter(evidence.has_queries, dict.fromkeys([*queries, *others])))
    return _pairs(queries, documents if sample.has_chosen(DOCUMENT) else [*documents, *free])


def _pairs(queries: Sequence[str], documents: Sequence[str]) -> list[_Ids]:
    return [_Ids(*pair) for pair in product(queries, documents) if pair[0] != pair[1]]


def _expected(sample: Table, role: Role) -> list[str]:
    """The columns that the user's choice, the names or TREC's layouts give the role."""
    if sample.has_chosen(role):
        return sample.find_all(role)
    if sample.has_header:
        # Beside `docno`, PyTerrier's `docid` is only a place in its index.
        return sorted(all_named(sample, role), key=lambda name: plain_name(name) != "docno")
    if role is QUERY:
        return [field(1)]
    return [field(3 if _has_iteration(sample) else 2)]


def _has_iteration(sample: Table) -> bool:
    """Whether the second field is TREC's “Q0”, which says nothing."""
    width = len(sample.columns)
    if width >= TREC_FIELDS or (width == 5 and holds_numbers(sample, field(5))):
        return True
    return width > 3 and set(sample.columns[field(2)]) <= {"Q0", "0"}


def _with_order(sample: Table) -> Table:
    """With the score, the rank or both. Where there is a score, it decides."""
    if sample.has_chosen(RANK) and not sample.has_chosen(SCORE):
        return sample.using(SCORE)
    if sample.find(SCORE) or sample.find(RANK):
        return sample
    width = len(sample.columns)
    is_trec = (sample.find(QUERY), sample.find(DOCUMENT)) == (field(1), field(3)) and width > 3
    if is_trec and width > 4:
        return sample.using(RANK, field(4)).using(SCORE, field(5))
    free = free_columns(sample, [QUERY, DOCUMENT])
    numeric = [column for column in free if holds_numbers(sample, column)]
    if (
        not is_trec
        and len(numeric) > 1
        and len(set(sample.columns[sample.require(QUERY)])) == len(sample)
    ):
        return sample.using(SCORE, numeric[-1])  # Each query has one result, which is its first.
    numeric = [column for column in numeric if varies(sample, column)] or numeric[-1:] or free
    numbers = {column: Numbers(sample, column) for column in numeric}
    if is_trec and all(each.are_whole for each in numbers.values()):
        raise _misfit(sample)  # It is laid out as qrels are.
    if len(numbers) == 1:
        return _with_one_number(sample, *numbers.popitem())
    if len(numbers) == 2:
        rank, score = sorted(numbers, key=lambda name: _rank_likeness(numbers[name]), reverse=True)
        if numbers[rank].are_whole:
            return sample.using(RANK, rank).using(SCORE, score)
    raise sample.error(
        "it is not clear which column orders the results. Choose the score or the rank.",
        remedy=sample.choosing(SCORE),
    )


def _rank_likeness(numbers: Numbers) -> tuple[bool, ...]:
    return numbers.are_whole, numbers.could_be_ranks, numbers.reach_first_rank, numbers.rise


def _with_one_number(sample: Table, column: str, numbers: Numbers) -> Table:
    """Files list the best result first, so ranks rise from 0 or 1 and scores fall."""
    if not numbers.are_whole:
        role, is_doubtful = SCORE, numbers.rise
    elif numbers.fall:
        role = RANK if numbers.reach_first_rank and not numbers.have_gaps_or_ties else SCORE
        is_doubtful = numbers.reach_first_rank
    else:
        role = RANK
        is_doubtful = numbers.have_gaps_or_ties and not (numbers.reach_first_rank or numbers.rise)
    if not is_doubtful:
        return sample.using(role, column)
    best = "highest" if role is SCORE else "lowest"
    return sample.using(role, column).noting(
        "rank-or-score",
        f"{quoted(column)} was read as the {role.name}, with the {best} best, but its lines are "
        "not in that order. Say whether it is the score or the rank; a distance is a rank.",
        sample.choosing(RANK if role is SCORE else SCORE),
        severity=Severity.WARNING,
    )
