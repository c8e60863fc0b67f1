"""Where a metric disagrees with the human ratings: by slice, and as a confusion matrix."""

from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from nlpeval.analysis.slices.partition import slice_rows
from nlpeval.analysis.uncertainty.differences import unpaired
from nlpeval.analysis.uncertainty.intervals import score_of
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.view import Condition, Relation
from nlpeval.reporting import tables
from nlpeval.reporting.charts.bars import Bar, bars
from nlpeval.reporting.charts.plots import Cell, heat_map
from nlpeval.reporting.sections import Choice, Section, ViewLink
from nlpeval.studies.correlation.agreement import agreement_on
from nlpeval.studies.correlation.listing import MOST_MISJUDGED, RatedOutputList
from nlpeval.studies.correlation.rated import RATING, VERDICT_OF, VERDICTS, RatedRows
from nlpeval.studies.result import StudyResult
from nlpeval.utils.wording import SIGNIFICANCE, counted, figure, quoted


def departures(result: StudyResult[RatedRows]) -> list[Section]:
    """Show on which slices the selected metric is harsher or more lenient than the ratings."""
    feature = Choice.of(result.view, "Slice by", _features(result.rows))
    return [_by_slice(result, RatedOutputList(result).metric, feature)[0]]


def all_departures(result: StudyResult[RatedRows]) -> list[Section]:
    """Compare the metrics with the ratings on the slices of every feature, for a report.

    The selected metric is always shown. Another metric is shown only for the features that have a
    slice on which it is significantly harsher or more lenient.
    """
    selected, sections = RatedOutputList(result).metric, []
    for key, name in product(result.rows.measures, _features(result.rows)):
        section, stands_out = _by_slice(result, key, Choice("", {}, name))
        sections += [section] if stands_out or key == selected else []
    return sections


def _features(rated: RatedRows) -> list[str]:
    """Return the features to slice by, those that vary first. Ids and scores are left out."""
    names = [name for name, feature in rated.features.items() if feature.searchable]
    return sorted(names, key=lambda name: len(slice_rows(rated, name)) < 2)


def _by_slice(result: StudyResult[RatedRows], key: str, feature: Choice) -> tuple[Section, bool]:
    """Compare one metric with the ratings on each slice of a feature.

    Return the section that shows this, and whether a slice differs significantly from the rest.
    """
    rated, listing, name = result.rows, RatedOutputList(result), feature.chosen
    metric = rated.titles[key]
    title = f"{metric} against the ratings, by {name}"
    gaps = mean_of("", listing.departures(key)[result.kept], scale=1, is_bounded=False)
    if len(set(units := agreement_on(result.kept_rows).units)) < len(units):
        gaps = gaps.clustered(units)  # Otherwise rows can be permuted, which is an exact test.
    masks = {value: np.isin(result.kept, rows) for value, rows in slice_rows(rated, name).items()}
    parts = {value: gaps.take(mask) for value, mask in masks.items() if mask.any()}
    if not parts:
        return Section(title=title, answer=f"No selected row has a value for {name}."), False
    items = [Bar(value, "", score_of(own, rated.seed), len(own)) for value, own in parts.items()]
    mean = gaps.value() or 0
    top = max(parts, key=lambda v: ((parts[v].value() or 0) - mean) ** 2 * len(parts[v]))
    test = unpaired(rest := gaps.take(~masks[top]), parts[top], rated.seed)
    stands_out = test.p is not None and test.p * len(parts) < SIGNIFICANCE  # Bonferroni.
    what = "acceptance rate" if rated.ratings.are_verdicts else "mean percentile rank"
    answer = (
        f"Compared with the ratings, {metric} is not significantly harsher or more lenient for "
        f"any one value of {quoted(name)} than for the others."
    )
    if stands_out:
        answer = (
            f"Where {name} is {top}, the outputs' {what} is {_offset(parts[top])} under {metric} "
            f"than under the ratings. For the other outputs, it is {_offset(rest)}."
        )
    section = Section(
        title=title,
        answer=answer,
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
    return section, stands_out


def _offset(gaps: Measure) -> str:
    gap = gaps.value() or 0
    return f"{figure(abs(gap), 1)} points {'higher' if gap > 0 else 'lower'}"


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
            f"{rated.titles[listing.metric]} rejects {counted(rejected, 'output')} rated "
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
