"""The Doubtful labels tab: the examples whose gold label is most likely to be wrong."""

import math

import numpy as np
import pandas as pd

from nlpeval.analysis.errors.label_errors import Doubt, can_doubt, doubts
from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.view import Condition
from nlpeval.reporting.sections import RowOrder, Section, Tab, ViewLink
from nlpeval.utils.wording import counted, listed, quoted, shortened

_TITLE = "Doubtful labels"
_MAX_SHOWN = 50
_MAX_LINKS = 10
_TEXT_LENGTH = 300
_FEW_VOTES = 1.5  # Below this effective number of systems, they are nearly copies of each other.
_NOTE = (
    "Systems can share a mistake, so read an example before you change its label. A system's "
    "answer counts for more if it rarely confuses that answer with the gold label, and if it is "
    "confident. Systems that make the same errors are counted as one."
)


def _sections(focus: Focus[Evaluation]) -> list[Section]:
    evaluation = focus.evaluation
    doubted, is_counted = doubts(evaluation), evaluation.counted(focus.metric)
    suspects = [doubt for doubt in doubted.rows if is_counted[doubt.row]]
    if not suspects:
        answer = "No gold label looks doubtful, although some may still be wrong."
        return [Section(title=_TITLE, answer=answer)]
    places = np.full(len(evaluation), np.nan)
    places[[doubt.row for doubt in suspects]] = np.arange(len(suspects))
    table = pd.DataFrame(
        {
            "id": evaluation.ids[doubt.row],
            "text": _text(evaluation, doubt.row),
            "gold": " | ".join(dict.fromkeys(doubt.gold)) or "(no answer)",
            "suggested": doubt.suggested or "(no answer)",
            "evidence": _evidence(doubt, len(evaluation.systems)),
        }
        for doubt in suspects[:_MAX_SHOWN]
    )
    links = [
        ViewLink((Condition.row(doubt.row),), _label(evaluation, doubt))
        for doubt in suspects[:_MAX_LINKS]
    ]
    section = Section(
        title=_TITLE,
        answer=_answer(evaluation, len(suspects), doubted.votes),
        note=_NOTE,
        table=table,
        links=links,
        order=RowOrder("most doubtful label first", places, "most doubtful"),
    )
    return [section]


def _answer(evaluation: Evaluation, suspects: int, votes: float) -> str:
    systems = len(evaluation.systems)
    who = "systems that are usually right give" if systems > 1 else "the system confidently gives"
    sentences = [
        f"The gold label of {counted(suspects, evaluation.unit)} may be wrong: "
        f"{who} another answer. Check before you change a label."
    ]
    if systems > 1 and votes < _FEW_VOTES:
        sentences.append(f"The {systems} systems make similar errors, so the evidence is weak.")
    if suspects > _MAX_SHOWN:
        sentences.append(f"The table shows the {_MAX_SHOWN} most doubtful.")
    return " ".join(sentences)


def _text(evaluation: Evaluation, row: int) -> str:
    """Join an example's text columns into one string, without the last (the gold answer)."""
    *columns, _ = evaluation.texts.values()
    return " / ".join(shortened(str(cells[row]), _TEXT_LENGTH) for cells in columns)


def _label(evaluation: Evaluation, doubt: Doubt) -> str:
    gold = quoted(doubt.gold[0]) if doubt.gold else "no answer"
    suggested = quoted(doubt.suggested) if doubt.suggested else "no answer"
    text = shortened(evaluation.inputs[doubt.row]) or f"id {shortened(evaluation.ids[doubt.row])}"
    return f"{text} · gold: {gold}, perhaps {suggested}"


def _evidence(doubt: Doubt, systems: int) -> str:
    parts = []
    if len(doubt.agreeing) > 1:
        parts.append(f"{len(doubt.agreeing)} of {systems} systems agree")
    elif systems > 1:
        parts.append(f"from {listed(doubt.agreeing)} alone")
    if doubt.runs:
        parts.append(f"{doubt.runs[0]} of {doubt.runs[1]} runs miss the gold label")
    if doubt.surest:
        name, rank = doubt.surest
        whose = f"{name}'s confidence" if systems > 1 else "confidence"
        parts.append(f"{whose} is in the top {math.ceil(100 * (1 - rank))}%")
    return "; ".join(parts)


DOUBTFUL_LABELS = Tab(
    name="doubtful-labels",
    title=_TITLE,
    sections=_sections,
    applies=lambda focus: can_doubt(focus.evaluation),
    part_of="diagnosis",
)
