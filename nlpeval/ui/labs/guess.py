"""The "Guess first" mode, in which the user picks a candidate before any score is shown."""

from collections.abc import Callable, Sequence

import streamlit as st

from nlpeval.reporting.html import marks
from nlpeval.ui.prose import heading, lead
from nlpeval.ui.widgets.controls import button, flat, row

QUESTION = "Which candidate is best?"
Reveal = Callable[[int | None], None]  # Takes the guessed candidate's index, or None for no guess.


def candidate_buttons(candidates: Sequence[str], reveal: Reveal) -> None:
    """Show a button for each candidate, and one that skips the guess."""
    with row(key="ballot"):
        for index, text in enumerate(candidates):
            button(text.strip() or "(empty)", reveal, index, key=f"guess:{index}", wrap=True)
    button("Show the scores", reveal, None, **flat("visibility"))


def card(
    references: Sequence[str],
    candidates: Sequence[str],
    question: str,
    reveal: Reveal,
    title: str = "",
) -> None:
    """Show the references, the question and the candidates' buttons in a frame."""
    with st.container(border=True, key="guess"):
        if title:
            heading(title)
        st.html(marks.rows(("Reference", text) for text in references if text.strip()))
        lead(question)
        candidate_buttons(candidates, reveal)
