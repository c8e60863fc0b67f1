"""How the files were read, with a list of each file's own columns for each role."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from nlpeval.core.evaluation import Examples
from nlpeval.core.reading import FileReading
from nlpeval.reporting.cards import card_html
from nlpeval.reporting.reading import description, first_cards, in_brief
from nlpeval.ui.widgets.binding import bound_buttons, bound_list
from nlpeval.ui.widgets.prose import column_labels, note, plain
from nlpeval.ui.workspace import Workspace

_LIST_WIDTH, _LIST_CHARACTERS = 160, 17
_NO_COLUMN = "(no column)"


def reading_button(workspace: Workspace, examples: Examples | None) -> None:
    """For the sidebar, with what most often goes wrong: the pairing, and rows left out."""
    if not _readings(workspace, examples):
        return
    st.button(
        "How the files were read",
        icon=":material/fact_check:",
        type="tertiary",
        key=workspace.key("reading"),
        on_click=partial(workspace.show_reading, not workspace.work.shows_reading),
    )
    if examples:
        note(in_brief(examples))


def reading_view(workspace: Workspace, examples: Examples | None) -> None:
    """For the main area. Without a result, the last lists stay, so that a choice can be mended."""
    if not (readings := _readings(workspace, examples)):
        return
    files, pairs = st.columns([11, 10], gap="medium")
    with files:
        for place, reading in enumerate(readings):
            _file(workspace, reading, key=workspace.key("reading", place))
    if examples:
        with pairs, st.container(key="examples", gap="xsmall"):
            st.markdown("**The first pairs, as they were scored**")
            cards = "".join(map(card_html, first_cards(examples, workspace.view)))
            st.html(f'<div class="nl-cards">{cards}</div>')


def _readings(workspace: Workspace, examples: Examples | None) -> Sequence[FileReading]:
    return examples.readings if examples else workspace.readings


def _file(workspace: Workspace, reading: FileReading, *, key: str) -> None:
    roles = [role for role in reading.roles if role in workspace.task.roles and reading.columns]
    with st.container(gap="xxsmall"):
        st.markdown(f"**{plain(reading.name)}**")
        note(description(reading, with_roles=not roles))
        with st.container(horizontal=True, gap="xsmall"):
            for role in roles:
                _role(workspace, reading, role, key=f"{key}:{role}")


def _role(workspace: Workspace, reading: FileReading, role: str, *, key: str) -> None:
    chosen = workspace.chosen_columns(role, reading.system)
    is_here = all(name in ("", *reading.columns) for name in chosen)
    names = chosen if chosen and is_here else reading.roles[role]
    used = [name for name in names if name in reading.columns]
    label = plain(role.replace("_", " "))

    def choose(columns: Sequence[str]) -> None:
        workspace.choose_columns(role, list(dict.fromkeys(columns)) or [""], reading.system)

    def one_column(label: str, key: str, value: str, change: Callable[[str], None]) -> None:
        labels = {**column_labels(reading.columns, _LIST_CHARACTERS), "": _NO_COLUMN}
        st.selectbox(
            label,
            format_func=labels.__getitem__,
            width=_LIST_WIDTH,
            **bound_list(key, [*reading.columns, ""], value, change),
        )

    if len(used) > 1:
        st.multiselect(
            label,
            reading.columns,
            format_func=column_labels(reading.columns).__getitem__,
            select_all=False,
            wrap=True,
            width=2 * _LIST_WIDTH,
            **bound_buttons(f"{key}:several", used, choose),
        )
        return
    one_column(label, key, "".join(used), lambda name: choose([name]))
    if used and role in reading.roles_for_several:
        one_column(f"another {label}", f"{key}:another", "", lambda name: choose([*used, name]))
