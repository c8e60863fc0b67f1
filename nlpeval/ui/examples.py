"""The one list of examples that every bar, cell and finding opens."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from nlpeval.analysis.estimates import Method
from nlpeval.core.arrays import Ints
from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.measure import Measure
from nlpeval.core.wording import counted
from nlpeval.reporting import marks, tables
from nlpeval.reporting.export import cell_text
from nlpeval.ui import page
from nlpeval.ui.data import Given

SHOWN = 1000


@dataclass(frozen=True)
class View:
    """An evaluation, and what the visitor has chosen to look at."""

    evaluation: Evaluation
    given: Given
    metric: str
    system: System
    method: Method
    describe: Callable[["View", int], Iterable[tuple[str, str]]]  # An example, in full.

    @property
    def number(self) -> int:
        return self.evaluation.systems.index(self.system)

    @property
    def measure(self) -> Measure:
        return self.system.measures[self.metric]

    @property
    def baseline(self) -> System:
        return self.evaluation.systems[self.method.baseline]

    @property
    def challengers(self) -> list[int]:
        """The systems other than the baseline, the best first."""
        merits = [own.sign * (own.value() or 0) for own in self.evaluation.measures(self.metric)]
        others = (number for number in range(len(merits)) if number != self.method.baseline)
        return sorted(others, key=lambda number: -merits[number])

    @property
    def rival(self) -> int:
        """The system to set against the baseline: the one in focus, or else the best."""
        in_focus = self.system is not self.baseline
        return self.number if in_focus else next(iter(self.challengers), self.number)

    def key(self, *parts: object) -> str:
        return self.given.key(":".join(map(str, parts)))


def describe_plainly(view: View, row: int) -> list[tuple[str, str]]:
    texts = [
        (name, cell_text(tables.flat(cells[row]))) for name, cells in view.evaluation.texts.items()
    ]
    return texts + [
        (
            system.name,
            " · ".join(cell_text(tables.flat(cells[row])) for cells in system.outputs.values()),
        )
        for system in view.evaluation.systems
    ]


def listing(
    frame: pd.DataFrame,
    title: str,
    key: str,
    unit: str,
    whole: Callable[[], pd.DataFrame] | None = None,
    digits: int = 2,
    limit: int = SHOWN,
) -> int | None:
    """A searchable, downloadable list. Gives the index of the selected row, if there is one."""
    bar = st.container(horizontal=True, vertical_alignment="center")
    heading = bar.container()
    search = bar.text_input(
        "Search",
        key=f"{key}:search",
        placeholder="Search",
        label_visibility="collapsed",
        width=200,
        icon=":material/search:",
    )
    if search:
        found = frame.astype(str).apply(
            lambda cells: cells.str.contains(search, case=False, regex=False)
        )
        frame = frame[found.any(axis=1)]
    shown = f", the first {limit:,} shown" * (len(frame) > limit)
    heading.html(marks.heading(title, f"{counted(len(frame), unit)}{shown}"))
    if frame.empty:
        return None
    with bar:
        page.download(lambda: frame if whole is None else whole().loc[frame.index], key)
    return int(frame.index[page.selectable(frame.head(limit), f"{key}:{title}:{search}", digits)])


def examples(
    view: View,
    rows: Ints | None,
    title: str,
    key: str,
    system: str | None = None,
    ordered: bool = False,
) -> None:
    """These rows, the worst first unless they are `ordered` already; `None` stands for all."""
    evaluation = view.evaluation
    rows = np.arange(len(evaluation)) if rows is None else rows
    own = evaluation.system(system) if system else view.system
    if not ordered:
        rows = tables.worst_first(evaluation, rows, evaluation.systems.index(own), view.metric)
        title += f", worst for {own.name} first" if len(evaluation.systems) > 1 else ", worst first"
    frame = tables.examples_table(evaluation, view.metric, False, own).iloc[rows]
    whole = partial(tables.examples_table, evaluation, None, True)  # Built only for a download.
    row = listing(frame, title, view.key(key), evaluation.unit, whole, view.measure.digits)
    if row is not None:
        st.container(border=True).html(marks.rows(view.describe(view, row)))
