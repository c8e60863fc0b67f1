"""The frame around every page: the navigation, the styles, and the place for errors."""

from functools import partial
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from nlpeval.core.bundle import bundled
from nlpeval.core.notices import InputError
from nlpeval.reporting import marks
from nlpeval.store.opened import opened
from nlpeval.tasks import registry
from nlpeval.ui import address, opening
from nlpeval.ui.outbox import outbox
from nlpeval.ui.views.task_page import task_page
from nlpeval.ui.widgets import figures
from nlpeval.ui.widgets.prose import plain

HOME = "home"
_LESSONS = {HOME: "Home", "bleu": "BLEU lab", "metrics": "Metric lab", "failures": "Failure cases"}
_STYLES = marks.STYLES + "".join(
    Path(__file__).with_name(name).read_text("utf-8") for name in ("layout.css", "cards.css")
)
_SIDEBAR_WIDTH = 270


def page_names() -> dict[str, str]:
    """By address, in the order of the navigation."""
    lessons = {path: name for path, name in _LESSONS.items() if script(path).exists()}
    return lessons | {page.path: page.name for page in registry.pages()}


def script(path: str) -> Path:
    return bundled("pages", f"{path.replace('-', '_')}.py")


def _page(path: str, name: str) -> StreamlitPage:
    """A task's page needs a script only to show more than its tasks."""
    content = script(path) if script(path).exists() else partial(task_page, path)
    return st.Page(content, title=name, url_path=path, default=path == HOME)


def run() -> None:
    """Run the page that is asked for. Bad input ends it with the message, below the inputs."""
    icon = str(bundled("data", "icon.svg"))
    st.set_page_config(page_icon=icon, layout="wide", initial_sidebar_state=_SIDEBAR_WIDTH)
    pages = {path: _page(path, name) for path, name in page_names().items()}
    current = st.navigation(list(pages.values()), position="top")
    st.logo(icon)
    st.html(f"<style>{_STYLES}</style>")
    is_home, is_first_visit = not current.url_path, "visited" not in st.session_state
    st.session_state["visited"] = True
    if is_home and is_first_visit and (handed := opened()):
        st.switch_page(pages[registry.TASKS[handed.request.task].page.path])
    if destination := opening.take_destination():
        page = pages[registry.TASKS[destination.task].page.path]
        st.switch_page(page, query_params={address.ANALYSIS: destination.analysis_id})
    address.enter(current.url_path)
    try:
        current.run()
    except InputError as error:
        st.error(plain(error.message))
    if not is_home:
        figures.picture_format()
    with st.container(key="unseen"):
        outbox()
        address.complete()
