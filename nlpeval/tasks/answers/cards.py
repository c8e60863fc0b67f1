"""The card that shows one question: its gold answers, and each output with its answer marked."""

from collections import Counter
from functools import partial
from string import ascii_uppercase

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import System
from nlpeval.metrics.answers.explanation import explain_output
from nlpeval.metrics.answers.free_form import FREE_FORM_METRICS
from nlpeval.metrics.answers.matching import find_answer
from nlpeval.metrics.common.explanation import Explanation
from nlpeval.reporting.examples import carded_systems, output_line, with_score
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import Card, Line
from nlpeval.tasks.answers.evaluation import AnswersEvaluation
from nlpeval.tasks.answers.reading import ACCURACY
from nlpeval.tasks.answers.scoring import ScoredAttempts
from nlpeval.utils.wording import shortened

_BEFORE, _AFTER = 200, 80  # The number of characters that are shown around the answer.
_MOST_SAMPLES = 20  # That are shown for each system.


def card(focus: Focus[AnswersEvaluation], row: int) -> Card:
    """Return the card of a question. Long texts and further samples are folded away."""
    problem, folded = focus.evaluation.problems[row], list[Line]()
    title = shortened(problem.question, 2 * _BEFORE)
    if len(problem.question) > 2 * _BEFORE:
        folded.append(Line("whole question", problem.question))
    options = dict(zip(ascii_uppercase, problem.options, strict=False))
    extraction = problem.extraction
    wanted = dict.fromkeys(problem.accepted(extraction) if extraction else problem.gold)
    gold = " | ".join(f"{text}. {options[text]}" if text in options else text for text in wanted)
    lines = [Line("gold", marks.styled("gold", gold))]
    if options:
        folded.append(Line("options", "\n".join(f"{n}. {text}" for n, text in options.items())))
    for system in carded_systems(focus):
        scored = focus.evaluation.attempts[system.read_as]
        first, count = int(scored.starts[row]), len(scored.by_row[row])
        verdicts = [_verdict(focus.metric, scored, at) for at in range(first, first + count)]
        tally = "; ".join(f"{times} × {text}" for text, times in Counter(verdicts).most_common(3))
        verdict = with_score(verdicts[0] if count == 1 else tally, focus, system, row)
        excerpt = _marked(scored, first, is_short=True)
        lines.append(output_line(focus, system, row, excerpt, verdict))
        for number, text in enumerate(verdicts[:_MOST_SAMPLES]):
            label = f"sample {number + 1} ({text})" if count > 1 else "whole output"
            if (whole := _marked(scored, first + number)) != excerpt or count > 1:
                folded.append(Line(f"{system.name}: {label}", whole))
    return Card(title=title, lines=lines, folded=folded, work_out=partial(_explain, focus, row))


def _verdict(metric: str, scored: ScoredAttempts, at: int) -> str:
    """Return the extracted answer, followed by "right" or the type of error."""
    found, error = scored.extracted[at], scored.error(metric, at)
    outcome = error.name if error else "right" if scored.scores(metric)[at] == 1 else "no verdict"
    return f"extracted {shortened(found.value, 40)}, {outcome}" if found else outcome


def _marked(scored: ScoredAttempts, at: int, is_short: bool = False) -> str:
    """Return an output, with the extracted answer underlined and a right answer highlighted."""
    text, problem, found = scored.attempts[at].output, scored.problems[at], scored.extracted[at]
    span = found.span if found else None if problem.extraction else find_answer(text, problem.gold)
    styles = ["predicted"] if found else []
    if not found or found.value in problem.accepted(str(problem.extraction)):
        styles.append("gold")
    # Without an answer to show, an extraction's last words matter most, and otherwise the first.
    start, end = span or (len(text) if problem.extraction else min(len(text), _BEFORE),) * 2
    low, high = (max(0, start - _BEFORE), end + _AFTER) if is_short else (0, len(text))
    part = marks.highlighted(text[low:high], {s: [(start - low, end - low)] for s in styles})
    return "…" * (low > 0) + part.strip() + "…" * (high < len(text))


def _explain(focus: Focus[AnswersEvaluation], row: int, system: System) -> Explanation | None:
    attempts = focus.evaluation.attempts[system.read_as].by_row[row]
    problem = focus.evaluation.problems[row]
    metric = problem.extraction or "exact" if focus.metric == ACCURACY else focus.metric
    if metric not in FREE_FORM_METRICS or len(attempts) > 1:
        return None
    return explain_output(metric, attempts[0].output, problem)
