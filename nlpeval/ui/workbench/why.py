"""A card's explanation, over the workbench. Closing it leaves everything as it was."""

from dataclasses import replace

import streamlit as st

from nlpeval.core.notices import InputError
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import card_html
from nlpeval.reporting.html.explanation import explanation_html
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.progress import working
from nlpeval.ui.widgets.prose import plain


@st.dialog("Why this score", width="large")
def why(workspace: Workspace, row: int) -> None:
    """It is given no result, since a dialog's arguments would keep that in memory."""
    if (result := workspace.result()) is None or not (titles := result.listing.explained_metrics()):
        return
    about, controls = st.columns([5, 1])
    metric = controls.selectbox(
        "Metric",
        list(titles),
        list(titles).index(result.listing.explained_metric()),
        format_func=titles.__getitem__,
        label_visibility="collapsed",
    )
    result = result.under(replace(result.view, metric=metric))
    [card], outputs = result.listing.cards([row]), result.listing.outputs(row)
    about.html(card_html(replace(card, folded=()), result.rows.ids[row]))
    for output, column in zip(outputs, st.columns(len(outputs), gap="medium"), strict=True):
        with column:
            try:
                with working("Working it out"):
                    explanation = output.explain()
                name = marks.tag(output.label, output.shade)
                st.html(f'<div class="nl-of-system">{name}{explanation_html(explanation)}</div>')
            except InputError as error:
                st.error(plain(error.message))
