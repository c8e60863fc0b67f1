"""The sidebar: the systems, the files, the settings, the report and the equivalent command."""

from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from nlpeval.core.annotations import TAG
from nlpeval.core.files import File
from nlpeval.core.notices import SetOption
from nlpeval.core.options import ACCEPT, COLUMNS, ManyOf, OneOf, Option
from nlpeval.core.view import Selection, selection_text
from nlpeval.inputs.systems.renaming import RENAME, WITHOUT
from nlpeval.reporting.examples import short_names
from nlpeval.reporting.results.result import AnyResult
from nlpeval.reporting.results.scores import Scores
from nlpeval.tasks import command_line, editing
from nlpeval.tasks.common.clusters import CLUSTER, cluster_choices
from nlpeval.tasks.common.sets import BY, set_choices
from nlpeval.ui.prose import note
from nlpeval.ui.state import results
from nlpeval.ui.state.owner import is_owner
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.controls import dropdown, flat, fold, undo_buttons
from nlpeval.ui.widgets.options import request_option
from nlpeval.ui.workbench.controls import files
from nlpeval.ui.workbench.controls.reading import reading_button
from nlpeval.ui.workbench.saving import save_menu
from nlpeval.ui.workbench.systems import system_list
from nlpeval.utils.wording import listed, quoted

_COLUMN_CHOICES = {CLUSTER.name: cluster_choices, BY.name: set_choices}


def sidebar(workspace: Workspace, result: AnyResult | None) -> None:
    """Draw the sidebar.

    Each part is in its own container. Otherwise Streamlit would close an open menu whenever a new
    part appeared above it.
    """
    scores = result.under(result.view.selecting(())) if isinstance(result, Scores) else None
    with st.container(gap="xxsmall"):
        system_list(workspace, scores)
    with st.container(horizontal=True, gap="xxsmall"):
        if result and workspace.takes_uploads:
            with st.popover("Files", size="small").container(width=420):
                files.all_uploaders(workspace, columns=1)
        if workspace.can_be_stored and workspace.request.all_files():
            save_menu(workspace)
        if result:
            _report_button(workspace)
    with st.container(gap="xxsmall", key="history"):
        undo_buttons(workspace.history, size="small")
    with st.container(gap=None):
        reading_button(workspace, result.rows if result else None)
    with st.container():
        if scores:
            _focus(workspace, scores)
    settings = fold("Settings", workspace.key("settings"), expanded=not workspace.task.system_slots)
    if settings.open:  # Every widget slows every click, even while it is folded away.
        with settings:
            _settings(workspace, scores)
    if result:
        key = workspace.key("command")
        command = st.popover("Command", key=key, on_change="rerun", **flat("terminal"))
        if command.open:
            with command:
                _command(workspace, result)


def _focus(workspace: Workspace, scores: Scores) -> None:
    """Show the choice of the metric and the system that the page is about."""
    focus, evaluation = scores.focus, scores.evaluation
    titles = {key: focus.system.measures[key].title for key in evaluation.metrics}
    if len(titles) > 1:
        dropdown("Metric in view", titles, focus.metric, partial(workspace.set_in_view, "metric"))
    if focus.has_several_systems:
        choose = partial(workspace.set_in_view, "system")
        hint = "The system whose errors are shown, and which is compared with the baseline."
        dropdown("System in focus", short_names(evaluation), focus.system.name, choose, help=hint)


def _settings(workspace: Workspace, scores: Scores | None) -> None:
    hidden = [ACCEPT, COLUMNS, RENAME]  # These have controls elsewhere.
    if not workspace.request.get(WITHOUT):
        hidden.append(WITHOUT)
    for option in workspace.task.all_options:
        if option not in hidden and option.name not in workspace.fixed.options:
            shown = _with_choices(option, scores) if scores else option
            request_option(workspace, shown, key="settings")
    if any(option.per_system for option in workspace.task.options):
        note("These settings apply to every system. To change one system, use its own menu above.")


def _with_choices(option: Option[Any], scores: Scores) -> Option[Any]:
    """Add the values that the data offers for an option, such as the names of its columns."""
    evaluation = scores.evaluation
    if find := _COLUMN_CHOICES.get(option.name):
        columns = evaluation.cache.get(f"{option.name} choices", partial(find, evaluation))
        return OneOf(
            name=option.name,
            label=option.label,
            help=option.help,
            default=option.default,
            unset=option.unset,
            choices=lambda: columns,
        )
    if not isinstance(option, ManyOf):
        return option
    suggested: dict[str, str] = {}
    for remedy in (notice.remedy for notice in evaluation.notices):
        match remedy:
            case SetOption(option.name, tuple(names)):
                suggested |= {name: name for name in names}
    titles = suggested | dict(option.usual())
    return replace(option, usual=lambda: titles)


def _report_button(workspace: Workspace) -> None:
    request = workspace.request

    def report() -> str:
        """Make the HTML report, with the filters and tags at the time of the click."""
        view = replace(workspace.view, picked=())
        result = results.look_up(request)  # The button outlives its tab, so it holds no result.
        return replace(result, view=view, annotations=workspace.annotations).report()

    st.download_button(
        "Report",
        report,
        file_name="nlpeval-report.html",
        mime="text/html",
        on_click="ignore",
        size="small",
        help="One HTML file with the charts, findings and examples. It opens offline.",
    )


def _command(workspace: Workspace, result: AnyResult) -> None:
    """Show the command line that gives the same result as the page."""
    request = editing.with_full_paths(workspace.request) if is_owner() else workspace.request
    open_tabs = tuple(tab.name for tab in result.tabs() if tab.name in workspace.view.tabs)
    left_out = _page_only_conditions(result)
    selection = (each for each in workspace.view.selection if each not in left_out)
    view = replace(workspace.view, tabs=open_tabs).selecting(selection)
    note("Run this command in the folder that has your files to get the same scores.")
    if left_out:
        conditions = quoted(selection_text(left_out))
        note(f"A command cannot filter by {conditions}. Save the analysis to keep that filter.")
    if not workspace.takes_uploads:
        note("First save each text as a file, under the name that the command uses for it.")
    # A browser sends an upload's name, but not its folder.
    names = Counter(file.name for file in set(request.all_files()) if isinstance(file, File))
    if repeated := [name for name, count in names.items() if count > 1]:
        note(f"Several files are named {listed(repeated)}. Replace each name with the file's path.")
    st.code(command_line.spell(workspace.task, request, view), "bash", wrap_lines=True)


def _page_only_conditions(result: AnyResult) -> Selection:
    """Return the page's filter conditions that the command line cannot express.

    These are conditions on tags, and on the scores of any metric but the first.
    """
    is_first = isinstance(result, Scores) and result.focus.metric == result.evaluation.metrics[0]
    return tuple(
        condition
        for condition in result.view.selection
        if condition.feature == TAG or (condition.relation.is_about_scores and not is_first)
    )
