"""How the files were read: each file's columns for each role, and the user's answers."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import streamlit as st

from nlpeval.core.evaluation import Examples
from nlpeval.core.notices import Notice
from nlpeval.core.options import ACCEPT, COLUMNS, STRIP_MARKUP, as_list
from nlpeval.core.questions import accepting_label
from nlpeval.core.reading import FileReading
from nlpeval.reporting.html.cards import card_html
from nlpeval.reporting.reading import description, first_cards, in_brief
from nlpeval.reporting.results.result import AnyResult
from nlpeval.ui.state.workspace import Workspace
from nlpeval.ui.widgets.prose import note, plain
from nlpeval.ui.workbench.controls.columns import role_menus
from nlpeval.utils.wording import listed, quoted


def reading_button(workspace: Workspace, examples: Examples | None) -> None:
    """For the sidebar, with what most often goes wrong: the pairing, and rows left out."""
    if not _readings(workspace, examples) and not any(_answers(workspace, ())):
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


def reading_view(workspace: Workspace, result: AnyResult | None) -> None:
    """For the main area. Without a result, the last menus stay, so that a choice can be fixed."""
    examples = result.rows if result else None
    files, pairs = st.columns([11, 10], gap="medium")
    with files:
        _answer_list(workspace, result.notices if result else ())
        for place, reading in enumerate(_readings(workspace, examples)):
            with st.container(gap="xxsmall"):
                has_menus = bool(reading.columns and reading.roles.keys() & workspace.task.roles)
                st.markdown(f"**{plain(reading.name)}**")
                note(description(reading, with_roles=not has_menus))
                if has_menus:
                    role_menus(workspace, reading, key=f"reading:{place}")
    if examples:
        with pairs, st.container(key="examples", gap="xsmall"):
            st.markdown("**The first pairs, as they were scored**")
            cards = "".join(map(card_html, first_cards(examples, workspace.view)))
            st.html(f'<div class="nl-cards">{cards}</div>')


def _readings(workspace: Workspace, examples: Examples | None) -> Sequence[FileReading]:
    return examples.readings if examples else workspace.readings


def _answer_list(workspace: Workspace, notices: Sequence[Notice]) -> None:
    with st.container(gap="xxsmall"):
        for place, (answer, take_back) in enumerate(_answers(workspace, notices)):
            if not place:
                st.markdown("**Your answers**")
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                note(answer)
                key = workspace.key("answer", place)
                st.button("Take back", key=key, size="small", on_click=take_back)


def _answers(
    workspace: Workspace, notices: Sequence[Notice]
) -> Iterator[tuple[str, Callable[[], None]]]:
    """Yield each answer about the files, with the action that takes it back."""
    request = workspace.request
    for code in request.get(ACCEPT):
        label = accepting_label([notice for notice in notices if notice.code == code])
        others = tuple(each for each in request.get(ACCEPT) if each != code)
        yield f"{label} ({code})", partial(workspace.set_option, ACCEPT, others)
    if request.get(STRIP_MARKUP):
        yield STRIP_MARKUP.label, partial(workspace.set_option, STRIP_MARKUP, False)
    for system, owner in [(None, request), *((each.name, each) for each in request.systems)]:
        for role, names in owner.get(COLUMNS).items():
            used = listed(map(quoted, filter(None, as_list(names)))) or "no column"
            answer = f"Use {used} as the {role}" + (f" for {system}" if system else "")
            yield answer, partial(workspace.choose_columns, role, (), system)
