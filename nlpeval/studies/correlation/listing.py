"""The rated outputs as a list of examples: their table, their cards and their orders."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from nlpeval.inputs.adapters.export import list_cell
from nlpeval.metrics.explaining import explain_segment
from nlpeval.reporting import tables
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import Card, Line, Output, reference_lines
from nlpeval.reporting.results.listing import ExampleList
from nlpeval.reporting.sections import RowOrder
from nlpeval.reporting.tabs.metrics import rank_shares
from nlpeval.studies.correlation.agreement import scores_by_metric
from nlpeval.studies.correlation.rated import RatedRows
from nlpeval.studies.result import StudyResult
from nlpeval.utils.arrays import Floats, none_if_nan
from nlpeval.utils.wording import figure

MOST_MISJUDGED = "most misjudged"  # The name of an order.


class RatedOutputList(ExampleList[StudyResult[RatedRows]]):
    """The outputs of a correlation study, with their ratings and each metric's scores."""

    @property
    def metric(self) -> str:
        """The key of the selected metric, or else of the one that agrees best with the ratings."""
        keys = list(scores_by_metric(self.result.kept_rows))
        return self.result.view.metric if self.result.view.metric in keys else keys[0]

    def full_table(self) -> pd.DataFrame:
        """Return a row for each rated output. `read_ratings` can read it back."""
        ratings, measures = self.result.rows.ratings, self.result.rows.measures
        columns: list[tables.Column] = [
            ("system", ratings.systems),
            ("segment", ratings.segments),
            ("reference", list(map(list_cell, ratings.references))),
            ("candidate", ratings.candidates),
            ("rating", ratings.human),
        ]
        return tables.frame([*columns, *((key, each.each()) for key, each in measures.items())])

    def cards(self, rows: Sequence[int]) -> list[Card]:
        """Return a card for each output, with the words that its first reference lacks marked."""
        return list(map(self._card, rows))

    def explained_metrics(self) -> dict[str, str]:
        """Return the titles of the computed metrics, by key. A user's column has no explanation."""
        return {key: spec.title for key, spec in self.result.rows.specs.items()}

    def explained_metric(self) -> str:
        """Return the key of `metric` if it can be explained, or else of the first that can."""
        specs = self.result.rows.specs
        return self.metric if self.metric in specs else next(iter(specs))

    def outputs(self, row: int) -> Sequence[Output]:
        """Return the row's only output, to be explained."""
        rated, key = self.result.rows, self.explained_metric()
        explain = partial(explain_segment, rated.specs[key], rated.corpus, 0, row)
        return [Output(rated.ratings.systems[row], 0, explain)]

    def order(self) -> RowOrder:
        """Return the default order: the worst rated output first."""
        human = self.result.rows.human
        return RowOrder("the worst rated first", human.sign * human.each())

    def orders(self) -> dict[str, RowOrder]:
        """Return the orders by rating, and by the metric's disagreement with the ratings."""
        worst, name = self.order(), self.result.rows.measures[self.metric].title
        title = f"where {name} disagrees most with the ratings first"
        orders = {"worst": worst, "best": RowOrder("the best rated first", -worst.keys)}
        orders[MOST_MISJUDGED] = RowOrder(title, -self.errors(self.metric), "most misjudged first")
        return orders | super().orders()

    def errors(self, metric: str) -> Floats:
        """Return how many percentiles apart a metric and the ratings rank each kept row."""
        rated, kept = self.result.rows, self.result.kept
        both = {"metric": rated.measures[metric].take(kept), "human": rated.human.take(kept)}
        ranks, errors = rank_shares(both), np.full(len(rated), np.nan)
        errors[kept] = (ranks["metric"] - ranks["human"]).abs()
        return errors

    def _card(self, row: int) -> Card:
        ratings = self.result.rows.ratings
        on_row = (each.take(np.array([row])) for each in self.result.rows.measures.values())
        scores = (f"{one.title} {figure(none_if_nan(one.each()[0]), one.digits)}" for one in on_row)
        text = marks.differences(ratings.candidates[row], ratings.references[row][0])
        output = Line(ratings.systems[row], text, aside=f"rated {ratings.human[row]:zg}", shade=0)
        shown, folded = reference_lines(ratings.references[row])
        return Card(lines=[*shown, output, Line("", " · ".join(scores))], folded=folded)
