"""The tabs about predicted labels: confusion, calibration, and numbers against the gold."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from nlpeval.analysis.focus import Focus
from nlpeval.analysis.slices.scoring import crossed, score_slices
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.view import Condition
from nlpeval.reporting import tables
from nlpeval.reporting.charts.plots import Cell, calibration_chart, heat_map, scatter
from nlpeval.reporting.sections import RowOrder, Section, Tab, ViewLink, for_each_system
from nlpeval.reporting.tabs.slices import cell_links
from nlpeval.tasks.classification.features import CONFIDENCE, GOLD_LABEL, PREDICTED_LABEL
from nlpeval.tasks.classification.labels import NO_LABEL
from nlpeval.tasks.classification.measures import MAJORITY_BASELINE
from nlpeval.tasks.classification.variants import Variant
from nlpeval.utils.wording import figure

_MATRIX_UP_TO = 10  # Classes; with more, the commonest confusions are listed.
_LISTED_CONFUSIONS = 20
_NO_EXAMPLE = "No example belongs here."
_Counts = Mapping[tuple[str, str], int]  # By gold and predicted label.


def tabs_for(variant: Variant) -> Sequence[Tab[Focus[Evaluation]]]:
    if variant.kind == "number":
        return [_SCATTER]
    if variant.has_one_label_a_row:
        return [_CONFUSION, _CALIBRATION]
    return []


def _confusion(focus: Focus[Evaluation]) -> list[Section]:
    name, measure = focus.system.name, focus.evaluation.kept_part(focus.measure)
    title = f"Confusion of {name}"
    if not len(measure):
        return [Section(title=title, note=_NO_EXAMPLE)]
    baseline = measure.display.details(measure.totals())[MAJORITY_BASELINE]
    answer = f"{name} scores {figure(measure.value())} {measure.title}."
    if isinstance(baseline, float):
        answer += f" Always predicting the commonest label would score {figure(baseline)}."
    rows = crossed(focus.evaluation, GOLD_LABEL, PREDICTED_LABEL, name)
    counts = {cell: len(members) for cell, members in rows.items()}
    is_small = all(
        len(set(side) - {NO_LABEL}) <= _MATRIX_UP_TO for side in zip(*counts, strict=True)
    )
    draw = _matrix if is_small else _commonest_confusions
    return [replace(draw(focus, title, counts), answer=answer)]


def _matrix(focus: Focus[Evaluation], title: str, counts: _Counts) -> Section:
    labels, predictions = (list(dict.fromkeys(side)) for side in zip(*counts, strict=True))
    # Both axes have one order, so that the right answers are on the diagonal.
    predictions.sort(key=lambda each: labels.index(each) if each in labels else len(labels))
    counts = {cell: counts[cell] for cell in product(labels, predictions)}
    totals = {label: sum(counts[label, each] for each in predictions) for label in labels}
    cells = [
        Cell(label, predicted, count / totals[label], f"{count:,}\n{count / totals[label]:.0%}")
        for (label, predicted), count in counts.items()
    ]
    columns = [(each, [counts[label, each] for label in labels]) for each in predictions]
    return Section(
        title=title,
        note="A row for each gold label, and a column for each prediction.",
        table=tables.frame([(GOLD_LABEL, labels), *columns]),
        chart=partial(heat_map, cells, GOLD_LABEL, PREDICTED_LABEL),
        links=cell_links(focus, cells, GOLD_LABEL, PREDICTED_LABEL),
    )


def _commonest_confusions(focus: Focus[Evaluation], title: str, counts: _Counts) -> Section:
    errors = Counter(
        {cell: count for cell, count in counts.items() if count and cell[0] != cell[1]}
    )
    rows = [(*cell, count) for cell, count in errors.most_common(_LISTED_CONFUSIONS)]
    cells = [
        Cell(label, predicted, count, f"“{label}” taken for “{predicted}”: {count:,}")
        for label, predicted, count in rows
    ]
    links = cell_links(focus, cells, GOLD_LABEL, PREDICTED_LABEL)
    return Section(
        title=title,
        note="The commonest confusions.",
        table=pd.DataFrame(rows, columns=[GOLD_LABEL, PREDICTED_LABEL, "examples"]),
        links=[replace(link, label=cell.text) for link, cell in zip(links, cells, strict=True)],
    )


def _calibration(focus: Focus[Evaluation]) -> list[Section]:
    system = focus.system
    title = f"Calibration of {system.name}"
    if system.confidence is None:
        return [Section(title=title, answer=f"{system.name} came without probabilities.")]
    if not len(rows := focus.rows):
        return [Section(title=title, note=_NO_EXAMPLE)]
    confidence, accuracy = 100 * system.confidence, system.measures["accuracy"]
    scores = score_slices(focus.evaluation, CONFIDENCE, "accuracy", focus.method)
    bands = [band for band in scores if band.system == system.name]
    stated = [float(confidence[band.rows].mean()) for band in bands]
    actual = [band.score for band in bands]
    sizes = [len(band.rows) for band in bands]
    error = np.average(abs(np.array(stated) - [score.value for score in actual]), weights=sizes)
    section = Section(
        title=title,
        answer=(
            f"{system.name} is {confidence[rows].mean():.1f}% sure on average, and right "
            f"{accuracy.take(rows).value():.1f}% of the time. Its expected calibration error is "
            f"{error:.1f} points."
        ),
        table=pd.DataFrame(
            {CONFIDENCE: band.condition.value, "examples": len(band.rows), "mean confidence": mean}
            | {"accuracy": band.score.value, "low": band.score.low, "high": band.score.high}
            for band, mean in zip(bands, stated, strict=True)
        ),
        chart=partial(calibration_chart, stated, actual, sizes, focus.shade(system)),
        links=[ViewLink((band.condition,)) for band in bands],
        order=RowOrder(
            "the most confident errors first",
            np.where(accuracy.each() == 0, -confidence, confidence),
        ),
    )
    return [section]


def _scatter(focus: Focus[Evaluation]) -> list[Section]:
    evaluation, system = focus.evaluation, focus.system
    title = f"{system.name} against the gold scores"
    if not len(rows := focus.rows):
        return [Section(title=title, note=_NO_EXAMPLE)]
    gold = np.array(evaluation.texts[GOLD_LABEL], float)
    predicted = np.array(system.outputs[PREDICTED_LABEL], float)
    errors = predicted - gold
    bias, texts = errors[rows].mean(), [evaluation.inputs[row] for row in rows]
    x, y = gold[rows].tolist(), predicted[rows].tolist()
    section = Section(
        title=title,
        answer=(
            f"{system.name} is off by {abs(errors[rows]).mean():.2f} on average, and its mean is "
            f"{abs(bias):.2f} too {'high' if bias > 0 else 'low'}."
        ),
        chart=partial(scatter, x, y, "gold", system.name, texts, focus.shade(system)),
        links=[ViewLink((Condition.row(row),)) for row in rows.tolist()],
        order=RowOrder("the furthest off first", -abs(errors)),
    )
    return [section]


_CONFUSION: Tab[Focus[Evaluation]] = Tab(
    name="confusion",
    title="Confusion",
    sections=_confusion,
    in_full=for_each_system(_confusion),
    applies=lambda focus: len(set(focus.evaluation.texts[GOLD_LABEL])) > 1,
)
_CALIBRATION: Tab[Focus[Evaluation]] = Tab(
    name="calibration",
    title="Calibration",
    sections=_calibration,
    in_full=for_each_system(_calibration),
    applies=lambda focus: any(each.confidence is not None for each in focus.evaluation.systems),
)
_SCATTER = Tab(
    name="scatter", title="Scatter", sections=_scatter, in_full=for_each_system(_scatter)
)
