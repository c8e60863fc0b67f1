"""The tabs for classification: the confusion matrix, calibration, and a scatter plot for STS-B."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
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
from nlpeval.tasks.classification.labels import NO_LABEL
from nlpeval.tasks.classification.roles import CONFIDENCE, LABEL, PREDICTION
from nlpeval.tasks.classification.scoring.measures import MAJORITY_BASELINE
from nlpeval.tasks.classification.variants import TaskVariant
from nlpeval.utils.wording import figure

_MATRIX_UP_TO = 10  # With more classes than this, the commonest confusions are listed instead.
_LISTED_CONFUSIONS = 20
_NO_EXAMPLE = "No examples match the selection."
_Focus = Focus[Evaluation]
_Counts = Mapping[tuple[str, str], int]  # By gold and predicted label.


def tabs_for(variant: TaskVariant) -> Sequence[Tab[_Focus]]:
    """Return the tabs that a task has besides those that every task has."""
    if variant.kind == "number":
        return [_tab("scatter", _scatter)]
    confusion = replace(_tab("confusion", _confusion), applies=_has_several_labels)
    calibration = replace(_tab("calibration", _calibration), applies=_has_confidence)
    return [confusion, calibration] if variant.has_one_label_per_row else []


def _tab(name: str, sections: Callable[[_Focus], list[Section]]) -> Tab[_Focus]:
    return Tab(name=name, title=name.title(), sections=sections, in_full=for_each_system(sections))


def _has_several_labels(focus: _Focus) -> bool:
    return len(set(focus.evaluation.texts[LABEL.name])) > 1


def _has_confidence(focus: _Focus) -> bool:
    return any(system.confidence is not None for system in focus.evaluation.systems)


def _confusion(focus: _Focus) -> list[Section]:
    name, measure = focus.system.name, focus.evaluation.kept_part(focus.measure)
    title = f"Confusion of {name}"
    if not len(measure):
        return [Section(title=title, note=_NO_EXAMPLE)]
    baseline = measure.display.details(measure.totals())[MAJORITY_BASELINE]
    answer = f"{name} scores {figure(measure.value())} {measure.title}."
    if isinstance(baseline, float):
        answer += f" Always predicting the commonest label would score {figure(baseline)}."
    rows = crossed(focus.evaluation, LABEL.name, PREDICTION.name, name)
    counts = {cell: len(members) for cell, members in rows.items()}
    classes = max(len(set(side) - {NO_LABEL}) for side in zip(*counts, strict=True))
    draw = _matrix if classes <= _MATRIX_UP_TO else _commonest_confusions
    return [replace(draw(focus, title, counts), answer=answer)]


def _matrix(focus: _Focus, title: str, counts: _Counts) -> Section:
    labels, predictions = (list(dict.fromkeys(side)) for side in zip(*counts, strict=True))
    # Both axes have one order, so that the right answers are on the diagonal.
    predictions.sort(key=lambda each: labels.index(each) if each in labels else len(labels))
    counts = {cell: counts[cell] for cell in product(labels, predictions)}
    totals = {label: sum(counts[label, each] for each in predictions) for label in labels}
    shares = {cell: count / totals[cell[0]] for cell, count in counts.items()}
    cells = [Cell(*cell, share, f"{counts[cell]:,}\n{share:.0%}") for cell, share in shares.items()]
    columns = [(each, [counts[label, each] for label in labels]) for each in predictions]
    return Section(
        title=title,
        note="Rows are gold labels, and columns are predicted labels.",
        table=tables.frame([(LABEL.name, labels), *columns]),
        chart=partial(heat_map, cells, LABEL.name, PREDICTION.name),
        links=cell_links(focus, cells, LABEL.name, PREDICTION.name),
    )


def _commonest_confusions(focus: _Focus, title: str, counts: _Counts) -> Section:
    errors = Counter({cell: n for cell, n in counts.items() if n and cell[0] != cell[1]})
    rows = [(*cell, count) for cell, count in errors.most_common(_LISTED_CONFUSIONS)]
    cells = [Cell(*row, "“{}” predicted as “{}”: {:,}".format(*row)) for row in rows]
    links = cell_links(focus, cells, LABEL.name, PREDICTION.name)
    return Section(
        title=title,
        note="The commonest confusions.",
        table=pd.DataFrame(rows, columns=[LABEL.name, PREDICTION.name, "examples"]),
        links=[replace(link, label=cell.text) for link, cell in zip(links, cells, strict=True)],
    )


def _calibration(focus: _Focus) -> list[Section]:
    system = focus.system
    title = f"Calibration of {system.name}"
    if system.confidence is None:
        answer = f"{system.name} gives no probabilities, so its calibration cannot be measured."
        return [Section(title=title, answer=answer)]
    if not len(rows := focus.rows[~np.isnan(system.confidence[focus.rows])]):
        return [Section(title=title, note=_NO_EXAMPLE)]
    confidence, accuracy = 100 * system.confidence, system.measures["accuracy"]
    scores = score_slices(focus.evaluation, CONFIDENCE.name, "accuracy", focus.method)
    bands = [band for band in scores if band.system == system.name]
    stated = [float(confidence[band.rows].mean()) for band in bands]
    actual = [band.score for band in bands]
    sizes = [len(band.rows) for band in bands]
    error = np.average(abs(np.array(stated) - [score.value for score in actual]), weights=sizes)
    answer = (
        f"{system.name} has a mean confidence of {confidence[rows].mean():.1f}% and an accuracy of "
        f"{accuracy.take(rows).value():.1f}%. Its expected calibration error is {error:.1f} points."
    )
    table = pd.DataFrame(
        {CONFIDENCE.name: band.condition.value, "examples": len(band.rows), "mean confidence": mean}
        | {"accuracy": band.score.value, "low": band.score.low, "high": band.score.high}
        for band, mean in zip(bands, stated, strict=True)
    )
    chart = partial(calibration_chart, stated, actual, sizes, focus.shade(system))
    links = [ViewLink((band.condition,)) for band in bands]
    signed = np.where(accuracy.each() == 0, -confidence, confidence)
    order = RowOrder("the most confident errors first", signed)
    return [Section(title=title, answer=answer, table=table, chart=chart, links=links, order=order)]


def _scatter(focus: _Focus) -> list[Section]:
    evaluation, system = focus.evaluation, focus.system
    title = f"{system.name} against the gold scores"
    if not len(rows := focus.rows):
        return [Section(title=title, note=_NO_EXAMPLE)]
    gold = np.array(evaluation.texts[LABEL.name], float)
    predicted = np.array(system.outputs[PREDICTION.name], float)
    errors = predicted - gold
    bias, texts = errors[rows].mean(), [evaluation.inputs[row] for row in rows]
    x, y = gold[rows].tolist(), predicted[rows].tolist()
    answer = (
        f"{system.name} has a mean absolute error of {abs(errors[rows]).mean():.2f}. Its mean "
        f"prediction is {abs(bias):.2f} {'above' if bias > 0 else 'below'} the mean gold score."
    )
    chart = partial(scatter, x, y, "gold", system.name, texts, focus.shade(system))
    links = [ViewLink((Condition.row(row),)) for row in rows.tolist()]
    order = RowOrder("the furthest off first", -abs(errors))
    return [Section(title=title, answer=answer, chart=chart, links=links, order=order)]
