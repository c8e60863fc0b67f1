"""The parts that both labs share: an exercise's question, its text boxes and its link."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from nlpeval.metrics.answers.explanation import NO_ANSWER
from nlpeval.reporting.html import marks
from nlpeval.ui.labs import guess
from nlpeval.ui.labs.sharing import share_menu
from nlpeval.ui.prose import heading
from nlpeval.ui.scripts import run_hidden_script
from nlpeval.ui.state.lab import (
    ANSWER,
    CANDIDATE,
    FOCUS,
    GOLD,
    GUESS_FIRST,
    MAX_LENGTHS,
    MAX_TEXTS,
    QUESTION,
    REFERENCE,
    TITLE,
    LabState,
)
from nlpeval.ui.widgets.controls import button, entry, flat, row, undo_buttons

_LABELS = {REFERENCE: "Reference", CANDIDATE: "Candidate", GOLD: "Gold", ANSWER: "Answer"}


def show_question(lab: LabState) -> bool:
    """Show the exercise's title and question, and return whether its scores may be shown."""
    title, question = lab.get(TITLE), lab.get(QUESTION)
    if lab.flag(GUESS_FIRST) and not lab.is_revealed:
        texts = lab.get_all(REFERENCE), lab.get_all(CANDIDATE)
        guess.card(*texts, question or guess.QUESTION, lab.reveal, title=title)
        back_button(lab)
        return False
    with st.container():  # It is always there, or typing a title would close the Share menu.
        if title or question:
            heading(title, question)
    return True


def editor(lab: LabState, *, score_width: int = 0) -> list[DeltaGenerator]:
    """Show a box for each text. With `score_width`, return a container beside each candidate."""
    beside_candidates = []
    with st.container(gap="xxsmall", key="editor"):
        for kind in (REFERENCE, CANDIDATE):
            texts = lab.get_all(kind)
            for index, text in enumerate(texts):
                with text_row(kind, index, text, lab.write, focus=lab.focus):
                    if score_width and kind == CANDIDATE:
                        beside_candidates.append(st.container(width=score_width))
                    label = f"Remove {_LABELS[kind].lower()} {index + 1}"
                    key, is_last = f"remove-text-{kind}-{index}-{lab.layout}", len(texts) == 1
                    button(
                        label, lab.remove, kind, index, key=key, disabled=is_last, **flat("close")
                    )
        with row(key="actions"):
            _actions(lab)
    follow = partial(lab.set_index, FOCUS)
    run_hidden_script("editor", {"focus": lab.focus}, key="editor-focus", focus=follow)
    return beside_candidates


def text_row(
    kind: str, index: int, text: str, write: Callable[[str, int, str], None], *, focus: int
) -> DeltaGenerator:
    """Show a labelled text box, and return the container that holds it.

    `focus` is the index of the selected output, whose label is highlighted.
    """
    name, is_output = f"{_LABELS[kind]} {index + 1}", kind in (CANDIDATE, ANSWER)
    line = row(wrap=False, key=f"text-row-{kind}-{index}")
    tag = marks.tag(name, index if is_output else None)
    if is_output and index == focus:
        tag = Markup('<b class="nl-in-focus">{}</b>').format(tag)
    line.html(tag, width=100)
    change, hint = partial(write, kind, index), NO_ANSWER if kind in (GOLD, ANSWER) else None
    entry(
        line.text_input,
        name,
        text,
        change,
        live=True,
        label_visibility="collapsed",
        placeholder=hint,
    )
    return line


def _actions(lab: LabState) -> None:
    for kind in (REFERENCE, CANDIDATE):
        add, is_full = partial(lab.insert, kind, MAX_TEXTS), len(lab.get_all(kind)) >= MAX_TEXTS
        button(_LABELS[kind], add, key=f"add-text-{kind}", disabled=is_full, **flat("add"))
    with share_menu(lab.query()):
        for name, length in MAX_LENGTHS.items():
            write = partial(_edit, lab, name)
            entry(st.text_input, name.title(), lab.get(name), write, max_chars=length, live=True)
        switch, hint = partial(_edit, lab, GUESS_FIRST), "The link opens with its scores hidden."
        entry(st.toggle, "Guess first", lab.flag(GUESS_FIRST), switch, help=hint)
    undo_buttons(lab.history)
    if lab.flag(GUESS_FIRST):
        button("Hide the scores", lab.hide_scores, **flat("visibility_off"))
    back_button(lab)


def _edit(lab: LabState, name: str, value: str | bool) -> None:
    text = "1" if value is True else value
    lab.edit(name, [text] if text else [])


def back_button(lab: LabState) -> None:
    """Show a button that restores the user's own sentences, if an example has replaced them."""
    if lab.set_aside:
        button("Back to your sentences", lab.go_back, **flat("history"))
