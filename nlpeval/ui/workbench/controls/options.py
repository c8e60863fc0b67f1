"""A widget for each kind of option."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from nlpeval.core.options import (
    Integer,
    ManyOf,
    Number,
    OneOf,
    Option,
    Switch,
)
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.binding import Change, bound_box, bound_buttons, bound_list
from nlpeval.ui.widgets.prose import plain


def request_option(
    workspace: Workspace, option: Option[Any], *, key: str, system: str | None = None
) -> None:
    """An option of the request, or of one system."""
    owner = workspace.request.system(system)
    value = (owner or workspace.request).get(option)
    inherited = workspace.request.get(option) if owner else option.default
    option_widget(
        option,
        value,
        partial(workspace.set_option, option, system=system),
        key=workspace.key(key, option.name, system),
        unset=option.unset if inherited == option.default else option.to_words(inherited)[0],
    )


def option_widget(
    option: Option[Any], value: Any, change: Change, *, key: str, unset: str | None = None
) -> None:
    """`unset` says what holds while the widget is empty."""
    label, hint = option.label, plain(option.help)
    unset = option.unset if unset is None else unset
    match option:
        case Switch():
            st.toggle(label, help=hint, **bound_box(key, value, change))
        case Integer(default=int()):  # One that can be left blank is typed as text.
            st.number_input(label, option.least, step=1, help=hint, **bound_box(key, value, change))
        case OneOf():
            _one_of(option, value, change, key)
        case ManyOf():
            _many_of(option, value, change, key)
        case _:
            text = "" if value == option.default else _as_typed(option, value)
            read = partial(_read_typed, option, change)
            st.text_input(label, placeholder=unset, help=hint, **bound_box(key, text, read))


def _as_typed(option: Option[Any], value: Any) -> str:
    return f"{value:.10g}" if isinstance(option, Number) else option.to_words(value)[0]


def _read_typed(option: Option[Any], change: Change, text: str) -> None:
    change(option.from_words([text]) if text.strip() else option.default)


def _one_of(option: OneOf[Any], value: str | None, change: Change, key: str) -> None:
    names = {option.unset: None} if option.default is None else {}
    choices: dict[str, str | None] = {**names, **{name: name for name in option.choices()}}
    offered = list(dict.fromkeys([*choices, value or option.unset]))
    st.selectbox(
        option.label,
        help=plain(option.help),
        **bound_list(
            key, offered, value or option.unset, lambda name: change(choices.get(name, name))
        ),
    )


def _many_of(option: ManyOf, value: Sequence[str], change: Change, key: str) -> None:
    titles = option.usual()

    def check_and_change(names: list[str]) -> None:
        for name in names:
            if option.check_typed and name not in value:
                option.check_typed(name)
        change(tuple(names))

    st.multiselect(
        option.label,
        list(dict.fromkeys([*titles, *value])),
        format_func=lambda name: titles.get(name, name),
        help=plain(f"Choose from the list, or type one. {option.help}"),
        placeholder=option.unset or None,
        accept_new_options=True,
        select_all=False,
        wrap=True,
        **bound_buttons(key, list(value), check_and_change),
    )
