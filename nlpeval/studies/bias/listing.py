"""The counterfactual pairs as a list of examples: their table, their cards and their orders."""

from collections.abc import Sequence

import pandas as pd

from nlpeval.reporting import tables
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import Card, Line
from nlpeval.reporting.result_table import cell_text
from nlpeval.reporting.results.listing import ExampleList
from nlpeval.reporting.sections import RowOrder
from nlpeval.studies.bias.examples import CHANGED, PairRows
from nlpeval.studies.bias.reading import ABSENT
from nlpeval.studies.result import StudyResult


class PairList(ExampleList[StudyResult[PairRows]]):
    """The pairs of a bias study, with each group's input and output."""

    def full_table(self) -> pd.DataFrame:
        """Return a row for each pair and a column for each group. `read_pairs` can read it back."""
        pairs, changed = self.result.rows.pairs, self.result.rows.overall.changed_rows
        columns: list[tables.Column] = [("pair", pairs.ids), (CHANGED, changed)]
        for group, outputs in pairs.outputs.items():
            is_numeric = pairs.kind == "score" and ABSENT not in outputs
            columns.append((group, list(map(float, outputs)) if is_numeric else outputs))
        columns += [
            (f"{group} input", texts) for group, texts in pairs.inputs.items() if any(texts)
        ]
        return tables.frame(columns)

    def order(self) -> RowOrder:
        """Return the default order: the pairs whose outputs differ most come first."""
        return next(iter(self.orders().values()))

    def orders(self) -> dict[str, RowOrder]:
        """Return the orders that suit this kind of output, the default first."""
        kind, findings, orders = self.result.rows.pairs.kind, self.result.rows.overall, {}
        if kind != "score":
            orders["changed"] = RowOrder("the changed ones first", -1.0 * findings.changed_rows)
        if kind != "label":
            values = pd.DataFrame([mean.measure.each() for mean in findings.means])
            spreads = (values.max() - values.min()).to_numpy()
            orders["widest spread"] = RowOrder("the largest difference first", -spreads)
        return orders | super().orders()

    def cards(self, rows: Sequence[int]) -> list[Card]:
        """Return a card for each pair, with the words that differ between groups highlighted."""
        return list(map(self._card, rows))

    def _card(self, row: int) -> Card:
        pairs = self.result.rows.pairs
        outputs = {g: cells[row] for g, cells in pairs.outputs.items() if cells[row] != ABSENT}
        if pairs.kind == "text":
            outputs = _highlighted(outputs)
        elif pairs.kind == "score":
            outputs = {group: cell_text(float(cell)) for group, cell in outputs.items()}
        lines = [Line(g, outputs[g], shade=n) for n, g in enumerate(pairs.outputs) if g in outputs]
        inputs = {group: texts[row] for group, texts in pairs.inputs.items() if texts[row]}
        if len(set(inputs.values())) < 2:
            return Card(title=next(iter(inputs.values()), ""), lines=lines)
        marked = list(_highlighted(inputs).items())
        folded = Line("each group's input", marks.rows(marked))
        return Card(title=marked[0][1], lines=lines, folded=[folded])


def _highlighted(texts: dict[str, str]) -> dict[str, str]:
    """Highlight how each text differs from the first. The first is compared with the second."""
    first, second, *_ = texts.values()
    others = [second, *[first] * (len(texts) - 1)]
    return dict(zip(texts, map(marks.differences, texts.values(), others), strict=True))
