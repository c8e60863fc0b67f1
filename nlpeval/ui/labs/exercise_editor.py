"""The labs' shared parts: an exercise's question, its boxes, and its link."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.reporting.html import marks
from nlpeval.ui.labs import guess
from nlpeval.ui.labs.sharing import share_menu
from nlpeval.ui.scripts import component
from nlpeval.ui.state.exercise import CANDIDATE, MAX_QUESTION, MAX_TITLE, REFERENCE, Desk, Kind
from nlpeval.ui.widgets.binding import bound_box
from nlpeval.ui.widgets.controls import action
from nlpeval.ui.widgets.prose import heading

_LABELS = {REFERENCE: "Reference", CANDIDATE: "Candidate"}
_FOCUS = "editor:focus"


def question(desk: Desk) -> bool:
    """The exercise's title and question, and the guess. Gives whether scores may be shown."""
    exercise = desk.exercise
    if not desk.hides_scores:
        with st.container():  # Always there, or typing a title would close its own menu.
            if exercise.title or exercise.question:
                heading(exercise.title, exercise.question)
        return True
    guess.card(
        exercise.references,
        exercise.candidates,
        exercise.question or guess.QUESTION,
        desk.reveal,
        key="exercise",
        title=exercise.title,
    )
    way_back(desk)
    return False


def editor(desk: Desk, *, score_width: int = 0) -> list[DeltaGenerator]:
    """A box for each text. With `score_width`, gives a place that wide beside each candidate."""
    with st.container(gap="xxsmall", key="editor"):
        _boxes(desk, REFERENCE, 0)
        places = _boxes(desk, CANDIDATE, score_width)
        with st.container(horizontal=True, vertical_alignment="center", key="actions"):
            _actions(desk)
    with st.container(key="unseen-editor"):
        component("editor.js")(
            key=_FOCUS, data={"focus": desk.exercise.focus}, on_focus_change=partial(_follow, desk)
        )
    return places


def _follow(desk: Desk) -> None:
    if isinstance(place := st.session_state.get(_FOCUS, {}).get("focus"), int):
        desk.focus_on(place)


def _boxes(desk: Desk, kind: Kind, score_width: int) -> list[DeltaGenerator]:
    texts, places = desk.exercise.texts(kind), []
    for place, text in enumerate(texts):
        name = f"{_LABELS[kind]} {place + 1}"
        row_key = f"text-row-{kind}-{place}"
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=row_key):
            tag = marks.tag(name, place if kind == CANDIDATE else None)
            is_in_focus = kind == CANDIDATE and place == desk.exercise.focus
            st.html(f'<b class="nl-in-focus">{tag}</b>' if is_in_focus else tag, width=100)
            box = bound_box(f"editor:{kind}:{place}", text, partial(desk.write, kind, place))
            st.text_input(name, live=True, label_visibility="collapsed", **box)
            if score_width:
                places.append(st.container(width=score_width))
            st.button(
                f"Remove {name.lower()}",
                key=f"remove-text-{kind}-{place}-{desk.layout}",
                icon=":material/close:",
                type="tertiary",
                disabled=len(texts) == 1,
                on_click=partial(desk.remove, kind, place),
            )
    return places


def _actions(desk: Desk) -> None:
    for kind, label in _LABELS.items():
        is_full = not desk.has_room(kind)
        action(label, "add", partial(desk.add, kind), key=f"add-text-{kind}", disabled=is_full)
    with share_menu(desk.lab, desk.exercise.query(desk.lab)):
        _framing(desk)
    if desk.removals:
        is_full = not desk.has_room(desk.removals[-1].kind)
        action("Undo", "undo", desk.undo_removal, key="editor:undo", disabled=is_full)
    if desk.exercise.guess_first:
        action("Hide the scores", "visibility_off", desk.hide_scores, key="editor:hide")
    way_back(desk)


def way_back(desk: Desk) -> None:
    if desk.set_aside:
        action("Back to your sentences", "history", desk.go_back, key="editor:back")


def _framing(desk: Desk) -> None:
    """How the link puts the exercise to a class."""
    exercise = desk.exercise
    title = bound_box("editor:title", exercise.title, lambda text: desk.edit(title=text))
    st.text_input("Title", max_chars=MAX_TITLE, live=True, **title)
    asked = bound_box("editor:question", exercise.question, lambda text: desk.edit(question=text))
    st.text_input("Question", max_chars=MAX_QUESTION, live=True, **asked)
    hidden = bound_box("editor:guess", exercise.guess_first, lambda on: desk.edit(guess_first=on))
    st.toggle("Guess first", help="The link opens with its scores hidden.", **hidden)
