"""Sentences on a page. Users' text stays text in each."""

import re
from collections.abc import Sequence

import streamlit as st

from nlpeval.reporting.fitting import told_apart
from nlpeval.reporting.html import marks

# Links, emoji and arrows are made after escapes are read, so a word joiner must break them up.
_MADE_LATE = re.compile(r"(?i):(?=//|[\w+/-]+:)|ww(?=w\.)|@(?=\w+\.)|-(?=>)|<(?=[-=])|[>~](?==)")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_COLUMN_WIDTH = 28


def plain(text: str) -> str:
    """Text that Streamlit's Markdown shows as it is."""
    joined = _MADE_LATE.sub("\\g<0>\u2060", marks.left_to_right(text))
    return _PUNCTUATION.sub(r"\\\g<0>", joined).replace("\n", "  \n")


def column_labels(columns: Sequence[str], width: int = _COLUMN_WIDTH) -> dict[str, str]:
    """A list would cut a long name's end, which is where names tend to differ."""
    return dict(zip(columns, told_apart(columns, width), strict=True))


def header(title: str, tagline: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="header"):
        st.title(plain(title), anchor=False, width="content")
        note(tagline)


def lead(text: str) -> None:
    st.html(marks.lead(text))


def note(text: str) -> None:
    st.html(marks.note(text))


def heading(title: str, aside: str = "") -> None:
    st.html(marks.heading(title, aside))
