"""The result of a stress test."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nlpeval.core.arrays import Floats
from nlpeval.core.evaluation import Examples
from nlpeval.core.notices import Notice, warnings_first
from nlpeval.core.score import Record
from nlpeval.core.view import Condition, Relation
from nlpeval.core.wording import figure, listed
from nlpeval.metrics.registry import Spec
from nlpeval.reporting import marks, tables
from nlpeval.reporting.cards import Card, Line
from nlpeval.reporting.plots import Cell, heat_map
from nlpeval.reporting.sections import Choice, Link, Order, Section, Tab
from nlpeval.studies.result import StudyResult
from nlpeval.studies.stress.contrasts import PHENOMENON, ContrastSet
from nlpeval.studies.stress.perturbations import HARMLESS
from nlpeval.studies.stress.sensitivity import (
    Sensitivity,
    group_means,
    mean_above_harmless,
    sensitivities,
)

STATISTICS = {
    "accuracy": "Noticed (%)",
    "cost": "Mean cost",
    "above_harmless": "Costs more than a harmless change (%)",
}
_CHEAPEST = "cheapest"
_NOTE = (
    "A change is noticed when it makes the score strictly worse. The synonyms and antonyms come "
    "from WordNet, which METEOR and meaning use too."
)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class StressTest(StudyResult["StressTest"]):
    """How often each metric notices each kind of change, and what it charges for it."""

    contrast_set: ContrastSet
    specs: Sequence[Spec]
    reading_notices: Sequence[Notice]

    def _headline(self) -> str:
        by_title = {spec.title: self._of(spec) for spec in self.specs}
        shares = {title: mean_above_harmless(results) for title, results in by_title.items()}
        claim = "A harmful change costs more than a harmless one"
        if all(share is None for share in shares.values()):
            means = {title: group_means(results) for title, results in by_title.items()}
            group = min(set().union(*means.values()) - {HARMLESS}, default="")
            shares = {title: by_group.get(group) for title, by_group in means.items()}
            claim = f"A {group} change is noticed"
        if not (known := {title: share for title, share in shares.items() if share is not None}):
            return "No metric has a score for a harmful change here."

        def metrics_with(wanted: float) -> str:
            return listed(title for title, share in known.items() if share == wanted)

        most, least = max(known.values()), min(known.values())
        worst = f", and {least:.1f}% under {metrics_with(least)}" if least < most else ""
        return f"{claim} {most:.1f}% of the time under {metrics_with(most)}{worst}."

    @property
    def notices(self) -> list[Notice]:
        measures = map(self.contrast_set.measure, self.specs)
        of_metrics = (notice for measure in measures for notice in measure.notices)
        return warnings_first([*self.reading_notices, *of_metrics])

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"metric": spec.key, PHENOMENON: name, **_record(result)}
            for spec in self.specs
            for name, result in self._of(spec).items()
        )

    def _examples(self) -> pd.DataFrame:
        contrasts = self.contrast_set.contrasts
        return tables.frame(
            [
                (PHENOMENON, [contrast.phenomenon for contrast in contrasts]),
                ("reference", [tables.flat(contrast.references) for contrast in contrasts]),
                ("good", [contrast.acceptable[0] for contrast in contrasts]),
                ("changed", [contrast.wrong[0] for contrast in contrasts]),
                *((f"{spec.key} cost", self._costs(spec)) for spec in self.specs),
            ]
        )

    def chart(self, view: str = "accuracy") -> go.Figure:
        """Draw the perturbations against the metrics, as a heat map.

        Args:
            view: `"accuracy"`, `"cost"` or `"above_harmless"`.

        Returns:
            A Plotly figure.
        """
        cells = []
        for spec in self.specs:
            results = self._of(spec)
            values = [_record(result)[view] for result in results.values()]
            # Costs are on each metric's own scale, so each column is shaded against its largest.
            full = max((abs(value or 0) for value in values), default=0) if view == "cost" else 100
            digits = 1 if view == "cost" else 0
            for (name, result), value in zip(results.items(), values, strict=True):
                row = f"{name} ({HARMLESS})" if result.group == HARMLESS else name
                text = "–" if value is None else figure(value, digits)
                shade = value / full if value else value
                cells.append(Cell(row, spec.title, shade, text))
        return heat_map(cells)

    @property
    def rows(self) -> Examples:
        return self.contrast_set.examples

    def cards(self, rows: Sequence[int]) -> list[Card]:
        return [self._card(row) for row in rows]

    def order(self) -> Order:
        return self.orders()[_order_name(_CHEAPEST, self._spec)]

    def orders(self) -> dict[str, Order]:
        by_cost = {}
        for spec in self.specs:
            for end, sign in ((_CHEAPEST, 1), ("costliest", -1)):
                by_cost[_order_name(end, spec)] = Order(
                    f"the {end} under {spec.title} first",
                    sign * self._costs(spec),
                    short_title=f"{spec.title}: {end} first",
                )
        return by_cost | super().orders()

    @property
    def _spec(self) -> Spec:
        return next((spec for spec in self.specs if spec.key == self.view.metric), self.specs[0])

    @property
    def _subject(self) -> Self:
        return self

    @property
    def _tabs(self) -> Sequence[Tab["StressTest"]]:
        changes = Tab(
            name="changes",
            title="Changes",
            sections=StressTest._chosen_statistic,
            in_full=StressTest._opening,
        )
        return (changes, Tab(name="groups", title="By group", sections=StressTest._closing))

    def _of(self, spec: Spec) -> dict[str, Sensitivity]:
        return sensitivities(self.contrast_set, spec, self.kept)

    def _costs(self, spec: Spec) -> Floats:
        def margins() -> Floats:
            return np.array([each.margin for each in self.contrast_set.verdicts(spec)], float)

        return self.contrast_set.corpus.memo(("costs", spec.key), margins)

    def _card(self, row: int) -> Card:
        contrast = self.contrast_set.contrasts[row]
        good, changed = contrast.acceptable[0], contrast.wrong[0]
        verdicts = {spec.title: self.contrast_set.verdicts(spec)[row] for spec in self.specs}
        costs = (f"{title} {figure(each.margin, 1)}" for title, each in verdicts.items())
        blind = [title for title, each in verdicts.items() if each.outcome in ("ties", "fails")]
        unpenalised = f"not penalised by {listed(blind, 20)}" if blind else ""
        lines = [
            *(Line("reference", text) for text in contrast.references if text != good),
            Line("good", marks.differences(good, changed), shade=0),
            Line("changed", marks.differences(changed, good), aside=contrast.phenomenon, shade=1),
            Line("cost", " · ".join(costs), aside=unpenalised),
        ]
        return Card(lines=lines)

    def _figures(self) -> Record:
        metrics = {
            spec.key: {
                "perturbations": {name: _record(each) for name, each in self._of(spec).items()},
                "groups": group_means(self._of(spec)),
                "above_harmless": mean_above_harmless(self._of(spec)),
                "signature": self.contrast_set.measure(spec).signature,
            }
            for spec in self.specs
        }
        return {"task": "stress", "examples": len(self.kept), "metrics": metrics}

    def _statistics(self) -> dict[str, str]:
        """Those that some metric has a value of."""
        if not len(table := self.table()):
            return {}
        return {name: title for name, title in STATISTICS.items() if table[name].notna().any()}

    def _section(self, statistic: str, choices: Sequence[Choice] = ()) -> Section:
        if not len(self.kept):
            return Section(title=STATISTICS[statistic], note="No example is left.")
        rows = [PHENOMENON, "group", "examples"]
        wide = self.table().pivot_table(statistic, rows, "metric", sort=False)
        return Section(
            title=STATISTICS[statistic],
            note=_NOTE if statistic == "accuracy" else "",
            table=wide.reset_index(),
            chart=partial(self.chart, statistic),
            links=[
                Link(
                    (Condition(PHENOMENON, Relation.EQUALS, name),),
                    order=_order_name(_CHEAPEST, spec),
                )
                for spec in self.specs
                for name in self._of(spec)
            ],
            choices=choices,
        )

    def _chosen_statistic(self) -> list[Section]:
        statistic = Choice.of(self.view, "Statistic", self._statistics() or STATISTICS)
        return [self._section(statistic.chosen, [statistic])]

    def _opening(self) -> list[Section]:
        return [self._section(statistic) for statistic in self._statistics()]

    def _closing(self) -> list[Section]:
        means = pd.DataFrame(
            {"metric": spec.title, **group_means(self._of(spec))}
            | {"signature": self.contrast_set.measure(spec).signature}
            for spec in self.specs
        )
        note = "How often a change makes the score worse (%), as the mean over a group's kinds."
        return [Section(title="Noticed (%), by group", note=note, table=means)]


def _order_name(end: str, spec: Spec) -> str:
    return f"{end} {spec.key}"


def _record(result: Sensitivity) -> Record:
    record: Record = {
        "group": result.group,
        "examples": result.examples,
        "accuracy": result.accuracy.value,
        "low": result.accuracy.low,
        "high": result.accuracy.high,
        "cost": result.cost,
        "above_harmless": result.above_harmless,
    }
    if result.accuracy.reason:
        record["reason"] = result.accuracy.reason
    return record
