"""The table for a paper: systems by metrics, or by test sets with their mean."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nlpeval.analysis.focus import Focus
from nlpeval.analysis.slices import overall
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.measure import Measure
from nlpeval.core.score import Score
from nlpeval.core.view import spelled
from nlpeval.core.wording import SIGNIFICANCE, counted, figure, joined, plural
from nlpeval.reporting import tables
from nlpeval.reporting.export import captioned, typeset
from nlpeval.reporting.latex import Figure
from nlpeval.reporting.sections import Section, Tab
from nlpeval.reporting.tabs.systems import SYSTEMS, against_baseline

MEAN = "Mean"


@dataclass(frozen=True)
class ScoreColumn:
    """One metric on some rows, for each system."""

    title: str
    measure: Measure
    scores: Sequence[Score]  # With p against the baseline, corrected for all pairs of systems.

    def figures(self) -> list[Figure]:
        """Scores that print alike are tied."""
        digits, sign = self.measure.digits, self.measure.sign
        merits = [sign * round(s.value, digits) for s in self.scores if s.value is not None]
        best = max(merits) if len(merits) > 1 else None

        def shown(score: Score) -> Figure:
            if score.value is None:
                return Figure("–")
            spread = "" if score.sd is None else f" ± {figure(score.sd, digits)}"
            return Figure(
                figure(score.value, digits).replace("-", "−") + spread,
                is_best=sign * round(score.value, digits) == best,
                is_marked=score.p is not None and score.p < SIGNIFICANCE,
            )

        return list(map(shown, self.scores))

    def numbers(self) -> Iterator[tables.Column]:
        yield self.title, np.array([score.value for score in self.scores], float)
        for name, values in (
            ("sd", [score.sd for score in self.scores]),
            ("p", [score.p for score in self.scores]),
        ):
            if any(value is not None for value in values):
                yield f"{self.title} {name}", np.array(values, float)


def each_set(focus: Focus[Evaluation]) -> dict[str, Focus[Evaluation]]:
    """The same focus on each test set that has kept rows."""
    evaluation, is_kept = focus.evaluation, focus.evaluation.kept_mask()
    all_rows = evaluation.sets.rows() if evaluation.sets else {}
    return {
        name: replace(focus, evaluation=evaluation.within(rows[is_kept[rows]]))
        for name, rows in all_rows.items()
        if is_kept[rows].any()
    }


def has_sets(focus: Focus[Evaluation]) -> bool:
    """Whether the kept rows are of several test sets."""
    return len(each_set(focus)) > 1


def set_columns(focus: Focus[Evaluation]) -> list[ScoreColumn]:
    """The metric in focus on each set, and then their mean."""
    columns = [_column(name, own, focus.metric) for name, own in each_set(focus).items()]
    return [*columns, _column(MEAN, focus, focus.metric)]


def _column(title: str, focus: Focus[Evaluation], metric: str) -> ScoreColumn:
    evaluation = focus.evaluation
    gaps = against_baseline(focus, metric) if metric in evaluation.metrics else {}
    if any(test.relation.is_about_scores for test in focus.view.obeyed):
        gaps = {}  # No test applies to rows that were chosen by their scores.
    scores = [
        replace(own[metric].score, p=gaps[name].p if name in gaps else None)
        if metric in own
        else Score(None)
        for name, own in overall(evaluation, focus.method).items()
    ]
    measure = next(each.measures[metric] for each in evaluation.systems if metric in each.measures)
    return ScoreColumn(title or measure.title, measure, scores)


def paper_table(focus: Focus[Evaluation]) -> pd.DataFrame:
    """Numbers. Markdown and LaTeX show them rounded and marked, under a caption."""
    names = focus.evaluation.system_names
    if has_sets(focus):
        columns = set_columns(focus)
    else:
        metrics = (metric for system in focus.evaluation.systems for metric in system.measures)
        columns = [_column("", focus, metric) for metric in dict.fromkeys(metrics)]
    numbers = tables.frame([("System", names), *(n for each in columns for n in each.numbers())])
    header = ["System", *(column.title for column in columns)]
    rows = zip(names, *(column.figures() for column in columns), strict=True)
    return typeset(captioned(numbers, " ".join(_caption(focus, columns))), [header, *rows])


def _caption(focus: Focus[Evaluation], columns: Sequence[ScoreColumn]) -> Iterator[str]:
    evaluation = focus.evaluation
    size = counted(evaluation.kept_count, evaluation.unit)
    if focus.view.obeyed:
        size += f" where {spelled(focus.view.obeyed)}"
    if has_sets(focus):
        sets = counted(len(columns) - 1, "test set")
        yield f"{focus.measure.title} on {sets} ({size}), and their unweighted mean."
    else:
        yield f"Scores on {size}."
    if lower := dict.fromkeys(c.measure.title for c in columns if not c.measure.higher_is_better):
        yield f"For {joined(list(lower))}, lower is better."
    if any(score.value is None for column in columns for score in column.scores):
        yield "A dash stands for no score."
        if has_sets(focus):
            yield "The mean is over the sets on which every system has one."
    runs = {len(measure.runs) for measure in evaluation.measures(focus.metric)} - {0}
    if runs:
        counts = " or ".join(map(str, sorted(runs)))
        yield f"± is the standard deviation of {counts} training runs, after their mean."
    if focus.has_several_systems:
        yield "The best in each column is in bold."
    if any(score.p is not None for column in columns for score in column.scores):
        drawn = plural(evaluation.documents.unit if evaluation.documents else evaluation.unit)
        yield f"* marks a difference from {focus.baseline.name} at p < {SIGNIFICANCE},"
        yield f"by {focus.method.described}, over {drawn}{' and training runs' if runs else ''}."
        if len(evaluation.systems) > 2:
            yield "Within a column, p is corrected for all pairs of systems by Holm's method."
    for column in columns[-1:] if has_sets(focus) else columns:
        for signature in dict.fromkeys(s.signature for s in column.scores if s.signature):
            yield f"{column.measure.title} signature: {signature}."


def _section(focus: Focus[Evaluation]) -> list[Section]:
    table = paper_table(focus)
    note = "As LaTeX or Markdown, it has the best in bold, marks for significance and a caption."
    return [Section(title="Table for a paper", note=note, table=table)]


PAPER = Tab(
    name="table", title="Table for a paper", part_of=SYSTEMS.name, sections=_section, reported=False
)
