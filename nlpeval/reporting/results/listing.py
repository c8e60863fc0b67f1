"""A result's examples as a list that can be sorted, shown as cards and explained."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from nlpeval.core.view import selection_text
from nlpeval.reporting.html.cards import Card, Output
from nlpeval.reporting.results.annotated import with_annotations
from nlpeval.reporting.results.rows import SelectableRows
from nlpeval.reporting.sections import RowOrder, Section, ViewLink
from nlpeval.reporting.tabs.tags import random_order
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import plural

R = TypeVar("R", bound=SelectableRows, covariant=True)
_REPORTED_EXAMPLES = 30


@dataclass(frozen=True)
class ExampleList(ABC, Generic[R]):
    """The list of examples beside a page's chart, and at the end of a report.

    Each kind of result has a subclass.
    """

    result: R

    @abstractmethod
    def full_table(self) -> pd.DataFrame:
        """Return a row for every example, whether it is selected or not."""

    @abstractmethod
    def cards(self, rows: Sequence[int]) -> list[Card]:
        """Return a card for each of these examples."""

    @abstractmethod
    def order(self) -> RowOrder:
        """Return the default order of the examples."""

    def orders(self) -> dict[str, RowOrder]:
        """Return every order that the user can choose, by the name that a view stores."""
        size = len(self.result.rows)
        as_given = RowOrder("as given", np.arange(size, dtype=float))
        return {"random": random_order(size), "as given": as_given}

    def selected(self) -> Ints:
        """Return the indices of the examples that meet the view's conditions and are scored."""
        return self.result.meeting(self.result.view.selection)

    def listed(self, order: RowOrder) -> Ints:
        """Return the indices of the selected examples, in this order."""
        rows = self.selected()
        return rows[np.argsort(order.keys[rows], kind="stable")]

    def table(self, rows: Ints) -> pd.DataFrame:
        """Return a row for each of these examples, with its tags and notes."""
        return with_annotations(self.result, self.full_table(), rows)

    def explained_metrics(self) -> dict[str, str]:
        """Return the titles of the metrics that can explain one example's score, by key."""
        return {}

    def explained_metric(self) -> str:
        """Return the key of the metric to explain: the view's if possible, or else the first."""
        keys, chosen = list(self.explained_metrics()), self.result.view.metric
        return chosen if chosen in keys else keys[0]

    def outputs(self, row: int) -> Sequence[Output]:
        """Return the outputs on an example's card, each with a function to explain its score."""
        return ()

    def changes(self) -> Sequence[ViewLink]:
        """Return links to the selected examples on which a system beats or trails the baseline."""
        return ()

    def describes(self, feature: str) -> str | None:
        """Return the system whose outputs a feature describes, or `None` if it describes inputs."""
        return None

    def selection_summary(self) -> str:
        """Return a line about the selected examples as a group, such as their score."""
        return ""

    def tagging_population(self) -> tuple[Ints, str]:
        """Return the examples to sample for tagging, and what to call them, such as “errors”."""
        return np.arange(len(self.result.rows)), plural(self.result.rows.unit)

    def brief_table(self) -> pd.DataFrame:
        """Return `full_table` with only the columns that a report has room for."""
        return self.full_table()

    def report_sections(self) -> list[Section]:
        """Return a report's tables of the first examples and of those with tags or notes."""
        result, order, table = self.result, self.order(), self.brief_table()
        rows, where = self.listed(order), selection_text(result.view.selection)
        first = Section(
            title=f"Examples, {order.title}",
            note=(
                f"The start of a list of {len(rows):,} examples"
                f"{f' where {where}' if where else ''}."
            ),
            table=with_annotations(result, table, rows[:_REPORTED_EXAMPLES]),
        )
        if not result.annotations:
            return [first]
        annotated = [row for row in np.sort(rows) if result.rows.keys[row] in result.annotations]
        table = with_annotations(result, table, np.array(annotated, int))
        second = Section(title="Examples with tags or notes", table=table)
        return [first, second] if annotated else [first]
