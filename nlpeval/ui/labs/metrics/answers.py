"""The metric lab's answers mode: the metrics for answers, on a few answers to one question."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.metrics.answers.explanation import ANSWER_METRICS, NO_ANSWER, explain_output
from nlpeval.metrics.answers.free_form import TEXT_ANSWER_METRICS, Problem, extracting_metric
from nlpeval.ui.labs.exercise_editor import back_button, text_row
from nlpeval.ui.labs.metrics import board
from nlpeval.ui.prose import note
from nlpeval.ui.state.lab import ANSWER, GOLD, MAX_TEXTS, LabState
from nlpeval.ui.widgets.controls import entry, segments

_UNANSWERABLE, _SHOWN = "unanswerable", "example"
_EXAMPLES = {
    "text": {GOLD: ("the old mill", "a mill"), ANSWER: ("in the old water mill", "The Mill.", "")},
    "number": {
        GOLD: ("1200",),
        ANSWER: ("The answer is $1,200.00 for 10 days.", "She earns $1,200 in 10 days.", "1200"),
    },
    "multiple choice": {
        GOLD: ("B",),
        ANSWER: ("A is too small, so the answer is (B).", "It could be B or C.", "B. Jupiter"),
    },
}


def answers(lab: LabState, header: DeltaGenerator) -> None:
    """Draw the answers mode."""

    def write(kind: str, index: int, text: str) -> None:
        for each, boxes in _texts(lab).items():  # The example's texts now become the user's.
            lab.set_all(each, boxes)
        lab.write(kind, index, text)
        if kind == ANSWER:
            lab.set_index(board.PICK, index)

    with header:
        note("EM and F1 follow SQuAD 2.0. A blank answer means “there is no answer”.")
    texts, is_unanswerable = _texts(lab), lab.flag(_UNANSWERABLE)
    focus = lab.index(board.PICK, len(texts[ANSWER]))
    left, right = board.halves()
    with left.container(gap="xxsmall"):
        switch = partial(lab.set_flag, _UNANSWERABLE)
        entry(st.toggle, "The question has no answer", is_unanswerable, switch)
        for kind in [ANSWER] if is_unanswerable else texts:
            for index, text in enumerate(texts[kind]):
                text_row(kind, index, text, write, focus=focus)
        if not any(map(lab.get_all, texts)):
            labels = {name: name.capitalize() for name in _EXAMPLES}
            segments("Example", labels, lab.choice(_SHOWN, _EXAMPLES), partial(lab.set, _SHOWN))
        back_button(lab)
    problem = Problem([] if is_unanswerable else list(filter(str.strip, texts[GOLD])))
    metrics = list(ANSWER_METRICS)
    if problem.gold:
        metrics = [*filter(None, [extracting_metric([problem])]), *TEXT_ANSWER_METRICS]
    explanations = [
        {metric: explain_output(metric, answer, problem, version_2=True) for metric in metrics}
        for answer in texts[ANSWER]
    ]
    names = [answer.strip() or NO_ANSWER for answer in texts[ANSWER]]
    board.show_explained(lab, right, names, explanations, metrics)


def _texts(lab: LabState) -> dict[str, Sequence[str]]:
    """Return the texts for the boxes of gold answers and of system answers.

    They are the example's texts, or the user's, padded with blanks to the example's number.
    """
    texts: dict[str, Sequence[str]] = dict(_EXAMPLES[lab.choice(_SHOWN, _EXAMPLES)])
    if any(map(lab.get_all, texts)):
        for kind, example in texts.items():
            given = lab.get_all(kind)[:MAX_TEXTS]
            texts[kind] = [*given, *[""] * (len(example) - len(given))]
    return texts
