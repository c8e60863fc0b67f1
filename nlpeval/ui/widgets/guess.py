"""Guess first: the class picks a candidate before any score is shown."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from nlpeval.ui.widgets.prose import plain

QUESTION = "Which candidate is best?"


def ballot(candidates: Sequence[str], reveal: Callable[[int | None], None], key: str) -> None:
    """`reveal` is given the place of the candidate that was picked, if one was."""
    with st.container(horizontal=True, key=f"ballot-{key}", vertical_alignment="center"):
        for place, text in enumerate(candidates):
            label = plain(text.strip()) or "(empty)"
            st.button(label, key=f"{key}:pick:{place}", on_click=partial(reveal, place), wrap=True)
    st.button(
        "Show the scores",
        key=f"{key}:reveal",
        icon=":material/visibility:",
        type="tertiary",
        on_click=partial(reveal, None),
    )
