"""The result of the stress test, and its tabs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd
import plotly.graph_objects as go

from nlpeval.core.notices import Notice, merge_notices
from nlpeval.core.score import Record
from nlpeval.core.view import Condition, Relation
from nlpeval.metrics.registry import Spec
from nlpeval.reporting.charts.plots import Cell, heat_map
from nlpeval.reporting.results.layout import Layout
from nlpeval.reporting.sections import Choice, Section, Tab, ViewLink
from nlpeval.studies.result import NOTHING_LEFT, StudyResult
from nlpeval.studies.stress.examples import PERTURBATION, ContrastRows
from nlpeval.studies.stress.listing import CHEAPEST, MISSED, ChangeList
from nlpeval.studies.stress.misses import Misses
from nlpeval.studies.stress.perturbations import HARMLESS
from nlpeval.studies.stress.sensitivity import group_means, sensitivities
from nlpeval.utils.wording import figure

_CAUGHT, _NOTICED, _COST = "above_harmless", "accuracy", "cost"  # Keys of the JSON.
_TITLES = {_CAUGHT: "Caught (%)", _NOTICED: "Noticed (%)", _COST: "Mean cost"}
_NOTES = {
    _CAUGHT: (
        "A harmful change is caught if it worsens the score, and by more than every harmless "
        "rewording of the same text does. Only texts that have a rewording are counted."
    ),
    _NOTICED: (
        "A change is noticed if it worsens the score at all. If a text is its own reference, "
        "almost any change does."
    ),
    _COST: "The cost is how much worse the changed text scores, on each metric's own scale.",
}
_FEW = 10  # The chart shows the number of examples of a row that has fewer.


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class StressTest(StudyResult[ContrastRows]):
    """Which kinds of change to a text each metric misses, and how much each lowers its score."""

    @property
    def notices(self) -> list[Notice]:
        """What to know before trusting the results, with warnings first."""
        of_metrics = (n for key in self.rows.specs for n in self.rows.measure(key).display.notices)
        return merge_notices([*self.rows.notices, *of_metrics])

    @property
    def listing(self) -> ChangeList:
        """The changed texts, as pages and reports list them."""
        return ChangeList(self)

    def table(self) -> pd.DataFrame:
        """Return a row for each metric and kind of change."""
        return pd.DataFrame(
            {"metric": key, PERTURBATION: name, **record}
            for key in self.rows.specs
            for name, record in _records(self, key).items()
        )

    def chart(self, view: str = _NOTICED) -> go.Figure:
        """Draw a heat map with a row for each kind of change and a column for each metric.

        Args:
            view: `"accuracy"` for how often a change worsens the score, `"above_harmless"` for how
                often it does so more than a harmless rewording, or `"cost"` for the mean loss.

        Returns:
            A Plotly figure.
        """
        cells = []
        for key, spec in self.rows.specs.items():
            records = _records(self, key, view)
            # Costs are on each metric's own scale, so each column is shaded against its largest.
            largest = max((abs(each[view] or 0) for each in records.values()), default=0)
            full, digits = (largest, 1) if view == _COST else (100, 0)
            for name, record in records.items():
                row = f"{name} ({HARMLESS})" if record["group"] == HARMLESS else name
                if view == _CAUGHT and record["compared"] < _FEW:
                    row = f"{name} (n = {record['compared']})"
                text = "–" if (value := record[view]) is None else figure(value, digits)
                cells.append(Cell(row, spec.title, value and value / full, text))
        return heat_map(cells, middle=0.5 if view == _CAUGHT else None)

    def _headline(self) -> str:
        key = self.listing.explained_metric()
        sentences = Misses(self.kept_rows, key).sentences()
        return " ".join([*sentences, *_caveats([self.rows.specs[key]])])

    def _figures(self) -> Record:
        metrics = {}
        for key in self.rows.specs:
            misses = Misses(self.kept_rows, key)
            metrics[key] = {
                "perturbations": _records(self, key),
                "groups": group_means(self.kept_rows, key),
                _CAUGHT: misses.mean_caught,
                "missed": misses.missed,
                "signature": self.rows.measure(key).display.signature,
            }
        size, untried = len(self.kept), list(self.rows.untried)
        return {"task": "stress", "examples": size, "metrics": metrics, "untried": untried}

    def _layout(self) -> Layout["StressTest"]:
        changes = Tab(name="changes", title="Changes", sections=_one_statistic, in_full=_statistics)
        by_metric = Tab(name="groups", title="By metric", sections=_by_metric)
        return Layout(self, [changes, by_metric], _opening, _groups)


def _records(result: StressTest, key: str, statistic: str = _NOTICED) -> dict[str, Record]:
    """Return a metric's results for each kind of change.

    Harmless kinds are left out if the statistic compares changes with harmless rewordings.
    """
    results = sensitivities(result.kept_rows, key).items()
    hidden = HARMLESS if statistic == _CAUGHT else None
    return {name: each.to_dict() for name, each in results if each.group != hidden}


def _caveats(specs: Iterable[Spec]) -> list[str]:
    return [
        f"“{spec.title}” was developed on such changes, and on {spec.metric.developed_on}."
        for spec in specs
        if spec.metric.developed_on
    ]


def _available(result: StressTest) -> dict[str, str]:
    """Return the titles of the statistics for which some metric has a value."""
    table = result.table()
    return {name: _TITLES[name] for name in _TITLES if len(table) and table[name].notna().any()}


def _main_statistic(result: StressTest) -> str:
    """Return the most informative statistic that is available.

    If each text is its own reference, nearly every change worsens the score, so the size of the
    loss says more than how often there is one.
    """
    if _CAUGHT in _available(result):
        return _CAUGHT
    return _COST if result.rows.are_own_references else _NOTICED


def _statistic(result: StressTest, statistic: str, choices: Sequence[Choice] = ()) -> Section:
    """Return the table and the heat map of one statistic."""
    if not len(result.kept):
        return Section(title=_TITLES[statistic], note=NOTHING_LEFT)
    table, notes = result.table(), [_NOTES[statistic]]
    if statistic == _main_statistic(result):
        notes += _caveats(result.rows.specs.values())
        if "antonym" in set(table[PERTURBATION]):
            notes.append("The antonyms come from WordNet, which METEOR and “meaning” use too.")
    index = [PERTURBATION, "group", "compared" if statistic == _CAUGHT else "examples"]
    order, links = MISSED if statistic == _CAUGHT else CHEAPEST, []
    for key in result.rows.specs:
        for name in _records(result, key, statistic):
            condition = Condition(PERTURBATION, Relation.EQUALS, name)
            links.append(ViewLink((condition,), metric=key, order=order.format(key)))
    return Section(
        title=_TITLES[statistic],
        note=" ".join(notes),
        table=table.pivot_table(statistic, index, "metric", sort=False).reset_index(),
        chart=partial(result.chart, statistic),
        links=links,
        choices=choices,
        order=result.listing.orders()[order.format(result.listing.explained_metric())],
    )


def _one_statistic(result: StressTest) -> list[Section]:
    options = _available(result) or {_COST: _TITLES[_COST]}
    choice = Choice.of(result.view, "Statistic", options, _main_statistic(result))
    return [_statistic(result, choice.chosen, [choice])]


def _statistics(result: StressTest) -> list[Section]:
    return [_statistic(result, statistic) for statistic in _available(result)]


def _opening(result: StressTest) -> list[Section]:
    return [_misses(result), *_statistics(result)]


def _by_metric(result: StressTest) -> list[Section]:
    return [_misses(result), *_groups(result)]


def _misses(result: StressTest) -> Section:
    specs, verb = result.rows.specs, "caught" if _CAUGHT in _available(result) else "noticed"
    misses = [Misses(result.kept_rows, key).in_brief() for key in specs]
    table = pd.DataFrame({"metric": [spec.title for spec in specs.values()], "misses": misses})
    note = f"The kinds of harmful change that are {verb} at most half of the time, the worst first."
    note = " ".join([note, *_caveats(specs.values())])
    return Section(title="What each metric misses", note=note, table=table)


def _groups(result: StressTest) -> list[Section]:
    means = pd.DataFrame(
        {"metric": spec.title, **group_means(result.kept_rows, key)}
        | {"signature": result.rows.measure(key).display.signature}
        for key, spec in result.rows.specs.items()
    )
    note = "How often a change worsens the score (%), averaged over each group's kinds of change."
    return [Section(title="Noticed (%), by group", note=note, table=means)]
