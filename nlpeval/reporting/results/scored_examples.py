"""The list of examples for a result that scores systems."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from nlpeval.analysis.focus import BETTER, WORSE, Focus, changed
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.view import Relation
from nlpeval.reporting.examples import all_examples, brief_examples, carded_systems
from nlpeval.reporting.headline import selection_summary
from nlpeval.reporting.html.cards import Card, Output
from nlpeval.reporting.results.listing import ExampleList
from nlpeval.reporting.results.row_explained import explain_row
from nlpeval.reporting.results.rows import SelectableRows
from nlpeval.reporting.sections import RowOrder, ViewLink
from nlpeval.reporting.tabs.systems import most_changed_first
from nlpeval.utils.arrays import Ints
from nlpeval.utils.wording import without_middle


@dataclass(frozen=True)
class ScoredExamples(ExampleList[SelectableRows]):
    """An evaluation's examples, sorted and explained by the selected metric and system."""

    evaluation: Evaluation  # All the examples, without tags. `focus` has the selected ones.
    focus: Focus[Evaluation]
    task_cards: Callable[[Focus[Evaluation], Sequence[int]], list[Card]]

    def full_table(self) -> pd.DataFrame:
        return all_examples(self.evaluation)

    def brief_table(self) -> pd.DataFrame:
        return brief_examples(self.focus)

    def cards(self, rows: Sequence[int]) -> list[Card]:
        return self.task_cards(self.focus, rows)

    def order(self) -> RowOrder:
        focus = self.focus
        whose = f" for {focus.system.name}" if focus.has_several_systems else ""
        return RowOrder(f"worst{whose} first", focus.row_merits(focus.system), "worst first")

    def orders(self) -> dict[str, RowOrder]:
        worst = self.order()
        orders = {"worst": worst, "best": RowOrder("best first", -worst.keys)}
        if self.focus.has_several_systems:
            orders["most changed"] = most_changed_first(self.focus)
        if (confidence := self.focus.system.confidence) is not None:
            orders["most confident"] = RowOrder("most confident first", -confidence)
        return orders | super().orders()

    def selected(self) -> Ints:
        return self.focus.selected()

    def explained_metrics(self) -> dict[str, str]:
        return {key: self.focus.system.measures[key].title for key in self.evaluation.metrics}

    def explained_metric(self) -> str:
        return self.focus.metric

    def outputs(self, row: int) -> Sequence[Output]:
        focus, [card] = self.focus, self.cards([row])
        return [
            Output(each.name, focus.shade(each), partial(explain_row, focus, each, row, card))
            for each in carded_systems(focus)
        ]

    def changes(self) -> Sequence[ViewLink]:
        focus, rival = self.focus, self.focus.rival
        if not focus.has_several_systems:
            return ()
        others = (test for test in focus.view.selection if test.relation is not Relation.CHANGED)
        rows = focus.meeting(tuple(others))
        words = ("fixed", "broken") if focus.rows_are_right_or_wrong else (BETTER, WORSE)
        whose = f"{without_middle(rival.name, 24)}: "
        won, lost = (np.isin(focus.changed_rows(way, rival), rows).sum() for way in (BETTER, WORSE))
        return [
            ViewLink((changed(BETTER, rival.name),), f"{whose}{won:,} {words[0]}"),
            ViewLink((changed(WORSE, rival.name),), f"{lost:,} {words[1]}"),
        ]

    def describes(self, feature: str) -> str | None:
        return self.focus.system.name if self.evaluation.is_about_output(feature) else None

    def selection_summary(self) -> str:
        return "" if self.focus.selected_error() else selection_summary(self.focus)

    def tagging_population(self) -> tuple[Ints, str]:
        focus = self.focus
        whose = f" of {focus.system.name}" if focus.has_several_systems else ""
        return focus.errors(focus.system), f"errors{whose}"
