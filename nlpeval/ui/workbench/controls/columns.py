"""The menus that choose which of a file's columns has each role, and the file's first rows."""

from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from nlpeval.core.notices import ChooseColumn
from nlpeval.core.reading import FileReading
from nlpeval.reporting.fitting import told_apart
from nlpeval.reporting.html.marks import html_table
from nlpeval.ui.prose import note, plain
from nlpeval.ui.state import edits
from nlpeval.ui.state.session import PageState
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.controls import Change, button, dropdown, multiselect, row
from nlpeval.utils.wording import counted, shortened

_COLUMNS_PER_TABLE, _CELL_CHARACTERS = 6, 60


def first_rows(reading: FileReading) -> None:
    """Show a file's first rows. A wide file takes several tables, so that no column is hidden."""
    rows = pd.DataFrame(reading.first_rows).map(shortened, limit=_CELL_CHARACTERS)
    with st.container(key="first-rows", gap="xsmall"):
        note(f"The first rows of {reading.name}, which has {counted(len(rows.columns), 'column')}:")
        for start in range(0, len(rows.columns), _COLUMNS_PER_TABLE):
            st.html(html_table(rows.iloc[:, start : start + _COLUMNS_PER_TABLE]))


def role_menus(workspace: Workspace, reading: FileReading, *, key: str, asked: str = "") -> None:
    """Show a menu for choosing the file's column for each role, such as `reference`.

    If the user is being asked about a role (`asked`), its menu comes first and starts empty.
    """
    menus = {}
    for role in sorted(reading.roles, key=lambda role: role != asked):
        takes_several = role in reading.roles_for_several
        choice = ChooseColumn(role, reading.columns, reading.system, takes_several)
        chosen = edits.chosen_columns(workspace, role, reading.system)
        if chosen and set(chosen) <= {"", *reading.columns} and role != asked:
            menus[choice] = chosen
        elif role == asked or (asked and takes_several and len(reading.roles[role]) != 1):
            menus[choice] = ()  # Its columns depend on the open question, so none is filled in.
        else:
            menus[choice] = reading.roles[role] or [""]
    with row(gap="xsmall", vertical_alignment="bottom"):
        column_menus(workspace, menus, key=key)


def column_menus(
    workspace: Workspace, menus: Mapping[ChooseColumn, Sequence[str]], *, key: str
) -> None:
    """Show the menus for some of one file's roles.

    Args:
        workspace: Receives the user's choices.
        menus: For each role, its columns: `[""]` if it has none, and empty if they are not known.
        key: Distinguishes these menus from others for the same roles.
    """
    drafts = PageState.named(workspace.key(key, hash(tuple(menus))))
    system, needs_button = next(iter(menus)).system, False
    for choice, names in menus.items():
        if choice.role not in workspace.task.roles:
            continue
        if choice.takes_several and not names:
            # The first column would already answer the question, so a button confirms the choice.
            change, needs_button = partial(drafts.set_all, choice.role), True
            _several_columns(choice, drafts.get_all(choice.role), change, drafts.name)
        else:
            _role_menu(workspace, choice, names, workspace.key(key))

    def confirm() -> None:
        edits.choose_columns(workspace, drafts.values, system)

    if needs_button:
        button("Use these columns", confirm, key=drafts.name, disabled=not drafts.values)


def _role_menu(workspace: Workspace, choice: ChooseColumn, names: Sequence[str], key: str) -> None:
    """Show a menu whose choice applies at once."""

    def choose(columns: Sequence[str]) -> None:
        unique = list(dict.fromkeys(columns)) or [""]
        edits.choose_columns(workspace, {choice.role: unique}, choice.system)

    def one_column(label: str, value: str | None, kept: Sequence[str]) -> None:
        titles = {**_titles(choice.columns, 17), "": "(no column)"}
        style = {"key": f"{key}:{label}", "placeholder": "Choose one", "width": 160}
        dropdown(label, titles, value, lambda name: choose([*kept, name or ""]), **style)

    used = [name for name in names if name in choice.columns]
    if len(used) > 1:
        _several_columns(choice, used, choose, key)
        return
    one_column(_label(choice), "".join(used) if names else None, ())
    if used and choice.takes_several:
        one_column(f"another {_label(choice)}", "", used)


def _several_columns(choice: ChooseColumn, used: Sequence[str], change: Change, key: str) -> None:
    style = {"key": f"{key}:{choice.role}", "placeholder": "Choose one or more", "width": 320}
    multiselect(_label(choice), _titles(choice.columns, 28), used, change, **style)


def _label(choice: ChooseColumn) -> str:
    return plain(choice.role.replace("_", " "))


def _titles(columns: Sequence[str], width: int) -> dict[str, str]:
    """Shorten long names. A menu would cut off their ends, which is where they tend to differ."""
    return dict(zip(columns, told_apart(columns, width), strict=True))
