"""The view "How the files were read": each file's columns, and the user's answers about them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import streamlit as st
from markupsafe import Markup

from nlpeval.core.evaluation import Examples
from nlpeval.core.notices import Notice
from nlpeval.core.options import ACCEPT, COLUMNS, STRIP_MARKUP, as_list
from nlpeval.core.reading import FileReading
from nlpeval.inputs.questions import accepting_label
from nlpeval.reporting.html.cards import card_html
from nlpeval.reporting.reading import description, first_cards, in_brief
from nlpeval.reporting.results.result import AnyResult
from nlpeval.tasks.editing import file_names
from nlpeval.ui.prose import note, plain
from nlpeval.ui.state import edits
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.controls import button, flat, row
from nlpeval.ui.workbench.controls.columns import role_menus
from nlpeval.utils.wording import listed, quoted


def reading_button(workspace: Workspace, examples: Examples | None) -> None:
    """Show the button "How the files were read", and a note on paired and left-out rows."""
    if _readings(workspace, examples) or any(_answers(workspace, ())):
        button("How the files were read", workspace.toggle_reading, **flat("fact_check"))
        if examples:
            note(in_brief(examples))


def reading_view(workspace: Workspace, result: AnyResult | None) -> None:
    """Show how each file was read, with menus for choosing its columns.

    If scoring failed, the menus of the last successful run are shown, so a bad choice can be fixed.
    """
    examples = result.rows if result else None
    files, pairs = st.columns([11, 10], gap="medium")
    with files.container(gap="xxsmall"):
        if answers := list(_answers(workspace, result.notices if result else ())):
            st.markdown("**Your answers**")
        for index, (answer, take_back) in enumerate(answers):
            with row(wrap=False):
                note(answer)
                button("Take back", take_back, key=workspace.key("answer", index), size="small")
    for index, reading in enumerate(_readings(workspace, examples)):
        with files.container(gap="xxsmall"):
            has_menus = bool(reading.columns and reading.roles.keys() & workspace.task.roles)
            st.markdown(f"**{plain(reading.name)}**")
            note(description(reading, with_roles=not has_menus))
            if has_menus:
                role_menus(workspace, reading, key=f"reading:{index}")
    if examples:
        with pairs.container(key="examples", gap="xsmall"):
            st.markdown("**The first examples, as they were scored**")
            cards = Markup().join(map(card_html, first_cards(examples, workspace.view)))
            st.html(Markup('<div class="nl-cards">{}</div>').format(cards))


def _readings(workspace: Workspace, examples: Examples | None) -> Sequence[FileReading]:
    """Return the record of how each file was read.

    If scoring failed, return the last successful run's records of the files that are still in use.
    """
    if examples:
        return examples.readings
    names = tuple(file_names(workspace.request))
    return [reading for reading in workspace.readings if reading.name.startswith(names)]


def _answers(
    workspace: Workspace, notices: Sequence[Notice]
) -> Iterator[tuple[str, Callable[[], None]]]:
    """Yield each of the user's answers about the files, with the action that takes it back."""
    request = workspace.request
    for code in request.get(ACCEPT):
        label = accepting_label([notice for notice in notices if notice.code == code])
        others = tuple(each for each in request.get(ACCEPT) if each != code)
        yield f"{label} ({code})", partial(edits.set_option, workspace, ACCEPT, others)
    if request.get(STRIP_MARKUP):
        yield STRIP_MARKUP.label, partial(edits.set_option, workspace, STRIP_MARKUP, False)
    for system, owner in [(None, request), *((each.name, each) for each in request.systems)]:
        for role, names in owner.get(COLUMNS).items():
            used = listed(map(quoted, filter(None, as_list(names)))) or "no column"
            answer = f"Use {used} as the {role}" + (f" for {system}" if system else "")
            yield answer, partial(edits.choose_columns, workspace, {role: ()}, system)
