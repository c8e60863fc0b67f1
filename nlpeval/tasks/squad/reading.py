"""SQuAD's gold data, answers and no-answer scores: official JSON or Hugging Face rows."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from nlpeval.core.files import Data
from nlpeval.core.notices import Notice, Severity
from nlpeval.core.options import STRIP_MARKUP, ColumnChoices
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Request, SystemInputs
from nlpeval.core.wording import counted, quoted
from nlpeval.formats.columns import Role
from nlpeval.formats.given_back import ExamplesLayout
from nlpeval.formats.load import as_source, read_table
from nlpeval.formats.markup import checked_for_markup
from nlpeval.formats.outputs import output_column, system_table, with_plain_texts
from nlpeval.formats.pairing import GoldRows, Joined
from nlpeval.formats.records import unnest, with_column
from nlpeval.formats.systems import stem
from nlpeval.formats.table import Table, as_list, key, unpacked
from nlpeval.formats.wrappers import checked_for_wrappers
from nlpeval.tasks.squad.arguments import NO_ANSWER_SCORES, PREDICTIONS

ID = Role("id", "id qid question_id qas_id")
QUESTION = Role("question", "question")
CONTEXT = Role("context", "context passage")
ANSWERS = Role(
    "answers", r"answers(_?\d+)? answer(_?\d+)? answer_text(_?\d+)? gold(_?\d+)?", several=True
)
TITLE = Role("title", "title")
PREDICTION = Role("prediction", "prediction_text predictions? predicted_answer pred answer text")
NO_ANSWER = Role("no_answer", "no_answer_prob(ability)? no_answer(_score)? na_prob null_odds")
GOLD_ROLES = (ID, QUESTION, CONTEXT, ANSWERS, TITLE)
ROLES = (*GOLD_ROLES, PREDICTION, NO_ANSWER)
_SYSTEM_ROLES = (ID, PREDICTION, NO_ANSWER)
_FEW_JOINED = 0.05  # Of the rows. Now and then one answer has a semicolon.
_SAYS_WHAT_A_FILE_IS = re.compile(
    r"n(o|a|ull)?(ans(wers?)?|odds|probs?)?|ans(wers?)?|odds|prob\w*|scores?|pred\w*|outputs?"
    r"|results?|eval|dev|test|squad\d*|v\d|jsonl?|[ct]sv|txt|\w"
)
_EXAMPLES = ExamplesLayout(
    gold="answers",
    output="answer",
    is_computed=re.compile(r"(\w+_)?(exact|f1)|outcome").fullmatch,
    lists=["answers"],
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Questions:
    rows: GoldRows
    questions: Sequence[str]
    contexts: Sequence[str]
    titles: Sequence[str]
    answers: Sequence[Sequence[str]]  # Empty when there is no answer.
    starts: Sequence[int]  # Where the first answer starts in the context, or -1.
    extras: Mapping[str, Sequence[object]]

    @property
    def ids(self) -> Sequence[str]:
        return self.rows.ids

    @property
    def version_2(self) -> bool:
        return not all(self.answers)


@dataclass(frozen=True, kw_only=True)
class Answers:
    texts: Sequence[str | None]  # `None` where the prediction is missing.
    no_answer_scores: Sequence[float] | None = None
    notices: Sequence[Notice]
    readings: Sequence[FileReading]
    is_unproven: bool  # As in `Joined`.


def read_questions(data: Data, chosen: ColumnChoices | None = None) -> Questions:
    table = _EXAMPLES.as_gold(read_table(data, GOLD_ROLES, chosen, "gold"), ANSWERS)
    if "paragraphs" in table.columns:
        table = unnest(unnest(table, "paragraphs"), "qas")
    for column in (columns := table.require_all(ANSWERS)):
        table = _with_joined_answers_apart(table, column)
    rows = GoldRows(table=table, id_role=ID, answers=columns, unit="question")
    table, ids = rows.with_id, rows.ids
    table.index(ids)  # Refuses repeated ids.
    blank = [""] * len(table)
    contexts = table.optional_texts(CONTEXT) or blank
    answers = [_all_answers(table, row, columns) for row in range(len(table))]
    for row, impossible in enumerate(table.columns.get("is_impossible", ())):
        if str(impossible).lower() == "false" and not answers[row][0]:
            raise table.error(f"the answerable question {ids[row]} has no answers. Add one.", row)
    if not any(texts for texts, _ in answers):
        raise table.error("no question has an answer, as in a hidden test set. Use the dev set.")
    used = [*map(table.find, GOLD_ROLES), "is_impossible", "plausible_answers", "answer_start"]
    used += columns
    return Questions(
        rows=rows,
        questions=table.optional_texts(QUESTION) or blank,
        contexts=contexts,
        titles=table.optional_texts(TITLE) or blank,
        answers=[texts for texts, _ in answers],
        starts=[
            _start(context, *answer) for context, answer in zip(contexts, answers, strict=True)
        ],
        extras=table.others(used),
    )


def _with_joined_answers_apart(table: Table, column: str) -> Table:
    """A cell with bars is several answers if the passage has each of them, and not the whole."""
    cells = list(table.columns[column])
    passages = table.optional_texts(CONTEXT) or [""] * len(table)
    doubtful = []
    for row, (cell, passage) in enumerate(zip(cells, passages, strict=True)):
        is_joined = isinstance(cell, str) and re.search("[|;]", cell) and cell not in passage
        if not is_joined or not isinstance(unpacked(cell), str):
            continue
        parts = [part.strip() for part in cell.split("|")]
        if all(part in passage for part in parts):
            cells[row] = parts
        else:
            doubtful.append(cell)
    if len(doubtful) > _FEW_JOINED * len(table):
        table = table.noting(
            "joined-answers",
            "cells that seem to join several answers were each scored as one. Give a column for "
            "each answer, or a list in each cell.",
            evidence=f"{counted(len(doubtful), 'cell')}, such as {quoted(doubtful[0])}",
            severity=Severity.WARNING,
        )
    return with_column(table, column, cells)


def _all_answers(table: Table, row: int, columns: Sequence[str]) -> tuple[list[str], object]:
    by_column = [_answers(table, row, table.columns[column][row]) for column in columns]
    return [text for texts, _ in by_column for text in texts], by_column[0][1]


def _answers(table: Table, row: int, cell: object) -> tuple[list[str], object]:
    """The answers' texts, and the stated start of the first."""
    cell = unpacked(cell)
    if isinstance(cell, dict) and "text" in cell:
        texts, starts = as_list(cell["text"]), as_list(cell.get("answer_start", ""))
    else:
        items = [item if isinstance(item, dict) else {"text": item} for item in as_list(cell)]
        texts = [item.get("text") for item in items]
        starts = [item.get("answer_start") for item in items]
    if not all(isinstance(text, str) for text in texts):
        raise table.error("an answer has no “text”. Use SQuAD's or Hugging Face's layout.", row)
    return [text for text in texts if text], next(iter(starts), None)


def _start(context: str, answers: list[str], stated: object) -> int:
    if not answers:
        return -1
    digits = key(stated) if isinstance(stated, str) else ""
    if digits.isdecimal() and len(digits) < 10 and context.startswith(answers[0], int(digits)):
        return int(digits)
    return context.find(answers[0])


def read_answers(gold: Questions, request: Request) -> Answers:
    """Those of the request's only system."""
    table = _EXAMPLES.as_outputs(system_table(request, PREDICTIONS, _SYSTEM_ROLES), PREDICTION)
    column = output_column(table, PREDICTION)
    table = with_plain_texts(table.using(PREDICTION, column), column)
    table = checked_for_markup(table, [column], strip=request.get(STRIP_MARKUP))
    table = checked_for_wrappers(
        table, [column], gold=gold.answers, strip=request.get(STRIP_MARKUP)
    )
    joined = gold.rows.join_leniently(table, [column, *table.find_all(NO_ANSWER)])
    texts = table.texts(column, PREDICTION)
    answers = Answers(
        texts=[None if row is None else texts[row] for row in joined.rows],
        notices=joined.table.notices,
        readings=[joined.reading(_SYSTEM_ROLES)],
        is_unproven=joined.is_unproven,
    )
    if request.systems[0].files_in(NO_ANSWER_SCORES):
        return _with_scores_file(gold, answers, request)
    if (scores_column := table.find(NO_ANSWER)) is None:
        return answers
    scores = _no_answer_scores(gold, answers, joined, scores_column)
    # Hugging Face's metric demands the field, so it is often all 0.
    return replace(answers, no_answer_scores=scores) if any(scores) else answers


def _with_scores_file(gold: Questions, answers: Answers, request: Request) -> Answers:
    table = system_table(request, NO_ANSWER_SCORES, (ID, NO_ANSWER))
    column = output_column(table, NO_ANSWER)
    table = _noting_a_foreign_name(table.using(NO_ANSWER, column), request.systems[0])
    joined = gold.rows.join(table, [column])
    return replace(
        answers,
        no_answer_scores=_no_answer_scores(gold, answers, joined, column),
        notices=[*answers.notices, *joined.table.notices],
        readings=[*answers.readings, joined.reading((ID, NO_ANSWER))],
    )


def _noting_a_foreign_name(scores: Table, system: SystemInputs) -> Table:
    """A file of scores whose name has a word that the system's own names lack."""

    def telling_words(name: str) -> set[str]:
        words = re.findall(r"[^\W_]+", name.lower())
        return {word for word in words if not _SAYS_WHAT_A_FILE_IS.fullmatch(word)}

    file, predictions = (as_source(system.file(slot)) for slot in (NO_ANSWER_SCORES, PREDICTIONS))
    if file is None or predictions is None:
        return scores
    own_words = telling_words(f"{system.name} {predictions.path.name}")
    others = telling_words(stem(file.path)) - own_words - telling_words(str(predictions.path))
    if not own_words or not others:
        return scores
    return scores.noting(
        "foreign-scores",
        "the name seems to be another system's. Give each system its own no-answer scores.",
        evidence=f"it was used for {system.name}",
        severity=Severity.WARNING,
    )


def _no_answer_scores(
    gold: Questions, answers: Answers, joined: Joined, column: str
) -> list[float]:
    scores = joined.table.numbers(column)
    for question, answer, row in zip(gold.ids, answers.texts, joined.rows, strict=True):
        if row is None and answer is not None:
            problem = f"the question {question} has no score. Give one for every answer."
            raise joined.table.error(problem)
    lowest = min(scores)
    return [lowest if row is None else scores[row] for row in joined.rows]
