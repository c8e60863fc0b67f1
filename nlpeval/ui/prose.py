"""Functions that show sentences on a page. Users' text is escaped in all of them."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import streamlit as st

from nlpeval.core.notices import InputError
from nlpeval.reporting.html import marks

# Streamlit makes links, emoji and arrows after it has read the escapes. Only an invisible word
# joiner inside them prevents that.
_AUTO_FORMATTED = re.compile(
    r"(?i):(?=//|[\w+/-]+:)|ww(?=w\.)|@(?=\w+\.)|-(?=>)|<(?=[-=])|[>~](?==)"
)
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")


def plain(text: str) -> str:
    """Escape text, so that Streamlit's Markdown shows it exactly as written."""
    joined = _AUTO_FORMATTED.sub("\\g<0>\u2060", marks.left_to_right(text))
    return _PUNCTUATION.sub(r"\\\g<0>", joined).replace("\n", "  \n")


def lead(text: str) -> None:
    """Show a page's main answer in large type."""
    st.html(marks.lead(text))


def note(text: str) -> None:
    """Show a remark in small type."""
    st.html(marks.note(text))


def heading(title: str, aside: str = "") -> None:
    """Show a bold title, with an optional remark in small type beside it."""
    st.html(marks.heading(title, aside))


def warning(text: str) -> None:
    """Show a one-line warning."""
    st.html(marks.warning(text))


@contextmanager
def showing_errors(show: Callable[[str], object], prefix: str = "") -> Iterator[None]:
    """Catch bad input in the `with` block, and show its message with `show`, such as `st.error`."""
    try:
        yield
    except InputError as error:
        show(plain(f"{prefix} {error.message}".lstrip()))
