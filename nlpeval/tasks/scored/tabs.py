"""The tabs about a judge: its verdicts against an opponent, and how scores go with length."""

import re
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import System
from nlpeval.core.score import Score
from nlpeval.core.view import Condition, Relation
from nlpeval.inputs.adapters.pairwise import WIN_RATE
from nlpeval.reporting import tables
from nlpeval.reporting.charts.bars import Bar, bars
from nlpeval.reporting.sections import RowOrder, Section, Tab, ViewLink, for_each_system
from nlpeval.tasks.scored.length import LengthSplit, split_by_length
from nlpeval.tasks.scored.scoring.evaluation import LoggedEvaluation
from nlpeval.tasks.scored.scoring.win_rate import VERDICT, VERDICTS, verdict_of
from nlpeval.utils.arrays import Floats
from nlpeval.utils.wording import figure, format_interval, with_unit

LoggedFocus = Focus[LoggedEvaluation]
_NAMES_A_JUDGE = re.compile(f"{WIN_RATE}|judg|grade|rating")
_FEWEST_ROWS = 20


def _verdicts(focus: LoggedFocus) -> list[Section]:
    evaluation, is_one = focus.evaluation, not focus.has_several_systems
    counts = {
        system.name: Counter(verdict_of(evaluation.rows[system.read_as][at]) for at in focus.rows)
        for system in evaluation.systems
    }
    opponent = evaluation.rows[focus.system.read_as][focus.rows[0]].opponent or "its opponent"
    wins, draws, losses = (counts[focus.system.name][verdict] for verdict in VERDICTS)
    marks = [(verdict, name) for verdict in VERDICTS for name in counts]
    items = [Bar(verdict, name, Score(counts[name][verdict])) for verdict, name in marks]
    section = Section(
        title="Verdicts",
        answer=(
            f"Against {opponent}, {focus.system.name} wins {wins:,}, draws {draws:,} and loses "
            f"{losses:,}."
        ),
        note="In the win rate a draw is half a win. A judge's probabilities count as they are.",
        table=pd.DataFrame(
            {"system": name, "wins": own["win"], "draws": own["draw"], "losses": own["loss"]}
            for name, own in counts.items()
        ),
        chart=partial(bars, items, "examples", focus.palette, digits=0),
        links=[
            ViewLink((Condition(VERDICT, Relation.EQUALS, verdict, None if is_one else name),))
            for verdict, name in marks
        ],
    )
    return [section]


def _has_verdicts(focus: LoggedFocus) -> bool:
    return focus.metric == WIN_RATE and focus.measure.ceiling is not None and len(focus.rows) > 0


def _lengths(focus: LoggedFocus, system: System) -> Floats:
    """Return the mean number of characters in each row's outputs, or NaN if none were logged."""
    rows = focus.evaluation.rows[system.read_as]
    lengths = ([len(s.output) for s in row.all_samples if s.output is not None] for row in rows)
    return np.array([sum(own) / len(own) if own else np.nan for own in lengths])


def _has_lengths(focus: LoggedFocus) -> bool:
    """Return whether two systems, with one run each, have texts and a score that is a mean."""
    if (
        not focus.has_several_systems
        or len(focus.rows) < _FEWEST_ROWS
        or not focus.method.is_tested
    ):
        return False
    rows = (focus.evaluation.rows[system.read_as] for system in focus.pair)
    is_mean = focus.measure.scores_rows and not focus.measure.finish_row
    has_texts = all(any(" " in (row.output or "").strip() for row in own) for own in rows)
    return is_mean and has_texts and not any(system.runs for system in focus.pair)


def _is_judged(focus: LoggedFocus) -> bool:
    rows = focus.evaluation.rows[focus.system.read_as]
    has_reasons = any("judge" in row.explanations for row in rows)
    return _has_lengths(focus) and bool(has_reasons or _NAMES_A_JUDGE.search(focus.metric))


def _length(focus: LoggedFocus) -> list[Section]:
    behind, ahead = focus.pair
    gaps = focus.row_merits(ahead) - focus.row_merits(behind)
    lengths = {system: _lengths(focus, system) for system in focus.pair}
    rows = focus.rows[np.isfinite(gaps + sum(lengths.values()))[focus.rows]]
    title = f"Output length of {focus.rival.name} and {focus.baseline.name}"
    if len(rows) < _FEWEST_ROWS:
        return [Section(title=title, answer="Too few examples have both outputs and both scores.")]
    if gaps[rows].sum() < 0:
        behind, ahead, gaps = ahead, behind, -gaps
    own, other = lengths[ahead][rows], lengths[behind][rows]
    clusters = None if focus.measure.clusters is None else focus.measure.clusters[rows]
    split = split_by_length(gaps[rows], own, other, clusters, focus.seed)
    parts = dict(zip(("whole lead", "goes with length", "at equal length"), split, strict=True))
    items = [Bar(part, ahead.name, score) for part, score in parts.items()]
    section = Section(
        title=title,
        answer=_length_sentence(focus, ahead, behind, split),
        note=(
            f"On average, {ahead.name} writes {own.mean():,.0f} characters and {behind.name} "
            f"{other.mean():,.0f}. The parts come from a linear regression over all examples, with "
            "95% confidence intervals. Longer outputs may be better, so this does not prove a bias."
        ),
        table=pd.DataFrame({"part": name, **tables.figures(each)} for name, each in parts.items()),
        chart=partial(bars, items, focus.measure.title, focus.palette, focus.measure.digits),
        order=RowOrder(
            "largest difference in length first", -abs(lengths[ahead] - lengths[behind])
        ),
    )
    return [section]


def _length_sentence(focus: LoggedFocus, ahead: System, behind: System, split: LengthSplit) -> str:
    digits, (whole, part, rest) = focus.measure.digits, split
    size = with_unit(whole.value or 0, digits, focus.measure.title)
    lead = f"{ahead.name} leads {behind.name} by {size}"
    lead += " with all test sets pooled" if focus.evaluation.sets else ""
    if part.value is None or part.low is None or part.high is None or part.low <= 0 <= part.high:
        return f"{lead}, and no significant part of that goes with the length of their outputs."
    if 0 < part.value <= (whole.value or 0):
        lead += f", of which {figure(part.value, digits)} goes with output length"
    return (
        f"{lead}. At equal length, the lead would be {figure(rest.value, digits)} "
        f"(95% confidence interval {format_interval(rest.low, rest.high, digits)})."
    )


VERDICTS_TAB = Tab(
    name="verdicts",
    title="Verdicts",
    sections=_verdicts,
    applies=_has_verdicts,
    is_printed=_has_verdicts,
)
LENGTH_TAB = Tab(
    name="length",
    title="Output length",
    sections=_length,
    in_full=for_each_system(_length),
    applies=_has_lengths,
    is_printed=_is_judged,
)
