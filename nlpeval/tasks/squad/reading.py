"""SQuAD's gold data, answers and no-answer scores: official JSON or Hugging Face rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from nlpeval.core.files import Data
from nlpeval.core.notices import Notice
from nlpeval.core.options import ColumnChoices
from nlpeval.formats.columns import Role
from nlpeval.formats.load import VALUE, read_table
from nlpeval.formats.records import join, unnest
from nlpeval.formats.table import Table, as_list, key, unpacked

ID = Role("id", "id qid question_id qas_id")
QUESTION = Role("question", "question")
CONTEXT = Role("context", "context passage")
ANSWERS = Role("answers", "answers answer answer_text gold")
TITLE = Role("title", "title")
PREDICTION = Role("prediction", "prediction_text predictions? predicted_answer pred answer text")
NO_ANSWER = Role("no_answer", "no_answer_prob(ability)? no_answer(_score)? na_prob null_odds")
GOLD_ROLES = (ID, QUESTION, CONTEXT, ANSWERS, TITLE)
ROLES = (*GOLD_ROLES, PREDICTION, NO_ANSWER)


@dataclass(frozen=True, eq=False, kw_only=True)
class Questions:
    ids: Sequence[str]
    questions: Sequence[str]
    contexts: Sequence[str]
    titles: Sequence[str]
    answers: Sequence[Sequence[str]]  # Empty when there is no answer.
    starts: Sequence[int]  # Where the first answer starts in the context, or -1.
    extras: Mapping[str, Sequence[object]]
    notices: Sequence[Notice]

    @property
    def version_2(self) -> bool:
        return not all(self.answers)


@dataclass(frozen=True)
class Answers:
    texts: Sequence[str | None]  # `None` where the prediction is missing.
    no_answer_scores: Sequence[float] | None
    notices: Sequence[Notice]


def read_questions(data: Data, chosen: ColumnChoices | None = None) -> Questions:
    table = read_table(data, GOLD_ROLES, chosen, "gold")
    if "paragraphs" in table.columns:
        table = unnest(unnest(table, "paragraphs"), "qas")
    ids, column = table.keys(table.require(ID)), table.require(ANSWERS)
    table.index(ids)  # Refuses repeated ids.
    blank = [""] * len(table)
    contexts = table.optional_texts(CONTEXT) or blank
    answers = [_answers(table, row, cell) for row, cell in enumerate(table.columns[column])]
    for row, impossible in enumerate(table.columns.get("is_impossible", ())):
        if str(impossible).lower() == "false" and not answers[row][0]:
            raise table.error(f"the answerable question {ids[row]} has no answers. Add one.", row)
    if not any(texts for texts, _ in answers):
        raise table.error("no question has an answer, as in a hidden test set. Use the dev set.")
    used = [*map(table.find, GOLD_ROLES), "is_impossible", "plausible_answers", "answer_start"]
    return Questions(
        ids=ids,
        questions=table.optional_texts(QUESTION) or blank,
        contexts=contexts,
        titles=table.optional_texts(TITLE) or blank,
        answers=[texts for texts, _ in answers],
        starts=[
            _start(context, *answer) for context, answer in zip(contexts, answers, strict=True)
        ],
        extras=table.others(used),
        notices=table.notices,
    )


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


def _column(table: Table, role: Role) -> str:
    """The role's column; in a bare list or a map by id, the only one."""
    if column := table.find(role):
        return column
    if VALUE in table.columns:
        return VALUE
    return "1" if list(table.columns) == ["1"] else table.require(role)


def read_answers(
    gold: Questions,
    name: str,
    data: Data,
    no_answer: Data | None,
    chosen: ColumnChoices | None = None,
) -> Answers:
    table = read_table(data, (ID, PREDICTION, NO_ANSWER), chosen, name)
    texts = table.texts(_column(table, PREDICTION))
    rows, notices = join(gold.ids, table, table.find(ID), "question")
    answers = [None if row is None else texts[row] for row in rows]
    if no_answer is not None:
        table = read_table(no_answer, (ID, NO_ANSWER), chosen, "no-answer scores")
        rows, _ = join(gold.ids, table, table.find(ID), "question")
    elif table.find(NO_ANSWER) is None:
        return Answers(answers, None, notices)
    scores = table.numbers(_column(table, NO_ANSWER))
    for question, answer, row in zip(gold.ids, answers, rows, strict=True):
        if row is None and answer is not None:
            raise table.error(f"the question {question} has no score. Give one for every answer.")
    if no_answer is None and not any(scores):  # Hugging Face's metric demands the field.
        return Answers(answers, None, notices)
    lowest = min(scores)
    return Answers(answers, [lowest if row is None else scores[row] for row in rows], notices)
