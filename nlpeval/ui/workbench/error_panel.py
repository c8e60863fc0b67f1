"""The panel above the examples that describes the selected type of error, and where it occurs."""

from dataclasses import replace

import streamlit as st

from nlpeval.core.bundle import bundled
from nlpeval.reporting.error_details import hotspot_sections
from nlpeval.reporting.results.scores import Scores
from nlpeval.reporting.tabs.errors import ERRORS
from nlpeval.ui.prose import note
from nlpeval.ui.state.cases import CASE
from nlpeval.ui.state.session import session
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.controls import button, row
from nlpeval.ui.widgets.progress import working

_ARROW = ":material/arrow_forward:"
_MOST_SLICES = 3  # More would push the examples off the screen.


def select_wanted_error(workspace: Workspace, scores: Scores) -> None:
    """If the user came here from a failure case, select the type of error that it illustrates."""
    name, session().wanted_error, focus = session().wanted_error, "", scores.focus
    if name:
        condition = focus.evaluation.having_error(name, focus.system, focus.metric)
        workspace.view = replace(workspace.view, tabs=(ERRORS.name,)).picking((condition,))
        st.rerun()


def error_panel(workspace: Workspace, scores: Scores) -> None:
    """Define the selected error, and show a button for each slice in which it is common."""
    if (selected := scores.focus.selected_error()) is None:
        return
    with row(gap="xxsmall", wrap=False):
        note(selected.error.description)
        if case := selected.error.failure_case:  # Unlike a link, a button would break Back.
            page = bundled("pages", "failures.py")
            st.page_link(page, label="Failure case", icon=_ARROW, query_params={CASE: case})
    with working("Searching for slices"):
        [section] = hotspot_sections(scores.focus)
    with row(gap="xxsmall"):
        note(section.answer)
        for index, link in enumerate(section.links[:_MOST_SLICES]):
            narrower = (*workspace.view.selection, *link.selection)
            key = f"hotspot:{index}"
            button(link.label, workspace.select, narrower, key=key, size="small", wrap=True)
