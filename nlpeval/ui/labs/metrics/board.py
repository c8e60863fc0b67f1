"""Outputs × metrics at a glance, and two of the metrics worked out side by side."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nlpeval.core.explanation import Explanation
from nlpeval.core.notices import InputError
from nlpeval.reporting.html.explanation import explanation_html
from nlpeval.reporting.html.score_grid import score_grid
from nlpeval.reporting.tables import MetricColumn
from nlpeval.ui.state.exercise import Desk
from nlpeval.ui.widgets.binding import bound_list
from nlpeval.ui.widgets.picks import pickable
from nlpeval.ui.widgets.prose import lead, plain
from nlpeval.utils.wording import counted

OPEN = "open"
_SIDES = "On the left", "On the right"


@dataclass(frozen=True, kw_only=True)
class Board:
    """What a mode of the lab has scored."""

    outputs: Sequence[str]
    columns: Mapping[str, MetricColumn]  # By the metrics' keys.
    offered: Mapping[str, str]  # The titles of all that can be opened.
    opened: Sequence[str]
    explain: Callable[[str], Explanation | None]  # The output in focus, if it may be scored.
    focus: int = 0
    focus_on: Callable[[int], None] = lambda _: None
    digits: int = 2

    @classmethod
    def of_one(
        cls, name: str, explanations: Mapping[str, Explanation], opened: Sequence[str]
    ) -> "Board":
        return cls(
            outputs=[name],
            columns=columns_of([explanations]),
            offered={key: each.title for key, each in explanations.items()},
            opened=opened,
            explain=explanations.get,
            digits=max(each.digits for each in explanations.values()),
        )


def columns_of(by_output: Sequence[Mapping[str, Explanation]]) -> dict[str, MetricColumn]:
    def scores(key: str) -> list[float]:
        return [math.nan if (value := each[key].value) is None else value for each in by_output]

    return {key: MetricColumn(each.title, scores(key), 1) for key, each in by_output[0].items()}


def two_open(asked: Sequence[str], otherwise: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*asked, *otherwise]))[: len(_SIDES)]


def checked(values: Sequence[str], check: Callable[[str], object]) -> list[str]:
    """The metrics of a link, less any that `check` refuses."""
    kept = []
    for value in values:
        try:
            check(value)
            kept.append(value)
        except InputError as error:
            st.warning(plain(f"A metric of the link was left out. {error.message}"))
    return kept


def halves() -> Sequence[DeltaGenerator]:
    """For the input, and for its scores."""
    return st.container(key="board-top").columns(2, gap="medium")


def show(
    desk: Desk, board: Board, place: DeltaGenerator, settings: Callable[[], None] | None = None
) -> None:
    with place:
        grid = score_grid(board.outputs, board.columns, board.focus, board.opened, board.digits)
        pickable(grid, partial(_pick, desk, board), key="board-grid")
        with st.container(horizontal=True, vertical_alignment="center", key="board-sides"):
            for side, key in enumerate(board.opened):
                chosen = bound_list(
                    f"board:{side}", list(board.offered), key, partial(_open, desk, board, side)
                )
                st.selectbox(
                    _SIDES[side],
                    format_func=lambda key: board.offered.get(key, key),
                    label_visibility="collapsed",
                    **chosen,
                )
            if settings:
                settings()
    panels = st.container(key="board-panels").columns(len(_SIDES), gap="medium")
    for panel, key in zip(panels, board.opened, strict=False):
        with panel:
            _panel(board, key)


def _panel(board: Board, key: str) -> None:
    try:
        explanation = board.explain(key)
    except InputError as error:
        st.error(plain(error.message))
        return
    if explanation:
        st.html(explanation_html(explanation))


def _pick(desk: Desk, board: Board, picked: str) -> None:
    """The left metric stays, for the others to be set against."""
    row, _, key = picked.partition(" ")
    if row.isdecimal():
        board.focus_on(int(row))
    if key in board.columns and key not in board.opened:
        _open(desk, board, len(_SIDES) - 1, key)


def _open(desk: Desk, board: Board, side: int, key: str) -> None:
    opened = list(board.opened)
    if key in opened:
        opened.reverse()
    else:
        opened[side : side + 1] = [key]
    desk.choose(OPEN, *opened)


def verdict(columns: Mapping[str, MetricColumn]) -> None:
    """Which candidate wins. A metric with a tie for first place has no vote."""
    ranks = [column.ranks() for column in columns.values()]
    votes = Counter(int(each.argmin()) for each in ranks if (each == 1).sum() == 1)
    if not votes:
        lead("No metric puts one candidate ahead of the others.")
        return
    [(place, count)] = votes.most_common(1)
    verb = "puts" if count == 1 else "put"
    answer = f"{count} of {counted(len(columns), 'metric')} {verb} candidate {place + 1} first."
    if tied := sum(int((each == 1).sum() > 1) for each in ranks):
        answer += f" {tied} {'has' if tied == 1 else 'have'} a tie for first place."
    lead(answer)


def examples(desk: Desk, choices: Mapping[str, Mapping[str, Sequence[str]]]) -> None:
    """A button for each example, which sets its part of the address."""

    def choose(query: Mapping[str, Sequence[str]]) -> None:
        for name, values in query.items():
            desk.choose(name, *values)

    with st.container(horizontal=True, gap="xsmall", key="board-examples"):
        for label, query in choices.items():
            st.button(label, size="small", on_click=partial(choose, query))


def numbers(desk: Desk, name: str, *, below: int, lengths: Collection[int]) -> Sequence[int]:
    """Whole numbers from the address, where they are separated by commas; none if it has none."""
    if not (text := "".join(desk.chosen(name)[:1])):
        return ()
    parts = text.split(",")
    if len(parts) in lengths and all(
        re.fullmatch("[0-9]{1,9}", part) and int(part) < below for part in parts
    ):
        return list(map(int, parts))
    st.warning(plain(f"The link's {name} could not be read, and an example is shown instead."))
    return ()


def spelled(values: Sequence[int]) -> str:
    return ",".join(map(str, values))
