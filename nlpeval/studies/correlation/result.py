"""The result of the correlation study, and its tabs."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import product

import pandas as pd
import plotly.graph_objects as go

from nlpeval.core.notices import Notice, merge_notices
from nlpeval.core.score import Record, Score
from nlpeval.core.view import Condition, Relation
from nlpeval.inputs.tables.roles import SYSTEM
from nlpeval.metrics.registry import METRICS
from nlpeval.reporting import tables
from nlpeval.reporting.charts.bars import Bar, bars
from nlpeval.reporting.charts.plots import pair_matrix
from nlpeval.reporting.results.layout import Layout
from nlpeval.reporting.sections import Choice, RowOrder, Section, Tab, ViewLink
from nlpeval.reporting.tabs.metrics import metric_against_metric, system_ranking
from nlpeval.studies.correlation.agreement import STATISTICS, agreement_on, scores_by_metric
from nlpeval.studies.correlation.directions import MetricsAndDirections, direction_notices
from nlpeval.studies.correlation.listing import MOST_MISJUDGED, RatedOutputList
from nlpeval.studies.correlation.rated import RatedRows, text_notices
from nlpeval.studies.result import NOTHING_LEFT, StudyResult
from nlpeval.utils.wording import counted, figure, significance

_DIGITS = 4
_AGAINST = "Against"  # The label of a choice.
_RATINGS = "the ratings"  # Stands in for a metric's key.
_WEAK_TAU = 0.2  # Without ties, a metric with this tau orders 60% of pairs as the ratings do.


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Correlations(StudyResult[RatedRows]):
    """How well each metric agrees with human ratings, by segment and by system."""

    choice: MetricsAndDirections
    min_rows = 3  # Two rows always have a correlation of 1 or -1.

    @property
    def scores(self) -> dict[str, dict[str, Score]]:
        """Each metric's statistics on the kept rows, the highest tau-b first."""
        return scores_by_metric(self.kept_rows)

    @property
    def leads(self) -> dict[tuple[str, str], Score]:
        """For each pair of metrics, the second one's tau-b minus the first one's."""
        return agreement_on(self.kept_rows).differences(self.rows.measures)

    @property
    def notices(self) -> list[Notice]:
        """What to know before trusting the correlations, with warnings first."""
        rated = self.rows
        notices = [*direction_notices(rated, self.choice), *rated.ratings.notices]
        notices += text_notices(rated)
        notices += (notice for each in rated.measures.values() for notice in each.display.notices)
        return merge_notices(notices)

    @property
    def listing(self) -> RatedOutputList:
        """The rated outputs, as pages and reports list them."""
        return RatedOutputList(self)

    def table(self) -> pd.DataFrame:
        """Return a row for each metric and statistic, with its confidence interval."""
        return pd.DataFrame(
            {"metric": key, "statistic": statistic, **tables.figures(score)}
            for key, scores in self.scores.items()
            for statistic, score in scores.items()
        )

    def chart(self, statistic: str = "kendall") -> go.Figure:
        """Draw each metric's agreement with the ratings.

        Args:
            statistic: `"kendall"`, `"pearson"`, `"spearman"`, `"system_pearson"` or
                `"pairwise_accuracy"`.

        Returns:
            A Plotly figure.
        """
        items = [Bar(self.rows.titles[k], "", each[statistic]) for k, each in self.scores.items()]
        return bars(items, f"{STATISTICS[statistic]} with the ratings", digits=_DIGITS)

    def _headline(self) -> str:
        best, *others = self.scores
        if (tau := self.scores[best]["kendall"]).value is None:
            return f"Kendall's tau-b is undefined: {tau.reason}."
        ratings = "the model-labelled ratings" if self.rows.ratings.are_model_labelled else _RATINGS
        value, titles = figure(tau.value, _DIGITS), self.rows.titles
        if tau.value <= 0:
            return f"No metric agrees with {ratings} (best tau-b: {value}). Is a low rating good?"
        verb = "agrees best" if others else "agrees"
        weak = ", which is weak" if tau.value < _WEAK_TAU else ""
        sentences = [f"{titles[best]} {verb} with {ratings}: Kendall's tau-b is {value}{weak}."]
        leads = self.leads
        lead = others and (leads.get((best, others[0])) or leads.get((others[0], best)))
        if lead and lead.value is not None and lead.p is not None:
            size, test = figure(abs(lead.value), _DIGITS), significance(lead.p, lead.p_is_bound)
            sentences.append(f"Its lead of {size} over {titles[others[0]]} is {test}.")
        metric = self.rows.specs[best].metric if best in self.rows.specs else METRICS.get(best)
        if metric and metric.developed_on:
            sentences.append(f"“{metric.title}” was developed on {metric.developed_on}.")
        return " ".join(sentences)

    def _figures(self) -> Record:
        metrics: Record = {}
        for key, measure in self.rows.measures.items():
            scores = {name: score.to_dict() for name, score in self.scores[key].items()}
            metrics[key] = {**scores, "signature": measure.display.signature}
        size, leads = len(self.kept), _lead_records(self)
        return {"task": "correlation", "examples": size, "metrics": metrics, "leads": leads}

    def _layout(self) -> Layout["Correlations"]:
        comparisons = [_LEADS, _METRICS] if len(self.rows.measures) > 1 else []
        return Layout(self, [_AGREEMENT, *comparisons, _SYSTEMS], _opening, _signatures)


def _opening(result: Correlations) -> list[Section]:
    return [*_agreement(result), *(_leads(result) if result.leads else ())]


def _signatures(result: Correlations) -> list[Section]:
    table = tables.signatures_table(result.rows.measures.values())
    return [Section(title="Signatures", table=table)]


def _agreement(result: Correlations) -> list[Section]:
    agreement, leaderboard = agreement_on(result.kept_rows), []
    statistic = Choice.of(result.view, "Statistic", STATISTICS)
    for key, scores in result.scores.items():
        cells = {STATISTICS[name]: tables.with_interval(s, _DIGITS) for name, s in scores.items()}
        leaderboard.append({"metric": result.rows.titles[key], **cells})
    section = Section(
        title="Agreement with the ratings",
        note=(
            f"{counted(len(agreement.systems), 'system')} on {agreement.segments:,} segments. The "
            "95% confidence intervals resample the segments. Tau-b, Pearson and Spearman compare "
            "single outputs. The other two compare the systems' corpus scores."
        ),
        table=pd.DataFrame(leaderboard),
        numbers=result.table(),
        chart=partial(result.chart, statistic.chosen),
        links=[ViewLink((), metric=key) for key in result.scores],
        choices=[statistic],
        order=result.listing.orders()[MOST_MISJUDGED],
    )
    return [section]


def _lead_records(result: Correlations) -> list[Record]:
    return [
        {"metric": second, "against": first, **tables.figures(gap), "p": gap.p}
        for (first, second), gap in result.leads.items()
    ]


def _leads(result: Correlations) -> list[Section]:
    title, leads, titles = "Differences in tau-b", result.leads, result.rows.titles
    if not leads:
        return [Section(title=title, answer="Fewer than two metrics have a tau-b on these rows.")]
    by_title = {(titles[first], titles[second]): gap for (first, second), gap in leads.items()}
    keys = list(dict.fromkeys(key for pair in leads for key in pair))  # In the chart's order.
    metric, errors = result.listing.metric, result.listing.errors
    against = Choice.of(result.view, _AGAINST, {k: titles[k] for k in result.scores if k != metric})
    order = f"where {titles[metric]} is closer to the ratings than {titles[against.chosen]} first"
    section = Section(
        title=title,
        note=(
            "Each cell is the row's tau-b minus the column's. p is from a paired bootstrap of the "
            "segments, with Holm's correction for the number of pairs. * marks p < 0.05."
        ),
        table=pd.DataFrame(_lead_records(result)),
        chart=partial(pair_matrix, by_title, digits=3),
        links=[ViewLink((), metric=a, choices={_AGAINST: b}) for a, b in product(keys, keys)],
        choices=[against],
        order=RowOrder(order, errors(metric) - errors(against.chosen), "the clearest lead first"),
    )
    return [section]


def _metrics(result: Correlations) -> list[Section]:
    rated = result.rows
    return metric_against_metric(result.view, rated.measures, rows=result.kept, texts=rated.inputs)


def _systems(result: Correlations) -> list[Section]:
    if not len(result.kept):
        return [Section(title="The systems under each metric", note=NOTHING_LEFT)]
    rated, agreement = result.rows, agreement_on(result.kept_rows)
    columns = {
        key: tables.MetricColumn(measure.title, agreement.system_scores(measure), measure.sign)
        for key, measure in {_RATINGS: rated.human, **rated.measures}.items()
    }

    def link(system: str) -> ViewLink:
        return ViewLink((Condition(SYSTEM.name, Relation.EQUALS, system),))

    measure = rated.measures.get(result.view.metric or "", rated.human)
    order = RowOrder(f"the worst by {measure.title} first", measure.sign * measure.each())
    return [replace(system_ranking(agreement.systems, columns, link), order=order)]


_AGREEMENT = Tab(
    name="ratings",
    title="Against the ratings",
    short_title="Agreement",
    sections=_agreement,
    in_full=_opening,
)
# A report opens with the leads, so it does not repeat them.
_LEADS = Tab(name="leads", title="Leads", part_of="ratings", sections=_leads, reported=False)
_METRICS = Tab(name="metrics", title="Metric against metric", sections=_metrics)
_SYSTEMS = Tab(name="systems", title="Systems", sections=_systems)
