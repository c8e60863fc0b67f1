import streamlit as st

from nlpeval.core.task import Purpose
from nlpeval.metrics.explaining import sentence_bleu
from nlpeval.reporting.html import marks
from nlpeval.ui.frame import declared_pages, page
from nlpeval.ui.labs import guess
from nlpeval.ui.widgets.controls import action
from nlpeval.ui.widgets.prose import heading, lead, note, plain
from nlpeval.ui.workbench.saving import recent_entries, stored_analyses, ways_back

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
GUESS = "home:guess"
LINKS_IN_A_COLUMN = 3


def reveal(place: int | None) -> None:
    st.session_state[GUESS] = place


def hide_scores() -> None:
    st.session_state.pop(GUESS, None)


def opening_question() -> None:
    if GUESS not in st.session_state:
        lead(f"The reference is “{REFERENCE}” {guess.QUESTION}")
        guess.ballot(list(CANDIDATES), reveal, "home")
        return
    scores = dict(zip(CANDIDATES, sentence_bleu(list(CANDIDATES), [REFERENCE]), strict=True))
    favourite = max(scores, key=lambda text: scores[text].score)
    with st.container(horizontal=True, vertical_alignment="center"):
        lead(f"Against “{REFERENCE}” BLEU prefers “{favourite}” It counts words, not meaning.")
        action("Hide the scores", "visibility_off", hide_scores, key="home:hide")
    tiles = []
    for place, (text, verdict) in enumerate(CANDIDATES.items()):
        picked = ", your pick" if place == st.session_state[GUESS] else ""
        tiles.append(marks.Tile(text, f"{scores[text].score:.2f}", verdict + picked, place))
    st.html(marks.tiles(tiles))


def purposes() -> None:
    pages = {each: [one for one in declared_pages() if one.purpose is each] for each in Purpose}
    widths = [1 if len(listed) <= LINKS_IN_A_COLUMN else 2 for listed in pages.values()]
    for column, width, purpose in zip(
        st.columns(widths, border=True), widths, Purpose, strict=True
    ):
        with column:
            heading(purpose, AUDIENCES[purpose])
            grid = st.grid(width, min_column_width=200, gap="small")
            for each in pages[purpose]:
                with grid.container(gap=None):
                    label = f":primary[**{plain(each.name)}**]"
                    st.page_link(page(each.path), label=label, icon=":material/arrow_forward:")
                    note(each.tagline)


entries = recent_entries()
with st.container(horizontal=True, vertical_alignment="center", key="header"):
    st.title("nlpeval", anchor=False, width="content")
    note("See why an NLP system got its score: its parts, its uncertainty and its examples.")
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="right"):
        ways_back(entries)
with st.container(key="opening-question", gap="xsmall"):
    opening_question()
with st.container(key="purposes"):
    purposes()
stored_analyses(entries)
