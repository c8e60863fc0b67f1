"""Accuracy, F1 and MCC, on a confusion matrix that the visitor edits."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.metrics.classes.explanation import CLASS_METRICS, Confusion
from nlpeval.ui.labs.metrics import board
from nlpeval.ui.state.exercise import Desk
from nlpeval.ui.widgets.binding import bound_box
from nlpeval.ui.widgets.prose import note
from nlpeval.utils.wording import counted

_COUNTS = "counts"
_NAMES = ("positive", "negative", "neutral")
_CELLS = ("TP", "FN", "FP", "TN")
_MOST = 1_000_000
_OPENING = (0, 10, 0, 90)
_EXAMPLES = {
    "Always negative": _OPENING,
    "Also 90%, and useful": (8, 2, 8, 82),
    "A coin": (5, 5, 45, 45),
    "Three classes": (8, 1, 1, 4, 60, 6, 2, 10, 8),
}


def classes(desk: Desk, header: DeltaGenerator) -> None:
    counts = board.numbers(desk, _COUNTS, below=_MOST + 1, lengths=(4, 9)) or _OPENING
    names = _NAMES[: math.isqrt(len(counts))]
    with header:
        note("A classifier's confusion matrix. Change any count.")
    left, right = board.halves()
    with left:
        _matrix(desk, names, counts)
        examples = {label: {_COUNTS: [board.spelled(each)]} for label, each in _EXAMPLES.items()}
        board.examples(desk, examples)
    if not any(counts):
        right.info("The matrix is empty. Enter a count, or choose an example.")
        return
    confusion = Confusion(names, np.reshape(counts, (len(names), -1)))
    explanations = {key: explain(confusion) for key, explain in CLASS_METRICS.items()}
    asked = [key for key in desk.chosen(board.OPEN) if key in explanations]
    opened = board.two_open(asked, ["accuracy", "mcc"])
    scored = board.Board.of_one(counted(confusion.size, "example"), explanations, opened)
    board.show(desk, scored, right)


def _matrix(desk: Desk, names: Sequence[str], counts: Sequence[int]) -> None:
    def write(cell: int, count: int | None) -> None:
        desk.choose(_COUNTS, board.spelled([*counts[:cell], count or 0, *counts[cell + 1 :]]))

    for row, gold in enumerate(names):
        with st.container(horizontal=True, wrap=False, key=f"matrix-row-{row}"):
            for column, predicted in enumerate(names):
                cell = row * len(names) + column
                short = f"**{_CELLS[cell]}**: " if len(counts) == len(_CELLS) else ""
                label = f"{gold}, and called so" if row == column else f"{gold}, called {predicted}"
                key = f"matrix-{'right' if row == column else 'wrong'}-{len(names)}-{cell}"
                box = bound_box(key, counts[cell], partial(write, cell))
                st.number_input(short + label, min_value=0, max_value=_MOST, step=1, **box)
