"""The metric lab."""

import streamlit as st

from nlpeval.ui.labs.metrics import answers, board, classes, ranking, text
from nlpeval.ui.scripts import STATIC
from nlpeval.ui.state.address import MODE
from nlpeval.ui.state.lab import lab_state
from nlpeval.ui.state.session import address
from nlpeval.ui.widgets.controls import page_header, segments

MODES = {
    "text": text.text,
    "answers": answers.answers,
    "ranking": ranking.ranking,
    "classes": classes.classes,
}


def choose(mode: str) -> None:
    """Switch modes, and close the explained metrics, since each mode has its own."""
    lab.set(MODE, mode)
    lab.set(board.OPEN, None)


lab = lab_state().enter()
address().replace(lab.query())
mode = lab.choice(MODE, MODES)
st.html(STATIC / "metric_lab.css")
header = page_header("Metric lab")
with header:
    segments("What is scored", {name: name.capitalize() for name in MODES}, mode, choose)
MODES[mode](lab, header)
