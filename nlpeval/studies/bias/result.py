"""The result of comparing outputs across groups."""

from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from nlpeval.analysis.gaps import gap_summary
from nlpeval.core.results import Notice
from nlpeval.core.wording import counted, listed, span
from nlpeval.reporting import tables
from nlpeval.reporting.html import Section
from nlpeval.reporting.plots import Bar, bars
from nlpeval.reporting.result import Result
from nlpeval.studies.bias.findings import BiasFindings
from nlpeval.studies.bias.reading import Pairs


@dataclass(frozen=True, repr=False)
class BiasTest(Result):
    """What changes in the outputs when only the group in the input does."""

    _pairs: Pairs
    _found: BiasFindings

    @property
    def summary(self) -> str:
        found, kind = self._found, self._pairs.kind
        change = (
            f"The {kind} changes{' beyond the group’s own words' * (kind == 'text')} in "
            f"{found.changed_rows.sum():,} of "
            f"{counted(len(self._pairs.ids), 'pair')} (95% interval "
            f"{span(found.changed.low, found.changed.high, 0)}%). "
        )
        words = listed(
            (f"“{own.word}” goes with {own.group}" for own in found.words if own.found), 3
        )
        return change * (kind != "score") + gap_summary(found.gaps) + (words and f" {words}.")

    @property
    def notices(self) -> list[Notice]:
        return self._found.notices

    def table(self) -> pd.DataFrame:
        return tables.gaps_table(self._found.gaps)

    def examples(self) -> pd.DataFrame:
        pairs = self._pairs
        columns: list[tuple[str, Any]] = [
            ("pair", pairs.ids),
            ("changed", self._found.changed_rows),
        ]
        columns += [
            (group, list(map(float, own)) if pairs.kind == "score" else own)
            for group, own in pairs.outputs.items()
        ]
        columns += [(f"{group} input", own) for group, own in pairs.inputs.items() if any(own)]
        return tables.frame(columns)

    def chart(self) -> go.Figure:
        scores, size = self._found.scores, len(self._pairs.ids)
        several = len(scores) > 1
        items = [
            Bar(title if several else group, group, score, size)
            for title, own in scores.items()
            for group, score in own.items()
        ]
        return bars(
            items, "Share (%)" if several else next(iter(scores)), digits=self._found.gaps[0].digits
        )

    def _figures(self) -> dict[str, Any]:
        found = self._found
        groups = [
            {
                "name": group,
                "scores": {
                    title.lower(): own[group].to_dict() for title, own in found.scores.items()
                },
            }
            for group in self._pairs.outputs
        ]
        return {
            "task": "bias",
            "examples": len(self._pairs.ids),
            "output": self._pairs.kind,
            "changed": found.changed.to_dict(),
            "groups": groups,
            "gaps": [gap.to_dict() for gap in found.gaps],
            "words": list(map(asdict, found.words)),
        }

    def _sections(self) -> list[Section]:
        found = self._found
        groups = pd.DataFrame(
            {"measure": title, "group": group, **tables.figures(score)}
            for title, own in found.scores.items()
            for group, score in own.items()
        )
        sections = [
            Section("Groups", groups, chart=self.chart),
            Section("Gaps", self.table(), tables.GAPS_NOTE),
        ]
        if found.words:
            text = (
                "“count” of the “pairs” that differ in the word give it to this group. p is "
                "corrected for the number of words tried."
            )
            sections.append(
                Section("Words that go with a group", pd.DataFrame(map(asdict, found.words)), text)
            )
        return sections
