"""Sections and tabs: the content of a result, in a form that every interface can display."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import pandas as pd
import plotly.graph_objects as go

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.notices import Remedy, SetOption
from nlpeval.core.view import Selection, View
from nlpeval.reporting.html.cards import Card
from nlpeval.reporting.result_table import ResultTable
from nlpeval.utils.arrays import Floats

Subject = TypeVar("Subject", contravariant=True)
E = TypeVar("E", bound=Evaluation)


@dataclass(frozen=True)
class ViewLink:
    """The change that a click on a chart's mark, or on a button, makes to the view.

    Attributes:
        selection: The conditions that select examples.
        label: The button's text. A mark on a chart needs none.
        metric: The metric to switch to, if any.
        system: The system to switch to, if any.
        baseline: The baseline to switch to, if any.
        order: The name of the order in which to list the examples, if any.
        choices: The values to set in drop-down lists, by each list's label.
        setting: An option to change in the request, if any.
    """

    selection: Selection
    label: str = ""
    metric: str | None = None
    system: str | None = None
    baseline: str | None = None
    order: str | None = None
    choices: Mapping[str, str] = field(default_factory=dict)
    setting: SetOption | None = None


@dataclass(frozen=True)
class Choice:
    """A drop-down list on a page. The terminal and the report use its default value."""

    label: str
    options: Mapping[str, str]  # From each value to the text that is shown for it.
    chosen: str

    @classmethod
    def of(
        cls,
        view: View,
        label: str,
        options: Mapping[str, str] | Sequence[str],
        default: str | None = None,
    ) -> "Choice":
        """Return a drop-down list set to the user's choice, else `default`, else its first item."""
        shown = options if isinstance(options, Mapping) else {value: value for value in options}
        wanted = (view.choices.get(label), default, *shown)
        return cls(label, shown, next(value for value in wanted if value and value in shown))


@dataclass(frozen=True)
class RowOrder:
    """A way to sort the examples: by increasing key, with NaN last."""

    title: str
    keys: Floats
    short_title: str = ""  # Replaces the title in a drop-down list.


@dataclass(frozen=True, kw_only=True)
class Section:
    """One part of a result, usually a sentence, a table and a chart.

    Attributes:
        title: The heading. If several sections have the same title, only one is shown.
        answer: The main finding, in a sentence.
        note: How to read the table or the chart.
        table: The table as it is displayed.
        numbers: The table to export instead, if `table` has its numbers formatted as text.
        chart: A function that draws the chart.
        caption: Text above the chart. It is not shown where charts are not, as in the terminal.
        cards: Examples that replace the table wherever HTML can be shown.
        links: On a page, the effect of a click on each mark. Without a chart, they are buttons.
        choices: On a page, drop-down lists above the section.
        remedies: On a page, controls that change the request.
        order: On a page, how to sort the examples beside the section.
    """

    title: str
    answer: str = ""
    note: str = ""
    table: pd.DataFrame | None = None
    numbers: pd.DataFrame | ResultTable | None = None
    chart: Callable[[], go.Figure] | None = None
    caption: str = ""
    cards: Sequence[Card] = ()
    links: Sequence[ViewLink] = ()
    choices: Sequence[Choice] = ()
    remedies: Sequence[Remedy] = ()
    order: RowOrder | None = None

    def exported(self) -> ResultTable:
        """Return the table for a download or for the JSON, with numbers at full precision."""
        table = self.table if self.numbers is None else self.numbers
        if isinstance(table, ResultTable):
            return table
        caption = f"{self.title}. {self.note}".strip()
        return ResultTable(pd.DataFrame() if table is None else table, caption)


@dataclass(frozen=True, kw_only=True)
class Tab(Generic[Subject]):
    """The sections that answer one question. They are computed only when they are shown.

    Attributes:
        name: What users give to `--show` and `show()`. It must not change between releases.
        title: The tab's label on a page.
        sections: A function that computes the sections.
        applies: A quick function that returns whether this tab is relevant to the data.
        in_full: Replaces `sections` in the terminal and the report. As nothing can be chosen there,
            it returns the sections for every choice that a page offers.
        part_of: The name of the tab that this one appears under on a page, if any.
        short_title: The tab's label among the parts of a tab, if it differs from `title`.
        leads: Whether the tab's main finding is the page's headline, and its sections come first in
            a report.
        is_printed: A quick function that returns whether the terminal and notebooks show the tab
            even if the user did not ask for it.
        reported: Whether a report includes the tab even if the user did not ask for it.
    """

    name: str
    title: str
    sections: Callable[[Subject], Sequence[Section]]
    applies: Callable[[Subject], bool] = lambda _: True
    in_full: Callable[[Subject], Sequence[Section]] | None = None
    part_of: str | None = None
    short_title: str = ""
    leads: bool = False
    is_printed: Callable[[Subject], bool] = lambda _: False
    reported: bool = True


def without_repeats(sections: Iterable[Section]) -> list[Section]:
    """Remove duplicate sections, keeping the last one with each title."""
    return list({section.title: section for section in sections}.values())


def for_each_system(
    sections: Callable[[Focus[E]], Sequence[Section]],
) -> Callable[[Focus[E]], Sequence[Section]]:
    """Turn a function that describes the selected system into one that describes every system."""

    def of_all_systems(focus: Focus[E]) -> list[Section]:
        systems = focus.evaluation.systems
        return without_repeats(each for system in systems for each in sections(focus.on(system)))

    return of_all_systems
