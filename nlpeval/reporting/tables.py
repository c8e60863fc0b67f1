"""Scores, slices, findings and gaps as records, for the rows of tables and for the JSON."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import pandas as pd
from numpy.typing import ArrayLike

from nlpeval.analysis.slices.discovery import Finding
from nlpeval.analysis.slices.gaps import Gap
from nlpeval.analysis.slices.scoring import SliceScore
from nlpeval.core.measure import Measure
from nlpeval.core.score import Record, Score
from nlpeval.utils.wording import figure, format_interval, make_unique

Column = tuple[str, ArrayLike | Sequence[object]]  # A name and its cells.
GAPS_NOTE = (
    "p is corrected for the number of gaps. “detectable” is the smallest true gap that the test "
    "would find 80% of the time."
)
TIE_DECIMALS = 9  # Scores that agree to this many decimals are tied.


class MetricColumn(NamedTuple):
    """One metric's scores of several outputs or systems. `sign` is -1 if lower is better."""

    title: str
    scores: Sequence[float]
    sign: int

    def ranks(self) -> "pd.Series[float]":
        """Return each score's rank, from 1 for the best. Equal scores share a rank."""
        merits = self.sign * pd.Series(self.scores, dtype=float)
        return merits.round(TIE_DECIMALS).rank(method="min", ascending=False)


def frame(columns: Sequence[Column]) -> pd.DataFrame:
    """Build a DataFrame from (name, cells) pairs, adding a number to any repeated name."""
    names = make_unique([name for name, _ in columns])
    return pd.DataFrame({name: cells for name, (_, cells) in zip(names, columns, strict=True)})


def figures(score: Score) -> Record:
    """Return a score's value and confidence interval, and its `sd` over runs if it has one."""
    spread = {} if score.sd is None else {"sd": score.sd}
    return {"value": score.value, "low": score.low, "high": score.high, **spread}


def compared(difference: Score | None) -> Record:
    """Return a difference with its confidence interval and p-value, or nothing for `None`."""
    if difference is None:
        return {}
    return {
        "difference": difference.value,
        "difference_low": difference.low,
        "difference_high": difference.high,
        "p": difference.p,
        **({"difference_note": note} if (note := difference.interval_note) else {}),
    }


def with_interval(score: Score, digits: int) -> str:
    """Format a score with its confidence interval.

    >>> with_interval(Score(78.74, low=77.9, high=79.6), digits=1)
    '78.7 (77.9 to 79.6)'
    """
    value, interval = figure(score.value, digits), format_interval(score.low, score.high, digits)
    return f"{value} ({interval or 'no interval'})" if interval or score.interval_note else value


def interval_phrase(score: Score, digits: int) -> str:
    """Describe a score's confidence interval and what it is limited to, or say why it has none.

    >>> interval_phrase(Score(5, low=4, high=6, interval_note="for this talk only"), digits=0)
    '95% confidence interval 4 to 6, for this talk only'
    """
    if not (interval := format_interval(score.low, score.high, digits)):
        return f"no confidence interval, because {score.interval_note or score.reason}"
    return ", ".join(filter(None, [f"95% confidence interval {interval}", score.interval_note]))


def signatures_table(measures: Iterable[Measure]) -> pd.DataFrame:
    """Return a row for each distinct metric and signature."""
    displays = (measure.display for measure in measures)
    rows = dict.fromkeys((each.title, each.signature) for each in displays if each.signature)
    return pd.DataFrame(list(rows), columns=["metric", "signature"])


def slice_record(scored: SliceScore) -> Record:
    """Return one system's score on a slice, and its difference from the baseline."""
    return {
        "feature": scored.condition.feature,
        "slice": scored.condition.value,
        "examples": len(scored.rows),
        **figures(scored.score),
        **compared(scored.difference),
        **({"interval_note": note} if (note := scored.score.interval_note) else {}),
        **({"reason": scored.score.reason} if scored.score.reason else {}),
    }


def slices_table(scores: Iterable[SliceScore]) -> pd.DataFrame:
    """Return a row for each slice and system."""
    return pd.DataFrame({"system": scored.system, **slice_record(scored)} for scored in scores)


def finding_record(finding: Finding) -> Record:
    """Return a low-scoring slice's score, the score that it is compared with, and the p-value."""
    return {
        "slice": finding.slice,
        "examples": len(finding.rows),
        **figures(finding.score),
        "against": finding.against or "the rest",
        "other": finding.other,
        "p": finding.p,
    }


def findings_table(findings: Iterable[Finding]) -> pd.DataFrame:
    """Return a table with a row for each low-scoring slice that the search found."""
    return pd.DataFrame(
        map(finding_record, findings),
        columns=["slice", "examples", "value", "low", "high", "against", "other", "p"],
    )


def gaps_table(gaps: Iterable[Gap]) -> pd.DataFrame:
    """Return a row for each tested difference between two groups."""
    return pd.DataFrame(
        {
            "measure": gap.measure,
            "gap": f"{gap.second} − {gap.first}",
            **figures(gap.score),
            "p": gap.score.p,
            "detectable": gap.detectable,
            "test": "paired" if gap.paired else "unpaired",
        }
        for gap in gaps
    )
