"""The GLUE page's own views."""

import numpy as np
import streamlit as st

from nlpeval.analysis.slices import crossed, score_slices
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.wording import figure
from nlpeval.reporting import marks
from nlpeval.reporting.plots import Cell, calibration_chart, scatter
from nlpeval.tasks.classification.reading import Task, tasks
from nlpeval.ui import page
from nlpeval.ui.analysis import Tab
from nlpeval.ui.examples import View, examples
from nlpeval.ui.slices import clickable_cells

_METRICS = {"mcc": "MCC", "f1": "F1", "exact": "EM", "pearson": "Pearson", "spearman": "Spearman"}


def overview() -> None:
    page.lead(
        "A benchmark's score is the mean of its tasks, after the metrics within each task are "
        "averaged. Diagnostic sets stay out of it."
    )
    for family in dict.fromkeys(task.family for task in tasks().values()):
        st.html(marks.heading(family))
        st.html(
            marks.rows(
                (task.title, _about(task)) for task in tasks().values() if task.family == family
            )
        )


def _about(task: Task) -> marks.Markup:
    metrics = " and ".join(_METRICS.get(key, key) for key in task.metrics)
    return marks.with_note(
        f"{task.asks} {task.example}", f"{' and '.join(task.benchmarks)}; scored by {metrics}"
    )


def own_tabs(evaluation: Evaluation) -> dict[str, Tab]:
    """The views that this evaluation has the data for."""
    tabs: dict[str, Tab] = {}
    if evaluation.task == "stsb":
        tabs["Scatter"] = _scatter
    elif "label" in evaluation.features and "prediction" in evaluation.features_of(
        evaluation.systems[0]
    ):
        tabs["Confusion"] = _confusion
    if any("confidence" in system.outputs for system in evaluation.systems):
        tabs["Confidence"] = _confidence
    return tabs


def _confusion(view: View) -> None:
    measure = view.measure
    baseline = measure.details(measure.totals())["majority_baseline"]
    page.lead(
        f"{view.system.name} scores {figure(measure.value())} {measure.title}. Always predicting "
        f"the commonest label would score {figure(baseline)}."
    )
    rows = crossed(view.evaluation, view.system, "label", "prediction")
    totals = {
        label: sum(len(own) for (gold, _), own in rows.items() if gold == label)
        for label, _ in rows
    }
    cells = [
        Cell(*cell, len(own) / totals[cell[0]], f"{len(own):,}\n{len(own) / totals[cell[0]]:.0%}")
        for cell, own in rows.items()
    ]
    clickable_cells(view, rows, cells, "label", "prediction")


def _confidence(view: View) -> None:
    if "confidence" not in view.system.outputs:
        return page.note(
            f"{view.system.name} came without probabilities. Put another system in focus."
        )
    confidence = np.array(view.system.outputs["confidence"])
    bands = [
        s
        for s in score_slices(view.evaluation, "confidence", "accuracy", view.method)
        if s.system == view.system.name
    ]
    stated = [100 * float(confidence[band.rows].mean()) for band in bands]
    error = sum(
        len(b.rows) * abs(own - (b.score.value or 0)) for b, own in zip(bands, stated, strict=True)
    ) / len(confidence)
    accuracy = view.system.measures["accuracy"]
    page.lead(
        f"{view.system.name} is {100 * confidence.mean():.1f}% sure on average, and right "
        f"{accuracy.value():.1f}% of the time. Its expected calibration error is {error:.1f} "
        "points."
    )
    drawing = calibration_chart(
        stated, [band.score for band in bands], [len(band.rows) for band in bands], view.number
    )
    if band := page.clickable(drawing, view.key("calibration", view.system.name), bands):
        return examples(view, band.rows, f"Confidence {band.slice}", "confidence")
    wrong = np.flatnonzero(accuracy.each() == 0)
    return examples(
        view,
        wrong[np.argsort(-confidence[wrong])],
        "Errors, the most confident first",
        "confidence",
        ordered=True,
    )


def _scatter(view: View) -> None:
    gold, own = view.evaluation.texts["label"], view.system.outputs["prediction"]
    drawing = scatter(
        gold, own, "gold similarity", view.system.name, view.evaluation.inputs, view.number
    )
    if (
        row := page.clickable(drawing, view.key("scatter", view.system.name), range(len(gold)))
    ) is not None:
        return examples(view, np.array([row]), "The clicked pair", "scatter", ordered=True)
    return examples(
        view,
        np.argsort(-abs(np.subtract(gold, own))),
        "The furthest off first; or click a point",
        "scatter",
        ordered=True,
    )
