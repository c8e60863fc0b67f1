"""Scores, slices, findings and gaps as records: the rows of tables and the objects of the JSON."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from nlpeval.analysis.slices.discovery import Finding
from nlpeval.analysis.slices.gaps import Gap
from nlpeval.analysis.slices.scoring import SliceScore
from nlpeval.core.evaluation import Cell
from nlpeval.core.measure import Measure
from nlpeval.core.score import Record, Score
from nlpeval.utils.wording import figure, format_interval, make_unique

Column = tuple[str, ArrayLike | Sequence[object]]
# A score, its interval and what it is compared with are on one scale.
_OF_A_SCORE = (
    "value",
    "low",
    "high",
    "other",
    "detectable",
    "difference",
    "difference_low",
    "difference_high",
)
GAPS_NOTE = (
    "p is corrected for the number of gaps. “detectable” is the smallest gap that would be found "
    "four times in five."
)
TIE_DECIMALS = 9  # Scores that agree to this many decimals are tied.


class MetricColumn(NamedTuple):
    """One metric's score for each of several things."""

    title: str
    scores: Sequence[float]
    sign: int

    def ranks(self) -> "pd.Series[float]":
        """From 1 for the best; equal scores share a rank."""
        merits = self.sign * pd.Series(self.scores, dtype=float)
        return merits.round(TIE_DECIMALS).rank(method="min", ascending=False)


def flat(cell: Cell) -> str | float | None:
    """A cell that holds several texts, as one."""
    return cell if cell is None or isinstance(cell, str | int | float) else " | ".join(cell)


def frame(columns: Sequence[Column]) -> pd.DataFrame:
    """A table whose columns may come with equal names."""
    names = make_unique([name for name, _ in columns])
    return pd.DataFrame({name: cells for name, (_, cells) in zip(names, columns, strict=True)})


def with_even_decimals(table: pd.DataFrame) -> list[Sequence[object]]:
    """The columns, with each one's fractions as text that has one number of decimals."""
    columns = list(table.items())
    fractions = {
        place: cells.to_numpy(float, na_value=np.nan)
        for place, (_, cells) in enumerate(columns)
        if pd.api.types.infer_dtype(cells) == "floating"
    }
    of_scores = [place for place in fractions if columns[place][0] in _OF_A_SCORE]

    def as_text(place: int) -> list[str]:
        name, numbers = columns[place][0], fractions[place]
        if name == "p":
            return ["<0.0001" if p < 1e-4 else _fixed(p, 4) for p in numbers]
        alike = np.concatenate(
            [fractions[each] for each in (of_scores if place in of_scores else [place])]
        )
        known = np.abs(alike[np.isfinite(alike)])
        digits = 4 if known.max(initial=0) <= 1 else 2
        if place not in of_scores and (known == known.round()).all():
            digits = 0  # Ranks or counts, held as fractions because some are missing.
        return [_fixed(number, digits) for number in numbers]

    return [
        as_text(place) if place in fractions else cells.tolist()
        for place, (_, cells) in enumerate(columns)
    ]


def _fixed(number: float, digits: int) -> str:
    return "" if np.isnan(number) else f"{number:z.{digits}f}"


def figures(score: Score) -> Record:
    spread = {} if score.sd is None else {"sd": score.sd}
    return {"value": score.value, "low": score.low, "high": score.high, **spread}


def compared(difference: Score | None) -> Record:
    if difference is None:
        return {}
    return {
        "difference": difference.value,
        "difference_low": difference.low,
        "difference_high": difference.high,
        "p": difference.p,
    }


def with_interval(score: Score, digits: int) -> str:
    value, interval = figure(score.value, digits), format_interval(score.low, score.high, digits)
    return f"{value} ({interval})" if interval else value


def signatures_table(measures: Iterable[Measure]) -> pd.DataFrame:
    rows = dict.fromkeys(
        (each.title, each.display.display.signature) for each in measures if each.signature
    )
    return pd.DataFrame(list(rows), columns=["metric", "signature"])


def slice_record(scored: SliceScore) -> Record:
    return {
        "feature": scored.condition.feature,
        "slice": scored.condition.value,
        "examples": len(scored.rows),
        **figures(scored.score),
        **compared(scored.difference),
        **({"reason": scored.score.reason} if scored.score.reason else {}),
    }


def slices_table(scores: Iterable[SliceScore]) -> pd.DataFrame:
    return pd.DataFrame({"system": scored.system, **slice_record(scored)} for scored in scores)


def finding_record(finding: Finding) -> Record:
    return {
        "slice": finding.slice,
        "examples": len(finding.rows),
        **figures(finding.score),
        "against": finding.against or "the rest",
        "other": finding.other,
        "p": finding.p,
    }


def findings_table(findings: Iterable[Finding]) -> pd.DataFrame:
    return pd.DataFrame(
        map(finding_record, findings),
        columns=["slice", "examples", "value", "low", "high", "against", "other", "p"],
    )


def gaps_table(gaps: Iterable[Gap]) -> pd.DataFrame:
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
