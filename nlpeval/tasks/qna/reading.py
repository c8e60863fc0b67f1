"""Queries with their reference answers, and each system's candidates."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from nlpeval.core.evaluation import Evaluation
from nlpeval.core.notices import Notice, warning_about
from nlpeval.core.options import Slot
from nlpeval.inputs.adapters.export import ExportAdapter
from nlpeval.inputs.dataset import Dataset, SystemOutputs
from nlpeval.inputs.schema import Schema
from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.roles import ID, Role
from nlpeval.utils.wording import counted

NO_ANSWER = "No Answer Present."
_ABSTAINING = re.compile(r"\W*no\W+answer\W+present\W*", re.IGNORECASE)

REFERENCES = Slot(
    name="references",
    label="References",
    help="The references layout, or a v1.1 or v2.1 data file.",
)
CANDIDATES = Slot(
    name="candidates",
    label="Candidates",
    help="For each system, JSON Lines of query_id and answers.",
)
_ANSWERS = Role("answers", "answers? predictions?", kinds.TEXTS, required=True)
_WELL_FORMED = Role("well_formed", "well_?formed(_?answers)?", kinds.TEXTS)
_PREDICTION = replace(_ANSWERS, name="prediction", usual="predictions? answers?")
_QUERY = Role("query", "query question", kinds.TEXT)
SCHEMA = Schema(
    unit="query",
    gold_slot=REFERENCES,
    output_slot=CANDIDATES,
    id=replace(ID, usual=f"query_id {ID.usual}"),
    gold=_ANSWERS,
    inputs=[_QUERY, _WELL_FORMED, Role("passages", "passages")],
    output=_PREDICTION,
    adapters=[
        ExportAdapter(
            (_ANSWERS, "answers"),
            (replace(_PREDICTION, kind=kinds.TEXT), "answer"),
            r"rougel|bleu\d",
        )
    ],
    needs_output=bool,  # The official scorer skips a query whose list of answers is empty.
)
WELL_FORMED_SCHEMA = replace(
    SCHEMA,
    gold=replace(_WELL_FORMED, required=True),
    inputs=[_QUERY, replace(_ANSWERS, required=False), Role("passages", "passages")],
    unscored_rows=lambda gold, _: [
        row for row, texts in enumerate(gold.values["well_formed"]) if not texts
    ],
)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class QnaEvaluation(Evaluation):
    dataset: Dataset


def has_answer(answers: Sequence[str]) -> bool:
    return bool(answers) and NO_ANSWER not in map(str.strip, answers)


def candidate_texts(dataset: Dataset, system: SystemOutputs) -> Iterator[str | None]:
    """Yield the system's answer to each query, or `None` where it owes one."""
    cells = system.table.column(system.table.roles[_PREDICTION.name][0])
    if kinds.most(lambda answers: len(answers or ()) > 1, system.outputs):
        raise system.table.error("most candidates have several answers. Give the references first.")
    for row, (answers, wanted) in enumerate(zip(system.outputs, dataset.gold, strict=True)):
        if answers is None:
            yield None if wanted else NO_ANSWER
        elif not answers and cells[row] not in ("", []):  # A blank string in a list is an answer.
            yield ""
        else:
            yield answers[0] if has_answer(answers) else NO_ANSWER


def abstention_notices(name: str, texts: Sequence[str | None]) -> Iterator[Notice]:
    if count := sum(
        text != NO_ANSWER and bool(_ABSTAINING.fullmatch(text or "")) for text in texts
    ):
        statement = (
            f"some refusals were scored as text. Only the exact spelling “{NO_ANSWER}” abstains."
        )
        yield warning_about(name, "abstains-in-words", statement, evidence=counted(count, "answer"))
