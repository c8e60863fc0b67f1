"""Guess first: the class picks a candidate before any score is shown."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from nlpeval.reporting.html import marks
from nlpeval.ui.widgets.controls import action
from nlpeval.ui.widgets.prose import heading, lead, plain

QUESTION = "Which candidate is best?"


def ballot(candidates: Sequence[str], reveal: Callable[[int | None], None], key: str) -> None:
    """`reveal` is given the place of the candidate that was picked, if one was."""
    with st.container(horizontal=True, key=f"ballot-{key}", vertical_alignment="center"):
        for place, text in enumerate(candidates):
            label = plain(text.strip()) or "(empty)"
            st.button(label, key=f"{key}:pick:{place}", on_click=partial(reveal, place), wrap=True)
    reveal_button(partial(reveal, None), key)


def reveal_button(reveal: Callable[[], None], key: str) -> None:
    action("Show the scores", "visibility", reveal, key=f"{key}:reveal")


def card(
    references: Sequence[str],
    candidates: Sequence[str],
    question: str,
    reveal: Callable[[int | None], None],
    *,
    key: str,
    title: str = "",
) -> None:
    """All that a class needs to pick."""
    with st.container(border=True, key="guess"):
        if title:
            heading(title)
        st.html(marks.rows(("Reference", text) for text in references if text.strip()))
        lead(question)
        ballot(candidates, reveal, key)
