"""Notices and questions, each with the controls that fix or answer it."""

from collections.abc import Callable, Sequence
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
from nlpeval.inputs.questions import other_choices
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.metrics.registry import add_setting
from nlpeval.ui.prose import note, plain, warning
from nlpeval.ui.state import edits
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.controls import button, flat, row
from nlpeval.ui.widgets.options import request_option
from nlpeval.ui.workbench.controls import columns, files
from nlpeval.utils.wording import counted, listed, quoted

_CONTROL_WIDTH = 280


def warnings(notices: Sequence[Notice], workspace: Workspace | None = None) -> None:
    """Show the warnings. With a workspace, each has the controls that fix it."""
    with st.container(gap="xxsmall"):
        for index, notice in enumerate(notices):
            if notice.severity is Severity.WARNING:
                with row():
                    warning(notice.message)
                    if workspace and notice.choices:
                        _choices(workspace, other_choices([notice]), key=f"notice:{index}")
                    elif workspace and notice.remedy:
                        remedy_control(workspace, notice.remedy, key=f"notice:{index}")


def information(notices: Sequence[Notice], workspace: Workspace | None = None) -> None:
    """Show the notices that are not warnings, in a menu."""
    if minor := [notice for notice in notices if notice.severity is Severity.INFO]:
        with st.popover(counted(len(minor), "notice"), **flat("info")):
            for index, notice in enumerate(minor):
                note(notice.message)
                if workspace and notice.remedy:
                    remedy_control(workspace, notice.remedy, key=f"information:{index}")


def question(workspace: Workspace, error: InputError) -> None:
    """Show a question with a button for each answer. If it is about a column, preview the file."""
    remedy = error.remedy
    st.info(plain(error.message), icon=":material/help:")
    with row(gap="xsmall", vertical_alignment="bottom"):
        _choices(workspace, error.choices, key="question")
        if remedy and not error.choices and not error.reading:
            remedy_control(workspace, remedy, key="question")
    if error.reading:
        asked = remedy.role if isinstance(remedy, ChooseColumn) else ""
        columns.role_menus(workspace, error.reading, key="question:menus", asked=asked)
        columns.first_rows(error.reading)


def _choices(workspace: Workspace, choices: Sequence[Alternative], *, key: str) -> None:
    for index, choice in enumerate(choices):
        remedy_control(workspace, choice.remedy, key=f"{key}:{index}", label=choice.label)


def remedy_control(workspace: Workspace, remedy: Remedy, *, key: str, label: str = "") -> None:
    """Show a button that applies a notice's suggested fix, or a widget if the fix needs a value."""

    def offer(default_label: str, action: Callable[..., None], *args: object) -> None:
        button(label or default_label, action, workspace, *args, key=workspace.key(key), wrap=True)

    match remedy:
        case SelectRows():
            offer("Show these rows", _select, remedy)
        case ChooseColumn(role, _, system, value=()):
            chosen = edits.chosen_columns(workspace, role, system)
            columns.column_menus(workspace, {remedy: chosen}, key=key)
        case ChooseColumn(role, _, system, value=names):
            text = f"Use {listed(map(quoted, names))} as the {role}"
            offer(text, edits.choose_columns, {role: names}, system)
        case TuneMetric(setting) if TEXT_METRICS.name not in workspace.fixed.options:
            name, _, value = setting.partition("=")
            metrics = add_setting(workspace.request.get(TEXT_METRICS), setting)
            offer(f"Set “{name}” to {value}", edits.set_option, TEXT_METRICS, metrics)
        case SetForEach(settings):
            option = workspace.task.option(settings[0].name)
            values = {setting.system: setting.value for setting in settings}
            if option is None or None in values.values():
                note("Set this for each system, in the menu beside its name.")
            else:
                offer(f"Set “{option.label}” for each system", edits.set_for_each, option, values)
        case SetOption(name, given, system):
            option, slot = workspace.task.option(name), workspace.task.slot(name)
            if option and given is not None:
                text = _button_text(option, given, current=workspace.request.get(option))
                offer(text, edits.set_option, option, given, system)
            elif option:
                with st.container(width=_CONTROL_WIDTH):
                    request_option(workspace, option, key=key, system=system)
            elif slot:
                with st.container(width=_CONTROL_WIDTH):
                    files.uploader(workspace, slot, key=key, system=system)


def _select(workspace: Workspace, remedy: SelectRows) -> None:
    workspace.shows_reading = False
    workspace.select(remedy.selection)
    workspace.change_view(system=remedy.system or workspace.view.system)


def _button_text(option: Option[Any], value: Any, *, current: Any) -> str:
    if isinstance(option, ManyOf):
        if added := [name for name in option.to_words(value) if name not in current]:
            return f"Use {listed(added)}"
        return f"Drop {listed(name for name in current if name not in value)}"
    if isinstance(option, Switch):
        return option.label
    shown = f"{value:.4g}" if isinstance(value, float) else option.to_words(value)[0]
    return f"Set “{option.label}” to {shown}"
