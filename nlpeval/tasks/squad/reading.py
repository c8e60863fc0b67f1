"""Reading SQuAD's questions, answers and no-answer scores: official JSON or Hugging Face rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nlpeval.core.notices import Notice
from nlpeval.inputs.adapters.export import ExportAdapter
from nlpeval.inputs.files.records import unnest
from nlpeval.inputs.questions import question
from nlpeval.inputs.schema import Schema
from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.cells import as_list, as_number
from nlpeval.inputs.tables.roles import ID, Role
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.squad.arguments import GOLD, NO_ANSWER_SCORES, PREDICTIONS
from nlpeval.utils.wording import quoted

_FEW_JOINED = 0.05  # The share of answers that may contain a semicolon by chance.


def _unnest_official_json(table: Table) -> Table:
    return unnest(unnest(table, "paragraphs"), "qas") if "paragraphs" in table.columns else table


# Ragas calls the prediction `answer`, so its names for the gold answer come first.
_GOLD_NAMES = ("answers", "ground_truths?", "references?", "answer", "answer_text", "gold")
_NUMBERED_GOLD_NAMES = " ".join(rf"{name}(_?\d+)?" for name in _GOLD_NAMES)
_PREDICTION_NAMES = "prediction_text predictions? predicted_answer pred answer text"
_NO_ANSWER_NAMES = "no_answer_prob(ability)? no_answer(_score)? na_prob null_odds"
_ANSWERS = Role("answers", _NUMBERED_GOLD_NAMES, kinds.TEXTS, required=True, several=True)
_PREDICTION = Role("prediction", _PREDICTION_NAMES, kinds.TEXT, required=True)
NO_ANSWER = Role("no_answer", _NO_ANSWER_NAMES, kinds.NUMBER)
SCHEMA = Schema(
    unit="question",
    gold_slot=GOLD,
    output_slot=PREDICTIONS,
    id=replace(ID, usual=f"id {ID.usual}"),
    gold=_ANSWERS,
    inputs=[
        Role("question", "question", kinds.TEXT),
        Role("context", "context passage", kinds.TEXT),
        Role("title", "title", kinds.TEXT),
    ],
    output=_PREDICTION,
    details=[NO_ANSWER],
    detail_files={NO_ANSWER_SCORES: NO_ANSWER},
    adapters=[
        ExportAdapter((_ANSWERS, "answers"), (_PREDICTION, "answer"), r"(\w+_)?(exact|f1)|outcome"),
        _unnest_official_json,
    ],
    not_features="is_impossible|plausible_answers|answer_start",
)


class Questions:
    """The gold data, with one entry for each question in every list.

    Attributes:
        ids, questions, contexts, titles: The columns of those names. A missing one is blank.
        answers: The gold answers. The list is empty if the question is unanswerable.
        starts: Where the first gold answer starts in the context, or -1 if it is not there.
        version_2: Whether any question is unanswerable, so that SQuAD 2.0's rules apply.
        notices: Doubts about how the answers were read.
    """

    def __init__(self, table: Table) -> None:
        blank, cells = [""] * len(table), table.column(table.roles[_ANSWERS.name][0])
        self.ids: Sequence[str] = table.values[ID.name]
        self.questions: Sequence[str] = table.values.get("question", blank)
        self.contexts: Sequence[str] = table.values.get("context", blank)
        self.titles: Sequence[str] = table.values.get("title", blank)
        self.answers = list(map(_split_at_bars, table.values[_ANSWERS.name], self.contexts))
        self.starts = list(map(_answer_start, self.contexts, self.answers, cells))
        self.version_2 = not all(self.answers)
        self.notices = list(self._check_answers(table, cells))

    def _check_answers(self, table: Table, cells: Sequence[str]) -> Iterator[Notice]:
        """Raise if answers are missing, and ask about cells that seem to hold several answers."""
        for row, impossible in enumerate(table.columns.get("is_impossible", ())):
            if str(impossible).lower() == "false" and not self.answers[row]:
                problem = f"question {self.ids[row]} is marked as answerable, but has no answer."
                raise table.error(f"{problem} Add one.", row)
        if not any(self.answers):
            raise table.error("no question has an answer, as in a hidden test set. Use a dev set.")
        joined = []
        for cell, answers, context in zip(cells, self.answers, self.contexts, strict=True):
            if answers == [cell] and {"|", ";"} & set(cell) and cell not in context:
                joined.append(cell)
        if len(joined) > _FEW_JOINED * len(table):
            doubt = "some cells seem to hold several answers. Use a list, or a column for each."
            accept, example = "Score each cell as one answer", quoted(joined[0])
            yield question(table.name, "joined-answers", doubt, as_given=accept, evidence=example)


def _split_at_bars(answers: list[str], context: str) -> list[str]:
    """Split answers at `|`, if the passage contains every part but not the whole answer."""
    if "|" not in "".join(answers) or any(answer in context for answer in answers):
        return answers
    parts = [part.strip() for answer in answers for part in answer.split("|")]
    return parts if all(part in context for part in parts) else answers


def _answer_start(context: str, answers: list[str], cell: object) -> int:
    """Return the file's `answer_start` if it is correct, or else the answer's first occurrence."""
    if not answers:
        return -1
    record = next(iter(as_list(cell)), None)
    stated = as_list(record.get("answer_start")) if isinstance(record, dict) else []
    start = int(as_number(stated[0]) or 0) if stated else 0
    is_correct = 0 <= start < len(context) and context.startswith(answers[0], start)
    return start if is_correct else context.find(answers[0])
