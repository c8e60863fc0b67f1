"""The widget for each kind of option."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from nlpeval.core.options import Integer, ManyOf, Number, OneOf, Option, Switch
from nlpeval.ui.prose import plain
from nlpeval.ui.state import edits
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.controls import Change, dropdown, entry, multiselect


def request_option(
    workspace: Workspace, option: Option[Any], *, key: str, system: str | None = None
) -> None:
    """Show the widget for an option of the request, or of one of its systems."""
    request = workspace.request
    owner = request.system(system)
    inherited = request.get(option) if owner else option.default
    unset = "" if inherited == option.default else option.to_words(inherited)[0]
    change = partial(edits.set_option, workspace, option, system=system)
    key = workspace.key(key, option.name, system)
    option_widget(option, (owner or request).get(option), change, key=key, unset=unset)


def option_widget(
    option: Option[Any], value: Any, change: Change, *, key: str, unset: str = ""
) -> None:
    """Show the widget for an option. An empty text box shows `unset`, or else the default."""
    label, hint = option.label, plain(option.help)
    match option:
        case Switch():
            entry(st.toggle, label, value, change, key=key, help=hint)
        case Integer(default=int()):  # An integer that can be left blank gets a text box.
            entry(st.number_input, label, value, change, key=key, help=hint, min_value=option.least)
        case OneOf():
            _one_of(option, value, change, key)
        case ManyOf():
            _many_of(option, value, change, key)
        case _:
            text = "" if value == option.default else _as_text(option, value)
            read, unset = partial(_read_text, option, change), unset or option.unset
            entry(st.text_input, label, text, read, key=key, help=hint, placeholder=unset)


def _as_text(option: Option[Any], value: Any) -> str:
    return f"{value:.10g}" if isinstance(option, Number) else option.to_words(value)[0]


def _read_text(option: Option[Any], change: Change, text: str) -> None:
    change(option.from_words([text]) if text.strip() else option.default)


def _one_of(option: OneOf[Any], value: str | None, change: Change, key: str) -> None:
    def choose(name: str) -> None:
        change(name or None)

    titles = {"": option.unset} if option.default is None else {}
    titles |= {name: name for name in (*option.choices(), value) if name}
    dropdown(option.label, titles, value or "", choose, key=key, help=plain(option.help))


def _many_of(option: ManyOf, value: Sequence[str], change: Change, key: str) -> None:
    def check_and_change(names: list[str]) -> None:
        for name in names:
            if option.check_typed and name not in value:
                option.check_typed(name)
        change(tuple(names))

    titles = dict(option.usual())
    multiselect(
        option.label,
        titles | {name: name for name in value if name not in titles},
        value,
        check_and_change,
        key=key,
        help=plain(f"Choose from the list, or type a value. {option.help}"),
        placeholder=option.unset or None,
        accept_new_options=True,
    )
