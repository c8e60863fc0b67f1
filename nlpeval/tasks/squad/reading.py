"""SQuAD's questions, answers and no-answer scores: official JSON or Hugging Face rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nlpeval.core.notices import Notice
from nlpeval.core.questions import question
from nlpeval.inputs.adapters.export import ExportAdapter
from nlpeval.inputs.files.records import unnest
from nlpeval.inputs.schema import Schema
from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.cells import as_list, as_number
from nlpeval.inputs.tables.roles import ID, Role
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.squad.arguments import GOLD, NO_ANSWER_SCORES, PREDICTIONS
from nlpeval.utils.wording import quoted

_FEW_JOINED = 0.05  # Of the rows. Now and then one answer has a semicolon.


def _official_layout(table: Table) -> Table:
    return unnest(unnest(table, "paragraphs"), "qas") if "paragraphs" in table.columns else table


_ANSWERS = Role(
    "answers",
    r"answers(_?\d+)? answer(_?\d+)? answer_text(_?\d+)? gold(_?\d+)?",
    kinds.TEXTS,
    required=True,
    several=True,
)
_PREDICTION = Role(
    "prediction",
    "prediction_text predictions? predicted_answer pred answer text",
    kinds.TEXT,
    required=True,
)
NO_ANSWER = Role(
    "no_answer", "no_answer_prob(ability)? no_answer(_score)? na_prob null_odds", kinds.NUMBER
)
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
        _official_layout,
    ],
    not_features="is_impossible|plausible_answers|answer_start",
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Questions:
    ids: Sequence[str]
    questions: Sequence[str]
    contexts: Sequence[str]
    titles: Sequence[str]
    answers: Sequence[Sequence[str]]  # Empty when there is no answer.
    starts: Sequence[int]  # Where the first answer starts in the context, or -1.
    notices: Sequence[Notice]

    @property
    def version_2(self) -> bool:
        return not all(self.answers)


@dataclass(frozen=True, kw_only=True)
class Answers:
    texts: Sequence[str | None]  # `None` where the prediction is missing.
    no_answer_scores: Sequence[float] | None


def questions_in(table: Table) -> Questions:
    """Return the questions of a dataset's gold table."""
    ids, blank = table.values[ID.name], [""] * len(table)
    contexts = table.values.get("context", blank)
    answers = list(map(_split_at_bars, table.values[_ANSWERS.name], contexts))
    for row, impossible in enumerate(table.columns.get("is_impossible", ())):
        if str(impossible).lower() == "false" and not answers[row]:
            raise table.error(f"the answerable question {ids[row]} has no answers. Add one.", row)
    if not any(answers):
        raise table.error("no question has an answer, as in a hidden test set. Use the dev set.")
    cells = table.column(table.roles[_ANSWERS.name][0])
    joined = [
        c
        for c, texts, context in zip(cells, answers, contexts, strict=True)
        if texts == [c] and {"|", ";"} & set(c) and c not in context
    ]
    statement = (
        "some cells seem to hold several answers. Give a column for each, or a list in each cell."
    )
    are_joined = len(joined) > _FEW_JOINED * len(table)
    return Questions(
        ids=ids,
        questions=table.values.get("question", blank),
        contexts=contexts,
        titles=table.values.get("title", blank),
        answers=answers,
        starts=list(map(_start, contexts, answers, cells)),
        notices=[
            question(
                table.name,
                "joined-answers",
                statement,
                as_given="Score each cell as one answer",
                evidence=quoted(joined[0]),
            )
        ]
        if are_joined
        else [],
    )


def _split_at_bars(answers: list[str], context: str) -> list[str]:
    """An answer with bars is several, if the passage has each of them and not the whole."""
    if "|" not in "".join(answers) or any(answer in context for answer in answers):
        return answers
    parts = [part.strip() for answer in answers for part in answer.split("|")]
    return parts if all(part in context for part in parts) else answers


def _start(context: str, answers: list[str], cell: object) -> int:
    if not answers:
        return -1
    first = next(iter(as_list(cell)), None)
    stated = (
        next(iter(as_list(first.get("answer_start", ""))), "") if isinstance(first, dict) else ""
    )
    start = int(as_number(stated) or 0)
    return (
        start
        if stated and start >= 0 and context.startswith(answers[0], min(start, len(context)))
        else context.find(answers[0])
    )
