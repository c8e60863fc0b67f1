"""The result of setting metrics against human scores."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nlpeval.core.evaluation import Examples
from nlpeval.core.measure import Measure
from nlpeval.core.notices import Notice, warnings_first
from nlpeval.core.score import Record, Score
from nlpeval.core.wording import against_chance, figure
from nlpeval.reporting import tables
from nlpeval.reporting.bars import Bar, bars
from nlpeval.reporting.cards import Card, Line
from nlpeval.reporting.export import cell_text
from nlpeval.reporting.plots import pair_matrix
from nlpeval.reporting.result import Result
from nlpeval.reporting.sections import Choice, Order, Section, Tab
from nlpeval.reporting.tabs.metrics import MetricColumn, metric_against_metric, system_ranking
from nlpeval.studies.correlation.agreement import STATISTICS, RatedRows
from nlpeval.studies.correlation.directions import direction_warnings

_DIGITS = 4
_WEAK_TAU = 0.2  # Without ties, it orders three pairs in five as people do.


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Correlations(Result["Correlations"]):
    """How well each metric tracks people, by segment and by system."""

    rated: RatedRows
    measures: dict[str, Measure]
    asked: Sequence[str]  # The metrics, as the request has them.
    seed: int

    @property
    def summary(self) -> str:
        best, *others = scores = self._scores()
        if (tau := scores[best]["kendall"]).value is None:
            return f"Kendall's tau-b is undefined: {tau.reason}."
        value = figure(tau.value, _DIGITS)
        if tau.value <= 0:
            return (
                f"No metric tracks the ratings: the highest tau-b is {value}. Are they lower for "
                "better?"
            )
        strength = (
            f"a tau-b of {value}, which is weak" if tau.value < _WEAK_TAU else f"a tau-b of {value}"
        )
        if not others:
            return f"{self.measures[best].title} tracks the ratings, with {strength}."
        start = f"{self.measures[best].title} tracks the ratings best, with {strength}."
        leads, second = self._leads(), others[0]
        lead = leads.get((best, second)) or leads.get((second, best))
        if lead is None or lead.value is None or lead.p is None:
            return start
        return (
            f"{start} It leads {self.measures[second].title} by "
            f"{figure(abs(lead.value), _DIGITS)}, {against_chance(lead.p, lead.p_is_bound)}."
        )

    @property
    def notices(self) -> list[Notice]:
        rated = self.rated

        def tau(measure: Measure) -> Score:
            return rated.with_people(measure, self.seed).scores["kendall"]

        columns = rated.column_measures
        of_directions = direction_warnings(
            self.asked,
            human_column=rated.ratings.human_column,
            of_metrics=[
                tau(each) for each in self.measures.values() if each not in columns.values()
            ],
            of_columns={name: tau(measure) for name, measure in columns.items()},
        )
        return warnings_first([*of_directions, *rated.notices(self.measures)])

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"metric": key, "statistic": statistic, **tables.figures(score)}
            for key, scores in self._scores().items()
            for statistic, score in scores.items()
        )

    def leaderboard(self) -> pd.DataFrame:
        """A row for each metric, with every statistic and its interval as text."""
        return pd.DataFrame(
            {"metric": self.measures[key].title}
            | {
                STATISTICS[name]: tables.with_interval(score, _DIGITS)
                for name, score in scores.items()
            }
            for key, scores in self._scores().items()
        )

    def _examples(self) -> pd.DataFrame:
        ratings = self.rated.ratings
        return tables.frame(
            [
                ("system", ratings.systems),
                ("segment", ratings.segments),
                ("reference", [tables.flat(references) for references in ratings.references]),
                ("candidate", ratings.candidates),
                ("rating", ratings.human),
                *((key, measure.each()) for key, measure in self.measures.items()),
            ]
        )

    def chart(self, statistic: str = "kendall") -> go.Figure:
        """Draw each metric's agreement with the ratings.

        Args:
            statistic: `"kendall"`, `"pearson"`, `"spearman"`, `"system_pearson"` or
                `"pairwise_accuracy"`.

        Returns:
            A Plotly figure.
        """
        items = [
            Bar(self.measures[key].title, "", scores[statistic])
            for key, scores in self._scores().items()
        ]
        return bars(items, f"{STATISTICS[statistic]} with the ratings", digits=_DIGITS)

    @property
    def rows(self) -> Examples:
        return self.rated.examples

    def cards(self, rows: Sequence[int]) -> list[Card]:
        ratings, cards = self.rated.ratings, []
        for row in rows:
            scores = (
                f"{measure.title} {cell_text(float(measure.take(np.array([row])).each()[0]))}"
                for measure in self.measures.values()
            )
            rating = f"rated {cell_text(ratings.human[row])}"
            lines = [
                *(Line("reference", text) for text in ratings.references[row]),
                Line(ratings.systems[row], ratings.candidates[row], aside=rating, shade=0),
                Line("scores", " · ".join(scores)),
            ]
            cards.append(Card(lines=lines))
        return cards

    def order(self) -> Order:
        return Order("the worst rated first", self.rated.people.sign * self.rated.people.each())

    @property
    def _subject(self) -> Self:
        return self

    @property
    def _tabs(self) -> Sequence[Tab["Correlations"]]:
        return (
            Tab(name="ratings", title="Against the ratings", sections=Correlations._opening),
            Tab(
                name="metrics",
                title="Metric against metric",
                sections=Correlations._against_each_other,
                applies=lambda result: len(result.measures) > 1,
            ),
            Tab(name="systems", title="Systems", sections=Correlations._systems),
        )

    def _scores(self) -> dict[str, dict[str, Score]]:
        """By metric, the best by Kendall's tau first."""
        scores = {
            key: self.rated.with_people(measure, self.seed).scores
            for key, measure in self.measures.items()
        }

        def best_first(key: str) -> float:
            tau = scores[key]["kendall"].value
            return np.inf if tau is None else -tau

        return {key: scores[key] for key in sorted(scores, key=best_first)}

    def _leads(self) -> dict[tuple[str, str], Score]:
        return self.rated.leads(self.measures, self.seed)

    def _lead_records(self) -> list[Record]:
        return [
            {"metric": second, "against": first, **tables.figures(gap), "p": gap.p}
            for (first, second), gap in self._leads().items()
        ]

    def _figures(self) -> Record:
        scores = self._scores()
        metrics = {
            key: {name: score.to_dict() for name, score in scores[key].items()}
            | {"signature": measure.signature}
            for key, measure in self.measures.items()
        }
        return {
            "task": "correlation",
            "examples": len(self.rows),
            "metrics": metrics,
            "leads": self._lead_records(),
        }

    def _opening(self) -> list[Section]:
        statistic = Choice.of(self.view, "Statistic", STATISTICS)
        agreement = Section(
            title="Agreement with the ratings",
            note=(
                f"{len(self.rated.systems)} systems on {self.rated.segments:,} segments; 95% "
                "intervals resample the segments. Tau-b, Pearson and Spearman are by segment; the "
                "other two use each system's corpus score."
            ),
            table=self.leaderboard(),
            numbers=self.table(),
            chart=partial(self.chart, statistic.chosen),
            choices=[statistic],
        )
        if not (leads := self._leads()):
            return [agreement]
        titles = {key: measure.title for key, measure in self.measures.items()}
        by_title = {(titles[first], titles[second]): gap for (first, second), gap in leads.items()}
        tested = Section(
            title="Leads in tau-b",
            note="The chart has the row less the column. p is corrected for the number of pairs.",
            table=pd.DataFrame(self._lead_records()),
            chart=partial(pair_matrix, by_title, digits=3),
        )
        return [agreement, tested]

    def _closing(self) -> list[Section]:
        return [Section(title="Signatures", table=tables.signatures_table(self.measures.values()))]

    def _against_each_other(self) -> list[Section]:
        rows, texts = self.meeting(self.view.obeyed), self.rated.ratings.candidates
        return metric_against_metric(self.view, self.measures, rows=rows, texts=texts)

    def _systems(self) -> list[Section]:
        columns = [
            MetricColumn(measure.title, self.rated.system_scores(measure), measure.sign)
            for measure in (self.rated.people, *self.measures.values())
        ]
        return [system_ranking(self.rated.systems, columns)]
