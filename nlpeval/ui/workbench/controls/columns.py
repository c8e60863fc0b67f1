"""The menus that give a file's columns to roles, and the file's first rows."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from nlpeval.core.notices import ChooseColumn
from nlpeval.core.reading import FileReading
from nlpeval.reporting.html.marks import html_table
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.binding import bound_buttons, bound_list
from nlpeval.ui.widgets.prose import column_labels, note, plain
from nlpeval.utils.wording import counted, shortened

_MENU_WIDTH, _MENU_CHARACTERS = 160, 17
_NO_COLUMN = "(no column)"
_COLUMNS_IN_A_TABLE, _CELL_CHARACTERS = 6, 60


def first_rows(reading: FileReading) -> None:
    """Show a file's first rows. A wide file takes several tables, so that no column is hidden."""
    rows = pd.DataFrame(reading.first_rows).map(shortened, limit=_CELL_CHARACTERS)
    with st.container(key="first-rows", gap="xsmall"):
        note(f"The first rows of {reading.name}, which has {counted(len(rows.columns), 'column')}:")
        for start in range(0, len(rows.columns), _COLUMNS_IN_A_TABLE):
            st.html(html_table(rows.iloc[:, start : start + _COLUMNS_IN_A_TABLE]))


def role_menus(workspace: Workspace, reading: FileReading, *, key: str, asked: str = "") -> None:
    """Show a menu for each of a file's roles. That of the `asked` role is first, and empty."""
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom"):
        for role in sorted(reading.roles, key=lambda role: role != asked):
            chosen = workspace.chosen_columns(role, reading.system)
            is_here = chosen and set(chosen) <= {"", *reading.columns}
            names = chosen if is_here else reading.roles[role]
            takes_several = role in reading.roles_for_several
            choice = ChooseColumn(role, reading.columns, reading.system, takes_several)
            column_menu(workspace, choice, () if role == asked else names or [""], key=key)


def column_menu(
    workspace: Workspace, choice: ChooseColumn, names: Sequence[str], *, key: str
) -> None:
    """Show the menu of one role.

    Args:
        workspace: Receives the user's choice.
        choice: The role, and the file's columns.
        names: The columns that play it: `[""]` if none does, and empty if that is not known yet.
        key: Tells the menu from others for the same role.
    """
    if choice.role not in workspace.task.roles:
        return
    key, label = workspace.key(key, choice.role), plain(choice.role.replace("_", " "))
    used = [name for name in names if name in choice.columns]

    def choose(columns: Sequence[str]) -> None:
        workspace.choose_columns(choice.role, list(dict.fromkeys(columns)) or [""], choice.system)

    def one_column(label: str, key: str, value: str | None, change: Callable[[str], None]) -> None:
        labels = {**column_labels(choice.columns, _MENU_CHARACTERS), "": _NO_COLUMN}
        st.selectbox(
            label,
            format_func=labels.__getitem__,
            placeholder="Choose one",
            width=_MENU_WIDTH,
            **bound_list(key, [*choice.columns, ""], value, change),
        )

    if choice.takes_several and not names:
        # The first column would already answer the question, so a button confirms the choice.
        key = f"{key}:{zlib.crc32(repr(choice.columns).encode())}"
        picked = _several_columns(label, choice.columns, key=key)
        st.button(
            "Use these columns",
            key=f"{key}:use",
            disabled=not picked,
            on_click=lambda: choose(st.session_state.get(key, picked)),
        )
    elif len(used) > 1:
        _several_columns(label, choice.columns, **bound_buttons(f"{key}:several", used, choose))
    else:
        one_column(label, key, "".join(used) if names else None, lambda name: choose([name or ""]))
        if used and choice.takes_several:
            one_column(f"another {label}", f"{key}:another", "", lambda name: choose([*used, name]))


def _several_columns(label: str, columns: Sequence[str], **binding: Any) -> list[str]:
    return st.multiselect(
        label,
        columns,
        format_func=column_labels(columns).__getitem__,
        placeholder="Choose one or several",
        select_all=False,
        wrap=True,
        width=2 * _MENU_WIDTH,
        **binding,
    )
