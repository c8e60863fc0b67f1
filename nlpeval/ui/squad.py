"""The SQuAD page's own views."""

from collections.abc import Iterator
from functools import cache

import streamlit as st

from nlpeval.analysis.slices import slice_rows
from nlpeval.core.bundle import bundled
from nlpeval.core.evaluation import Evaluation, System
from nlpeval.reporting import marks
from nlpeval.reporting.plots import lines
from nlpeval.tasks.squad import scoring as squad
from nlpeval.tasks.squad.reading import Questions
from nlpeval.ui import page
from nlpeval.ui.examples import View
from nlpeval.ui.slices import share_bars

_CURVE_POINTS = 400
_NO_ANSWER = "(no answer)"


def _question(
    gold: Questions, evaluation: Evaluation, system: System, row: int
) -> Iterator[tuple[str, str]]:
    yield "question", gold.questions[row]
    answers = evaluation.texts["answers"][row]
    yield "gold", marks.styled("gold", " | ".join(answers)) if answers else _NO_ANSWER
    for own in evaluation.systems:
        text = f"{own.outputs['answer'][row] or _NO_ANSWER}  ({own.outputs['outcome'][row]})"
        yield (
            own.name,
            marks.styled("predicted", text)
            if own is system and own.outputs["answer"][row]
            else text,
        )
    yield (
        "passage",
        marks.passage(gold.contexts[row], answers, gold.starts[row], system.outputs["answer"][row]),
    )


def describe_question(gold: Questions, view: View, row: int) -> Iterator[tuple[str, str]]:
    return _question(gold, view.evaluation, view.system, row)


def errors(view: View) -> None:
    own = slice_rows(view.evaluation, view.system, "outcome")
    if kinds := {kind: len(rows) for kind, rows in own.items() if kind != "correct"}:
        most = max(kinds, key=kinds.__getitem__)
        page.lead(
            f"The commonest error of {view.system.name} is “{most}”: {kinds[most]:,} of "
            f"{sum(kinds.values()):,}."
        )
    share_bars(view, "outcome", without="correct")


def threshold(reading: squad.Reading, key: str, current: float, view: View) -> None:
    scored = [name for name, own in reading.systems.items() if own.no_answer_scores]
    name = view.system.name if view.system.name in scored else scored[0]
    curves = reading.curves(name)
    x, best = curves["f1"].thresholds, curves["f1"].best
    now = view.evaluation.system(name).measures["f1"].value()
    page.lead(
        f"{name} has an F1 of {now:.2f} at the threshold {current:.4g}. Its best is "
        f"{curves['f1'].scores.max():.2f}, at {best:.4g}."
    )
    low, high = (
        float(min(x[1] - (x[-1] - x[1]) / 50, best, current)),
        float(max(x[-1], current, squad.DEFAULT_THRESHOLD)),
    )
    st.session_state.setdefault(key, current)
    with page.toolbar():
        st.slider(
            "Abstain when the no-answer score is above",
            low,
            high + 1e-9,
            step=(high - low) / 1000 or 0.01,
            format="%.3f",
            key=key,
            **page.KEPT,
        )
        st.button("Use the best", on_click=st.session_state.update, args=({key: best},))
    step = max(1, len(x) // _CURVE_POINTS)
    series = {
        title: curves[metric].scores[::step].tolist()
        for metric, title in (("f1", "F1"), ("exact", "EM"))
    }
    page.chart(
        lines(x.clip(low)[::step].tolist(), series, "threshold", "score", current), "squad:curve"
    )


@cache
def _teaching() -> tuple[Questions, Evaluation]:
    systems = {
        name: bundled("data", "squad", f"teaching.{name}.json")
        for name in ("distilbert-squad1", "tinyroberta-squad2")
    }
    reading = squad.load(bundled("data", "squad", "teaching.json"), systems)
    return reading.gold, reading.evaluate()


def teaching(_: View) -> None:
    gold, evaluation = _teaching()
    page.lead(
        "In SQuAD 1.1 every question has an answer, so a model learns to pick the likeliest "
        "span, whatever is asked. SQuAD 2.0 adds questions that only look answerable."
    )
    page.note("A model-written passage, answered by a real model trained on each version.")
    for row in range(len(evaluation)):
        st.container(border=True).html(
            marks.rows(_question(gold, evaluation, evaluation.systems[0], row))
        )
