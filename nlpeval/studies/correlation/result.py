"""The result of setting metrics against human scores."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nlpeval.core.evaluation import Examples
from nlpeval.core.measure import Measure
from nlpeval.core.notices import Notice, merge_notices
from nlpeval.core.score import Record, Score
from nlpeval.core.view import Condition, Relation
from nlpeval.inputs.adapters.export import list_cell
from nlpeval.metrics.explaining import explain_segment
from nlpeval.metrics.registry import METRICS, Spec, metric_name
from nlpeval.reporting import tables
from nlpeval.reporting.charts.bars import Bar, bars
from nlpeval.reporting.charts.plots import pair_matrix
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import Card, Line, Output, reference_lines
from nlpeval.reporting.results.layout import Layout
from nlpeval.reporting.results.listing import ExampleList
from nlpeval.reporting.sections import Choice, RowOrder, Section, Tab, ViewLink
from nlpeval.reporting.tables import MetricColumn
from nlpeval.reporting.tabs.metrics import metric_against_metric, rank_shares, system_ranking
from nlpeval.studies.correlation.agreement import STATISTICS, Agreements
from nlpeval.studies.correlation.directions import direction_warnings
from nlpeval.studies.correlation.rated import SYSTEM, RatedRows
from nlpeval.studies.result import StudyResult
from nlpeval.utils.arrays import Floats, none_if_nan
from nlpeval.utils.wording import figure, significance

_DIGITS = 4
_AGAINST = "Against"  # The label of a choice.
_RATINGS = "the ratings"  # In the place of a metric's key.
_WEAK_TAU = 0.2  # Without ties, it orders three pairs in five as people do.


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Correlations(StudyResult["Correlations"]):
    """How well each metric tracks people, by segment and by system."""

    rated: RatedRows
    specs: Sequence[Spec]
    measures: dict[str, Measure]  # Those of the specs, and the table's own columns.
    asked: Sequence[str]  # The metrics, as the request has them.
    seed: int

    @property
    def _fewest_rows(self) -> int:
        return 3  # Any two rows agree or disagree wholly.

    @property
    def _agreements(self) -> Agreements:
        return self.rated.agreements(self.kept)

    def _headline(self) -> str:
        best = next(iter(self._scores()))
        metric = METRICS.get(metric_name(best))
        if metric is None or not metric.developed_on:
            return self._verdict()
        return f"{self._verdict()} “{metric.title}” was developed on {metric.developed_on}."

    def _verdict(self) -> str:
        ratings = (
            "the model-labelled ratings" if self.rated.ratings.are_model_labelled else _RATINGS
        )
        best, *others = scores = self._scores()
        if (tau := scores[best]["kendall"]).value is None:
            return f"Kendall's tau-b is undefined: {tau.reason}."
        value = figure(tau.value, _DIGITS)
        if tau.value <= 0:
            return (
                f"No metric tracks {ratings}: the highest tau-b is {value}. Are they lower for "
                "better?"
            )
        strength = (
            f"a tau-b of {value}, which is weak" if tau.value < _WEAK_TAU else f"a tau-b of {value}"
        )
        if not others:
            return f"{self.measures[best].title} tracks {ratings}, with {strength}."
        start = f"{self.measures[best].title} tracks {ratings} best, with {strength}."
        leads, second = self._leads(), others[0]
        lead = leads.get((best, second)) or leads.get((second, best))
        if lead is None or lead.value is None or lead.p is None:
            return start
        return (
            f"{start} It leads {self.measures[second].title} by "
            f"{figure(abs(lead.value), _DIGITS)}, {significance(lead.p, lead.p_is_bound)}."
        )

    @property
    def notices(self) -> list[Notice]:
        rated = self.rated
        on_all_rows = rated.agreements(np.arange(len(self.rows)))  # A direction is the file's.

        def tau(measure: Measure) -> Score:
            return on_all_rows.with_people(measure, self.seed).scores["kendall"]

        columns = rated.column_measures
        of_directions = direction_warnings(
            self.asked,
            human_column=rated.ratings.human_column,
            of_metrics=[
                tau(each) for each in self.measures.values() if each not in columns.values()
            ],
            of_columns={name: tau(measure) for name, measure in columns.items()},
        )
        return merge_notices([*of_directions, *rated.notices(self.measures)])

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

    @property
    def _metric(self) -> str:
        """The one in view, or else the best."""
        return next(
            key for key in (self.view.metric or "", *self._scores()) if key in self.measures
        )

    def _misjudgement(self, key: str) -> Floats:
        """How far apart a metric and people rank each kept row, in percentiles."""
        both = {"metric": self.measures[key], "people": self.rated.people}
        shares = rank_shares({name: measure.take(self.kept) for name, measure in both.items()})
        distances = np.full(len(self.rows), np.nan)
        distances[self.kept] = (shares["metric"] - shares["people"]).abs()
        return distances

    def _misjudged_first(self) -> RowOrder:
        title = f"where {self.measures[self._metric].title} is furthest from the ratings first"
        return RowOrder(title, -self._misjudgement(self._metric), "most misjudged first")

    @property
    def listing(self) -> "RatedOutputList":
        return RatedOutputList(self)

    def _layout(self) -> Layout["Correlations"]:
        return Layout(self, self._tabs, Correlations._opening, Correlations._closing)

    @property
    def _tabs(self) -> Sequence[Tab["Correlations"]]:
        return (
            Tab(
                name="ratings",
                title="Against the ratings",
                short_title="Agreement",
                sections=Correlations._with_ratings,
                in_full=Correlations._opening,
            ),
            Tab(
                name="leads",
                title="Leads",
                part_of="ratings",
                sections=Correlations._tested_leads,
                applies=lambda result: len(result.measures) > 1,
                reported=False,  # A report opens with it.
            ),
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
            key: self._agreements.with_people(measure, self.seed).scores
            for key, measure in self.measures.items()
        }

        def best_first(key: str) -> float:
            tau = scores[key]["kendall"].value
            return np.inf if tau is None else -tau

        return {key: scores[key] for key in sorted(scores, key=best_first)}

    def _leads(self) -> dict[tuple[str, str], Score]:
        return self._agreements.leads(self.measures, self.seed)

    def _lead_records(self) -> list[Record]:
        return [
            {"metric": second, "against": first, **tables.figures(gap), "p": gap.p}
            for (first, second), gap in self._leads().items()
        ]

    def _figures(self) -> Record:
        scores = self._scores()
        metrics = {
            key: {name: score.to_dict() for name, score in scores[key].items()}
            | {"signature": measure.display.signature}
            for key, measure in self.measures.items()
        }
        return {
            "task": "correlation",
            "examples": len(self.kept),
            "metrics": metrics,
            "leads": self._lead_records(),
        }

    def _opening(self) -> list[Section]:
        return [*self._with_ratings(), *(self._tested_leads() if self._leads() else ())]

    def _with_ratings(self) -> list[Section]:
        agreements = self._agreements
        statistic = Choice.of(self.view, "Statistic", STATISTICS)
        agreement = Section(
            title="Agreement with the ratings",
            note=(
                f"{len(agreements.systems)} systems on {agreements.segments:,} segments; 95% "
                "intervals resample the segments. Tau-b, Pearson and Spearman are by segment; the "
                "other two use each system's corpus score."
            ),
            table=self.leaderboard(),
            numbers=self.table(),
            chart=partial(self.chart, statistic.chosen),
            links=[ViewLink((), metric=key) for key in self._scores()],
            choices=[statistic],
            order=self._misjudged_first(),
        )
        return [agreement]

    def _tested_leads(self) -> list[Section]:
        title, leads = "Leads in tau-b", self._leads()
        if not leads:
            return [Section(title=title, answer="Fewer than two metrics have a tau-b here.")]
        titles = {key: measure.title for key, measure in self.measures.items()}
        by_title = {(titles[first], titles[second]): gap for (first, second), gap in leads.items()}
        keys = list(dict.fromkeys(key for pair in leads for key in pair))  # As the chart has them.
        metric = self._metric
        others = {key: titles[key] for key in self._scores() if key != metric}
        against = Choice.of(self.view, _AGAINST, others)
        section = Section(
            title=title,
            note=(
                "The chart has the row less the column. p is from a paired bootstrap of the "
                "segments, and corrected for the number of pairs. * marks p < 0.05."
            ),
            table=pd.DataFrame(self._lead_records()),
            chart=partial(pair_matrix, by_title, digits=3),
            links=[
                ViewLink((), metric=row, choices={_AGAINST: column})
                for row, column in product(keys, keys)
            ],
            choices=[against],
            order=RowOrder(
                f"where {titles[metric]} is nearer the ratings than {titles[against.chosen]} first",
                self._misjudgement(metric) - self._misjudgement(against.chosen),
                "the clearest lead first",
            ),
        )
        return [section]

    def _closing(self) -> list[Section]:
        return [Section(title="Signatures", table=tables.signatures_table(self.measures.values()))]

    def _against_each_other(self) -> list[Section]:
        texts = self.rated.ratings.candidates
        return metric_against_metric(self.view, self.measures, rows=self.kept, texts=texts)

    def _systems(self) -> list[Section]:
        if not len(self.kept):
            return [Section(title="The systems under each metric", note="No row is left.")]
        agreements, measures = self._agreements, {_RATINGS: self.rated.people, **self.measures}
        columns = {
            key: MetricColumn(measure.title, agreements.system_scores(measure), measure.sign)
            for key, measure in measures.items()
        }
        section = system_ranking(
            agreements.systems,
            columns,
            lambda name: ViewLink((Condition(SYSTEM, Relation.EQUALS, name),)),
        )
        if (measure := self.measures.get(self.view.metric or "")) is None:
            return [replace(section, order=self.listing.order())]
        order = RowOrder(f"the worst under {measure.title} first", measure.sign * measure.each())
        return [replace(section, order=order)]


class RatedOutputList(ExampleList[Correlations]):
    """The outputs that people rated, with their scores."""

    def full_table(self) -> pd.DataFrame:
        ratings = self.result.rated.ratings
        return tables.frame(
            [
                ("system", ratings.systems),
                ("segment", ratings.segments),
                ("reference", [list_cell(references) for references in ratings.references]),
                ("candidate", ratings.candidates),
                ("rating", ratings.human),
                *((key, measure.each()) for key, measure in self.result.measures.items()),
            ]
        )

    def cards(self, rows: Sequence[int]) -> list[Card]:
        return [self._card(row) for row in rows]

    def explained_metrics(self) -> dict[str, str]:
        return {spec.key: spec.title for spec in self.result.specs}

    def explained_metric(self) -> str:
        keys = self.explained_metrics()
        return next(key for key in (self.result._metric, *keys) if key in keys)

    def outputs(self, row: int) -> Sequence[Output]:
        [spec] = (each for each in self.result.specs if each.key == self.explained_metric())
        explain = partial(explain_segment, spec, self.result.rated.corpus, 0, row)
        return [Output(self.result.rated.ratings.systems[row], 0, explain)]

    def order(self) -> RowOrder:
        return RowOrder(
            "the worst rated first", self.result.rated.people.sign * self.result.rated.people.each()
        )

    def orders(self) -> dict[str, RowOrder]:
        worst = self.order()
        return {
            "worst": worst,
            "best": RowOrder("the best rated first", -worst.keys),
            "most misjudged": self.result._misjudged_first(),
        } | super().orders()

    def _card(self, row: int) -> Card:
        """Marked in the candidate are the words that the first reference lacks."""
        ratings = self.result.rated.ratings
        references = ratings.references[row]
        on_row = (measure.take(np.array([row])) for measure in self.result.measures.values())
        scores = (f"{one.title} {figure(none_if_nan(one.each()[0]), one.digits)}" for one in on_row)
        candidate = marks.differences(ratings.candidates[row], references[0])
        rating = f"rated {ratings.human[row]:zg}"
        shown, folded = reference_lines(references)
        lines = [
            *shown,
            Line(ratings.systems[row], candidate, aside=rating, shade=0),
            Line("", " · ".join(scores)),
        ]
        return Card(lines=lines, folded=folded)
