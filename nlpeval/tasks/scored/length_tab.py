"""The Output length tab: how much of two systems' score gap is associated with output length."""

import re
from functools import partial

import numpy as np
import pandas as pd

from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import System
from nlpeval.inputs.adapters.pairwise import WIN_RATE
from nlpeval.reporting import tables
from nlpeval.reporting.charts.bars import Bar, bars
from nlpeval.reporting.sections import RowOrder, Section, Tab
from nlpeval.tasks.scored.length import split_by_length
from nlpeval.tasks.scored.scoring.evaluation import LoggedEvaluation
from nlpeval.utils.arrays import Floats
from nlpeval.utils.wording import figure

LoggedFocus = Focus[LoggedEvaluation]
_NAMES_A_JUDGE = re.compile(f"{WIN_RATE}|judg|grade|rating")
_FEWEST_ROWS = 20
_LEAST_OVERLAP = 0.05  # Each system must write at least as much as the other on this share of rows.


def _lengths(focus: LoggedFocus, system: System) -> Floats:
    """Return the mean number of characters in each row's outputs, or NaN if none were logged."""
    rows = focus.evaluation.rows[system.read_as]
    lengths = ([len(s.output) for s in row.all_samples if s.output is not None] for row in rows)
    return np.array([sum(own) / len(own) if own else np.nan for own in lengths])


def _has_lengths(focus: LoggedFocus) -> bool:
    """Return whether the Output length tab applies.

    It needs two systems with one run each, enough rows, generated texts, and a metric that is a
    mean over rows.
    """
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
    longer, title = (lengths[ahead] - lengths[behind])[rows], "Output length"
    if len(rows) < _FEWEST_ROWS or min(np.mean(longer >= 0), np.mean(longer <= 0)) < _LEAST_OVERLAP:
        answer = (
            f"{ahead.name} and {behind.name} so rarely write outputs of similar length that the "
            "effect of length cannot be separated from their other differences."
        )
        return [Section(title=title, answer=answer)]
    if gaps[rows].sum() < 0:
        behind, ahead, gaps = ahead, behind, -gaps
    own, other = lengths[ahead][rows], lengths[behind][rows]
    clusters = None if focus.measure.clusters is None else focus.measure.clusters[rows]
    split = split_by_length(gaps[rows], own, other, clusters, focus.seed)
    parts = dict(zip(("whole lead", "goes with length", "at equal length"), split, strict=True))
    items = [Bar(part, ahead.name, score) for part, score in parts.items()]
    digits, pooled = focus.measure.digits, " on the pooled test sets" * bool(focus.evaluation.sets)
    section = Section(
        title=title,
        answer=(
            f"{ahead.name} leads {behind.name} by {figure(split.whole.value, digits)}{pooled}. "
            "Where their outputs are equally long, the lead is estimated at "
            f"{tables.with_interval(split.at_equal_length, digits)}. This does not show that "
            "length is the cause."
        ),
        note=(
            f"On average, {ahead.name} writes {own.mean():,.0f} characters and {behind.name} "
            f"{other.mean():,.0f}. The parts come from a linear regression over all examples, with "
            "95% confidence intervals. Longer outputs may be better. AlpacaEval's "
            "length-controlled win rate uses another method, and can disagree."
        ),
        table=pd.DataFrame({"part": name, **tables.figures(each)} for name, each in parts.items()),
        chart=partial(bars, items, focus.measure.title, focus.palette, digits),
        order=RowOrder("length gap first", -abs(lengths[ahead] - lengths[behind])),
    )
    return [section]


LENGTH = Tab(
    name="length",
    title="Output length",
    sections=_length,
    applies=_has_lengths,
    is_printed=_is_judged,
)
