"""How answers are shown: their cards, the kinds of error, the threshold, and a lesson."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import compress

import pandas as pd

from nlpeval.analysis.focus import Focus
from nlpeval.core.bundle import bundled
from nlpeval.core.evaluation import System
from nlpeval.core.explanation import Explanation
from nlpeval.core.files import File
from nlpeval.core.notices import SetOption
from nlpeval.core.request import Request, SystemInputs
from nlpeval.core.view import View
from nlpeval.metrics.answers.explanation import explain_answer
from nlpeval.reporting.charts.plots import lines
from nlpeval.reporting.examples import brief_examples, carded_systems, output_line
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import Card, Line
from nlpeval.reporting.html.passages import answer_sentences, marked_passage, passage_label
from nlpeval.reporting.sections import RowOrder, Section, Tab, ViewLink, for_each_system
from nlpeval.reporting.tabs.slices import share_bars
from nlpeval.tasks.squad.arguments import GOLD, PREDICTIONS, THRESHOLD
from nlpeval.tasks.squad.outcomes import CORRECT, OUTCOME
from nlpeval.tasks.squad.scoring import TITLES, SquadEvaluation, evaluate
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import figure

SquadFocus = Focus[SquadEvaluation]
SAMPLE_SYSTEMS = ("distilbert-squad1", "tinyroberta-squad2")
_CURVE_POINTS = 400
_NO_ANSWER = "(no answer)"


def cards(focus: SquadFocus, rows: Sequence[int]) -> list[Card]:
    return [_card(focus, row) for row in rows]


def _verdict(outcome: str) -> str:
    return "right" if outcome == CORRECT else f"wrong: {outcome}"


def _card(focus: SquadFocus, row: int) -> Card:
    gold = focus.evaluation.gold
    wanted = list(dict.fromkeys(gold.answers[row]))
    answers = [
        output_line(
            focus,
            system,
            row,
            text=str(system.outputs["answer"][row]) or _NO_ANSWER,
            verdict=_verdict(str(system.outputs[OUTCOME][row])),
        )
        for system in carded_systems(focus)
    ]
    in_focus = str(focus.system.outputs["answer"][row])
    context, start = gold.contexts[row], gold.starts[row]
    passage = marked_passage(context, gold=wanted, gold_start=start, answer=in_focus)
    sentences = answer_sentences(context, gold=wanted, gold_start=start, answer=in_focus)
    gold_text = marks.styled("gold", " | ".join(wanted)) if wanted else _NO_ANSWER
    return Card(
        title=gold.questions[row],
        lines=[Line("gold", gold_text), *answers, *sentences],
        folded=[Line(passage_label(focus.system.name, in_focus), passage)] if passage else [],
        work_out=partial(_work_out, focus, row),
    )


def _work_out(focus: SquadFocus, row: int, system: System) -> Explanation | None:
    gold, answer = focus.evaluation.gold, str(system.outputs["answer"][row])
    plain_metric = focus.metric.rpartition("_")[2]  # HasAns F1 is F1 on fewer questions.
    return explain_answer(answer, gold.answers[row], gold.version_2).get(plain_metric)


def _kinds_of_error(focus: SquadFocus) -> list[Section]:
    name = focus.system.name
    outcomes = compress(focus.system.outputs[OUTCOME], focus.evaluation.counted(focus.metric))
    errors = Counter(kind for kind in outcomes if kind != CORRECT)
    answer = f"{name} makes no error."
    if errors:
        [(kind, count)] = errors.most_common(1)
        answer = f"The commonest error of {name} is “{kind}”: {count:,} of {errors.total():,}."
    section = share_bars(focus, OUTCOME, title="Kinds of error", without=CORRECT)
    return [replace(section, answer=answer)]


def _with_thresholds(focus: SquadFocus) -> list[System]:
    evaluation = focus.evaluation
    return [system for system in evaluation.systems if system.read_as in evaluation.thresholds]


def _threshold(focus: SquadFocus) -> list[Section]:
    evaluation = focus.evaluation
    having = _with_thresholds(focus)
    system = focus.system if focus.system in having else having[0]
    name = system.name
    curves = evaluation.answers[system.read_as].curves_on(evaluation.kept_mask())
    current = evaluation.thresholds[system.read_as]
    thresholds, best = curves["f1"].thresholds, curves["f1"].best
    # The first threshold stands for "below all the others", so it is drawn just below them.
    leftmost = min(thresholds[1] - (thresholds[-1] - thresholds[1]) / 50, best, current)
    step = max(1, len(thresholds) // _CURVE_POINTS)
    series = {TITLES[key]: curve.scores[::step].tolist() for key, curve in curves.items()}
    x = thresholds.clip(leftmost)[::step].tolist()
    measures = system.measures
    now = {key: evaluation.kept_part(measures[key]).value() for key in curves}
    sureness = system.confidence
    section = Section(
        title=f"The threshold of {name}",
        answer=(
            f"{name} has an F1 of {figure(now['f1'])} at the threshold "
            f"{current:.4g}. Its best is {figure(curves['f1'].scores.max())}, at {best:.4g}."
        ),
        table=pd.DataFrame(
            {
                "metric": TITLES[key],
                "score": now[key],
                "threshold": current,
                "best score": curve.scores.max(),
                "best threshold": curve.best,
            }
            for key, curve in curves.items()
        ),
        chart=partial(lines, x, series, "threshold", "score", current),
        caption="A click on the chart moves the threshold there.",
        links=[ViewLink((), system=name, setting=SetOption(THRESHOLD.name, at, name)) for at in x],
        order=None if sureness is None else RowOrder("nearest the threshold first", sureness),
        remedies=[SetOption(THRESHOLD.name, system=name), SetOption(THRESHOLD.name, best, name)],
    )
    return [section]


@cache
def _lesson() -> Section:
    def file(name: str) -> File:
        return File.from_path(bundled("data", "squad", name))

    systems = tuple(
        SystemInputs(name=name).with_files(PREDICTIONS, file(f"teaching.{name}.json"))
        for name in SAMPLE_SYSTEMS
    )
    request = Request(task="squad", systems=systems).with_files(GOLD, file("teaching.json"))
    focus = Focus(evaluate(request, Cache()), View())
    return Section(
        title="Why SQuAD 2.0?",
        answer=(
            "In SQuAD 1.1 every question has an answer, so a model learns to pick the likeliest "
            "span, whatever is asked. SQuAD 2.0 adds questions that only look answerable."
        ),
        note="A model-written passage, answered by a real model trained on each version.",
        table=brief_examples(focus),
        cards=cards(focus, range(len(focus.evaluation))),
    )


TABS: Sequence[Tab[SquadFocus]] = (
    Tab(name="errors", title="Kinds of error", sections=_kinds_of_error),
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
