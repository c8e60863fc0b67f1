"""The metric lab's main view: a grid of outputs by metrics, and two metrics explained below it."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.metrics.common.explanation import Explanation
from nlpeval.reporting.html.explanation import explanation_html
from nlpeval.reporting.html.score_grid import score_grid
from nlpeval.reporting.tables import MetricColumn
from nlpeval.ui.prose import plain, showing_errors
from nlpeval.ui.scripts import run_script
from nlpeval.ui.state.lab import LabState
from nlpeval.ui.widgets.controls import button, dropdown, row

OPEN, PICK = "open", "pick"  # In the address: the two explained metrics, and the explained answer.
_SIDES = "On the left", "On the right"


@dataclass(frozen=True, kw_only=True)
class Board:
    """The scores that a mode of the lab shows.

    Attributes:
        outputs: The name of each row of the grid.
        columns: The outputs' scores, by metric key.
        offered: The title of each metric that can be explained, by key.
        opened: The keys of the two metrics that are explained.
        explain: Explains the selected output under a metric. Returns `None` if it cannot yet.
        focus_name: The name under which the lab stores which output is selected.
        digits: The number of decimals in the grid.
    """

    outputs: Sequence[str]
    columns: Mapping[str, MetricColumn]
    offered: Mapping[str, str]
    opened: Sequence[str]
    explain: Callable[[str], Explanation | None]
    focus_name: str
    digits: int = 2


def halves() -> Sequence[DeltaGenerator]:
    """Return the two columns at the top: one for the input, and one for the grid."""
    return st.container(key="board-top").columns(2, gap="medium")


def show_explained(
    lab: LabState,
    column: DeltaGenerator,
    outputs: Sequence[str],
    explanations: Sequence[Mapping[str, Explanation]],
    default: Iterable[str],
) -> None:
    """Show the grid of scores and two explanations, given every output's explanations."""
    in_focus, columns = explanations[lab.index(PICK, len(outputs))], {}
    for key, explanation in in_focus.items():
        scores = scores_or_nan(each[key].value for each in explanations)
        columns[key] = MetricColumn(explanation.title, scores, 1)
    board = Board(
        outputs=outputs,
        columns=columns,
        offered={key: each.title for key, each in in_focus.items()},
        opened=first_two([*(key for key in lab.get_all(OPEN) if key in in_focus), *default]),
        explain=in_focus.get,
        focus_name=PICK,
        digits=max(each.digits for each in in_focus.values()),
    )
    show(lab, board, column)


def show(lab: LabState, board: Board, column: DeltaGenerator) -> DeltaGenerator:
    """Show the grid in `column` and the explanations below. Return the row under the grid."""

    def open_metric(side: int, key: str) -> None:
        opened = list(board.opened)
        if key in opened:
            opened.reverse()
        else:
            opened[side : side + 1] = [key]
        lab.set_all(OPEN, opened)

    def pick(cell: str) -> None:
        """Select the clicked cell's output, and explain its metric in the right-hand panel."""
        index, _, key = cell.partition(" ")
        if index.isdecimal() and len(board.outputs) > 1:
            lab.set_index(board.focus_name, int(index))
        if key in board.columns and key not in board.opened:
            open_metric(1, key)

    focus = lab.index(board.focus_name, len(board.outputs))
    grid = score_grid(board.outputs, board.columns, focus, board.opened, board.digits)
    with column:
        run_script("picks", {"html": str(grid)}, key="board-grid", pick=pick)
        controls = row(key="board-sides")
    panels = st.container(key="board-panels").columns(len(_SIDES), gap="medium")
    for side, key in enumerate(board.opened):
        with controls:
            change, style = partial(open_metric, side), {"label_visibility": "collapsed"}
            dropdown(_SIDES[side], board.offered, key, change, key=f"board-{side}", **style)
        with panels[side], showing_errors(st.error):
            if explanation := board.explain(key):
                st.html(explanation_html(explanation))
    return controls


def scores_or_nan(scores: Iterable[float | None]) -> list[float]:
    """Return the scores with NaN for each undefined one, as the grid takes them."""
    return [math.nan if score is None else score for score in scores]


def first_two(keys: Iterable[str]) -> list[str]:
    """Return the first two distinct metric keys."""
    return list(dict.fromkeys(keys))[: len(_SIDES)]


def valid_metrics(keys: Sequence[str], check: Callable[[str], object]) -> list[str]:
    """Return the metrics from a link that pass `check`, and warn about the others."""
    valid = []
    for key in keys:
        with showing_errors(st.warning, "One of the link's metrics was left out."):
            check(key)
            valid.append(key)
    return valid


def example_buttons(lab: LabState, examples: Mapping[str, tuple[str, Sequence[int]]]) -> None:
    """Show a button that loads each example.

    `examples` maps a button's label to the name of a lab input and the values to put in it.
    """
    with row(gap="xsmall", key="board-examples"):
        for label, (name, numbers) in examples.items():
            button(label, lab.set, name, with_commas(numbers) or None, size="small")


def read_numbers(lab: LabState, name: str, *, most: int, lengths: Collection[int]) -> list[int]:
    """Read whole numbers separated by commas from the address. Bad ones give a warning."""
    parts = lab.get(name).split(",")
    are_valid = all(re.fullmatch("[0-9]{1,9}", part) and int(part) <= most for part in parts)
    if are_valid and len(parts) in lengths:
        return list(map(int, parts))
    if lab.get(name):
        st.warning(plain(f"The link's “{name}” could not be read, so an example is shown instead."))
    return []


def with_commas(numbers: Iterable[int]) -> str:
    """Join numbers with commas, for the page's URL."""
    return ",".join(map(str, numbers))
