"""The metric lab's classes mode: accuracy, F1 and MCC on a confusion matrix that the user edits."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.metrics.classes.explanation import CLASS_METRICS, Confusion
from nlpeval.ui.labs.metrics import board
from nlpeval.ui.prose import note
from nlpeval.ui.state.lab import LabState
from nlpeval.ui.widgets.controls import entry
from nlpeval.utils.wording import counted

_COUNTS = "counts"
_CLASSES = ("positive", "negative", "neutral")
_CELLS = ("TP", "FN", "FP", "TN")
_MAX_COUNT = 1_000_000
_ALWAYS_NEGATIVE = (0, 10, 0, 90)
_EXAMPLES = {
    "Always negative": (_COUNTS, _ALWAYS_NEGATIVE),
    "Also 90% accurate, but useful": (_COUNTS, (8, 2, 8, 82)),
    "Coin flip": (_COUNTS, (5, 5, 45, 45)),
    "Three classes": (_COUNTS, (8, 1, 1, 4, 60, 6, 2, 10, 8)),
}


def classes(lab: LabState, header: DeltaGenerator) -> None:
    """Draw the classes mode."""
    counts = board.read_numbers(lab, _COUNTS, most=_MAX_COUNT, lengths=(4, 9)) or _ALWAYS_NEGATIVE
    names = _CLASSES[: math.isqrt(len(counts))]
    with header:
        note("A classifier's confusion matrix, with a row for each true class. Change any count.")
    left, right = board.halves()
    with left:
        _matrix(lab, names, counts)
        board.example_buttons(lab, _EXAMPLES)
    if not any(counts):
        right.info("The matrix is empty. Enter a count, or choose an example.")
        return
    confusion = Confusion(names, np.reshape(counts, (len(names), -1)))
    explanations = {key: explain(confusion) for key, explain in CLASS_METRICS.items()}
    name = counted(confusion.size, "example")
    board.show_explained(lab, right, [name], [explanations], ["accuracy", "mcc"])


def _matrix(lab: LabState, names: Sequence[str], counts: Sequence[int]) -> None:
    def write(cell: int, count: int | None) -> None:
        lab.set(_COUNTS, board.with_commas([*counts[:cell], count or 0, *counts[cell + 1 :]]))

    box = partial(st.number_input, min_value=0, max_value=_MAX_COUNT, step=1)
    for row, gold in enumerate(names):
        with st.container(horizontal=True, wrap=False, key=f"matrix-row-{row}"):
            for column, predicted in enumerate(names):
                cell = row * len(names) + column
                short = f"**{_CELLS[cell]}**: " if len(counts) == len(_CELLS) else ""
                label = f"{short}{gold}, predicted {predicted}"
                key = f"matrix-{'right' if row == column else 'wrong'}-{len(names)}-{cell}"
                entry(box, label, counts[cell], partial(write, cell), key=key)
