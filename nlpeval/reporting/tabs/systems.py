"""The tabs about whole systems: their scores, all pairs, wins and losses, and the paper's table."""

from collections.abc import Iterable
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nlpeval.analysis.focus import BETTER, WORSE, Focus, changed
from nlpeval.analysis.slices.scoring import overall
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.score import Score
from nlpeval.reporting import tables
from nlpeval.reporting.charts.bars import Bar, bars
from nlpeval.reporting.charts.plots import pair_matrix
from nlpeval.reporting.headline import UNTESTED
from nlpeval.reporting.paper import paper_table
from nlpeval.reporting.result_table import header_texts
from nlpeval.reporting.score_columns import (
    ScoreColumn,
    name_of_test,
    pair_differences,
    score_column,
    scored_metrics,
)
from nlpeval.reporting.sections import RowOrder, Section, Tab, ViewLink, for_each_system
from nlpeval.utils.wording import (
    SIGNIFICANCE,
    counted,
    figure,
    joined,
    make_unique,
    p_value,
    plural,
)


def leaderboard(focus: Focus[Evaluation]) -> Section:
    """Return the table of scores, intervals and p-values, transposed if that is narrower."""
    columns = {key: score_column(focus, key) for key in scored_metrics(focus.evaluation)}
    cells: dict[str, dict[str, str]] = {}
    numbers = []
    for system in focus.evaluation.systems:
        for key in (key for key in system.measures if key in columns):
            measure, score = system.measures[key], columns[key].scores[system.name]
            title = measure.title + ("" if measure.higher_is_better else " (lower is better)")
            cells.setdefault(title, {})[system.name] = _score_text(score, measure.digits)
            labels = {"system": system.name, "metric": title}
            numbers.append({**labels, **tables.figures(score), "p": score.p})
    table = pd.DataFrame(cells).fillna("")
    table, corner = (table.T, "metric") if len(table.columns) > len(table) else (table, "system")
    return Section(
        title="Scores",
        note=_leaderboard_note(focus, columns.values()) if focus.method.is_tested else UNTESTED,
        table=table.reset_index(names=make_unique([*table.columns, corner])[-1]),
        numbers=pd.DataFrame(numbers).astype(dict.fromkeys(["value", "low", "high", "p"], float)),
        chart=partial(scores_chart, focus),
        links=[ViewLink((), system=name) for name in _best_first(focus)],
    )


def _score_text(score: Score, digits: int) -> str:
    spread = "" if score.sd is None else f", sd {figure(score.sd, digits)}"
    tested = "" if score.p is None else f", {p_value(score.p, score.p_is_bound)}"
    return tables.with_interval(score, digits) + spread + tested


def _leaderboard_note(focus: Focus[Evaluation], columns: Iterable[ScoreColumn]) -> str:
    evaluation = focus.evaluation
    resampled = [plural(evaluation.documents.unit)] if evaluation.documents else []
    if any(measure.runs for measure in evaluation.measures(focus.metric)):
        resampled = [*(resampled or [plural(evaluation.unit)]), "training runs"]
    note = f"With 95% confidence intervals{f' over {joined(resampled)}' if resampled else ''}"
    note += f", {scope}." if (scope := focus.measure.display.scope) else "."
    scores = (score for column in columns for score in column.scores.values())
    for reason in dict.fromkeys(score.interval_note for score in scores if score.low is None):
        note += f" An interval is missing because {reason}." if reason else ""
    if focus.has_several_systems:
        note += f" p compares each system with {focus.baseline.name}, by {name_of_test(focus)}."
    if len(evaluation.systems) > 2:
        note += " p is corrected for testing all pairs of systems."
    return note


def scores_chart(focus: Focus[Evaluation]) -> go.Figure:
    """Draw a bar for each system's score on the selected metric, with the best first."""
    items = [Bar(name, name, score) for name, score in _best_first(focus).items()]
    return bars(items, focus.measure.title, focus.palette, focus.measure.digits)


def _best_first(focus: Focus[Evaluation]) -> dict[str, Score]:
    estimates = overall(focus.evaluation, focus.method)
    scores = [(name, by_metric[focus.metric].score) for name, by_metric in estimates.items()]
    return dict(sorted(scores, key=lambda item: -focus.measure.sign * (item[1].value or 0)))


def signatures(focus: Focus[Evaluation]) -> list[Section]:
    """Return a section with each metric's signature, if any metric has one."""
    evaluation, shown = focus.evaluation, scored_metrics(focus.evaluation)
    measures = (s.measures[key] for s in evaluation.systems for key in shown if key in s.measures)
    table = tables.signatures_table(map(evaluation.kept_part, measures))
    return [Section(title="Signatures", table=table)] if len(table) else []


def most_changed_first(focus: Focus[Evaluation]) -> RowOrder:
    """Sort the examples by how much the compared system's score differs from the baseline's."""
    return RowOrder("most changed first", -abs(focus.gains(focus.rival)))


def _all_pairs(focus: Focus[Evaluation]) -> list[Section]:
    if not focus.method.is_tested:
        return [Section(title="All pairs", answer=UNTESTED)]
    measure, gaps = focus.measure, pair_differences(focus, focus.metric)
    names = focus.evaluation.system_names
    section = Section(
        title="All pairs",
        note=(
            f"Each cell of the chart is the row's {measure.title} minus the column's. * marks a "
            f"significant difference (p < {SIGNIFICANCE}, corrected for the number of pairs). "
            "The intervals are not corrected."
        ),
        table=pd.DataFrame(
            {"system": second, "against": first, **tables.compared(gap)}
            for (first, second), gap in gaps.items()
        ),
        chart=partial(pair_matrix, gaps, measure.digits, measure.sign),
        links=[ViewLink((), system=row, baseline=column) for row, column in product(names, names)],
        order=most_changed_first(focus),
    )
    return [section]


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
        links=[ViewLink((changed(direction, rival.name),)) for direction in (BETTER, WORSE)],
        order=most_changed_first(focus),
    )
    return [section]


def _for_a_paper(focus: Focus[Evaluation]) -> list[Section]:
    table = paper_table(focus)
    section = Section(
        title="Table for a paper",
        note="As LaTeX or Markdown, this table also has a caption and the best scores in bold.",
        table=table.printed.map(str).set_axis(
            make_unique(header_texts(table.printed)), axis="columns"
        ),
        numbers=table,
    )
    return [section]


SYSTEMS: Tab[Focus[Evaluation]] = Tab(
    name="systems",
    title="Systems",
    short_title="Scores",
    sections=lambda focus: [leaderboard(focus), *signatures(focus)],
)
ALL_PAIRS = Tab(
    name="pairs",
    title="All pairs",
    part_of=SYSTEMS.name,
    sections=_all_pairs,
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
PAPER = Tab(
    name="table",
    title="Table for a paper",
    part_of=SYSTEMS.name,
    sections=_for_a_paper,
    reported=False,
)
