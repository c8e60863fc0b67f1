"""Notices, each with the control that mends it."""

import zlib
from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from nlpeval.core.notices import (
    ChooseColumn,
    Notice,
    Remedy,
    SetForEach,
    SetOption,
    Severity,
    TuneMetric,
)
from nlpeval.core.options import ManyOf, Option, Switch
from nlpeval.core.wording import counted, listed
from nlpeval.metrics.options import TEXT_METRICS
from nlpeval.metrics.registry import tuned
from nlpeval.reporting import marks
from nlpeval.ui.widgets import files, options
from nlpeval.ui.widgets.binding import bound_list
from nlpeval.ui.widgets.prose import column_labels, note, plain
from nlpeval.ui.workspace import Workspace

_CONTROL_WIDTH, _SEVERAL_WIDTH = 280, 560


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
                    if workspace and notice.remedy:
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


def remedy_control(workspace: Workspace, remedy: Remedy, *, key: str) -> None:
    match remedy:
        case ChooseColumn():
            _column_list(workspace, remedy, key)
        case TuneMetric():
            _tuning_button(workspace, remedy, key)
        case SetForEach():
            _settings_control(workspace, remedy, key)
        case SetOption():
            _setting_control(workspace, remedy, key)


def _column_list(workspace: Workspace, remedy: ChooseColumn, key: str) -> None:
    if remedy.role not in workspace.task.roles:
        return
    key = workspace.key(key, "column", remedy.role)
    chosen = workspace.chosen_columns(remedy.role, remedy.system)
    used = [name for name in chosen if name in remedy.columns]
    choose = partial(workspace.choose_columns, remedy.role, system=remedy.system)
    if not remedy.takes_several:
        st.selectbox(
            plain(f"The {remedy.role} column"),
            format_func=column_labels(remedy.columns).__getitem__,
            width=_CONTROL_WIDTH,
            **bound_list(
                key,
                remedy.columns,
                next(iter(used), None),
                lambda name: choose([name] if name else []),
            ),
        )
        return
    # The first column would already end the error, and take the list away. So a button confirms.
    key = f"{key}:{zlib.crc32(repr((used, remedy.columns)).encode())}"
    with st.container(horizontal=True, vertical_alignment="bottom", width=_SEVERAL_WIDTH):
        picked = st.multiselect(
            plain(f"The {remedy.role} columns"),
            remedy.columns,
            default=used,
            format_func=column_labels(remedy.columns).__getitem__,
            placeholder="Choose one or several",
            select_all=False,
            wrap=True,
            key=key,
        )
        st.button(
            "Use these columns",
            key=f"{key}:use",
            disabled=picked == used,
            on_click=lambda: choose(st.session_state.get(key, picked)),
        )


def _tuning_button(workspace: Workspace, remedy: TuneMetric, key: str) -> None:
    if TEXT_METRICS.name in workspace.fixed.options:
        return
    name, _, value = remedy.setting.partition("=")
    metrics = tuned(workspace.request.get(TEXT_METRICS), remedy.setting)
    st.button(
        plain(f"Set “{name}” to {value}"),
        key=workspace.key(key),
        on_click=partial(workspace.set_option, TEXT_METRICS, metrics),
    )


def _button_text(option: Option[Any], value: Any, *, now: Any) -> str:
    if isinstance(option, ManyOf):
        if added := [name for name in option.to_words(value) if name not in now]:
            return f"Use {listed(added)}"
        return f"Drop {listed(name for name in now if name not in value)}"
    if isinstance(option, Switch):
        return option.label
    shown = f"{value:.4g}" if isinstance(value, float) else option.to_words(value)[0]
    return f"Set “{option.label}” to {shown}"


def _settings_control(workspace: Workspace, remedy: SetForEach, key: str) -> None:
    option = workspace.task.option(remedy.settings[0].name)
    if option is None or any(setting.value is None for setting in remedy.settings):
        note("Each system's menu, beside its name, has a place for this.")
        return
    values = {setting.system: setting.value for setting in remedy.settings}
    st.button(
        plain(f"Set “{option.label}” for each"),
        key=workspace.key(key),
        on_click=partial(workspace.set_for_each, option, values),
    )


def _setting_control(workspace: Workspace, remedy: SetOption, key: str) -> None:
    option, slot = workspace.task.option(remedy.name), workspace.task.slot(remedy.name)
    if option and remedy.value is not None:
        value = remedy.value
        st.button(
            plain(_button_text(option, value, now=workspace.request.get(option))),
            key=workspace.key(key),
            on_click=partial(workspace.set_option, option, value, remedy.system),
        )
    elif option:
        with st.container(width=_CONTROL_WIDTH):
            options.request_option(workspace, option, key=key, system=remedy.system)
    elif slot:
        with st.container(width=_CONTROL_WIDTH):
            files.uploader(workspace, slot, key=key, system=remedy.system)
