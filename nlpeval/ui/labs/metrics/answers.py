"""SQuAD's exact match and F1, on a few answers to one question."""

from collections.abc import Sequence
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.metrics.answers.explanation import ANSWER_METRICS, NO_ANSWER, explain_answer
from nlpeval.reporting.html import marks
from nlpeval.ui.labs.exercise_editor import way_back
from nlpeval.ui.labs.metrics import board
from nlpeval.ui.state.exercise import ANSWER, GOLD, MAX_TEXTS, Desk
from nlpeval.ui.widgets.binding import Change, bound_box
from nlpeval.ui.widgets.prose import note

_PICK, _UNANSWERABLE = "pick", "unanswerable"
_OPENING = {GOLD: ("the old mill", "a mill"), ANSWER: ("in the old water mill", "The Mill.", "")}


def answers(desk: Desk, header: DeltaGenerator) -> None:
    is_given = any(map(desk.chosen, _OPENING))
    texts = {
        name: _padded(desk.chosen(name), len(opening)) if is_given else opening
        for name, opening in _OPENING.items()
    }
    numbers = [str(number + 1) for number in range(len(texts[ANSWER]))]
    focus = numbers.index(desk.chosen_from(_PICK, numbers))

    def focus_on(place: int) -> None:
        desk.choose(_PICK, str(place + 1))

    def write(name: str, place: int, text: str) -> None:
        for each, boxes in texts.items():
            desk.choose(each, *(desk.chosen(each) or boxes))
        boxes = _padded(desk.chosen(name), len(texts[name]))
        desk.write_choice(name, *boxes[:place], text, *boxes[place + 1 :])
        if name == ANSWER:
            focus_on(place)

    def set_unanswerable(is_on: bool) -> None:
        desk.choose(_UNANSWERABLE, *(["1"] if is_on else []))

    is_unanswerable = "1" in desk.chosen(_UNANSWERABLE)  # The gold answers wait for their return.
    left, right = board.halves()
    with left, st.container(gap="xxsmall"):
        switch = bound_box("metric-lab:unanswerable", is_unanswerable, set_unanswerable)
        st.toggle("The question has no answer", **switch)
        for name in [ANSWER] if is_unanswerable else texts:
            for place, text in enumerate(texts[name]):
                _box(name, place, text, partial(write, name, place), is_in_focus=place == focus)
        way_back(desk)
    gold = () if is_unanswerable else texts[GOLD]
    by_answer = [explain_answer(answer, gold, version_2=True) for answer in texts[ANSWER]]
    columns = board.columns_of(by_answer)
    with header:
        note("SQuAD 2.0's rules. A blank answer abstains; with no gold answer, that is right.")
    asked = [key for key in desk.chosen(board.OPEN) if key in ANSWER_METRICS]
    scored = board.Board(
        outputs=[answer.strip() or NO_ANSWER for answer in texts[ANSWER]],
        columns=columns,
        offered=ANSWER_METRICS,
        opened=board.two_open(asked, list(ANSWER_METRICS)),
        explain=by_answer[focus].get,
        focus=focus,
        focus_on=focus_on,
    )
    board.show(desk, scored, right)


def _padded(texts: Sequence[str], least: int) -> tuple[str, ...]:
    return (*texts[:MAX_TEXTS], *[""] * (least - len(texts)))


def _box(name: str, place: int, text: str, change: Change, *, is_in_focus: bool) -> None:
    label, is_answer = f"{name.capitalize()} {place + 1}", name == ANSWER
    key = f"text-row-{name}-{place}"
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=key):
        tag = marks.tag(label, place if is_answer else None)
        st.html(
            f'<b class="nl-in-focus">{tag}</b>' if is_answer and is_in_focus else tag, width=100
        )
        st.text_input(
            label,
            placeholder=NO_ANSWER,
            live=True,
            label_visibility="collapsed",
            **bound_box(f"metric-lab:{key}", text, change),
        )
