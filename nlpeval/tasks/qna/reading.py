"""Queries with their reference answers, and a system's candidates."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nlpeval.core.files import Data
from nlpeval.core.notices import Notice, warning
from nlpeval.core.options import ColumnChoices
from nlpeval.core.wording import counted
from nlpeval.formats.columns import Role
from nlpeval.formats.load import VALUE, read_table
from nlpeval.formats.records import join
from nlpeval.formats.texts import check_lengths

NO_ANSWER = "No Answer Present."
ID = Role("id", "query_id qid id")
ANSWERS = Role("answers", "answers? predictions?")
QUERY = Role("query", "query question")
WELL_FORMED = Role("well_formed", "well_?formed(_?answers)?")
ROLES = (ID, ANSWERS, QUERY, WELL_FORMED)
Candidates = Sequence[str | None]  # `None` where one is missing.
_ABSTAINING = re.compile(r"\W*no\W+answer\W+present\W*", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class Queries:
    ids: Sequence[str]
    texts: Sequence[str]
    answers: Sequence[Sequence[str]]
    extras: Mapping[str, Sequence[object]]
    notices: Sequence[Notice]


def has_answer(answers: Sequence[str]) -> bool:
    return bool(answers) and NO_ANSWER not in map(str.strip, answers)


def read_queries(data: Data, chosen: ColumnChoices, *, well_formed: bool) -> Queries:
    """With `well_formed`, only the queries that have well-formed answers, and those answers."""
    table = read_table(data, ROLES, chosen, "references")
    column = table.require(WELL_FORMED if well_formed else ANSWERS)
    if well_formed:
        table = table.take([row for row, answers in enumerate(table.lists(column)) if answers])
        if not len(table):
            raise table.error("no query has a well-formed answer. Score the plain answers.")
    check_lengths(table, [column])
    ids, answers = table.keys(table.require(ID)), table.text_lists(column)
    table.index(ids)  # Refuses repeated ids.
    if empty := answers.count([]):
        message = f"{counted(empty, 'empty list')} of answers read as “{NO_ANSWER}”"
        table = table.noting("empty-answers", message)
    return Queries(
        ids=ids,
        texts=table.optional_texts(QUERY) or [""] * len(ids),
        answers=answers,
        extras=table.others([*map(table.find, ROLES), "passages"]),
        notices=table.notices,
    )


def read_candidates(gold: Queries, name: str, data: Data) -> tuple[Candidates, list[Notice]]:
    table = read_table(data, (ID, ANSWERS), name=name)
    column = VALUE if VALUE in table.columns else table.require(ANSWERS)
    check_lengths(table, [column])
    texts = []
    for row, answers in enumerate(table.text_lists(column)):
        if has_answer(answers) and len(answers) > 1:
            problem = "a candidate has several answers. Give one, and the references first."
            raise table.error(problem, row)
        texts.append(answers[0] if has_answer(answers) else NO_ANSWER)

    # The official scorer skips a query whose list is empty, so it needs no candidate.
    optional = {query for query, answers in zip(gold.ids, gold.answers, strict=True) if not answers}
    id_column = table.find(ID)
    excused = optional.difference(table.keys(id_column)) if id_column else set()
    needed = [query for query in gold.ids if query not in excused]
    rows, notices = join(needed, table, id_column, "query")
    by_query = {
        query: None if row is None else texts[row] for query, row in zip(needed, rows, strict=True)
    }
    if misspelt := sum(text != NO_ANSWER and bool(_ABSTAINING.fullmatch(text)) for text in texts):
        message = (
            f"{table.name}: {counted(misspelt, 'answer')} scored as text, since only the exact "
            f"spelling “{NO_ANSWER}” abstains."
        )
        notices.append(warning("abstains-in-words", message))
    return [by_query.get(query, NO_ANSWER) for query in gold.ids], notices
