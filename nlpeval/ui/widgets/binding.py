"""Keywords that tie a widget to a value that lives elsewhere.

The widget shows the value, and hands what the visitor enters to `change`. It holds nothing of its
own, so it can come and go without anything being lost.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Generic, TypedDict, TypeVar

import streamlit as st

from nlpeval.core.notices import InputError
from nlpeval.ui.widgets.prose import plain

T = TypeVar("T")
Change = Callable[[Any], None]


class _Tie(TypedDict):
    key: str
    on_change: Callable[[], None]


class _Box(_Tie, Generic[T]):
    value: T


class _List(_Tie):
    options: Sequence[Any]
    index: int | None


class _Buttons(_Tie, Generic[T]):
    default: T


def bound_box(key: str, value: T, change: Change) -> _Box[T]:
    """For a text, a number or a switch."""
    return {**_tie(key, value, change), "value": value}


def bound_list(key: str, options: Sequence[T], value: T | None, change: Change) -> _List:
    """For a drop-down list."""
    index = options.index(value) if value in options else None
    return {**_tie(key, value, change), "options": options, "index": index}


def bound_buttons(key: str, value: T, change: Change) -> _Buttons[T]:
    """For a segmented control or a multiselect."""
    return {**_tie(key, value, change), "default": value}


def _tie(key: str, value: object, change: Change) -> _Tie:
    # A value that changed elsewhere gets a new widget. Setting the old one's state is not enough:
    # in a closed menu it never hears of that, and sends its stale value back with the next click.
    state, version_key = st.session_state, f"{key}:version"
    version = state.get(version_key, 0)
    if state.get(f"{key}:{version}", value) != value:
        version = state[version_key] = version + 1
    widget_key = f"{key}:{version}"

    def on_change() -> None:
        # Around a change of page, Streamlit may report a value that has not changed.
        if (entered := st.session_state.get(widget_key, value)) != value:
            attempt(partial(change, entered))

    return {"key": widget_key, "on_change": on_change}


def attempt(change: Callable[[], object]) -> None:
    """For a callback, which runs before there is a page to show an error on."""
    try:
        change()
    except InputError as error:
        st.toast(plain(error.message), duration="long")
