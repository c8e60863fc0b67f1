"""Buttons, inputs and containers.

An input keeps no value of its own. It shows the `value` that it is given, and passes what the user
enters to `change`. So an input can disappear from the page without anything being lost. Its `key`
defaults to its label. Any other keywords go to the Streamlit widget.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeVarTuple

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.ui.prose import plain, showing_errors
from nlpeval.ui.state.history import History
from nlpeval.ui.state.session import PageState, address
from nlpeval.utils.wording import shortened

Ts = TypeVarTuple("Ts")
Change = Callable[[Any], object]
SEARCH_BOX: dict[str, Any] = {
    "placeholder": "Search",
    "label_visibility": "collapsed",
    "icon": ":material/search:",
}
_STEP_NAME_WIDTH = 48


def handle(action: Callable[[*Ts], object], *args: *Ts) -> None:
    """Run a widget's callback. Errors are shown as toasts, since the page is not drawn yet."""
    address().has_changes = True
    with showing_errors(partial(st.toast, duration="long")):
        action(*args)


def button(label: str, action: Callable[[*Ts], object], *args: *Ts, **style: Any) -> None:
    """Show a button that calls `action(*args)`. The label is shown as plain text."""
    st.button(plain(label), on_click=partial(handle, action, *args), **style)


def flat(icon: str) -> dict[str, Any]:
    """Return the keywords for a button or a menu that has a Material icon and no frame."""
    return {"type": "tertiary", "icon": f":material/{icon}:"}


def undo_buttons(history: History, **style: Any) -> None:
    """Show Undo and Redo buttons, labelled with the change, as in "Undo adding a.txt".

    A button is hidden if there is nothing to undo or redo.
    """
    for verb, steps, action in (
        ("Undo", history.undo_steps, history.undo),
        ("Redo", history.redo_steps, history.redo),
    ):
        if steps:
            label = f"{verb} {shortened(steps[-1].name, _STEP_NAME_WIDTH)}".strip()
            button(label, action, key=verb, **flat(verb.lower()), **style)


def entry(
    widget: Callable[..., object], label: str, value: object, change: Change, **style: Any
) -> None:
    """Show a text box, a number box or a switch, such as `st.text_input` or `st.toggle`."""
    widget(label, value=value, **_bound(style.pop("key", label), value, change), **style)


def dropdown(
    label: str, options: Iterable[Any], value: object, change: Change, **style: Any
) -> None:
    """Show a drop-down list. `options` are the values, or a mapping from each to its title."""
    titles = options if isinstance(options, Mapping) else {each: str(each) for each in options}
    # A list would keep showing a value's old title, so new titles get a new widget.
    key = f"{style.pop('key', label)}:{hash(tuple(titles.values()))}"
    index = list(titles).index(value) if value in titles else None
    st.selectbox(label, list(titles), index, _title(titles), **_bound(key, value, change), **style)


def multiselect(
    label: str, titles: Mapping[str, str], values: Iterable[str], change: Change, **style: Any
) -> None:
    """Show a list from which several values can be chosen."""
    chosen = list(values)
    style |= _bound(style.pop("key", label), chosen, change)
    st.multiselect(label, titles, chosen, _title(titles), select_all=False, wrap=True, **style)


def segments(
    label: str, titles: Mapping[str, str], value: str | None, change: Change, **style: Any
) -> None:
    """Show a row of buttons, of which one is chosen. Titles are Markdown, and the label is hidden.

    Pass `widget=st.pills` for separate, rounded buttons.
    """
    widget = style.pop("widget", st.segmented_control)
    style |= _bound(style.pop("key", label), value, change)
    style |= {"required": True, "label_visibility": "collapsed"}
    widget(label, list(titles), default=value, format_func=_title(titles), **style)


def state_choice(state: PageState, name: str, label: str, titles: Mapping[str, str]) -> str:
    """Show a row of buttons that sets `name` in the page's state, and return the chosen value."""
    chosen = state.choice(name, titles)
    segments(label, titles, chosen, partial(state.set, name), key=f"choice-{name}")
    return chosen


def _title(titles: Mapping[Any, str]) -> Callable[[Any], str]:
    return lambda value: titles.get(value, str(value))


def _bound(key: str, value: object, change: Change) -> dict[str, Any]:
    """Return the `key` and `on_change` that tie a widget to a value that is kept elsewhere."""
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
            handle(change, entered)

    return {"key": widget_key, "on_change": on_change}


def row(**style: Any) -> DeltaGenerator:
    """Return a container that lays its contents out side by side."""
    style.setdefault("vertical_alignment", "center")
    return st.container(horizontal=True, **style)


def page_header(title: str) -> DeltaGenerator:
    """Show a page's title, and return the row that it is in."""
    header = row(key="header")
    header.title(plain(title), anchor=False, width="content")
    return header


def fold(label: str, key: str, *, expanded: bool = False) -> Any:
    """Return an expander with an `open` attribute, so that closed contents need not be drawn."""
    return st.expander(plain(label), expanded, type="compact", key=key, on_change="rerun")
