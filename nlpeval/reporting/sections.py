"""Sections: all that is shown of a result, in a form that every interface can draw."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import pandas as pd
import plotly.graph_objects as go

from nlpeval.core.notices import Remedy, SetOption
from nlpeval.core.view import Selection, View
from nlpeval.reporting.export.formats import captioned
from nlpeval.reporting.html.cards import Card
from nlpeval.utils.arrays import Floats

Subject = TypeVar("Subject", contravariant=True)


@dataclass(frozen=True)
class Link:
    """What a click selects."""

    selection: Selection
    label: str = ""  # Only a link that no chart draws needs one.
    # What it also brings into view.
    metric: str | None = None
    system: str | None = None
    baseline: str | None = None
    order: str | None = None  # Of the examples, by its name.
    choices: Mapping[str, str] = field(default_factory=dict)  # Added to the view's, by label.
    setting: SetOption | None = None  # What it sets in the request.


@dataclass(frozen=True)
class Choice:
    """A list to choose from on a page. Anywhere else, its default holds."""

    label: str
    options: Mapping[str, str]  # From a value to how it is shown.
    chosen: str

    @classmethod
    def of(
        cls,
        view: View,
        label: str,
        options: Mapping[str, str] | Sequence[str],
        default: str | None = None,
    ) -> "Choice":
        """What the view has chosen; failing that the default, or the first."""
        shown = options if isinstance(options, Mapping) else {value: value for value in options}
        wanted = (view.choices.get(label), default, *shown)
        return cls(label, shown, next(value for value in wanted if value and value in shown))


@dataclass(frozen=True)
class Order:
    """How examples are listed: by rising key, with NaN last."""

    title: str
    keys: Floats
    short_title: str = ""  # For a list to choose from, if not its title.


@dataclass(frozen=True, kw_only=True)
class Section:
    title: str  # Sections with the same title are the same section.
    answer: str = ""  # What it shows, in a sentence.
    note: str = ""  # How to read it.
    table: pd.DataFrame | None = None
    numbers: pd.DataFrame | None = None  # If the table has its figures in text: a cell for each.
    chart: Callable[[], go.Figure] | None = None  # Of the table's figures.
    caption: str = ""  # Above the chart, and only where that is drawn.
    cards: Sequence[Card] = ()  # Shown in place of the table, wherever HTML can be.
    # The rest acts only on a page.
    links: Sequence[Link] = ()  # One for each mark of the chart; without a chart, a list.
    choices: Sequence[Choice] = ()
    remedies: Sequence[Remedy] = ()
    order: Order | None = None

    def exported(self) -> pd.DataFrame:
        """The table for a download or the JSON, where a number must be a number."""
        table = self.table if self.numbers is None else self.numbers
        caption = f"{self.title}. {self.note}".strip()
        return captioned(pd.DataFrame() if table is None else table, caption)


@dataclass(frozen=True, kw_only=True)
class Tab(Generic[Subject]):
    """Sections on one question, made only when they are asked for."""

    name: str  # For `--show` and `show()`, so it stays the same in every release.
    title: str
    sections: Callable[[Subject], Sequence[Section]]
    applies: Callable[[Subject], bool] = lambda _: True  # Must be cheap.
    # Where nothing can be chosen: all that a page would offer in turn. By default, `sections`.
    in_full: Callable[[Subject], Sequence[Section]] | None = None
    part_of: str | None = None  # The tab under which a page offers it, if it has none of its own.
    short_title: str = ""  # Among the parts of a tab, if not its title.
    leads: bool = False  # Whether its answer heads a page, and its sections a report.
    reported: bool = True  # Whether a report has it even if it is not open.
