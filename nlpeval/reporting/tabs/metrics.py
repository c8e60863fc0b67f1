"""Sections that compare metrics: how well they agree, and how each one ranks the systems."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nlpeval.core.measure import Measure
from nlpeval.core.view import Condition, View
from nlpeval.reporting import tables
from nlpeval.reporting.charts.plots import Cell, heat_map, scatter
from nlpeval.reporting.sections import Choice, RowOrder, Section, ViewLink
from nlpeval.reporting.tables import TIE_DECIMALS, MetricColumn
from nlpeval.utils.arrays import Ints, none_if_nan
from nlpeval.utils.wording import figure

_ACROSS, _UP = "Across", "Up"  # The labels of the drop-down lists for the two axes.


def rank_shares(measures: Mapping[str, Measure]) -> pd.DataFrame:
    """Return each example's percentile rank under each metric, from 0 (worst) to 100 (best)."""
    merits = pd.DataFrame({key: measure.sign * measure.each() for key, measure in measures.items()})
    return 100 * (merits.round(TIE_DECIMALS).rank() - 1) / max(len(merits) - 1, 1)


def metric_against_metric(
    view: View,
    measures: Mapping[str, Measure],
    *,
    rows: Ints,
    texts: Sequence[str],
    whose: str = "",
) -> list[Section]:
    """Return a scatter plot of two metrics' scores, and the correlations of all the metrics.

    `texts` are the tooltips of all examples. `whose` is added to the titles, as in " for t5".
    """
    if not len(rows):
        return [Section(title=f"Agreement by segment{whose}", note="No examples are selected.")]
    measures = {key: measure.take(rows) for key, measure in measures.items()}
    shares = rank_shares(measures)
    agreement = shares.corr()
    titles = {key: measure.title for key, measure in measures.items()}
    across = Choice.of(view, _ACROSS, titles)
    others = [key for key in list(titles)[1:] if key == view.metric] or list(titles)
    up = Choice.of(view, _UP, titles, default=others[-1])
    x, y = measures[across.chosen], measures[up.chosen]
    correlations = {
        (first, second): none_if_nan(agreement[second][first])
        for first, second in product(titles, titles)
    }
    cells = [Cell(titles[a], titles[b], r, figure(r)) for (a, b), r in correlations.items()]
    disagreement = np.full(len(texts), np.nan)
    disagreement[rows] = (shares[across.chosen] - shares[up.chosen]).abs()
    shown = [texts[row] for row in rows]
    return [
        Section(
            title=f"{y.title} against {x.title}{whose}",
            answer=_correlation_sentence(x, y, correlations[across.chosen, up.chosen], whose),
            chart=partial(scatter, x.each().tolist(), y.each().tolist(), x.title, y.title, shown),
            links=[ViewLink((Condition.row(row),)) for row in rows.tolist()],
            choices=[across, up],
            order=RowOrder("largest disagreement first", -disagreement),
        ),
        Section(
            title=f"Agreement by segment{whose}",
            note="Spearman's correlation. Metrics for which lower is better are negated first.",
            table=tables.frame(
                [("metric", list(titles.values()))]
                + [(title, agreement[key].to_numpy()) for key, title in titles.items()]
            ),
            chart=partial(heat_map, cells),
            links=[
                ViewLink((), choices={_ACROSS: column, _UP: row}) for row, column in correlations
            ],
        ),
    ]


def _correlation_sentence(x: Measure, y: Measure, agreement: float | None, whose: str) -> str:
    """State the correlation of the scores as they are plotted, without negating either."""
    value = figure(None if agreement is None else x.sign * y.sign * agreement)
    sentence = f"By segment, the Spearman correlation of {x.title} and {y.title}{whose} is {value}."
    if x.sign == y.sign:
        return sentence
    lower = y if x.higher_is_better else x
    return f"{sentence} Lower is better for {lower.title}, so a negative value means agreement."


def _ranking_chart(names: Sequence[str], columns: Sequence[MetricColumn]) -> go.Figure:
    """Draw each metric's scores and ranks as a heat map, in which better is darker."""
    cells = []
    for column in columns:
        digits = 1 if np.nanmax(np.abs([0, *column.scores])) > 10 else 3
        for name, score, rank in zip(names, column.scores, column.ranks(), strict=True):
            text = "n/a" if none_if_nan(score) is None else f"{score:.{digits}f}\n#{rank:.0f}"
            cells.append(Cell(name, column.title, none_if_nan(-rank), text))
    return heat_map(cells)


def system_ranking(
    names: Sequence[str], columns: Mapping[str, MetricColumn], links: Sequence[ViewLink]
) -> Section:
    """Return a section with every system's score and rank under each metric.

    `links` give the effect of a click on each system. The clicked column's metric is added to it.
    """
    shown = list(columns.values())
    return Section(
        title="The systems under each metric",
        note="Each system's score on the whole test set. The chart also shows its rank.",
        table=tables.frame([("system", names), *((each.title, each.scores) for each in shown)]),
        chart=partial(_ranking_chart, names, shown),
        links=[replace(link, metric=key) for key in columns for link in links],
    )
