"""The home page: an opening question, links to all pages, and the stored analyses."""

import streamlit as st

from nlpeval.core.task import Purpose
from nlpeval.metrics.explaining import sentence_bleu
from nlpeval.reporting.html import marks
from nlpeval.ui.frame import declared_pages, page
from nlpeval.ui.labs import guess
from nlpeval.ui.prose import heading, lead, note, plain
from nlpeval.ui.state.owner import store
from nlpeval.ui.state.session import PageState
from nlpeval.ui.widgets.controls import button, flat, page_header, row
from nlpeval.ui.workbench.saving import opening_controls, stored_analyses

REFERENCE = "I have a maroon car."
CANDIDATES = {
    "I have a blue car.": "wrong colour",
    "I have a red car.": "right",
    "I have a maroon boat.": "wrong object",
}
AUDIENCES = {
    Purpose.TEACH: "for a class",
    Purpose.CHOOSE: "for your report",
    Purpose.ANALYSE: "for research, on your own outputs",
}
LINKS_PER_COLUMN = 3


def opening_question() -> None:
    """Ask which candidate is best, and then show that BLEU disagrees."""
    state = PageState.named("home")
    if not state.get("guess"):
        lead(f"The reference is “{REFERENCE}” {guess.QUESTION}")
        guess.candidate_buttons(list(CANDIDATES), lambda index: state.set("guess", str(index)))
        return
    scores = dict(zip(CANDIDATES, sentence_bleu(list(CANDIDATES), [REFERENCE]), strict=True))
    favourite = max(scores, key=lambda text: scores[text].score)
    with row():
        lead(f"For “{REFERENCE}” BLEU prefers “{favourite}” It counts shared words, not meaning.")
        button("Hide the scores", state.set, "guess", None, **flat("visibility_off"))
    tiles = []
    for index, (text, verdict) in enumerate(CANDIDATES.items()):
        picked = ", your pick" if str(index) == state.get("guess") else ""
        tiles.append(marks.Tile(text, f"{scores[text].score:.2f}", verdict + picked, index))
    st.html(marks.tiles(tiles))


def page_links() -> None:
    """Link to every page, grouped by its purpose."""
    pages = {each: [one for one in declared_pages() if one.purpose is each] for each in Purpose}
    widths = [1 if len(listed) <= LINKS_PER_COLUMN else 2 for listed in pages.values()]
    columns = st.container(key="purposes").columns(widths, border=True)
    for column, width, purpose in zip(columns, widths, Purpose, strict=True):
        with column:
            heading(purpose, AUDIENCES[purpose])
            grid = st.grid(width, min_column_width=200, gap="small")
            for each in pages[purpose]:
                with grid.container(gap=None):
                    label = f":primary[**{plain(each.name)}**]"
                    st.page_link(page(each.path), label=label, icon=":material/arrow_forward:")
                    note(each.tagline)


entries = store().recent(limit=1000)
with page_header("nlpeval"):
    note("See why an NLP system got its score: its parts, its uncertainty and its examples.")
    with row(horizontal_alignment="right"):
        opening_controls(entries)
with st.container(key="opening-question", gap="xsmall"):
    opening_question()
page_links()
stored_analyses(entries)
