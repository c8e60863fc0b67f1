"""The sentence that sums up a result: the best score, or how two systems compare."""

import math

from nlpeval.analysis.focus import Focus
from nlpeval.analysis.uncertainty.differences import detectable
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.measure import Measure
from nlpeval.core.score import Score
from nlpeval.reporting.examples import carded_systems
from nlpeval.reporting.score_columns import against_baseline, score_column
from nlpeval.reporting.tables import interval_phrase
from nlpeval.utils.wording import (
    SIGNIFICANCE,
    counted,
    figure,
    listed,
    p_value,
    significance,
    with_unit,
)

UNTESTED = "These examples were selected by their scores or outputs, so no test applies."
_NO_DIFFERENCE = 1e-12
_MAX_NAMED_SETS = 5


def headline(focus: Focus[Evaluation]) -> str:
    """Return a sentence that compares the baseline with the best of the other systems.

    If no other system can be compared, the sentence states the best score instead.
    """
    if not focus.method.is_tested:
        return _summary_without_test(focus)
    differences = against_baseline(focus, focus.metric)
    leads = {name: gap.value for name, gap in differences.items() if gap.value is not None}
    if not leads:
        return _best_score(focus)
    return comparison(focus, max(leads, key=lambda name: focus.measure.sign * leads[name]))


def comparison(focus: Focus[Evaluation], rival: str) -> str:
    """Say whether `rival` or the baseline is ahead, and whether the difference is significant."""
    if not focus.method.is_tested:
        return _summary_without_test(focus)
    measure, baseline = focus.measure, focus.baseline.name
    scope = _shared_examples_phrase(focus, rival)
    gap = against_baseline(focus, focus.metric)[rival]
    lead, p = gap.value or 0, gap.p or 1
    if abs(lead) < _NO_DIFFERENCE:
        return f"{rival} and {baseline} have the same {measure.title}{scope} ({p_value(p)})."
    ahead, behind = (rival, baseline) if measure.sign * lead > 0 else (baseline, rival)
    limited = f" {measure.display.scope}" if measure.display.scope else ""
    verdict = (
        f"{ahead} is ahead of {behind} by {with_unit(abs(lead), measure.digits, measure.title)}"
        f"{scope}, which is {significance(p, gap.p_is_bound)}{limited}."
    )
    if p < SIGNIFICANCE or (smallest := detectable_gap(focus, gap)) is None:
        return verdict
    if smallest > (measure.ceiling or 100):
        return f"{verdict} This test set is too small to detect a difference of any size."
    limit = with_unit(smallest, measure.digits, measure.title)
    return f"{verdict} Differences under {limit} are too small for this test set to detect."


def detectable_gap(focus: Focus[Evaluation], gap: Score) -> float | None:
    """Return the smallest difference that the test would detect, after correcting for all pairs."""
    return detectable(gap, tests=math.comb(len(focus.evaluation.systems), 2))


def selection_summary(focus: Focus[Evaluation]) -> str:
    """Return a phrase that gives each system's score on the selected examples."""
    rows, measure = focus.selected(), focus.measure
    scores = (
        f"{system.name} {figure(system.measures[focus.metric].take(rows).value(), measure.digits)}"
        for system in carded_systems(focus)
    )
    return f"{measure.title} on the selected examples: {', '.join(scores)}"


def _summary_without_test(focus: Focus[Evaluation]) -> str:
    return f"{selection_summary(focus)}. {UNTESTED}"


def _shared_examples_phrase(focus: Focus[Evaluation], rival: str) -> str:
    """Say which examples a difference is computed on, unless it is on all of them."""
    evaluation = focus.evaluation
    shared = len(evaluation.scored_rows(focus.metric, focus.baseline, evaluation.system(rival)))
    if shared == len(focus.rows):
        return ""
    return f" on the {counted(shared, evaluation.unit)} that both have"


def _best_score(focus: Focus[Evaluation]) -> str:
    evaluation, measure = focus.evaluation, focus.measure
    scores = score_column(focus, focus.metric).scores
    merits = {name: measure.sign * s.value for name, s in scores.items() if s.value is not None}
    best = max(merits, key=merits.__getitem__, default=focus.baseline.name)
    if (score := scores[best]).value is None:
        return f"{measure.title} is undefined: {score.reason}."
    aside = f" ({interval_phrase(score, measure.digits)})"
    rows = _examples_phrase(evaluation, evaluation.system(best).measures[focus.metric])
    return f"{measure.title}: {figure(score.value, measure.digits)} for {best} on {rows}{aside}."


def _examples_phrase(evaluation: Evaluation, measure: Measure) -> str:
    """Say how many examples a score is computed from, and which test sets they are from."""
    rows = evaluation.rows_in_score(measure)
    count = counted(len(rows), evaluation.unit)
    if evaluation.sets is None:
        return count
    names = evaluation.sets.names_of(rows)
    others = [name for name in evaluation.sets.names if name not in names]
    if len(names) <= _MAX_NAMED_SETS:
        return f"{count} from {listed(names)}"
    if 0 < len(others) <= _MAX_NAMED_SETS:
        return f"{count} from all test sets except {listed(others)}"
    return f"{count} from {len(names)} test sets"
