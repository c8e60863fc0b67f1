"""The sections that show where one metric departs from the ratings: by slice, and by verdict."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from nlpeval.analysis.slices.partition import slice_rows
from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.core.measure import mean_of
from nlpeval.core.view import Condition, Relation
from nlpeval.reporting import tables
from nlpeval.reporting.charts.bars import Bar, bars
from nlpeval.reporting.charts.plots import Cell, heat_map
from nlpeval.reporting.sections import Choice, Section, ViewLink
from nlpeval.studies.correlation.agreement import agreement_on
from nlpeval.studies.correlation.listing import MOST_MISJUDGED, RatedOutputList
from nlpeval.studies.correlation.rated import RATING, VERDICT_OF, VERDICTS, RatedRows
from nlpeval.studies.result import StudyResult
from nlpeval.utils.wording import counted, figure


def departures(result: StudyResult[RatedRows]) -> list[Section]:
    """Return the selected metric's departure from the ratings on the selected feature's slices."""
    return [_by_slice(result, Choice.of(result.view, "Slice by", _features(result.rows)))]


def all_departures(result: StudyResult[RatedRows]) -> list[Section]:
    """Return a section like that of `departures` for every feature."""
    return [_by_slice(result, Choice("", {}, name)) for name in _features(result.rows)]


def _features(rated: RatedRows) -> list[str]:
    """Return the features to slice by, those that vary first. Ids and scores are left out."""
    names = [name for name, feature in rated.features.items() if feature.searchable]
    return sorted(names, key=lambda name: len(slice_rows(rated, name)) < 2)


def _by_slice(result: StudyResult[RatedRows], feature: Choice) -> Section:
    rated, listing, name = result.rows, RatedOutputList(result), feature.chosen
    metric = rated.titles[listing.metric]
    title = f"{metric} against the ratings, by {name}"
    gaps = mean_of("", listing.departures(listing.metric)[result.kept], scale=1, is_bounded=False)
    gaps, items = gaps.clustered(agreement_on(result.kept_rows).units), []
    for value, rows in slice_rows(rated, name).items():
        if (inside := np.isin(result.kept, rows)).any():
            items.append(Bar(value, "", score_of(gaps.take(inside), rated.seed), int(inside.sum())))
    if not items:
        return Section(title=title, answer=f"No selected row has a value for {name}.")
    top = max(items, key=lambda bar: abs(bar.score.value or 0))
    gap = top.score.value or 0
    what = "acceptance rate" if rated.ratings.are_verdicts else "mean percentile rank"
    return Section(
        title=title,
        answer=(
            f"{rated.verdict_title(listing.metric)} departs most where {name} is {top.category}: "
            f"its {what} is {figure(abs(gap), 1)} points too {'high' if gap > 0 else 'low'}."
        ),
        note=f"The metric's {what} minus that of the ratings. Below 0, the metric is harsher.",
        table=pd.DataFrame(
            {"slice": bar.category, "examples": bar.count, **tables.figures(bar.score)}
            for bar in items
        ),
        chart=partial(bars, items, f"{metric} minus ratings (points)", digits=1),
        links=[ViewLink((Condition(name, Relation.EQUALS, bar.category),)) for bar in items],
        choices=[listing.metric_choice, feature],
        order=listing.orders()[MOST_MISJUDGED],
    )


def confusion(result: StudyResult[RatedRows]) -> list[Section]:
    """Return the confusion matrix of the selected metric's verdicts and the ratings."""
    rated, listing = result.rows, RatedOutputList(result)
    measure, cells, links = rated.measures[listing.metric], [], []
    for human, metric in product(VERDICTS, VERDICTS):
        by_metric = Condition(VERDICT_OF.format(listing.metric), Relation.EQUALS, metric)
        selection = (Condition(VERDICT_OF.format(RATING), Relation.EQUALS, human), by_metric)
        count = len(result.meeting((*result.view.obeyed, *selection)))
        cells.append(Cell(human, metric, count, f"{count:,}"))
        links.append(ViewLink(selection))
    rejected, accepted = (int(cell.value or 0) for cell in cells[1:3])
    section = Section(
        title=f"The verdicts of {measure.title}",
        answer=(
            f"{rated.verdict_title(listing.metric)} rejects {counted(rejected, 'output')} rated "
            f"right, and accepts {accepted:,} rated wrong."
        ),
        table=pd.DataFrame(
            {RATING: c.row, "verdict": c.column, "examples": c.value} for c in cells
        ),
        chart=partial(heat_map, cells, "rated", measure.title),
        links=links,
        choices=[listing.metric_choice],
        order=listing.orders()[MOST_MISJUDGED],
    )
    return [section]
