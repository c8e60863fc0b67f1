"""The task's own tabs: the no-answer threshold, and a lesson on SQuAD 2.0."""

from collections.abc import Sequence
from functools import cache, partial

import pandas as pd

from nlpeval.analysis.focus import Focus
from nlpeval.core.bundle import bundled
from nlpeval.core.evaluation import System
from nlpeval.core.files import File
from nlpeval.core.notices import SetOption
from nlpeval.core.request import Request, SystemInputs
from nlpeval.core.view import View
from nlpeval.metrics.answers.explanation import ANSWER_METRICS
from nlpeval.reporting.charts.plots import lines
from nlpeval.reporting.examples import brief_examples
from nlpeval.reporting.sections import RowOrder, Section, Tab, ViewLink, for_each_system
from nlpeval.tasks.squad.arguments import GOLD, PREDICTIONS, THRESHOLD
from nlpeval.tasks.squad.cards import card
from nlpeval.tasks.squad.scoring import SquadEvaluation, evaluate
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import figure

_Focus = Focus[SquadEvaluation]
SAMPLE_SYSTEMS = ("distilbert-squad1", "tinyroberta-squad2")
_CURVE_POINTS = 400
_THRESHOLD_COLUMNS = ["metric", "score", "threshold", "best score", "best threshold"]


def _with_thresholds(focus: _Focus) -> list[System]:
    evaluation = focus.evaluation
    return [system for system in evaluation.systems if system.read_as in evaluation.thresholds]


def _threshold(focus: _Focus) -> list[Section]:
    """Return a chart of EM and F1 at each threshold, for a system that has no-answer scores."""
    evaluation, systems = focus.evaluation, _with_thresholds(focus)
    system = focus.system if focus.system in systems else systems[0]
    name, current = system.name, evaluation.thresholds[system.read_as]
    answers, kept = evaluation.answers[system.read_as], evaluation.kept_mask()
    curves = {key: answers.curve(key, kept) for key in ANSWER_METRICS}
    scores = {key: evaluation.kept_part(system.measures[key]).value() for key in curves}
    thresholds, best = curves["f1"].thresholds, curves["f1"].best
    step = max(1, len(thresholds) // _CURVE_POINTS)
    rows, series = [], {}
    for key, curve in curves.items():
        rows.append((ANSWER_METRICS[key], scores[key], current, curve.scores.max(), curve.best))
        series[ANSWER_METRICS[key]] = curve.scores[::step].tolist()
    # The first threshold means "below all the others", so it is drawn just to their left.
    leftmost = min(thresholds[1] - (thresholds[-1] - thresholds[1]) / 50, best, current)
    x, confidence = thresholds.clip(leftmost)[::step].tolist(), system.confidence
    section = Section(
        title=f"The threshold of {name}",
        answer=(
            f"{name} has an F1 of {figure(scores['f1'])} at the threshold {current:.4g}. "
            f"Its best F1 is {figure(curves['f1'].scores.max())}, at the threshold {best:.4g}."
        ),
        table=pd.DataFrame(rows, columns=_THRESHOLD_COLUMNS),
        chart=partial(lines, x, series, "threshold", "score", current),
        caption="Click the chart to move the threshold.",
        links=[ViewLink((), system=name, setting=SetOption(THRESHOLD.name, at, name)) for at in x],
        order=None if confidence is None else RowOrder("nearest the threshold first", confidence),
        remedies=[SetOption(THRESHOLD.name, system=name), SetOption(THRESHOLD.name, best, name)],
    )
    return [section]


@cache
def _lesson() -> Section:
    """Return two bundled questions, answered by models trained on SQuAD 1.1 and on 2.0."""
    folder, systems = bundled("data", "squad"), []
    for name in SAMPLE_SYSTEMS:
        predictions = File.from_path(folder / f"teaching.{name}.json")
        systems.append(SystemInputs(name=name).with_files(PREDICTIONS, predictions))
    files = {GOLD.name: (File.from_path(folder / "teaching.json"),)}
    request = Request(task="squad", files=files, systems=tuple(systems))
    focus = Focus(evaluate(request, Cache()), View())
    return Section(
        title="Why SQuAD 2.0?",
        answer=(
            "In SQuAD 1.1 every question has an answer, so a model learns to always pick the most "
            "likely span. SQuAD 2.0 adds questions that look answerable but are not."
        ),
        note="A model-written passage, answered by a real model trained on each version.",
        table=brief_examples(focus),
        cards=[card(focus, row) for row in range(len(focus.evaluation))],
    )


TABS: Sequence[Tab[_Focus]] = (
    Tab(
        name="threshold",
        title="Threshold",
        sections=_threshold,
        in_full=for_each_system(_threshold),
        applies=lambda focus: bool(_with_thresholds(focus)),
    ),
    Tab(
        name="lesson",
        title="Why 2.0?",
        part_of="errors",
        sections=lambda _: [_lesson()],
        reported=False,
    ),
)
