"""The result of a stress test."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from nlpeval.core.results import Notice
from nlpeval.core.wording import figure, listed
from nlpeval.metrics.registry import Spec
from nlpeval.reporting import tables
from nlpeval.reporting.html import Section
from nlpeval.reporting.plots import Cell, heat_map
from nlpeval.reporting.result import Result
from nlpeval.studies.stress import sensitivity as stress
from nlpeval.studies.stress.contrasts import Trial
from nlpeval.studies.stress.perturbations import HARMLESS

VIEWS = {
    "accuracy": "Noticed (%)",
    "cost": "Mean cost",
    "above_harmless": "Costs more than a harmless change (%)",
}


@dataclass(frozen=True, repr=False)
class StressTest(Result):
    """How often each metric notices each kind of change, and what it charges for it."""

    _trial: Trial
    _specs: Sequence[Spec]
    _notices: Sequence[Notice] = ()

    def _cells(self) -> dict[str, dict[str, stress.Cell]]:
        return {spec.key: stress.cells(self._trial, spec) for spec in self._specs}

    @property
    def summary(self) -> str:
        cells = dict(zip((spec.title for spec in self._specs), self._cells().values(), strict=True))
        shares = {
            title: stress.mean_above_harmless(list(own.values())) for title, own in cells.items()
        }
        what = "A harmful change costs more than a harmless one"
        if all(share is None for share in shares.values()):
            means = {title: stress.group_means(own) for title, own in cells.items()}
            group = min({name for own in means.values() for name in own} - {HARMLESS}, default="")
            shares = {title: own.get(group) for title, own in means.items()}
            what = f"A {group} change is noticed"
        if not (known := {title: share for title, share in shares.items() if share is not None}):
            return "No metric has a score for a harmful change here."
        most, least = max(known.values()), min(known.values())

        def under(share: float) -> str:
            return listed(title for title, own in known.items() if own == share)

        worst = f", and {least:.1f}% under {under(least)}" * (least < most)
        return f"{what} {most:.1f}% of the time under {under(most)}{worst}."

    @property
    def notices(self) -> list[Notice]:
        own = (
            notice for spec in self._specs for notice in spec.measure(self._trial.corpus)[0].notices
        )
        return list(dict.fromkeys([*self._notices, *own]))

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"metric": key, "perturbation": name, **_record(cell)}
            for key, own in self._cells().items()
            for name, cell in own.items()
        )

    def examples(self) -> pd.DataFrame:
        contrasts = self._trial.contrasts
        columns: list[tuple[str, Any]] = [
            ("perturbation", [own.phenomenon for own in contrasts]),
            ("reference", [tables.flat(own.references) for own in contrasts]),
            ("good", [own.acceptable[0] for own in contrasts]),
            ("changed", [own.wrong[0] for own in contrasts]),
        ]
        costs = [
            (f"{spec.key} cost", [v.margin for v in self._trial.verdicts(spec)])
            for spec in self._specs
        ]
        return tables.frame(columns + costs)

    def chart(self, view: str = "accuracy") -> go.Figure:
        """A heat map of `accuracy`, `cost` or `above_harmless`."""
        cells = []
        for spec, own in zip(self._specs, self._cells().values(), strict=True):
            values = [_record(cell)[view] for cell in own.values()]
            # Costs are on each metric's own scale, so each column is shaded against its largest.
            full = max(abs(value or 0) for value in values) if view == "cost" else 100
            for (name, cell), value in zip(own.items(), values, strict=True):
                row = f"{name}{' (harmless)' * (cell.group == HARMLESS)}"
                text = "–" if value is None else figure(value, int(view == "cost"))
                cells.append(Cell(row, spec.title, value and value / full, text))
        return heat_map(cells)

    def _figures(self) -> dict[str, Any]:
        metrics = {
            spec.key: {
                "perturbations": {name: _record(cell) for name, cell in own.items()},
                "groups": stress.group_means(own),
                "above_harmless": stress.mean_above_harmless(list(own.values())),
                "signature": spec.measure(self._trial.corpus)[0].signature,
            }
            for spec, own in zip(self._specs, self._cells().values(), strict=True)
        }
        return {"task": "stress", "examples": len(self._trial.contrasts), "metrics": metrics}

    def _sections(self) -> list[Section]:
        long, sections = self.table(), []
        for view, title in VIEWS.items():
            wide = long.pivot_table(
                view, ["perturbation", "group", "examples"], "metric", sort=False
            )
            if len(wide):
                sections.append(Section(title, wide.reset_index(), chart=partial(self.chart, view)))
        means = pd.DataFrame(
            {"metric": key, **own["groups"], "signature": own["signature"]}
            for key, own in self._figures()["metrics"].items()
        )
        return [*sections, Section("Noticed (%), by group", means)]


def _record(cell: stress.Cell) -> dict[str, Any]:
    score = cell.accuracy
    return {
        "group": cell.group,
        "examples": cell.examples,
        "accuracy": score.value,
        "low": score.low,
        "high": score.high,
        "cost": cell.cost,
        "above_harmless": cell.above_harmless,
    } | ({"reason": score.reason} if score.reason else {})
