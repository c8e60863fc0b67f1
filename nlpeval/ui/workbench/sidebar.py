"""The sidebar: the systems, the files, the settings, and the ways to take a result away."""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from nlpeval.core.annotations import TAG
from nlpeval.core.files import File
from nlpeval.core.notices import SetOption
from nlpeval.core.options import ACCEPT, COLUMNS, ManyOf, OneOf, Option
from nlpeval.core.request import Request
from nlpeval.core.view import Selection, View, selection_text
from nlpeval.inputs.systems.renaming import RENAME, WITHOUT
from nlpeval.reporting.examples import short_names
from nlpeval.reporting.results.result import AnyResult
from nlpeval.reporting.results.scores import Scores
from nlpeval.tasks import command_line, editing
from nlpeval.tasks.common.clusters import CLUSTER, cluster_choices
from nlpeval.tasks.common.sets import BY, set_choices
from nlpeval.ui.state.owner import is_owner
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.binding import attempt, bound_list
from nlpeval.ui.widgets.prose import note, plain
from nlpeval.ui.workbench.controls import files, options
from nlpeval.ui.workbench.reading import reading_button
from nlpeval.ui.workbench.saving import save_menu
from nlpeval.ui.workbench.systems import system_list
from nlpeval.utils.wording import listed, quoted, shortened

_STEP_NAME_WIDTH = 48
_COLUMN_CHOICES = {CLUSTER.name: cluster_choices, BY.name: set_choices}


def sidebar(workspace: Workspace, result: AnyResult | None) -> None:
    """Every part has a place of its own, so that an open one stays open when another comes."""
    scores = result.under(result.view.selecting(())) if isinstance(result, Scores) else None
    with st.container(gap="xxsmall"):
        system_list(workspace, scores)
    with st.container(horizontal=True, gap="xxsmall"):
        if result and workspace.takes_uploads:
            with st.popover("Files", size="small"), st.container(width=420):
                files.all_uploaders(workspace, columns=1)
        if workspace.is_kept and workspace.request.all_files():
            save_menu(workspace)
        if result:
            _report(workspace, result)
    with st.container(gap="xxsmall", key="history"):
        _undo_and_redo(workspace)
    with st.container(gap=None):
        reading_button(workspace, result.rows if result else None)
    with st.container():
        if scores:
            _focus(workspace, scores)
    settings = st.expander(
        "Settings",
        type="compact",
        expanded=not workspace.task.system_slots,
        key=workspace.key("settings"),
        on_change="rerun",
    )
    if settings.open:  # Even folded away, each widget slows every click.
        with settings:
            _settings(workspace, scores)
    with st.container(horizontal=True, gap="xsmall"):
        if result:
            _command(workspace, result)


def _undo_and_redo(workspace: Workspace) -> None:
    for verb, steps, act in (
        ("Undo", workspace.work.undo_steps, workspace.undo),
        ("Redo", workspace.work.redo_steps, workspace.redo),
    ):
        if steps:
            st.button(
                plain(f"{verb} {shortened(steps[-1].name, _STEP_NAME_WIDTH)}"),
                key=workspace.key(verb),
                type="tertiary",
                icon=f":material/{verb.lower()}:",
                size="small",
                on_click=partial(attempt, act),
            )


def _focus(workspace: Workspace, scores: Scores) -> None:
    focus, evaluation = scores.focus, scores.evaluation
    titles = {key: focus.system.measures[key].title for key in evaluation.metrics}
    if len(titles) > 1:
        st.selectbox(
            "Metric in view",
            format_func=titles.__getitem__,
            **bound_list(
                workspace.key("metric"),
                list(titles),
                focus.metric,
                lambda key: workspace.look(replace(workspace.view, metric=key)),
            ),
        )
    if focus.has_several_systems:
        st.selectbox(
            "System in focus",
            format_func=short_names(evaluation).__getitem__,
            help="Whose errors are shown, and who is set against the baseline.",
            **bound_list(
                workspace.key("system"),
                evaluation.system_names,
                focus.system.name,
                lambda name: workspace.look(replace(workspace.view, system=name)),
            ),
        )


def _with_offers(option: Option[Any], scores: Scores | None) -> Option[Any]:
    """With what the data offers for it, such as its columns of scores or of documents."""
    if scores and (find := _COLUMN_CHOICES.get(option.name)):
        evaluation = scores.evaluation
        return OneOf(
            name=option.name,
            label=option.label,
            help=option.help,
            default=option.default,
            unset=option.unset,
            choices=partial(
                evaluation.cache.get, f"{option.name} choices", partial(find, evaluation)
            ),
        )
    if not scores or not isinstance(option, ManyOf):
        return option
    remedies = (notice.remedy for notice in scores.evaluation.notices)
    values = (
        each.value for each in remedies if isinstance(each, SetOption) and each.name == option.name
    )
    offered = {name: name for value in values if isinstance(value, tuple) for name in value}
    titles = offered | dict(option.usual())
    return replace(option, usual=lambda: titles)


def _settings(workspace: Workspace, scores: Scores | None) -> None:
    task = workspace.task
    set_elsewhere = [ACCEPT, COLUMNS, RENAME]
    if not workspace.request.get(WITHOUT):
        set_elsewhere.append(WITHOUT)
    for option in task.all_options:
        if option not in set_elsewhere and option.name not in workspace.fixed.options:
            options.request_option(workspace, _with_offers(option, scores), key="settings")
    if any(option.per_system for option in task.options):
        note("These hold for every system. The menu beside a system's name gives it its own.")


def _report(workspace: Workspace, result: AnyResult) -> None:
    work = workspace.work

    def report() -> str:
        """Of the selection and the tags as they are at the click."""
        view = replace(work.view, picked=())
        return replace(result, view=view, annotations=work.annotations).report()

    st.download_button(
        "Report",
        report,
        file_name="nlpeval-report.html",
        mime="text/html",
        on_click="ignore",
        size="small",
        help="One HTML file with the charts, findings and examples. It opens offline.",
    )


def _repeated_names(request: Request) -> list[str]:
    """A browser gives an upload's name, but not its folder."""
    names = Counter(file.name for file in set(request.all_files()) if isinstance(file, File))
    return [name for name, count in names.items() if count > 1]


def _beyond_a_command(view: View, result: AnyResult) -> Selection:
    """A command has no tags, and judges rows by the first metric."""
    is_first = isinstance(result, Scores) and result.focus.metric == result.evaluation.metrics[0]
    return tuple(
        test
        for test in view.selection
        if test.feature == TAG or (test.relation.is_about_scores and not is_first)
    )


def _command(workspace: Workspace, result: AnyResult) -> None:
    key = workspace.key("command")
    menu = st.popover(
        "Command", icon=":material/terminal:", type="tertiary", key=key, on_change="rerun"
    )
    if not menu.open:
        return
    request = editing.with_full_paths(workspace.request) if is_owner() else workspace.request
    open_tabs = tuple(tab.name for tab in result.tabs() if tab.name in workspace.view.tabs)
    unsaid = _beyond_a_command(workspace.view, result)
    selection = (test for test in workspace.view.selection if test not in unsaid)
    view = replace(workspace.view, tabs=open_tabs).selecting(selection)
    with menu:
        note("This gives the same scores in a terminal, in the folder that has your files.")
        if unsaid:
            note(
                f"It leaves out {quoted(selection_text(unsaid))}. "
                "A saved file has the whole selection."
            )
        if workspace.is_pasted or workspace.fixed.files:
            note("First save each text as a file, under the name that the command has for it.")
        if repeated := _repeated_names(request):
            note(f"Several files are named {listed(repeated)}: put each one's path in its place.")
        st.code(command_line.spell(workspace.task, request, view), "bash", wrap_lines=True)
