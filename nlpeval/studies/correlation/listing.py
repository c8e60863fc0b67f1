"""The rated outputs as a list of examples: their table, their cards and their orders."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from nlpeval.core.measure import Measure
from nlpeval.inputs.adapters.export import list_cell
from nlpeval.metrics.explaining import explain_segment
from nlpeval.reporting import tables
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import Card, Line, Output, reference_lines
from nlpeval.reporting.results.listing import ExampleList
from nlpeval.reporting.sections import Choice, RowOrder
from nlpeval.reporting.tabs.metrics import rank_shares
from nlpeval.studies.correlation.agreement import MetricRanking
from nlpeval.studies.correlation.rated import VERDICTS, RatedRows
from nlpeval.studies.result import StudyResult
from nlpeval.utils.arrays import Floats, none_if_nan
from nlpeval.utils.wording import figure

MOST_MISJUDGED = "most misjudged"  # The name of an order.
METRIC = "Metric"  # The label of a choice.


class RatedOutputList(ExampleList[StudyResult[RatedRows]]):
    """The outputs of a correlation study, with their ratings and each metric's scores."""

    @property
    def metric_choice(self) -> Choice:
        """The drop-down list of metrics. By default it has the one that agrees best."""
        view, titles = self.result.view, self.result.rows.titles
        best_first = {key: titles[key] for key in MetricRanking(self.result.kept_rows).scores}
        return Choice.of(view, METRIC, best_first, view.metric)

    @property
    def metric(self) -> str:
        """The key of the selected metric."""
        return self.metric_choice.chosen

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
        """Return the selected metric's key, or the first computed metric's if a column is chosen.

        A column of the user's own scores cannot be explained.
        """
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
        errors = abs(self.departures(self.metric))
        orders = {"worst": worst, "best": RowOrder("the best rated first", -worst.keys)}
        orders[MOST_MISJUDGED] = RowOrder(title, -errors, "most misjudged first")
        return orders | super().orders()

    def departures(self, metric: str) -> Floats:
        """Return how many percentiles higher a metric ranks each row than the ratings do.

        For right-or-wrong ratings, it is 100 if only the metric accepts the row, and -100 if only
        the ratings do. It is NaN for rows that are not selected.
        """
        rated, kept = self.result.rows, self.result.kept
        measure, gaps = rated.measures[metric], np.full(len(rated), np.nan)
        if rated.ratings.are_verdicts:
            gaps[kept] = (rated.as_rated(measure).each() - rated.as_rated(rated.human).each())[kept]
        else:
            ranks = rank_shares({"metric": measure.take(kept), "human": rated.human.take(kept)})
            gaps[kept] = ranks["metric"] - ranks["human"]
        return gaps

    def _card(self, row: int) -> Card:
        rated, ratings = self.result.rows, self.result.rows.ratings

        def shown_score(measure: Measure, verb: str = "") -> str:
            if (own := rated.as_rated(measure)) is not measure and own.title == measure.title:
                return verb + VERDICTS[not own.take(np.array([row])).value()]  # No threshold.
            return figure(none_if_nan(measure.take(np.array([row])).each()[0]), measure.digits)

        scores = (f"{each.title} {shown_score(each, 'says ')}" for each in rated.measures.values())
        text, references = ratings.candidates[row], ratings.references[row]
        rating = shown_score(rated.human) if ratings.are_verdicts else f"{ratings.human[row]:zg}"
        if references and not ratings.are_verdicts:
            text = marks.differences(text, references[0])
        output = Line(ratings.systems[row], text, aside=f"rated {rating}", shade=0)
        shown, folded = reference_lines(references)
        source = [Line("source", ratings.sources[row])] if ratings.sources else []
        return Card(lines=[*source, *shown, output, Line("", " · ".join(scores))], folded=folded)
