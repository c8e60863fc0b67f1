"""Whole systems: their scores, every pair of them, and the rows that one wins from another."""

import math
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nlpeval.analysis.focus import BETTER, WORSE, Focus, changed
from nlpeval.analysis.slices.scoring import overall
from nlpeval.analysis.uncertainty.differences import Method, all_pairs, detectable
from nlpeval.core.evaluation import Evaluation, cached_analysis
from nlpeval.core.measure import Measure
from nlpeval.core.score import Score
from nlpeval.core.view import Relation
from nlpeval.reporting import tables
from nlpeval.reporting.charts.bars import Bar, bars
from nlpeval.reporting.charts.plots import pair_matrix
from nlpeval.reporting.examples import carded_systems
from nlpeval.reporting.sections import Link, Order, Section, Tab
from nlpeval.reporting.tabs.each_system import for_each_system
from nlpeval.utils.wording import (
    SIGNIFICANCE,
    counted,
    figure,
    format_interval,
    joined,
    listed,
    make_unique,
    p_value,
    plural,
    significance,
    with_unit,
    without_middle,
)

_NO_DIFFERENCE = 1e-12
_NAMED_SETS = 5  # The most test sets that a headline lists.
_UNTESTED = "These rows were chosen by their scores or outputs, so no test applies."


def headline(focus: Focus[Evaluation]) -> str:
    """The best other system against the baseline; failing a test of that, the best score."""
    if not focus.method.is_tested:
        return _untested(focus)
    differences = against_baseline(focus, focus.metric)
    leads = {name: gap.value for name, gap in differences.items() if gap.value is not None}
    if not leads:
        return _best_score(focus)
    return comparison(focus, max(leads, key=lambda name: focus.measure.sign * leads[name]))


def comparison(focus: Focus[Evaluation], rival: str) -> str:
    """A system against the baseline, and if chance could explain it, what could have been seen."""
    measure, baseline = focus.measure, focus.baseline.name
    gap = against_baseline(focus, focus.metric)[rival]
    lead, p = gap.value or 0, gap.p or 1
    if not focus.method.is_tested:
        return _untested(focus)
    scope = _shared_scope(focus, rival)
    if abs(lead) < _NO_DIFFERENCE:
        return f"{rival} and {baseline} have the same {measure.title}{scope} ({p_value(p)})."
    ahead, behind = (rival, baseline) if measure.sign * lead > 0 else (baseline, rival)
    verdict = (
        f"{ahead} is ahead of {behind} by {with_unit(abs(lead), measure.digits, measure.title)}"
        f"{scope}, {significance(p, gap.p_is_bound)}."
    )
    if p < SIGNIFICANCE or (reach := detectable_gap(focus, gap)) is None:
        return verdict
    if reach > (measure.ceiling or 100):
        return f"{verdict} A gap of any size could have been missed."
    return f"{verdict} This test set could detect a gap of {figure(reach, measure.digits)}."


def _shared_scope(focus: Focus[Evaluation], rival: str) -> str:
    """Return the words that say which rows a difference is on, if it is not on all of them."""
    evaluation = focus.evaluation
    shared = len(evaluation.scored_rows(focus.metric, focus.baseline, evaluation.system(rival)))
    if shared == len(focus.rows):
        return ""
    return f" on the {counted(shared, evaluation.unit)} that both have"


def _untested(focus: Focus[Evaluation]) -> str:
    return f"{selection_summary(focus)}. {_UNTESTED}"


def detectable_gap(focus: Focus[Evaluation], gap: Score) -> float | None:
    return detectable(gap, tests=math.comb(len(focus.evaluation.systems), 2))


def against_baseline(focus: Focus[Evaluation], metric: str) -> dict[str, Score]:
    """Each other system less the baseline, with p corrected as in the matrix of all pairs."""
    evaluation, baseline = focus.evaluation, focus.baseline.name
    estimates = overall(evaluation, focus.method)
    gaps = {name: gap for name, each in estimates.items() if (gap := each[metric].difference)}
    if len(evaluation.systems) <= 2:
        return gaps
    pairs = _pairs(focus, metric)
    tests = {name: pairs.get((baseline, name)) or pairs[name, baseline] for name in gaps}
    return {
        name: replace(gap, p=tests[name].p, p_is_bound=tests[name].p_is_bound)
        for name, gap in gaps.items()
    }


def _best_score(focus: Focus[Evaluation]) -> str:
    evaluation, measure, scores = focus.evaluation, focus.measure, scores_by_system(focus)
    merits = {name: measure.sign * s.value for name, s in scores.items() if s.value is not None}
    best = max(merits, key=merits.__getitem__, default=focus.baseline.name)
    if (score := scores[best]).value is None:
        return f"{measure.title} is undefined: {score.reason}."
    interval = format_interval(score.low, score.high, measure.digits)
    aside = f" (95% interval {interval})" if interval else ""
    return (
        f"{best} scores {with_unit(score.value, measure.digits, measure.title)} on "
        f"{_scored_rows(evaluation, evaluation.system(best).measures[focus.metric])}{aside}."
    )


def _scored_rows(evaluation: Evaluation, measure: Measure) -> str:
    """Say how many rows a score is computed from, and which test sets they are from."""
    rows = evaluation.rows_in_score(measure)
    count = counted(len(rows), evaluation.unit)
    if evaluation.sets is None:
        return count
    names = evaluation.sets.names_of(rows)
    others = [name for name in evaluation.sets.names if name not in names]
    if len(names) <= _NAMED_SETS:
        return f"{count} from {listed(names)}"
    if 0 < len(others) <= _NAMED_SETS:
        return f"{count} from all test sets except {listed(others)}"
    return f"{count} from {len(names)} test sets"


def scores_by_system(focus: Focus[Evaluation]) -> dict[str, Score]:
    estimates = overall(focus.evaluation, focus.method)
    return {name: by_metric[focus.metric].score for name, by_metric in estimates.items()}


def scores_chart(focus: Focus[Evaluation]) -> go.Figure:
    measure, scores = focus.measure, scores_by_system(focus)
    items = [Bar(name, name, scores[name]) for name in _best_first(focus)]
    return bars(items, measure.title, focus.palette, measure.digits)


def _best_first(focus: Focus[Evaluation]) -> list[str]:
    scores = scores_by_system(focus)
    return sorted(scores, key=lambda name: -focus.measure.sign * (scores[name].value or 0))


def scored_metrics(evaluation: Evaluation) -> list[str]:
    """Those of any system, less those that only other test sets than the kept ones have."""
    keys = dict.fromkeys(key for system in evaluation.systems for key in system.measures)
    idle = [key for key in evaluation.metrics if not evaluation.counted(key).any()]
    if evaluation.sets is None or idle == evaluation.metrics:
        return list(keys)
    return [key for key in keys if key not in idle]


def leaderboard(focus: Focus[Evaluation]) -> Section:
    """Every score with its interval and its p-value, in the narrower of two layouts."""
    estimates = overall(focus.evaluation, focus.method)
    cells: dict[str, dict[str, str]] = {}
    numbers = []
    gaps = {key: against_baseline(focus, key) for key in focus.evaluation.metrics}
    shown = scored_metrics(focus.evaluation)
    for system in focus.evaluation.systems:
        for key in (key for key in system.measures if key in shown):
            measure = system.measures[key]
            score = estimates[system.name][key].score
            title = measure.title + ("" if measure.higher_is_better else " (lower is better)")
            gap = gaps.get(key, {}).get(system.name, Score(None))
            tested = "" if gap.p is None else f", {p_value(gap.p, gap.p_is_bound)}"
            spread = "" if score.sd is None else f", sd {figure(score.sd, measure.digits)}"
            text = tables.with_interval(score, measure.digits) + spread + tested
            cells.setdefault(title, {})[system.name] = text
            numbers.append(
                {"system": system.name, "metric": title, **tables.figures(score), "p": gap.p}
            )
    table = pd.DataFrame(cells).fillna("")
    table, corner = (table.T, "metric") if len(table.columns) > len(table) else (table, "system")
    against = f"; p is against {focus.baseline.name}" if focus.has_several_systems else ""
    if len(focus.evaluation.systems) > 2:
        against += ", and corrected for all pairs of systems"
    test = f" It is from {focus.method.described}." if focus.has_several_systems else ""
    note = f"With 95% intervals{_drawn(focus)}{against}.{test}"
    return Section(
        title="Scores",
        note=note if focus.method.is_tested else _UNTESTED,
        table=table.reset_index(names=make_unique([*table.columns, corner])[-1]),
        numbers=pd.DataFrame(numbers).astype(dict.fromkeys(["value", "low", "high", "p"], float)),
        chart=partial(scores_chart, focus),
        links=[Link((), system=name) for name in _best_first(focus)],
    )


def _drawn(focus: Focus[Evaluation]) -> str:
    """What the intervals and tests resample, if it is more than rows."""
    evaluation = focus.evaluation
    drawn = [plural(evaluation.documents.unit)] if evaluation.documents else []
    if any(measure.runs for measure in evaluation.measures(focus.metric)):
        drawn = [*(drawn or [plural(evaluation.unit)]), "training runs"]
    return f" over {joined(drawn)}" if drawn else ""


def signatures(focus: Focus[Evaluation]) -> list[Section]:
    evaluation = focus.evaluation
    shown = scored_metrics(evaluation)
    measures = (s.measures[key] for s in evaluation.systems for key in shown if key in s.measures)
    table = tables.signatures_table(map(evaluation.kept_part, measures))
    return [Section(title="Signatures", table=table)] if len(table) else []


def selection_summary(focus: Focus[Evaluation]) -> str:
    """Each system's score on the selected rows, which are a corpus like any other."""
    rows, measure = focus.selected(), focus.measure
    scores = (
        f"{system.name} {figure(system.measures[focus.metric].take(rows).value(), measure.digits)}"
        for system in carded_systems(focus)
    )
    return f"{measure.title} here: {', '.join(scores)}"


def change_links(focus: Focus[Evaluation]) -> list[Link]:
    """The selected rows that the rival wins from the baseline, and those that it loses."""
    others = (test for test in focus.view.selection if test.relation is not Relation.CHANGED)
    rows, rival = focus.meeting(tuple(others)), focus.rival
    words = ("fixed", "broken") if focus.rows_are_right_or_wrong else (BETTER, WORSE)
    whose = f"{without_middle(rival.name, 24)}: " if len(focus.evaluation.systems) > 2 else ""
    won, lost = (np.isin(focus.changed_rows(way, rival), rows).sum() for way in (BETTER, WORSE))
    return [
        Link((changed(BETTER, rival.name),), f"{whose}{won:,} {words[0]}"),
        Link((changed(WORSE, rival.name),), f"{lost:,} {words[1]}"),
    ]


def _pairs(focus: Focus[Evaluation], metric: str) -> dict[tuple[str, str], Score]:
    method = replace(focus.method, baseline=0)  # Another baseline changes no pair.
    return _tested_pairs(focus.evaluation, metric, method)


@cached_analysis
def _tested_pairs(
    evaluation: Evaluation, metric: str, method: Method
) -> dict[tuple[str, str], Score]:
    names, measures = evaluation.system_names, evaluation.measures(metric)
    gaps = all_pairs(list(map(evaluation.kept_part, measures)), method)
    return {(names[first], names[second]): gap for (first, second), gap in gaps.items()}


def _all_pairs(focus: Focus[Evaluation]) -> Section:
    if not focus.method.is_tested:
        return Section(title="All pairs", answer=_UNTESTED)
    measure, gaps = focus.measure, _pairs(focus, focus.metric)
    names = focus.evaluation.system_names
    return Section(
        title="All pairs",
        note=(
            f"One system's {measure.title} less another's: in the chart, the row's less the "
            "column's. p is corrected for the number of pairs, and * marks p < 0.05."
        ),
        table=pd.DataFrame(
            {"system": second, "against": first, **tables.compared(gap)}
            for (first, second), gap in gaps.items()
        ),
        chart=partial(pair_matrix, gaps, measure.digits, measure.sign),
        links=[Link((), system=row, baseline=column) for row, column in product(names, names)],
        order=Order("most changed first", -abs(focus.gains(focus.rival))),
    )


def _systems(focus: Focus[Evaluation]) -> list[Section]:
    return [leaderboard(focus), *signatures(focus)]


def _wins_and_losses(focus: Focus[Evaluation]) -> list[Section]:
    evaluation, rival, baseline = focus.evaluation, focus.rival, focus.baseline
    rows = evaluation.scored_rows(focus.metric, baseline, rival)
    won, lost = (
        int(np.isin(focus.changed_rows(way, rival), rows).sum()) for way in (BETTER, WORSE)
    )
    same = int(np.isfinite(focus.row_merits(rival)[rows]).sum()) - won - lost
    counts = [Bar(BETTER, rival.name, Score(won)), Bar(WORSE, rival.name, Score(lost))]
    section = Section(
        title=f"Wins and losses of {rival.name}",
        answer=(
            f"Against {baseline.name}, {rival.name} does better on "
            f"{counted(won, evaluation.unit)}, worse on {lost:,}, and the same on {same:,}."
        ),
        note=f"Each {evaluation.unit} is judged by its {focus.row_measure(rival).title}.",
        table=pd.DataFrame({"change": [BETTER, WORSE, "same"], "examples": [won, lost, same]}),
        chart=partial(bars, counts, plural(evaluation.unit), focus.palette, digits=0),
        links=[Link((changed(direction, rival.name),)) for direction in (BETTER, WORSE)],
        order=Order("most changed first", -abs(focus.gains(rival))),
    )
    return [section]


SYSTEMS = Tab(name="systems", title="Systems", short_title="Scores", sections=_systems)
ALL_PAIRS: Tab[Focus[Evaluation]] = Tab(
    name="pairs",
    title="All pairs",
    part_of=SYSTEMS.name,
    sections=lambda focus: [_all_pairs(focus)],
    applies=lambda focus: len(focus.evaluation.systems) > 2,
)
WINS_AND_LOSSES: Tab[Focus[Evaluation]] = Tab(
    name="wins-and-losses",
    title="Wins and losses",
    part_of=SYSTEMS.name,
    sections=_wins_and_losses,
    in_full=for_each_system(_wins_and_losses),
    applies=lambda focus: focus.has_several_systems,
)
