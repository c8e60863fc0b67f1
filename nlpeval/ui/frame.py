"""The frame around every page: the navigation, the styles, and the place for errors."""

from functools import partial
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from nlpeval.core.bundle import bundled
from nlpeval.core.notices import InputError
from nlpeval.core.task import Page, Purpose
from nlpeval.reporting.html import marks
from nlpeval.tasks import registry
from nlpeval.ui.state import address, opening
from nlpeval.ui.state.backup import back_up_exercises
from nlpeval.ui.state.outbox import outbox
from nlpeval.ui.state.owner import command_line_analysis
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.prose import plain
from nlpeval.ui.workbench.task_page import task_page

HOME = "home"
_LABS = (
    Page(
        "bleu",
        "BLEU lab",
        "Type a sentence, and watch each n-gram earn or lose its points.",
        Purpose.TEACH,
    ),
    Page(
        "failures",
        "Failure cases",
        "Shuffled, repeated and negated sentences. Guess first, then see who is fooled.",
        Purpose.TEACH,
    ),
    Page(
        "metrics",
        "Metric lab",
        "Any metric worked out on your sentences, or two side by side.",
        Purpose.CHOOSE,
    ),
)
_STYLES = marks.STYLES + "".join(
    (Path(__file__).parent / "static" / name).read_text("utf-8")
    for name in ("layout.css", "cards.css", "labs.css")
)
_SIDEBAR_WIDTH = 270


def declared_pages() -> list[Page]:
    return [*_LABS, *registry.pages()]


def page_names() -> dict[str, str]:
    """By address."""
    return {HOME: "Home"} | {each.path: each.name for each in declared_pages()}


def script(path: str) -> Path:
    return bundled("pages", f"{path.replace('-', '_')}.py")


def page(path: str) -> StreamlitPage:
    """A task's page needs a script only to show more than its tasks."""
    content = script(path) if script(path).exists() else partial(task_page, path)
    return st.Page(content, title=page_names()[path], url_path=path, default=path == HOME)


def _navigation() -> StreamlitPage:
    groups = {"": [page(HOME)], **{str(purpose): [] for purpose in Purpose}}
    for each in declared_pages():
        groups[each.purpose].append(page(each.path))
    return st.navigation(groups, position="top")


def run() -> None:
    """Run the page that is asked for. Bad input ends it with the message, below the inputs."""
    icon = str(bundled("data", "icon.svg"))
    st.set_page_config(page_icon=icon, layout="wide", initial_sidebar_state=_SIDEBAR_WIDTH)
    current = _navigation()
    st.logo(icon)
    st.html(f"<style>{_STYLES}</style>")
    is_home, is_first_visit = not current.url_path, "visited" not in st.session_state
    st.session_state["visited"] = True
    if is_home and is_first_visit and (handed := command_line_analysis()):
        st.switch_page(page(registry.TASKS[handed.request.task].page.path))
    if destination := opening.take_destination():
        of_task = page(registry.TASKS[destination.task].page.path)
        st.switch_page(of_task, query_params={address.ANALYSIS: destination.analysis_id})
    address.enter(current.url_path)
    try:
        current.run()
    except InputError as error:
        st.error(plain(error.message))
    if not is_home:
        figures.picture_format()
    with st.container(key="unseen"):
        outbox()
        if current.url_path in {lab.path for lab in _LABS}:
            back_up_exercises()
        address.complete()
