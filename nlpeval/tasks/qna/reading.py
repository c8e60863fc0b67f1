"""Reading queries with their reference answers and passages, and each system's candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, repeat

from nlpeval.core.options import Slot
from nlpeval.inputs.adapters.export import ExportAdapter
from nlpeval.inputs.dataset import Dataset, SystemOutputs
from nlpeval.inputs.schema import Schema, rows_without_gold
from nlpeval.inputs.tables import kinds
from nlpeval.inputs.tables.cells import as_list, field_at
from nlpeval.inputs.tables.roles import ID, Role

NO_ANSWER = "No Answer Present."

REFERENCES = Slot(
    name="references",
    label="References",
    help="JSON Lines of query_id and answers, or an MS MARCO v1.1 or v2.1 data file.",
)
CANDIDATES = Slot(
    name="candidates",
    label="Candidates",
    help="For each system, JSON Lines of query_id and answers.",
)
# Ragas calls the prediction `answer`, so its names for the gold answer come first.
_GOLD_NAMES = "answers ground_truths? references? answer predictions?"
_ANSWERS = Role("answers", _GOLD_NAMES, kinds.TEXTS, required=True)
_WELL_FORMED = Role("well_formed", "well_?formed(_?answers)?", kinds.TEXTS)
_PREDICTION = replace(_ANSWERS, name="prediction", usual="predictions? answers?")
_QUERY, _PASSAGES = Role("query", "query question", kinds.TEXT), Role("passages", "passages")
_EXPORTED_ANSWER = replace(_PREDICTION, kind=kinds.TEXT), "answer"  # One text, and not a list.


SCHEMA = Schema(
    unit="query",
    gold_slot=REFERENCES,
    output_slot=CANDIDATES,
    id=replace(ID, usual=f"query_id {ID.usual}"),
    gold=_ANSWERS,
    inputs=[_QUERY, _WELL_FORMED, _PASSAGES],
    output=_PREDICTION,
    adapters=[ExportAdapter((_ANSWERS, "answers"), _EXPORTED_ANSWER, r"rougel|bleu\d")],
    needs_output=bool,  # The official scorer skips a query whose list of answers is empty.
)
WELL_FORMED_SCHEMA = replace(
    SCHEMA,
    gold=replace(_WELL_FORMED, required=True),
    inputs=[_QUERY, replace(_ANSWERS, required=False), _PASSAGES],
    unscored_rows=partial(rows_without_gold, _WELL_FORMED),
    unscored_reason="no well-formed answer",
)


def has_answer(answers: Sequence[str]) -> bool:
    """Return whether a list of answers is neither empty nor MS MARCO's text for no answer."""
    return bool(answers) and NO_ANSWER not in map(str.strip, answers)


def candidate_texts(dataset: Dataset, system: SystemOutputs) -> Iterator[str | None]:
    """Yield a system's answer to each query, or `None` if a required answer is missing."""
    if kinds.most(lambda answers: len(answers or ()) > 1, system.outputs):
        raise system.table.error(
            "most candidates have several answers, so this may be the file of references. "
            "Give the references first."
        )
    cells = system.table.column(system.table.roles[_PREDICTION.name][0])
    for answers, cell, wanted in zip(system.outputs, cells, dataset.gold, strict=True):
        if answers is None:
            yield None if wanted else NO_ANSWER
        elif not answers and cell not in ("", []):  # A blank string in a list is an answer.
            yield ""
        else:
            yield answers[0] if has_answer(answers) else NO_ANSWER


def passages_in(cell: object) -> Iterator[tuple[str, bool]]:
    """Yield each passage's text, and whether the gold answer was taken from it.

    The cell is MS MARCO's list of records, Hugging Face's record of lists, or a list of texts.
    """
    for item in as_list(cell):
        texts = field_at(item, "passage_text") if isinstance(item, dict) else item
        flags = chain(as_list(field_at(item, "is_selected")), repeat(0))
        for text, flag in zip(as_list(texts), flags, strict=False):
            yield str(text), str(flag).lower() in ("1", "true")
