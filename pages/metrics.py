from pathlib import Path

import streamlit as st

from nlpeval.ui.labs.metrics import answers, board, classes, ranking, text
from nlpeval.ui.state import address, exercise
from nlpeval.ui.widgets.binding import bound_buttons

MODES = {
    "text": text.text,
    "answers": answers.answers,
    "ranking": ranking.ranking,
    "classes": classes.classes,
}


def choose(mode: str) -> None:
    desk.choose(address.MODE, mode)
    desk.choose(board.OPEN)  # Each mode has its own metrics.


desk = exercise.enter("metrics")
mode = desk.chosen_from(address.MODE, list(MODES))
st.html(Path(board.__file__).with_name("styles.css"))
header = st.container(horizontal=True, vertical_alignment="center", key="header")
header.title("Metric lab", anchor=False, width="content")
header.segmented_control(
    "What is scored",
    list(MODES),
    required=True,
    format_func=str.capitalize,
    label_visibility="collapsed",
    **bound_buttons("metric-lab:mode", mode, choose),
)
desk.write_address()
MODES[mode](desk, header)
