"""Queries with their reference answers, and a system's candidates."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nlpeval.core.evaluation import Evaluation
from nlpeval.core.files import Data
from nlpeval.core.notices import Notice, Severity
from nlpeval.core.options import ColumnChoices
from nlpeval.core.reading import FileReading
from nlpeval.core.wording import counted
from nlpeval.formats.columns import Role
from nlpeval.formats.given_back import ExamplesLayout
from nlpeval.formats.load import read_table
from nlpeval.formats.markup import checked_for_markup
from nlpeval.formats.outputs import output_column, with_foreign_choice, without_foreign_choice
from nlpeval.formats.pairing import GoldRows
from nlpeval.formats.records import with_column
from nlpeval.formats.table import Table
from nlpeval.formats.texts import check_lengths
from nlpeval.formats.wrappers import checked_for_wrappers
from nlpeval.metrics.pairing_check import GoldTexts

NO_ANSWER = "No Answer Present."
ID = Role("id", "query_id qid id")
ANSWERS = Role("answers", "answers? predictions?")
QUERY = Role("query", "query question")
WELL_FORMED = Role("well_formed", "well_?formed(_?answers)?")
PREDICTION = Role("prediction", "predictions? answers?")
GOLD_ROLES = (ID, ANSWERS, QUERY, WELL_FORMED)
SYSTEM_ROLES = (ID, PREDICTION)
_EXAMPLES = ExamplesLayout(
    gold="answers",
    output="answer",
    is_computed=re.compile(r"rougel|bleu\d").fullmatch,
    lists=["answers"],
)
_ABSTAINING = re.compile(r"\W*no\W+answer\W+present\W*", re.IGNORECASE)


@dataclass(frozen=True, eq=False, kw_only=True)
class Queries:
    rows: GoldRows
    texts: Sequence[str]
    answers: Sequence[Sequence[str]]
    passages: Sequence[object]  # As the file has them: only a card reads them.
    extras: Mapping[str, Sequence[object]]


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class QnaEvaluation(Evaluation):
    gold: Queries


@dataclass(frozen=True, kw_only=True)
class Candidates:
    texts: Sequence[str | None]  # `None` where one is missing.
    notices: Sequence[Notice]
    reading: FileReading


def has_answer(answers: Sequence[str]) -> bool:
    return bool(answers) and NO_ANSWER not in map(str.strip, answers)


def read_queries(data: Data, chosen: ColumnChoices, *, well_formed: bool) -> Queries:
    """With `well_formed`, only the queries that have well-formed answers, and those answers."""
    table = read_table(data, GOLD_ROLES, chosen, "references")
    table = _EXAMPLES.as_gold(without_foreign_choice(table, ANSWERS), ANSWERS)
    column = table.require(WELL_FORMED if well_formed else ANSWERS)
    if well_formed:
        kept = [row for row, answers in enumerate(table.lists(column)) if answers]
        if not kept:
            raise table.error("no query has a well-formed answer. Score the plain answers.")
        table = table.take(kept).leaving_out(len(table) - len(kept), "no well-formed answer")
    check_lengths(table, [column])
    answers = table.text_lists(column, ANSWERS)
    if empty := answers.count([]):
        message = f"{counted(empty, 'empty list')} of answers read as “{NO_ANSWER}”"
        table = table.noting("empty-answers", message)
    rows = GoldRows(table=table, id_role=ID, answers=[column], unit="query")
    table.index(rows.ids)  # Refuses repeated ids.
    return Queries(
        rows=rows,
        texts=table.optional_texts(QUERY) or [""] * len(table),
        answers=answers,
        passages=table.columns.get("passages") or [None] * len(table),
        extras=table.others([*map(rows.with_id.find, GOLD_ROLES), "passages"]),
    )


def read_candidates(gold: Queries, table: Table, *, strip: bool) -> Candidates:
    table = with_foreign_choice(table, PREDICTION, gold=gold.rows.table, gold_role=ANSWERS)
    table = _EXAMPLES.as_outputs(table, PREDICTION)
    column = output_column(table, PREDICTION)
    check_lengths(table, [column])
    table = checked_for_markup(table.using(PREDICTION, column), [column], strip=strip)
    table = with_column(table, column, _texts(table, column))
    table = checked_for_wrappers(table, [column], gold=gold.answers, strip=strip)
    texts = table.texts(column)
    if misspelt := sum(text != NO_ANSWER and bool(_ABSTAINING.fullmatch(text)) for text in texts):
        table = table.noting(
            "abstains-in-words",
            f"some refusals were scored as text. Only the exact spelling “{NO_ANSWER}” abstains.",
            evidence=counted(misspelt, "answer"),
            severity=Severity.WARNING,
        )
    # The official scorer skips a query whose list is empty, so it needs no candidate.
    excused = {row for row, answers in enumerate(gold.answers) if not answers}
    joined = gold.rows.join_leniently(table, [column], excused=excused)
    if_missing = dict.fromkeys(excused, NO_ANSWER)
    candidates = [
        if_missing.get(gold_row) if row is None else texts[row]
        for gold_row, row in enumerate(joined.rows)
    ]
    notices = list(joined.table.notices)
    if joined.is_unproven:
        given = [text if text and text != NO_ANSWER else "" for text in candidates]
        notices += GoldTexts(gold.answers, "query").check(table.name, given)
    return Candidates(texts=candidates, notices=notices, reading=joined.reading(SYSTEM_ROLES))


def _texts(table: Table, column: str) -> list[str]:
    texts = []
    for row, answers in enumerate(table.text_lists(column, PREDICTION)):
        if has_answer(answers) and len(answers) > 1:
            problem = "a candidate has several answers. Give one, and the references first."
            raise table.error(problem, row)
        texts.append(answers[0] if has_answer(answers) else NO_ANSWER)
    return texts
