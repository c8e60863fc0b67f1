"""The changed texts as a list of examples: their table, their cards and their orders."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from nlpeval.inputs.adapters.export import list_cell
from nlpeval.metrics.explaining import explain_segment
from nlpeval.reporting import tables
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import Card, Line, Output
from nlpeval.reporting.results.listing import ExampleList
from nlpeval.reporting.sections import RowOrder
from nlpeval.studies.result import StudyResult
from nlpeval.studies.stress.contrasts import TIE
from nlpeval.studies.stress.examples import PERTURBATION, ContrastRows
from nlpeval.studies.stress.perturbations import HARMLESS
from nlpeval.studies.stress.sensitivity import ChangeCosts, change_costs
from nlpeval.utils.arrays import none_if_nan
from nlpeval.utils.wording import figure, listed

MISSED, CHEAPEST = "missed {}", "cheapest {}"  # The names of each metric's orders.


class ChangeList(ExampleList[StudyResult[ContrastRows]]):
    """The changed texts of a stress test, with how much each change worsens each metric's score."""

    def full_table(self) -> pd.DataFrame:
        """Return a row for each change. It can be read back as a challenge set."""
        contrasts, keys = self.result.rows.contrasts, self.result.rows.specs
        columns: list[tables.Column] = [
            (PERTURBATION, [each.phenomenon for each in contrasts]),
            ("reference", [list_cell(each.references) for each in contrasts]),
            ("good", [each.acceptable[0] for each in contrasts]),
            ("changed", [each.wrong[0] for each in contrasts]),
            ("severity", [each.group for each in contrasts]),
        ]
        return tables.frame([*columns, *((f"{k} cost", self._costs(k).of_change) for k in keys)])

    def cards(self, rows: Sequence[int]) -> list[Card]:
        """Return a card for each change.

        For comparison, it shows the harmless rewording that the selected metric penalises most.
        """
        return list(map(self._card, rows))

    def explained_metrics(self) -> dict[str, str]:
        """Return the metrics' titles, by key."""
        return {key: spec.title for key, spec in self.result.rows.specs.items()}

    def outputs(self, row: int) -> Sequence[Output]:
        """Return the texts of a row to explain: the good one, the changed one and any rewording."""
        key, texts = self.explained_metric(), self.result.rows.contrast_set
        segments = dict(zip(("good", "changed"), texts.segments[row], strict=True))
        if (rewording := self._costs(key).rewording.get(row)) is not None:
            segments["reworded"] = texts.segments[rewording][-1]
        explain = partial(explain_segment, self.result.rows.specs[key], texts.corpus, 0)
        return [Output(n, i, partial(explain, segments[n])) for i, n in enumerate(segments)]

    def order(self) -> RowOrder:
        """Return the default order: the changes that the selected metric misses come first."""
        orders, key = self.orders(), self.explained_metric()
        return orders.get(MISSED.format(key), orders[CHEAPEST.format(key)])

    def orders(self) -> dict[str, RowOrder]:
        """Return the ways to sort the changes by how much they worsen each metric's score."""
        orders = {}
        for key, title in self.explained_metrics().items():
            if (costs := self._costs(key)).rewording:
                orders[MISSED.format(key)] = RowOrder(f"missed by {title} first", costs.excess)
            orders[CHEAPEST.format(key)] = RowOrder(f"lowest {title} cost first", costs.of_change)
            orders[f"costliest {key}"] = RowOrder(f"highest {title} cost first", -costs.of_change)
        return orders | super().orders()

    def _costs(self, key: str) -> ChangeCosts:
        return change_costs(self.result.rows, key)

    def _card(self, row: int) -> Card:
        contrasts = self.result.rows.contrasts
        costs = {title: self._costs(key) for key, title in self.explained_metrics().items()}
        rewording = self._costs(self.explained_metric()).rewording.get(row)

        def cost_line(of_row: int, aside: str = "") -> Line:
            parts = (f"{n} {figure(none_if_nan(c.of_change[of_row]), 1)}" for n, c in costs.items())
            return Line("cost", " · ".join(parts), aside=aside)

        if rewording is None:
            verdict, blind = "not penalised", [n for n in costs if costs[n].of_change[row] <= TIE]
        else:
            verdict, blind = "missed", [n for n in costs if costs[n].excess[row] <= TIE]
        contrast = contrasts[row]
        [good], [changed] = contrast.acceptable, contrast.wrong
        lines = [
            *(Line("reference", text) for text in contrast.references if text != good),
            Line("good", marks.differences(good, changed), shade=0),
            Line("changed", marks.differences(changed, good), aside=contrast.phenomenon, shade=1),
            cost_line(row, aside=f"{verdict} by {listed(blind, 20)}" if blind else ""),
        ]
        if rewording is not None:
            reworded = marks.differences(contrasts[rewording].wrong[0], good)
            lines += [Line("reworded", reworded, aside=HARMLESS, shade=2), cost_line(rewording)]
        return Card(lines=lines)
