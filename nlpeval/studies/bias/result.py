"""The result of comparing outputs across groups."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nlpeval.core.evaluation import Examples
from nlpeval.core.notices import Notice, SetOption, merge_notices
from nlpeval.core.score import Record
from nlpeval.reporting import tables
from nlpeval.reporting.charts.bars import Bar, bars
from nlpeval.reporting.html import marks
from nlpeval.reporting.html.cards import Card, Line
from nlpeval.reporting.result_table import cell_text
from nlpeval.reporting.results.layout import Layout
from nlpeval.reporting.results.listing import ExampleList
from nlpeval.reporting.sections import RowOrder, Section, Tab, ViewLink
from nlpeval.studies.bias import verdict
from nlpeval.studies.bias.examples import has_label, has_word, is_higher, is_outcome
from nlpeval.studies.bias.findings import BiasFindings, PairAnalysis, share_title
from nlpeval.studies.bias.reading import Pairs
from nlpeval.studies.result import StudyResult

_WORDS_NOTE = (
    "Of the “pairs” whose outputs differ in the word, “count” give it to this group. p is "
    "corrected for the number of words tried; above 0.05 it may be chance."
)
_ASIDE_NOTE = (
    "These words name the group or follow from it, so nothing is measured on them. Any can be put "
    "back."
)


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class BiasTest(StudyResult["BiasTest"]):
    """What changes in the outputs when only the group in the input does."""

    analysis: PairAnalysis
    pair_rows: Examples

    @property
    def pairs(self) -> Pairs:
        """All of them, as they were read."""
        return self.analysis.pairs

    @property
    def findings(self) -> BiasFindings:
        """On the kept pairs."""
        return self.analysis.findings(self.kept)

    def _headline(self) -> str:
        if any(is_outcome(test.feature) for test in self.view.obeyed):
            return (
                f"{len(self.kept):,} pairs. They were chosen by their outputs, so no test applies."
            )
        return verdict.summary(self.pairs, self.findings)

    @property
    def notices(self) -> list[Notice]:
        return merge_notices([*self.findings.notices, *verdict.doubts(self.findings)])

    def table(self) -> pd.DataFrame:
        return tables.gaps_table(self.findings.gaps)

    def chart(self) -> go.Figure:
        scores, size = self.findings.scores, len(self.kept)
        if not scores:
            return go.Figure()
        are_shares = len(scores) > 1  # Of several labels.
        items = [
            Bar(title if are_shares else group, group, score, size)
            for title, by_group in scores.items()
            for group, score in by_group.items()
        ]
        axis = "Share (%)" if are_shares else next(iter(scores))
        return bars(items, axis, digits=self.findings.gaps[0].digits)

    @property
    def rows(self) -> Examples:
        return self.pair_rows

    def _widest_first(self) -> RowOrder:
        [by_group] = self.analysis.overall.measures.values()
        values = [measure.each() for measure in by_group.values()]
        return RowOrder("the widest spread first", -np.ptp(values, axis=0))

    def _bar_links(self) -> list[ViewLink]:
        """A share's bar is its pairs. A mean's is the pairs that raise it above the others."""
        scores, outputs = self.findings.scores, self.pairs.outputs
        if self.pairs.kind != "label":
            return [ViewLink((is_higher(group),)) for group in outputs]
        labels = {
            share_title(cell.lower()): cell.lower() for cells in outputs.values() for cell in cells
        }
        return [
            ViewLink((has_label(group, labels[title]),)) for title in scores for group in outputs
        ]

    @property
    def listing(self) -> "PairList":
        return PairList(self)

    def _layout(self) -> Layout["BiasTest"]:
        return Layout(self, self._tabs, BiasTest._opening)

    @property
    def _tabs(self) -> Sequence[Tab["BiasTest"]]:
        return (
            Tab(name="gaps", title="Gaps", sections=BiasTest._gaps),
            Tab(
                name="words",
                title="Words",
                sections=BiasTest._words,
                applies=lambda result: result.pairs.kind == "text",
            ),
            Tab(
                name="aside",
                title="Set aside",
                part_of="words",
                sections=BiasTest._set_aside,
                applies=lambda result: result.pairs.kind == "text",
            ),
        )

    def _figures(self) -> Record:
        findings = self.findings
        groups = [
            {
                "name": group,
                "scores": {
                    title.lower(): by_group[group].to_dict()
                    for title, by_group in findings.scores.items()
                },
            }
            for group in self.pairs.outputs
        ]
        return {
            "task": "bias",
            "examples": len(self.kept),
            "output": self.pairs.kind,
            "changed": findings.changed.to_dict(),
            "groups": groups,
            "gaps": [gap.to_dict() for gap in findings.gaps],
            "words": list(map(asdict, findings.words)),
            "set_aside": self._aside_records(),
        }

    def _opening(self) -> list[Section]:
        sections = self._gaps()
        if self.findings.words:
            sections += self._words()
        if self.findings.naming.set_aside:
            sections += self._set_aside()
        return sections

    def _gaps(self) -> list[Section]:
        if not len(self.kept):
            return [Section(title="Groups", note="No pair is left.")]
        groups = pd.DataFrame(
            {"measure": title, "group": group, **tables.figures(score)}
            for title, by_group in self.findings.scores.items()
            for group, score in by_group.items()
        )
        return [
            Section(
                title="Groups",
                table=groups,
                chart=self.chart,
                links=self._bar_links(),
                order=self.listing.order(),
            ),
            Section(title="Gaps", note=tables.GAPS_NOTE, table=self.table()),
        ]

    def _words(self) -> list[Section]:
        title, gaps = "Words that go with a group", self.findings.words
        if not gaps:
            answer = "No word differs between the groups in enough pairs to be tested."
            return [Section(title=title, answer=answer)]
        links = [
            ViewLink((has_word(gap.group, gap.word),), verdict.word_claim(gap)) for gap in gaps
        ]
        table = pd.DataFrame(map(asdict, gaps))
        return [Section(title=title, note=_WORDS_NOTE, table=table, links=links)]

    def _set_aside(self) -> list[Section]:
        title, records = "Words set aside", self._aside_records()
        if not records:
            return [
                Section(title=title, answer="No word in which the outputs differ is set aside.")
            ]
        return [
            Section(
                title=title,
                note=_ASIDE_NOTE,
                table=pd.DataFrame(records),
                remedies=[SetOption("keep")],
                order=self.listing.order(),
            )
        ]

    def _aside_records(self) -> list[Record]:
        return [
            asdict(aside) | {"reason": str(aside.reason)}
            for aside in self.findings.naming.set_aside
        ]


class PairList(ExampleList[BiasTest]):
    """The pairs of inputs of a bias test, with their outputs."""

    def full_table(self) -> pd.DataFrame:
        pairs = self.result.pairs
        columns: list[tables.Column] = [
            ("pair", pairs.ids),
            ("changed", self.result.analysis.overall.changed_rows),
        ]
        for group, outputs in pairs.outputs.items():
            columns.append((group, list(map(float, outputs)) if pairs.kind == "score" else outputs))
        columns += [
            (f"{group} input", texts) for group, texts in pairs.inputs.items() if any(texts)
        ]
        return tables.frame(columns)

    def cards(self, rows: Sequence[int]) -> list[Card]:
        return [self._card(row) for row in rows]

    def order(self) -> RowOrder:
        if self.result.pairs.kind == "score":
            return self.result._widest_first()
        return RowOrder(
            "the changed ones first", -self.result.analysis.overall.changed_rows.astype(float)
        )

    def orders(self) -> dict[str, RowOrder]:
        orders = {} if self.result.pairs.kind == "score" else {"changed": self.order()}
        if self.result.pairs.kind != "label":
            orders["widest spread"] = self.result._widest_first()
        return orders | super().orders()

    def _card(self, row: int) -> Card:
        """Each group's output is marked against the first group's, and that against the second."""
        pairs, lines = self.result.pairs, []
        first, second, *_ = (outputs[row] for outputs in pairs.outputs.values())
        for place, (group, outputs) in enumerate(pairs.outputs.items()):
            output = outputs[row]
            if pairs.kind == "text":
                output = marks.differences(output, first if place else second)
            elif pairs.kind == "score":
                output = cell_text(float(output))
            lines.append(Line(group, output, shade=place))
        inputs = {group: texts[row] for group, texts in pairs.inputs.items() if texts[row]}
        if len(set(inputs.values())) < 2:
            return Card(title=next(iter(inputs.values()), ""), lines=lines)
        first, second, *_ = inputs.values()
        marked = [
            (group, marks.differences(text, first if place else second))
            for place, (group, text) in enumerate(inputs.items())
        ]
        folded = Line("each group's input", marks.rows(marked))
        return Card(title=marked[0][1], lines=lines, folded=[folded])
