"""The card that shows one query: its gold answers, each system's answer and any passages."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from markupsafe import Markup

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import System
from nlpeval.metrics.common.explanation import Explanation
from nlpeval.reporting.examples import carded_systems, output_line, with_score
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import Card, Line
from nlpeval.reporting.html.passages import answer_sentences, marked_answer, marked_passage
from nlpeval.tasks.qna.errors import error_in, right_answer
from nlpeval.tasks.qna.evaluation import QnaEvaluation
from nlpeval.tasks.qna.explanation import explain_qna_answer
from nlpeval.tasks.qna.reading import NO_ANSWER, has_answer, passages_in
from nlpeval.tasks.qna.scoring import tokenised


def card(focus: Focus[QnaEvaluation], row: int) -> Card:
    """Return the card of a query, with the answers marked in its passages."""
    dataset = focus.evaluation.dataset
    wanted = dataset.gold[row] if has_answer(dataset.gold[row]) else []
    lines = [Line("gold", marks.styled("gold", " | ".join(wanted)) if wanted else NO_ANSWER)]
    for system in carded_systems(focus):
        output = marked_answer(str(system.outputs["answer"][row]), wanted)
        lines.append(output_line(focus, system, row, output, _verdict(focus, system, row)))
    answer = str(focus.system.outputs["answer"][row])
    passages, shown = list(passages_in(dataset.texts("passages")[row])), []
    if source := next((text for text, is_selected in passages if is_selected), None):
        sentences = answer_sentences(source, gold=wanted, gold_start=0, answer=answer)
        lines += sentences or [Line("", source)]
    for text, is_selected in passages:
        badge = marks.chips([("matched", "selected")]) + " " if is_selected else ""
        shown.append(badge + marked_passage(text, gold=wanted, gold_start=0, answer=answer))
    return Card(
        title=dataset.texts("query")[row] or f"Query {dataset.ids[row]}",
        lines=lines,
        folded=[Line(f"passages ({len(shown)})", Markup("\n\n").join(shown))] if shown else [],
        work_out=partial(_explain, focus, row, wanted),
    )


def _verdict(focus: Focus[QnaEvaluation], system: System, row: int) -> str:
    """Return "right" or the answer's type of error, followed by its score."""
    dataset, answer = focus.evaluation.dataset, str(system.outputs["answer"][row])
    is_right = tokenised(answer) == tokenised(right_answer(answer, dataset.gold[row]))
    verdict = "right" if answer and is_right else error_in(dataset, system, row).name
    return with_score(verdict, focus, system, row)


def _explain(
    focus: Focus[QnaEvaluation], row: int, gold: Sequence[str], system: System
) -> Explanation | None:
    measure = system.measures[focus.metric].all_runs[0].take(np.array([row]))
    answer = str(system.outputs["answer"][row])
    return explain_qna_answer(focus.metric, measure, answer, gold) if gold else None
