"""The metric lab's answers mode: SQuAD's exact match and F1 on a few answers to one question."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.metrics.answers.explanation import ANSWER_METRICS, NO_ANSWER, explain_answer
from nlpeval.ui.labs.exercise_editor import back_button, text_row
from nlpeval.ui.labs.metrics import board
from nlpeval.ui.prose import note
from nlpeval.ui.state.lab import ANSWER, GOLD, MAX_TEXTS, LabState
from nlpeval.ui.widgets.controls import entry

_UNANSWERABLE = "unanswerable"
_EXAMPLE = {GOLD: ("the old mill", "a mill"), ANSWER: ("in the old water mill", "The Mill.", "")}


def answers(lab: LabState, header: DeltaGenerator) -> None:
    """Draw the answers mode."""

    def write(kind: str, index: int, text: str) -> None:
        for each, boxes in _texts(lab).items():  # The example's texts now become the user's.
            lab.set_all(each, boxes)
        lab.write(kind, index, text)
        if kind == ANSWER:
            lab.set_index(board.PICK, index)

    with header:
        note("Scored by SQuAD 2.0's rules. A blank answer means “there is no answer”.")
    texts, is_unanswerable = _texts(lab), lab.flag(_UNANSWERABLE)
    focus = lab.index(board.PICK, len(texts[ANSWER]))
    left, right = board.halves()
    with left.container(gap="xxsmall"):
        switch = partial(lab.set_flag, _UNANSWERABLE)
        entry(st.toggle, "The question has no answer", is_unanswerable, switch)
        for kind in [ANSWER] if is_unanswerable else texts:
            for index, text in enumerate(texts[kind]):
                text_row(kind, index, text, write, focus=focus)
        back_button(lab)
    gold = () if is_unanswerable else texts[GOLD]
    explanations = [explain_answer(answer, gold, version_2=True) for answer in texts[ANSWER]]
    names = [answer.strip() or NO_ANSWER for answer in texts[ANSWER]]
    board.show_explained(lab, right, names, explanations, ANSWER_METRICS)


def _texts(lab: LabState) -> dict[str, Sequence[str]]:
    """Return the gold answers and the answers, with at least as many boxes as the example has."""
    texts: dict[str, Sequence[str]] = dict(_EXAMPLE)
    if any(map(lab.get_all, _EXAMPLE)):
        for kind, example in _EXAMPLE.items():
            given = lab.get_all(kind)[:MAX_TEXTS]
            texts[kind] = [*given, *[""] * (len(example) - len(given))]
    return texts
