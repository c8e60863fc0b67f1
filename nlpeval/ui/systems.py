"""Tabs about whole systems: the leaderboard, all pairs, and what one wins from another."""

import streamlit as st

from nlpeval.analysis.estimates import Method, all_pairs
from nlpeval.analysis.slices import changes, row_metric
from nlpeval.core.evaluation import Evaluation, remembered
from nlpeval.core.notices import InputError
from nlpeval.core.score import Score
from nlpeval.core.wording import counted
from nlpeval.reporting import marks, tables
from nlpeval.reporting.plots import pair_matrix
from nlpeval.ui import page
from nlpeval.ui.examples import View, examples


@remembered
def _pairs(evaluation: Evaluation, metric: str, method: Method) -> dict[tuple[str, str], Score]:
    names = [system.name for system in evaluation.systems]
    return {
        (names[a], names[b]): gap
        for (a, b), gap in all_pairs(evaluation.measures(metric), method).items()
    }


def scores(view: View) -> None:
    evaluation, several = view.evaluation, len(view.evaluation.systems) > 1
    if several:
        page.chart(
            tables.scores_chart(evaluation, view.metric, view.method), view.key("leaderboard")
        )
    page.note(
        "Scores with 95% intervals" + (f"; p is against {view.baseline.name}." if several else ".")
    )
    page.table(tables.leaderboard(evaluation, view.method), view.key("scores"))
    if len(evaluation.systems) > 2:
        st.html(
            marks.heading(
                "All pairs",
                f"{view.measure.title} of the row less the column; p is corrected for the number "
                "of pairs, and only gaps beyond chance are coloured",
            )
        )
        pairs = _pairs(evaluation, view.metric, view.method)
        page.chart(pair_matrix(pairs, view.measure.digits, view.measure.sign), view.key("pairs"))
    if len(signed := tables.signatures(evaluation)):
        st.expander("Signatures", type="compact").html(
            marks.rows(zip(signed["metric"], signed["signature"], strict=True))
        )


def wins_and_losses(view: View) -> None:
    evaluation, other = view.evaluation, view.rival
    name = evaluation.systems[other].name
    if not any(
        own.value() is not None for own in evaluation.measures(row_metric(evaluation, view.metric))
    ):
        raise InputError(f"{view.measure.title} is undefined here. Choose another metric.")
    won, lost = changes(evaluation, view.method.baseline, other, view.metric)
    page.lead(
        f"Against {view.baseline.name}, {name} does better on "
        f"{counted(len(won), evaluation.unit)}, "
        f"worse on {len(lost):,}, and the same on {len(evaluation) - len(won) - len(lost):,}."
    )
    side = page.choice("Show", ["Better", "Worse"], view.key("side"))
    rows = won if side == "Better" else lost
    examples(view, rows, f"{side} with {name}, largest change first", "changes", name, ordered=True)
