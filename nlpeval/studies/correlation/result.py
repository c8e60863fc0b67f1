"""The result of the correlation study, and its tabs."""

import os
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path

import pandas as pd
import plotly.graph_objects as go

from nlpeval.core.notices import Notice, merge_notices
from nlpeval.core.score import Record
from nlpeval.core.view import Condition, Relation, with_selection
from nlpeval.inputs.tables.roles import SYSTEM
from nlpeval.reporting import tables
from nlpeval.reporting.charts.bars import Bar, bars
from nlpeval.reporting.charts.plots import pair_matrix
from nlpeval.reporting.export.formats import writer_for
from nlpeval.reporting.result_table import ResultTable, ScoreCell
from nlpeval.reporting.results.layout import Layout
from nlpeval.reporting.sections import Choice, RowOrder, Section, Tab, ViewLink
from nlpeval.reporting.tabs.metrics import metric_against_metric, system_ranking
from nlpeval.store.writing import replace_file
from nlpeval.studies.correlation.agreement import (
    FOR_RATINGS,
    FOR_SYSTEMS,
    SOFT_PAIRWISE,
    STATISTICS,
    TIE_CALIBRATED,
    MetricRanking,
    agreement_on,
    statistics_for,
)
from nlpeval.studies.correlation.answer_metrics import ANSWER_SPECS
from nlpeval.studies.correlation.departures import all_departures, confusion, departures
from nlpeval.studies.correlation.directions import MetricsAndDirections, direction_notices
from nlpeval.studies.correlation.listing import METRIC, MOST_MISJUDGED, RatedOutputList
from nlpeval.studies.correlation.rated import RatedRows, text_notices
from nlpeval.studies.correlation.summary import DIGITS, headline
from nlpeval.studies.result import NOTHING_LEFT, StudyResult
from nlpeval.utils.wording import capitalised, counted, figure

_AGAINST = "Against"  # The label of a choice.
_RATINGS = "the ratings"  # Stands in for a metric's key.
_ALL_TIES = "all ties"  # The name of a baseline.
_MEANINGS = {
    "kappa": "Kappa is 1 if all verdicts agree, and 0 if no more agree than by chance.",
    "accuracy": "The share of outputs that get the same verdict.",
    TIE_CALIBRATED: "The share of a segment's pairs of outputs that are ordered or tied correctly.",
    SOFT_PAIRWISE: (
        "Soft pairwise accuracy is 1 if, for each pair of systems, the metric is as sure as people "
        "are about which is better."
    ),
    "pairwise_accuracy": "The share of pairs of systems that are ordered correctly.",
}
_OF_THRESHOLDS = (
    " A threshold turns each metric's scores into right or wrong. It is set so that the metric "
    "accepts as many outputs as the ratings do."
)
_OF_CORRELATIONS = "A correlation is 1 for perfect agreement, and 0 for none."


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Correlations(StudyResult[RatedRows]):
    """How well each metric agrees with human ratings, by segment and by system."""

    choice: MetricsAndDirections
    cluster_notices: tuple[Notice, ...] = ()
    min_rows = 3  # Two rows always have a correlation of 1 or -1.

    @property
    def statistic(self) -> Choice:
        """The drop-down list of statistics. The headline and the charts show the chosen one."""
        return Choice.of(self.view, "Statistic", statistics_for(self.kept_rows))

    def ranking(self, statistic: str | None = None) -> MetricRanking:
        """Return the metrics in order of a statistic, by default the chosen one."""
        return MetricRanking(self.kept_rows, statistic or self.statistic.chosen)

    @property
    def notices(self) -> list[Notice]:
        """What to know before trusting the correlations, with warnings first."""
        rated = self.rows
        notices = [*direction_notices(rated, self.choice), *rated.ratings.notices]
        notices += self.cluster_notices
        notices += text_notices(rated) if rated.specs.keys() - ANSWER_SPECS else ()
        notices += (notice for each in rated.measures.values() for notice in each.display.notices)
        return merge_notices(notices)

    @property
    def listing(self) -> RatedOutputList:
        """The rated outputs, as pages and reports list them."""
        return RatedOutputList(self)

    def table(self, path: str | os.PathLike[str] | None = None) -> pd.DataFrame:
        """List the statistics, and optionally write a table for a paper.

        Args:
            path: A `.tex`, `.md`, `.csv` or `.xlsx` file to write.

        Returns:
            A row for each statistic and metric, with its confidence interval and its rank.

        Raises:
            InputError: If `path` has another extension, or is one of the result's own inputs.
            OSError: If `path` cannot be written. An existing file is left unchanged.
        """
        if path is not None:
            self._check_not_an_input(path)
            replace_file(Path(path), writer_for(Path(path))(_paper_table(self)))
        return pd.DataFrame(
            {"metric": key, "statistic": ranking.statistic, **tables.figures(score)}
            | {"rank": ranking.ranks.get(key)}
            for ranking in map(self.ranking, statistics_for(self.kept_rows))
            for key, score in ranking.scores.items()
        )

    def chart(self, statistic: str = "kendall") -> go.Figure:
        """Draw each metric's agreement with the ratings.

        Args:
            statistic: Its key in the JSON, such as `"pearson"`. If it does not suit the ratings,
                as the default does not suit verdicts, the main statistic is drawn.

        Returns:
            A Plotly figure.
        """
        is_unsuited = statistic in STATISTICS.keys() - statistics_for(self.kept_rows)
        ranking = MetricRanking(self.kept_rows, "" if is_unsuited else statistic)
        title, titles = STATISTICS[ranking.statistic], self.rows.titles
        titles |= {key: f"#{rank} {titles[key]}" for key, rank in ranking.ranks.items()}
        items = [Bar(titles[key], "", score) for key, score in ranking.scores.items()]
        if ranking.statistic == TIE_CALIBRATED:
            items.append(Bar(_ALL_TIES, "", agreement_on(self.kept_rows).all_ties()))
        return bars(items, f"{capitalised(title)} with the ratings", digits=DIGITS)

    def _headline(self) -> str:
        return " ".join(headline(self.kept_rows, self.statistic.chosen))

    def _figures(self) -> Record:
        metrics: Record = {key: {} for key in self.rows.measures}
        names = statistics_for(self.kept_rows) | FOR_RATINGS | FOR_SYSTEMS
        for ranking in map(self.ranking, names):
            for key, score in ranking.scores.items():
                metrics[key][ranking.statistic] = score.to_dict() | {"rank": ranking.ranks.get(key)}
        for key, measure in self.rows.measures.items():
            metrics[key]["signature"] = measure.display.signature
        record = {"task": "correlation", "examples": len(self.kept), "metrics": metrics}
        all_ties = agreement_on(self.kept_rows).all_ties().to_dict()
        return record | {"all_ties": all_ties, "leads": _lead_records(self.ranking())}

    def _layout(self) -> Layout["Correlations"]:
        comparisons = [_LEADS, _METRICS] if len(self.rows.measures) > 1 else []
        tabs = [_AGREEMENT, _CONFUSION, _DEPARTURES, *comparisons, _SYSTEMS]
        return Layout(self, tabs, _opening, _signatures)


def _opening(result: Correlations) -> list[Section]:
    leads = _leads(result) if result.ranking().leads else ()
    return [*_agreement(result, _ties_note(result)), *leads]


def _signatures(result: Correlations) -> list[Section]:
    table = tables.signatures_table(result.rows.measures.values())
    return [Section(title="Signatures", table=table)]


def _method_note(result: Correlations) -> str:
    rated, agreement = result.rows, agreement_on(result.kept_rows)
    has_thresholds = any(each.title != rated.titles[key] for key, each in rated.measures.items())
    return (
        f"{counted(len(agreement.systems), 'system')} on {agreement.segments:,} segments. Metrics "
        "with the same rank do not differ significantly. Confidence intervals and tests resample "
        f"the {rated.resampled}{f', {rated.scope}' if rated.scope else ''}."
        f"{_OF_THRESHOLDS if has_thresholds else ''}"
    )


def _paper_table(result: Correlations) -> ResultTable:
    keys, titles = list(result.ranking().scores), result.rows.titles
    columns: list[tables.Column] = [("Metric", [titles[key] for key in keys])]
    for name, title in statistics_for(result.kept_rows).items():
        scores, ranks = result.ranking(name).scores, result.ranking(name).ranks
        texts = {key: f"{figure(scores[key].value, DIGITS)} ({ranks[key]})" for key in ranks}
        cells = [ScoreCell(texts.get(key, "-"), is_best=ranks.get(key) == 1) for key in keys]
        columns += [(capitalised(title), cells)] if ranks else []
    caption = f"Agreement with the ratings, and its rank. {_method_note(result)}"
    caption = with_selection(result.view.obeyed, caption + _ties_note(result))
    return ResultTable(result.table(), caption, tables.frame(columns))


def _ties_note(result: Correlations) -> str:
    """Return a table footnote with the tie-calibrated accuracy of a metric that always ties.

    It is empty if the table does not show that statistic.
    """
    is_shown = TIE_CALIBRATED in statistics_for(result.kept_rows)
    if not is_shown or (value := agreement_on(result.kept_rows).all_ties().value) is None:
        return ""
    return f" Calling every pair a tie has a tie-calibrated accuracy of {figure(value, DIGITS)}."


def _agreement(result: Correlations, ties_note: str = "") -> list[Section]:
    table, statistic = result.table(), result.statistic
    meaning = _MEANINGS.get(statistic.chosen, _OF_CORRELATIONS)
    links = [ViewLink((), metric=key, choices={METRIC: key}) for key in result.ranking().scores]
    section = Section(
        title="Agreement with the ratings",
        note=f"{meaning} {_method_note(result)}{ties_note}",
        table=table.replace({"metric": result.rows.titles, "statistic": STATISTICS}),
        chart=partial(result.chart, statistic.chosen),
        links=[*links, ViewLink(())] if statistic.chosen == TIE_CALIBRATED else links,
        choices=[statistic],
        order=result.listing.orders()[MOST_MISJUDGED],
    )
    return [section]


def _lead_records(ranking: MetricRanking) -> list[Record]:
    return [
        {"metric": second, "against": first, "statistic": ranking.statistic}
        | {**tables.figures(gap), "p": gap.p}
        for (first, second), gap in ranking.leads.items()
    ]


def _leads(result: Correlations) -> list[Section]:
    leads, titles = (ranking := result.ranking()).leads, result.rows.titles
    title = f"Differences in {STATISTICS[ranking.statistic]}"
    if not leads:
        answer = "There is nothing to compare, because fewer than two metrics have this statistic."
        return [Section(title=title, answer=answer, choices=[result.statistic])]
    by_title = {(titles[first], titles[second]): gap for (first, second), gap in leads.items()}
    keys = list(dict.fromkeys(key for pair in leads for key in pair))  # In the chart's order.
    metric = result.listing.metric
    rivals = {key: titles[key] for key in ranking.scores if key != metric}
    against = Choice.of(result.view, _AGAINST, rivals)
    own, other = (abs(result.listing.departures(key)) for key in (metric, against.chosen))
    order = f"where {titles[metric]} is closer to the ratings than {titles[against.chosen]} first"
    section = Section(
        title=title,
        note=(
            "Each value is the agreement of the row's metric minus that of the other metric. p is "
            "from a paired test, with Holm's correction for the number of pairs; the intervals are "
            "not corrected. In the chart, * marks p < 0.05."
        ),
        table=pd.DataFrame(_lead_records(ranking)).drop(columns="statistic").replace(titles),
        chart=partial(pair_matrix, by_title, digits=DIGITS),
        links=[
            ViewLink((), metric=a, choices={METRIC: a, _AGAINST: b}) for a, b in product(keys, keys)
        ],
        choices=[result.statistic, against],
        order=RowOrder(order, own - other, "the clearest lead first"),
    )
    return [section]


def _metrics(result: Correlations) -> list[Section]:
    rated = result.rows
    return metric_against_metric(result.view, rated.measures, rows=result.kept, texts=rated.inputs)


def _systems(result: Correlations) -> list[Section]:
    if not len(result.kept):
        return [Section(title="The systems under each metric", note=NOTHING_LEFT)]
    rated, agreement = result.rows, agreement_on(result.kept_rows)
    shown = {k: rated.as_rated(m) for k, m in {_RATINGS: rated.human, **rated.measures}.items()}
    columns = {key: agreement.system_scores(measure) for key, measure in shown.items()}
    links = [ViewLink((Condition(SYSTEM.name, Relation.EQUALS, s),)) for s in agreement.systems]
    measure = rated.measures.get(result.view.metric or "", rated.human)
    order = RowOrder(f"the worst by {measure.title} first", measure.sign * measure.each())
    return [replace(system_ranking(agreement.systems, columns, links), order=order)]


_AGREEMENT = Tab(
    name="ratings",
    title="Against the ratings",
    short_title="Agreement",
    sections=_agreement,
    in_full=_opening,
)
# A report opens with the leads, so it does not repeat them.
_LEADS = Tab(name="leads", title="Leads", part_of="ratings", sections=_leads, reported=False)
_CONFUSION = Tab[Correlations](
    name="confusion",
    title="Verdicts",
    part_of="ratings",
    sections=confusion,
    applies=lambda result: result.rows.ratings.are_verdicts,
)
_DEPARTURES = Tab[Correlations](
    name="slices", title="Slices", sections=departures, in_full=all_departures
)
_METRICS = Tab(name="metrics", title="Metric against metric", sections=_metrics)
_SYSTEMS = Tab(name="systems", title="Systems", sections=_systems)
