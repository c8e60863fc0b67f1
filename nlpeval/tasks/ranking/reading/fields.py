"""The roles of the columns in qrels and runs, and their usual names."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.cells import as_number
from nlpeval.inputs.tables.roles import Role

Grades = Mapping[str, Mapping[str, int]]  # By query, then by document.

_USUAL_GRADES = {-1, 0, 1, 2, 3, 4}


def are_ids(cells: Sequence[Any]) -> bool:
    """Return whether the cells could be ids: not a constant, not 1, 2, 3…, not decimals."""
    values = set(map(str, cells))
    is_counter = values - {"0"} == set(map(str, range(1, len(values - {"0"}) + 1)))
    are_fractions = all("." in value and as_number(value) is not None for value in values)
    return len(values) > 1 and not is_counter and not are_fractions


def _have_repeats(cells: Sequence[Any]) -> bool:
    return 1 < len(set(map(str, cells))) < len(cells)


def _are_grades(cells: Sequence[Any]) -> bool:
    numbers = set(map(as_number, cells))
    return any(numbers) and numbers <= _USUAL_GRADES


def _ids(is_likely: Callable[[Sequence[Any]], bool]) -> kinds.Kind:
    return replace(kinds.ANY, fits=lambda cell: isinstance(cell, str), is_likely=is_likely)


_GRADES = replace(kinds.NUMBER, is_likely=_are_grades)

QUERY = Role("query", "qid query_?id q_id query topic", _ids(_have_repeats))
# In PyTerrier's tables, `docno` is the id and `docid` is a position in the index.
DOCUMENT = Role("document", "docno pid doc_?id corpus_id passage_id document doc", _ids(are_ids))
GRADE = Role("grade", "grade relevance rel label score", _GRADES)
SCORE = Role("score", "score")
RANK = Role("rank", "rank distance")
QRELS_ROLES = (QUERY, DOCUMENT, GRADE)
RUN_ROLES = (QUERY, DOCUMENT, SCORE, RANK)

TREC_RUN_FIELDS = 6  # The last is a tag, which may contain spaces or be missing.


def field(number: int) -> str:
    """Return the name of a column in a file with no header."""
    return f"field {number}"
