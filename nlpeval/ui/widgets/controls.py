"""Plain controls. All but `bound_choice` hold their own values."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Literal, TypedDict, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.ui.widgets.binding import Change, attempt, bound_buttons

T = TypeVar("T")


class _Kept(TypedDict):
    persist_state: Literal["session"]


KEPT: _Kept = {"persist_state": "session"}  # For a widget that holds its own value between pages.


def toolbar() -> DeltaGenerator:
    return st.container(horizontal=True, vertical_alignment="bottom")


def choice(label: str, options: Sequence[T], key: str, shown: Callable[[T], str] = str) -> T:
    """One of a few options of ours. Users' names go in `pick`, which reads no Markdown."""
    chosen = st.segmented_control(
        label,
        options,
        default=options[0],
        required=True,
        format_func=shown,
        key=key,
        label_visibility="collapsed",
        size="large",
        **KEPT,
    )
    return options[0] if chosen is None else chosen


def bound_choice(
    label: str, titles: Mapping[str, str], chosen: str, change: Change, *, key: str
) -> None:
    """One of a few options of ours, by name. The choice lives elsewhere."""
    st.segmented_control(
        label,
        list(titles),
        required=True,
        format_func=titles.__getitem__,
        label_visibility="collapsed",
        **bound_buttons(key, chosen, change),
    )


def pick(
    label: str, options: Sequence[T], key: str, *, default: T | None = None, width: int = 230
) -> T:
    """A drop-down list; not shown when there is nothing to choose."""
    if len(options) == 1:
        return options[0]
    index = options.index(default) if default in options else 0
    return st.selectbox(label, options, index, key=key, width=width, **KEPT)


def action(
    label: str, icon: str, act: Callable[[], object], *, key: str, disabled: bool = False
) -> None:
    """A button without a frame."""
    st.button(
        label,
        key=key,
        icon=f":material/{icon}:",
        type="tertiary",
        disabled=disabled,
        on_click=partial(attempt, act),
    )


def filled_lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.split("\n") if line.strip())
