"""The card that shows one question: its gold answers, each system's answer and the passage."""

from functools import partial

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import System
from nlpeval.metrics.answers.explanation import NO_ANSWER, explain_answer
from nlpeval.metrics.common.explanation import Explanation
from nlpeval.reporting.examples import carded_systems, output_line
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import Card, Line
from nlpeval.reporting.html.passages import (
    answer_sentences,
    marked_answer,
    marked_passage,
    passage_label,
)
from nlpeval.tasks.squad.outcomes import CORRECT, MISSING, OUTCOME
from nlpeval.tasks.squad.scoring import BASE_METRICS, SquadEvaluation, error_in


def card(focus: Focus[SquadEvaluation], row: int) -> Card:
    """Return the card of a question, with the answers marked in its passage."""
    gold = focus.evaluation.gold
    wanted = list(dict.fromkeys(gold.answers[row]))
    lines = [Line("gold", marks.styled("gold", " | ".join(wanted)) if wanted else NO_ANSWER)]
    for system in carded_systems(focus):
        text, outcome = str(system.outputs["answer"][row]), system.outputs[OUTCOME][row]
        error = error_in(gold, row, None if outcome == MISSING else text)
        verdict = "right" if outcome == CORRECT else f"error: {error.name}"
        shown = marked_answer(text, wanted) or NO_ANSWER
        lines.append(output_line(focus, system, row, shown, verdict))
    answer = str(focus.system.outputs["answer"][row])
    context, start = gold.contexts[row], gold.starts[row]
    lines += answer_sentences(context, gold=wanted, gold_start=start, answer=answer)
    passage = marked_passage(context, gold=wanted, gold_start=start, answer=answer)
    folded = [Line(passage_label(focus.system.name, answer), passage)] if passage else []
    explain = partial(_explain, focus, row)
    return Card(title=gold.questions[row], lines=lines, folded=folded, work_out=explain)


def _explain(focus: Focus[SquadEvaluation], row: int, system: System) -> Explanation:
    gold, answer = focus.evaluation.gold, str(system.outputs["answer"][row])
    return explain_answer(answer, gold.answers[row], gold.version_2)[BASE_METRICS[focus.metric]]
