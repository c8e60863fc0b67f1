"""A card's explanation, over the workbench. Closing it leaves everything as it was."""

from dataclasses import replace

import streamlit as st

from nlpeval.core.notices import InputError
from nlpeval.reporting import marks
from nlpeval.reporting.cards import card_html
from nlpeval.reporting.examples import carded_systems
from nlpeval.reporting.explanation import explanation_html
from nlpeval.reporting.row_explained import explain_row
from nlpeval.reporting.scores import Scores
from nlpeval.ui.widgets.progress import working
from nlpeval.ui.widgets.prose import plain
from nlpeval.ui.workspace import Workspace


@st.dialog("Why this score", width="large")
def why(workspace: Workspace, row: int) -> None:
    """It is given no result, since a dialog's arguments would keep that in memory."""
    if not isinstance(result := workspace.result(), Scores):
        return
    focus = result.focus
    titles = {key: focus.system.measures[key].title for key in focus.evaluation.metrics}
    about, controls = st.columns([5, 1])
    metric = controls.selectbox(
        "Metric",
        list(titles),
        list(titles).index(focus.metric),
        format_func=titles.__getitem__,
        label_visibility="collapsed",
    )
    result = result.under(replace(result.view, metric=metric))
    focus, [card] = result.focus, result.cards([row])
    about.html(card_html(replace(card, folded=()), result.rows.ids[row]))
    systems = carded_systems(focus)
    for system, column in zip(systems, st.columns(len(systems), gap="medium"), strict=True):
        with column:
            try:
                with working("Working it out"):
                    explanation = explain_row(focus, system, row, card)
                name = marks.tag(system.name, focus.shade(system))
                st.html(f'<div class="nl-of-system">{name}{explanation_html(explanation)}</div>')
            except InputError as error:
                st.error(plain(error.message))
