"""The result of a stress test."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import pandas as pd
import plotly.graph_objects as go

from nlpeval.core.evaluation import Examples
from nlpeval.core.notices import Notice, merge_notices
from nlpeval.core.score import Record
from nlpeval.core.view import Condition, Relation
from nlpeval.inputs.adapters.export import list_cell
from nlpeval.metrics.registry import Spec
from nlpeval.reporting import tables
from nlpeval.reporting.charts.plots import Cell, heat_map
from nlpeval.reporting.html.cards import Card, Output
from nlpeval.reporting.results.layout import Layout
from nlpeval.reporting.results.listing import ExampleList
from nlpeval.reporting.sections import Choice, RowOrder, Section, Tab, ViewLink
from nlpeval.studies.result import StudyResult
from nlpeval.studies.stress.cards import contrast_card, contrast_outputs
from nlpeval.studies.stress.contrasts import PHENOMENON, ContrastSet
from nlpeval.studies.stress.misses import Misses
from nlpeval.studies.stress.perturbations import HARMLESS
from nlpeval.studies.stress.sensitivity import Costs, Sensitivity, costs, group_means, sensitivities
from nlpeval.utils.wording import figure

_CAUGHT = "above_harmless"
STATISTICS = {_CAUGHT: "Caught (%)", "accuracy": "Noticed (%)", "cost": "Mean cost"}
_NOTES = {
    _CAUGHT: (
        "A harmful change is caught if it costs something, and more than every harmless rewording "
        "of the same text. Only texts that have one count."
    ),
    "accuracy": (
        "A change is noticed if it makes the score worse at all. Where a text is its own "
        "reference, almost any change does."
    ),
    "cost": "In each metric's own points.",
}
_ON_ANTONYMS = "The antonyms come from WordNet, which METEOR and meaning use too."
_FEW = 10  # With fewer examples, the chart says how many a row has.
_CHEAPEST, _MISSED = "cheapest", "missed"


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class StressTest(StudyResult["StressTest"]):
    """Which kinds of change each metric misses, and what it charges for them."""

    contrast_set: ContrastSet
    specs: Sequence[Spec]
    reading_notices: Sequence[Notice]
    untried: Sequence[str]

    def _headline(self) -> str:
        spec = self._spec
        return " ".join([*self._misses(spec).sentences(spec.title), *_caveats([spec])])

    @property
    def notices(self) -> list[Notice]:
        measures = map(self.contrast_set.measure, self.specs)
        of_metrics = (notice for measure in measures for notice in measure.display.notices)
        return merge_notices([*self.reading_notices, *of_metrics])

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"metric": spec.key, PHENOMENON: name, **_record(result)}
            for spec in self.specs
            for name, result in self._of(spec).items()
        )

    def chart(self, view: str = "accuracy") -> go.Figure:
        """Draw the perturbations against the metrics, as a heat map.

        Args:
            view: `"above_harmless"` for how often a change is caught, `"accuracy"` for how often
                it is noticed, or `"cost"`.

        Returns:
            A Plotly figure.
        """
        cells = []
        for spec in self.specs:
            results = self._shown(spec, view)
            values = [_record(result)[view] for result in results.values()]
            # Costs are on each metric's own scale, so each column is shaded against its largest.
            full = max((abs(value or 0) for value in values), default=0) if view == "cost" else 100
            digits = 1 if view == "cost" else 0
            for (name, result), value in zip(results.items(), values, strict=True):
                row = f"{name} ({HARMLESS})" if result.group == HARMLESS else name
                if view == _CAUGHT and result.compared < _FEW:
                    row = f"{name} (n = {result.compared})"
                text = "–" if value is None else figure(value, digits)
                shade = value / full if value else value
                cells.append(Cell(row, spec.title, shade, text))
        return heat_map(cells, middle=0.5 if view == _CAUGHT else None)

    @property
    def rows(self) -> Examples:
        return self.contrast_set.examples

    @property
    def _spec(self) -> Spec:
        return next((spec for spec in self.specs if spec.key == self.view.metric), self.specs[0])

    @property
    def listing(self) -> "ContrastList":
        return ContrastList(self)

    def _layout(self) -> Layout["StressTest"]:
        return Layout(self, self._tabs, StressTest._opening, StressTest._closing)

    @property
    def _tabs(self) -> Sequence[Tab["StressTest"]]:
        changes = Tab(
            name="changes",
            title="Changes",
            sections=StressTest._chosen_statistic,
            in_full=StressTest._every_statistic,
        )
        return (changes, Tab(name="groups", title="By metric", sections=StressTest._by_metric))

    def _of(self, spec: Spec) -> dict[str, Sensitivity]:
        return sensitivities(self.contrast_set, spec, self.kept)

    def _shown(self, spec: Spec, statistic: str) -> dict[str, Sensitivity]:
        """A harmless change cannot be caught."""
        results = self._of(spec)
        return {
            name: each
            for name, each in results.items()
            if statistic != _CAUGHT or each.group != HARMLESS
        }

    def _misses(self, spec: Spec) -> Misses:
        return Misses.of(self._of(spec), self.untried, is_against_itself=self._is_against_itself)

    def _costs(self, spec: Spec) -> Costs:
        return costs(self.contrast_set, spec)

    def _figures(self) -> Record:
        metrics = {
            spec.key: {
                "perturbations": {name: _record(each) for name, each in self._of(spec).items()},
                "groups": group_means(self._of(spec)),
                _CAUGHT: self._misses(spec).mean_caught,
                "missed": self._misses(spec).missed,
                "signature": self.contrast_set.measure(spec).display.signature,
            }
            for spec in self.specs
        }
        return {
            "task": "stress",
            "examples": len(self.kept),
            "metrics": metrics,
            "untried": list(self.untried),
        }

    def _statistics(self) -> dict[str, str]:
        """Those that some metric has a value of."""
        if not len(table := self.table()):
            return {}
        return {name: title for name, title in STATISTICS.items() if table[name].notna().any()}

    def _section(self, statistic: str, choices: Sequence[Choice] = ()) -> Section:
        if not len(self.kept):
            return Section(title=STATISTICS[statistic], note="No example is left.")
        rows = [PHENOMENON, "group", "compared" if statistic == _CAUGHT else "examples"]
        wide = self.table().pivot_table(statistic, rows, "metric", sort=False)
        caveats = []
        if statistic == self._main_statistic:
            caveats = _caveats(self.specs)
            if "antonym" in self._of(self._spec):
                caveats.append(_ON_ANTONYMS)
        return Section(
            title=STATISTICS[statistic],
            note=" ".join([_NOTES[statistic], *caveats]),
            table=wide.reset_index(),
            chart=partial(self.chart, statistic),
            links=[
                ViewLink(
                    (Condition(PHENOMENON, Relation.EQUALS, name),),
                    metric=spec.key,
                    order=_order_name(_first_of(statistic), spec),
                )
                for spec in self.specs
                for name in self._shown(spec, statistic)
            ],
            choices=choices,
        )

    @property
    def _statistic(self) -> Choice:
        statistics = self._statistics() or {"cost": STATISTICS["cost"]}
        return Choice.of(self.view, "Statistic", statistics, self._main_statistic)

    @property
    def _main_statistic(self) -> str:
        """The one that tells most. A grid of what is noticed may be 100 throughout."""
        if _CAUGHT in self._statistics():
            return _CAUGHT
        return "cost" if self._is_against_itself else "accuracy"

    @cached_property
    def _is_against_itself(self) -> bool:
        """Whether every good text is among its references, and so has a perfect score."""
        return all(each.acceptable[0] in each.references for each in self.contrast_set.contrasts)

    def _chosen_statistic(self) -> list[Section]:
        statistic = self._statistic
        return [self._section(statistic.chosen, [statistic])]

    def _every_statistic(self) -> list[Section]:
        return [self._section(statistic) for statistic in self._statistics()]

    def _opening(self) -> list[Section]:
        return [self._misses_by_metric(), *self._every_statistic()]

    def _by_metric(self) -> list[Section]:
        return [self._misses_by_metric(), *self._closing()]

    def _misses_by_metric(self) -> Section:
        table = pd.DataFrame(
            {"metric": spec.title, "misses": self._misses(spec).in_brief} for spec in self.specs
        )
        verb = "caught" if _CAUGHT in self._statistics() else "noticed"
        note = f"The harmful kinds that are {verb} at most half of the time, the worst first."
        note = " ".join([note, *_caveats(self.specs)])
        return Section(title="What each metric misses", note=note, table=table)

    def _closing(self) -> list[Section]:
        means = pd.DataFrame(
            {"metric": spec.title, **group_means(self._of(spec))}
            | {"signature": self.contrast_set.measure(spec).display.signature}
            for spec in self.specs
        )
        note = "How often a change makes the score worse (%), as the mean over a group's kinds."
        return [Section(title="Noticed (%), by group", note=note, table=means)]


class ContrastList(ExampleList[StressTest]):
    """The changed texts of a stress test, with their scores."""

    def full_table(self) -> pd.DataFrame:
        contrasts = self.result.contrast_set.contrasts
        return tables.frame(
            [
                (PHENOMENON, [contrast.phenomenon for contrast in contrasts]),
                ("reference", [list_cell(contrast.references) for contrast in contrasts]),
                ("good", [contrast.acceptable[0] for contrast in contrasts]),
                ("changed", [contrast.wrong[0] for contrast in contrasts]),
                ("severity", [contrast.group for contrast in contrasts]),
                *(
                    (f"{spec.key} cost", self.result._costs(spec).of_change)
                    for spec in self.result.specs
                ),
            ]
        )

    def cards(self, rows: Sequence[int]) -> list[Card]:
        return [
            contrast_card(self.result.contrast_set, row, self.result.specs, self.result._spec)
            for row in rows
        ]

    def explained_metrics(self) -> dict[str, str]:
        return {spec.key: spec.title for spec in self.result.specs}

    def outputs(self, row: int) -> Sequence[Output]:
        return contrast_outputs(self.result.contrast_set, row, self.result._spec)

    def order(self) -> RowOrder:
        return self.orders()[
            _order_name(_first_of(self.result._statistic.chosen), self.result._spec)
        ]

    def orders(self) -> dict[str, RowOrder]:
        by_cost = {}
        for spec in self.result.specs:
            if self.result._costs(spec).rewording:
                by_cost[_order_name(_MISSED, spec)] = RowOrder(
                    f"those that {spec.title} misses first",
                    self.result._costs(spec).excess,
                    short_title=f"{spec.title}: missed first",
                )
            for end, sign in ((_CHEAPEST, 1), ("costliest", -1)):
                by_cost[_order_name(end, spec)] = RowOrder(
                    f"the {end} under {spec.title} first",
                    sign * self.result._costs(spec).of_change,
                    short_title=f"{spec.title}: {end} first",
                )
        return by_cost | super().orders()


def _caveats(specs: Sequence[Spec]) -> list[str]:
    return [
        f"“{spec.title}” was developed on such changes, and on {spec.metric.developed_on}."
        for spec in specs
        if spec.metric.developed_on
    ]


def _first_of(statistic: str) -> str:
    return _MISSED if statistic == _CAUGHT else _CHEAPEST


def _order_name(end: str, spec: Spec) -> str:
    return f"{end} {spec.key}"


def _record(result: Sensitivity) -> Record:
    record: Record = {
        "group": result.group,
        "examples": result.examples,
        "accuracy": result.noticed.value,
        "low": result.noticed.low,
        "high": result.noticed.high,
        "cost": result.cost,
        _CAUGHT: result.caught.value,
        "compared": result.compared,
        f"{_CAUGHT}_low": result.caught.low,
        f"{_CAUGHT}_high": result.caught.high,
    }
    if result.noticed.reason:
        record["reason"] = result.noticed.reason
    return record
