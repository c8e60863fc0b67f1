"""Notices and questions, each with the controls that fix or answer it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from nlpeval.core.notices import (
    Alternative,
    ChooseColumn,
    InputError,
    Notice,
    Remedy,
    SelectRows,
    SetForEach,
    SetOption,
    Severity,
    TuneMetric,
)
from nlpeval.core.options import ManyOf, Option, Switch
from nlpeval.core.questions import other_choices
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.metrics.registry import add_setting
from nlpeval.reporting.html import marks
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.prose import note, plain
from nlpeval.ui.workbench.controls import columns, files, options
from nlpeval.utils.wording import counted, listed, quoted

_CONTROL_WIDTH = 280


def all_notices(notices: Sequence[Notice], workspace: Workspace | None = None) -> None:
    """Without a workspace there is no request to mend, and so no control."""
    warnings(notices, workspace)
    information(notices, workspace)


def warnings(notices: Sequence[Notice], workspace: Workspace | None) -> None:
    """These are never folded away."""
    with st.container(gap="xxsmall"):
        for place, notice in enumerate(notices):
            if notice.severity is Severity.WARNING:
                with st.container(horizontal=True, vertical_alignment="center"):
                    st.html(marks.warning(notice.message))
                    if workspace and notice.choices:
                        _choices(workspace, other_choices([notice]), key=f"notice:{place}")
                    elif workspace and notice.remedy:
                        remedy_control(workspace, notice.remedy, key=f"notice:{place}")


def information(notices: Sequence[Notice], workspace: Workspace | None) -> None:
    folded = {place: each for place, each in enumerate(notices) if each.severity is Severity.INFO}
    if not folded:
        return
    with st.popover(counted(len(folded), "notice"), icon=":material/info:", type="tertiary"):
        for place, notice in folded.items():
            note(notice.message)
            if workspace and notice.remedy:
                remedy_control(workspace, notice.remedy, key=f"notice:{place}")


def question(workspace: Workspace, error: InputError) -> None:
    """Show a question with a button for each choice, and the file if it is about a column."""
    remedy = error.remedy
    st.info(plain(error.message), icon=":material/help:")
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="bottom"):
        _choices(workspace, error.choices, key="question")
        if remedy and not error.choices and not error.reading:
            remedy_control(workspace, remedy, key="question")
    if error.reading:
        asked = remedy.role if isinstance(remedy, ChooseColumn) else ""
        columns.role_menus(workspace, error.reading, key="question:menus", asked=asked)
        columns.first_rows(error.reading)


def _choices(workspace: Workspace, choices: Sequence[Alternative], *, key: str) -> None:
    for place, choice in enumerate(choices):
        remedy_control(workspace, choice.remedy, key=f"{key}:{place}", label=choice.label)


def remedy_control(workspace: Workspace, remedy: Remedy, *, key: str, label: str = "") -> None:
    """Show a button that applies a remedy, or a widget if the user has to give its value."""

    def button(default_label: str, action: Callable[[], None]) -> None:
        st.button(plain(label or default_label), key=workspace.key(key), wrap=True, on_click=action)

    match remedy:
        case SelectRows():
            button("Show these rows", partial(_select, workspace, remedy))
        case ChooseColumn(role, _, system, value=()):
            columns.column_menu(workspace, remedy, workspace.chosen_columns(role, system), key=key)
        case ChooseColumn(role, _, system, value=names):
            choose = partial(workspace.choose_columns, role, names, system)
            button(f"Use {listed(map(quoted, names))} as the {role}", choose)
        case TuneMetric(setting) if TEXT_METRICS.name not in workspace.fixed.options:
            name, _, value = setting.partition("=")
            metrics = add_setting(workspace.request.get(TEXT_METRICS), setting)
            button(f"Set “{name}” to {value}", partial(workspace.set_option, TEXT_METRICS, metrics))
        case SetForEach(settings):
            option = workspace.task.option(settings[0].name)
            values = {setting.system: setting.value for setting in settings}
            if option is None or None in values.values():
                note("Each system's menu, beside its name, has a place for this.")
            else:
                set_all = partial(workspace.set_for_each, option, values)
                button(f"Set “{option.label}” for each", set_all)
        case SetOption(name, given, system):
            option, slot = workspace.task.option(name), workspace.task.slot(name)
            if option and given is not None:
                text = _button_text(option, given, now=workspace.request.get(option))
                button(text, partial(workspace.set_option, option, given, system))
            elif option:
                with st.container(width=_CONTROL_WIDTH):
                    options.request_option(workspace, option, key=key, system=system)
            elif slot:
                with st.container(width=_CONTROL_WIDTH):
                    files.uploader(workspace, slot, key=key, system=system)


def _select(workspace: Workspace, remedy: SelectRows) -> None:
    view = workspace.view.selecting(remedy.selection)
    workspace.show_reading(False)
    workspace.look(replace(view, system=remedy.system or view.system))


def _button_text(option: Option[Any], value: Any, *, now: Any) -> str:
    if isinstance(option, ManyOf):
        if added := [name for name in option.to_words(value) if name not in now]:
            return f"Use {listed(added)}"
        return f"Drop {listed(name for name in now if name not in value)}"
    if isinstance(option, Switch):
        return option.label
    shown = f"{value:.4g}" if isinstance(value, float) else option.to_words(value)[0]
    return f"Set “{option.label}” to {shown}"
