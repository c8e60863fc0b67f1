"""An evaluation's analyses as tables, charts and sentences."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nlpeval.analysis.discovery import Discovery, Finding
from nlpeval.analysis.estimates import Method
from nlpeval.analysis.gaps import Gap
from nlpeval.analysis.slices import SliceScore, overall, remembered, row_metric
from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.results import Ints, Score
from nlpeval.core.wording import against_chance, counted, figure, p_value, span
from nlpeval.formats.source import distinct
from nlpeval.reporting.plots import Bar, bars

GAPS_NOTE = (
    "p is corrected for the number of gaps. “detectable” is the smallest gap that would be found "
    "four times in five."
)
_LONG_TEXTS = ("context", "passage", "paragraph")


def figures(score: Score) -> dict[str, float | None]:
    return {"value": score.value, "low": score.low, "high": score.high}


def compared(difference: Score | None) -> dict[str, float | None]:
    if difference is None:
        return {}
    return {
        "difference": difference.value,
        "difference_low": difference.low,
        "difference_high": difference.high,
        "p": difference.p,
    }


def with_interval(score: Score, digits: int) -> str:
    interval = span(score.low, score.high, digits)
    return figure(score.value, digits) + (interval and f" ({interval})")


def headline(evaluation: Evaluation, metric: str | None, method: Method) -> str:
    key, measure = metric or evaluation.metrics[0], evaluation.measures(metric)[0]
    found = {name: own[key] for name, own in overall(evaluation, method).items()}
    base = evaluation.systems[method.baseline].name
    gaps = {
        n: (gap.value, gap.p)
        for n, own in found.items()
        if (gap := own.difference) and gap.value is not None and gap.p
    }
    if not gaps:
        merits = {
            n: measure.sign * v for n, own in found.items() if (v := own.score.value) is not None
        }
        best = max(merits, key=merits.__getitem__, default=base)
        if (score := found[best].score).value is None:
            return f"{measure.title} is undefined: {score.reason}."
        interval = span(score.low, score.high, measure.digits)
        aside = interval and f" (95% interval {interval})"
        return (
            f"{best} scores {figure(score.value, measure.digits)} {measure.title} on "
            f"{counted(len(evaluation), evaluation.unit)}{aside}."
        )
    rival = max(gaps, key=lambda name: measure.sign * gaps[name][0])
    lead, p = gaps[rival]
    if abs(lead) < 1e-12:
        return f"{rival} and {base} have the same {measure.title} ({p_value(p)})."
    ahead, behind = (rival, base) if measure.sign * lead > 0 else (base, rival)
    return (
        f"{ahead} is ahead of {behind} by {figure(abs(lead), measure.digits)} {measure.title}, "
        f"{against_chance(p)}."
    )


def scores_table(evaluation: Evaluation, method: Method) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "system": name,
            "metric": key,
            **figures(own.score),
            **compared(own.difference),
            "signature": own.score.signature,
        }
        for name, by_metric in overall(evaluation, method).items()
        for key, own in by_metric.items()
    )


def leaderboard(evaluation: Evaluation, method: Method) -> pd.DataFrame:
    """Scores with their intervals, and p-values against the baseline, in the narrower layout."""
    cells: dict[str, dict[str, str]] = {}
    for system in evaluation.systems:
        for key, own in overall(evaluation, method)[system.name].items():
            measure, p = system.measures[key], own.score.p
            title = measure.title + ("" if measure.higher_is_better else " (lower is better)")
            text = with_interval(own.score, measure.digits) + (
                "" if p is None else f", {p_value(p)}"
            )
            cells.setdefault(title, {})[system.name] = text
    table = pd.DataFrame(cells).fillna("")
    table, corner = (table.T, "metric") if len(table.columns) > len(table) else (table, "system")
    return table.reset_index(names=distinct([*table.columns, corner])[-1])


def signatures(evaluation: Evaluation) -> pd.DataFrame:
    measures = (measure for system in evaluation.systems for measure in system.measures.values())
    rows = dict.fromkeys(
        (measure.title, measure.signature) for measure in measures if measure.signature
    )
    return pd.DataFrame(list(rows), columns=["metric", "signature"])


def scores_chart(evaluation: Evaluation, metric: str | None, method: Method) -> go.Figure:
    measure, found = evaluation.measures(metric)[0], overall(evaluation, method)
    items = [
        Bar(name, name, own[(metric or evaluation.metrics[0]).lower()].score)
        for name, own in found.items()
    ]
    items.sort(key=lambda bar: -measure.sign * (bar.score.value or 0))
    return bars(items, measure.title, list(found), measure.digits)


def slice_record(own: SliceScore) -> dict[str, Any]:
    reason = {"reason": own.score.reason} if own.score.reason else {}
    return {
        "feature": own.feature,
        "slice": own.slice,
        "examples": len(own.rows),
        **figures(own.score),
        **compared(own.difference),
        **reason,
    }


def slices_table(scores: Iterable[SliceScore]) -> pd.DataFrame:
    return pd.DataFrame({"system": own.system, **slice_record(own)} for own in scores)


def slices_chart(
    evaluation: Evaluation, scores: Sequence[SliceScore], title: str, digits: int
) -> go.Figure:
    items = [Bar(own.slice, own.system, own.score, len(own.rows)) for own in scores]
    return bars(items, title, [system.name for system in evaluation.systems], digits)


def finding_record(own: Finding) -> dict[str, Any]:
    return {
        "slice": own.slice,
        "examples": len(own.rows),
        **figures(own.score),
        "against": own.against or "the rest",
        "other": own.other,
        "p": own.p,
    }


def findings_table(findings: Iterable[Finding]) -> pd.DataFrame:
    return pd.DataFrame(
        map(finding_record, findings),
        columns=["slice", "examples", "value", "low", "high", "against", "other", "p"],
    )


def discovery_summary(found: Discovery) -> str:
    if not found.tried:
        return "There is nothing to search: no feature or word sets ten or more examples apart."
    if found.findings:
        return (
            f"{counted(len(found.findings), 'weak slice')} among {found.tried:,} tried, "
            "weaker than chance explains."
        )
    weakest = " These are the weakest, and may be chance." if found.weakest else ""
    return f"None of the {found.tried:,} slices tried is weaker than chance explains.{weakest}"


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


def flat(cell: Any) -> Any:
    return " | ".join(cell) if isinstance(cell, list | tuple) else cell


def frame(columns: Sequence[tuple[str, Any]]) -> pd.DataFrame:
    """A table whose columns may come with equal names."""
    names = distinct([name for name, _ in columns])
    return pd.DataFrame({name: cells for name, (_, cells) in zip(names, columns, strict=True)})


@remembered
def examples_table(
    evaluation: Evaluation, metric: str | None, everything: bool, focus: System | None = None
) -> pd.DataFrame:
    """A row for each example. `everything` adds passages, features and the other metrics."""
    texts = {name: cells for name, cells in evaluation.texts.items() if name not in _LONG_TEXTS}
    columns: list[tuple[str, Any]] = [("id", evaluation.ids), *texts.items()]
    several = len(evaluation.systems) > 1
    keys = (
        evaluation.metrics
        if everything
        else [row_metric(evaluation, metric) or evaluation.metrics[0]]
    )
    for system in sorted(evaluation.systems, key=lambda system: system is not focus):
        own: dict[str, Any] = {}
        for key in keys:
            if (measure := system.measures[key]).unseen is None and np.isfinite(
                each := measure.each()
            ).any():
                own[key] = each
        own |= system.outputs
        columns += [
            (f"{system.name} {name}" if several else name, cells) for name, cells in own.items()
        ]
    if everything:
        columns += [
            (n, f.values) for n, f in evaluation.features.items() if n not in evaluation.texts
        ]
        columns += [
            (name, cells) for name, cells in evaluation.texts.items() if name in _LONG_TEXTS
        ]
    return frame(
        [
            (name, cells if isinstance(cells, np.ndarray) else list(map(flat, cells)))
            for name, cells in columns
        ]
    )


def worst_first(evaluation: Evaluation, rows: Ints, system: int, metric: str | None) -> Ints:
    measure = evaluation.measures(row_metric(evaluation, metric))[system]
    return rows[np.argsort(measure.sign * measure.take(rows).each(), kind="stable")]
