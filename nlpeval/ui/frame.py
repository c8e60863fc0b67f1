"""The frame around every page: the navigation, the styles, and the handling of bad input."""

from functools import partial
from pathlib import Path

import streamlit as st

from nlpeval.core.bundle import bundled
from nlpeval.core.task import Page, Purpose
from nlpeval.reporting.html import marks
from nlpeval.tasks import registry
from nlpeval.ui.prose import showing_errors
from nlpeval.ui.scripts import STATIC
from nlpeval.ui.state.annotations import receive_annotations
from nlpeval.ui.state.lab import lab_state
from nlpeval.ui.state.owner import command_line_analysis
from nlpeval.ui.state.results import limit_unused_memory
from nlpeval.ui.state.session import address, session
from nlpeval.ui.widgets import figures
from nlpeval.ui.workbench.task_page import task_page

HOME = "home"
_LABS = (
    Page("bleu", "BLEU lab", "Type a sentence, and see how its BLEU is computed.", Purpose.TEACH),
    Page("failures", "Failure cases", "Sentences that metrics rank wrongly.", Purpose.TEACH),
    Page("metrics", "Metric lab", "Compare two metrics, step by step.", Purpose.CHOOSE),
)
_STYLES = marks.STYLES + "".join(
    (STATIC / name).read_text("utf-8") for name in ("layout.css", "cards.css", "labs.css")
)
_SIDEBAR_WIDTH = 270


def declared_pages() -> list[Page]:
    """Return every page except Home."""
    return [*_LABS, *registry.pages()]


def page_names() -> dict[str, str]:
    """Return each page's name, by its path."""
    return {HOME: "Home"} | {each.path: each.name for each in declared_pages()}


def script(path: str) -> Path:
    """Return the file in `pages/` for a page's path."""
    return bundled("pages", f"{path.replace('-', '_')}.py")


def page(path: str) -> st.Page:
    """Return the `st.Page` for a URL path.

    It runs the path's script in `pages/`. If there is none, it shows the standard analysis page.
    """
    content = script(path) if script(path).exists() else partial(task_page, path)
    return st.Page(content, title=page_names()[path], url_path=path, default=path == HOME)


def _navigation() -> st.Page:
    groups = {"": [page(HOME)], **{str(purpose): [] for purpose in Purpose}}
    for each in declared_pages():
        groups[each.purpose].append(page(each.path))
    return st.navigation(groups, position="top")


def run() -> None:
    """Run the requested page. Bad input ends the page with an error message below the inputs."""
    icon = str(bundled("data", "icon.svg"))
    st.set_page_config(page_icon=icon, layout="wide", initial_sidebar_state=_SIDEBAR_WIDTH)
    current = _navigation()
    st.logo(icon)
    st.html(f"<style>{_STYLES}</style>")
    if address().page is None:  # The session's first run.
        limit_unused_memory()
        if not current.url_path and (opened := command_line_analysis()):
            st.switch_page(page(registry.TASKS[opened.request.task].page.path))
    address().start_run(current.url_path)
    if destination := session().destination:  # A callback cannot change the page itself.
        path, query = destination
        session().destination = None
        st.switch_page(page(path), query_params=query)
    with showing_errors(st.error):
        current.run()
    if current.url_path:
        figures.image_format_choice()
    receive_annotations()
    if current.url_path in {lab.path for lab in _LABS}:
        lab_state().back_up(lab_state().typed, lab_state().restore)
    address().finish_run()
