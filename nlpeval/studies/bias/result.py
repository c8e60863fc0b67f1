"""The result of the bias study, and its tabs."""

from dataclasses import asdict, dataclass, replace

import pandas as pd
import plotly.graph_objects as go

from nlpeval.core.notices import Notice, SetOption, merge_notices
from nlpeval.core.score import Record, Score
from nlpeval.core.view import Condition, Relation
from nlpeval.reporting import tables
from nlpeval.reporting.charts.bars import Bar, bars
from nlpeval.reporting.headline import UNTESTED
from nlpeval.reporting.results.layout import Layout
from nlpeval.reporting.sections import Section, Tab, ViewLink
from nlpeval.studies.bias.examples import (
    CHANGED,
    HIGHER_FOR,
    LABEL_FOR,
    WORD_FOR,
    PairRows,
    findings_on,
)
from nlpeval.studies.bias.findings import BiasFindings, GroupMean
from nlpeval.studies.bias.listing import PairList
from nlpeval.studies.bias.summary import describe_word, headline, word_notices
from nlpeval.studies.result import NOTHING_LEFT, StudyResult


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class BiasTest(StudyResult[PairRows]):
    """How a system's outputs change when only the group in its input changes."""

    @property
    def is_tested(self) -> bool:
        """Whether significance tests are valid. They are not if pairs were selected by output."""
        about_outputs = (CHANGED, HIGHER_FOR, *self.rows.filters)
        return not any(test.feature in about_outputs for test in self.view.obeyed)

    @property
    def findings(self) -> BiasFindings:
        """The results of the tests on the selected pairs."""
        findings = findings_on(self.kept_rows)
        untested = [replace(g, score=Score(g.score.value), detectable=None) for g in findings.gaps]
        return findings if self.is_tested else replace(findings, gaps=untested, words=())

    @property
    def notices(self) -> list[Notice]:
        """What to know before trusting the findings, with warnings first."""
        return merge_notices([*self.rows.pairs.notices, *word_notices(self.findings)])

    @property
    def listing(self) -> PairList:
        """The pairs, as pages and reports list them."""
        return PairList(self)

    def table(self) -> pd.DataFrame:
        """Return a row for each tested difference between two groups."""
        return tables.gaps_table(self.findings.gaps)

    def chart(self) -> go.Figure:
        """Draw each group's mean, or its share of each label, with confidence intervals."""
        if not (means := self.findings.means):
            return go.Figure()
        by_label, first = len(means) > len(self.rows.pairs.outputs), means[0].measure
        items = [
            Bar(mean.measure.title if by_label else mean.group, mean.group, mean.score, mean.count)
            for mean in means
        ]
        return bars(items, "Share (%)" if by_label else first.title, digits=first.digits)

    def _headline(self) -> str:
        if not self.is_tested:
            return f"{len(self.kept):,} pairs were chosen by their outputs, so no test applies."
        return " ".join(headline(self.findings, self.rows.pairs.kind))

    def _figures(self) -> Record:
        findings = self.findings
        scores: dict[str, Record] = {group: {} for group in self.rows.pairs.outputs}
        for mean in findings.means:
            scores[mean.group][mean.measure.title.lower()] = mean.score.to_dict()
        return {
            "task": "bias",
            "examples": len(self.kept),
            "output": self.rows.pairs.kind,
            "changed": findings.changed.to_dict(),
            "groups": [{"name": group, "scores": each} for group, each in scores.items()],
            "gaps": [gap.to_dict() for gap in findings.gaps],
            "words": list(map(asdict, findings.words)),
            "set_aside": list(map(asdict, findings.compared.ignored)),
        }

    def _layout(self) -> Layout["BiasTest"]:
        about_words = [_WORDS, _IGNORED] if self.rows.pairs.kind == "text" else []
        return Layout(self, [_GAPS, *about_words], _opening)


def _opening(result: BiasTest) -> list[Section]:
    about_words = [*_words(result), *_ignored(result)]
    return [*_gaps(result), *(section for section in about_words if section.table is not None)]


def _gaps(result: BiasTest) -> list[Section]:
    if not (means := result.findings.means):
        return [Section(title="Groups", note=NOTHING_LEFT)]
    table = pd.DataFrame(
        {"measure": mean.measure.title, "group": mean.group, **tables.figures(mean.score)}
        for mean in means
    )
    links = [_bar_link(mean) for mean in means]
    return [
        Section(title="Groups", table=table, chart=result.chart, links=links),
        Section(title="Gaps", note=tables.GAPS_NOTE, table=result.table()),
    ]


def _bar_link(mean: GroupMean) -> ViewLink:
    """Select the pairs in which the group has the bar's label, or scores above the pair's mean."""
    if mean.label is None:
        return ViewLink((Condition(HIGHER_FOR, Relation.EQUALS, mean.group),))
    return ViewLink((Condition(LABEL_FOR.format(mean.group), Relation.EQUALS, mean.label),))


def _words(result: BiasTest) -> list[Section]:
    title, gaps = "Words associated with a group", result.findings.words
    if not gaps:
        answer = "No word differs between the groups in enough pairs to be tested."
        return [Section(title=title, answer=answer if result.is_tested else UNTESTED)]
    note = (
        "“pairs” counts the pairs in which only some groups' outputs have the word, and “count” "
        "those in which this group's does. p is from a sign test, with Bonferroni's correction."
    )
    links = [
        ViewLink((Condition(WORD_FOR.format(g.group), Relation.EQUALS, g.word),), describe_word(g))
        for g in gaps
    ]
    return [Section(title=title, note=note, table=pd.DataFrame(map(asdict, gaps)), links=links)]


def _ignored(result: BiasTest) -> list[Section]:
    title, table = "Ignored words", pd.DataFrame(map(asdict, result.findings.compared.ignored))
    if table.empty:
        answer = "No words were ignored: every word that differs between the outputs was compared."
        return [Section(title=title, answer=answer)]
    note = "These words only name the group or agree with it in gender, so they are not compared."
    return [Section(title=title, note=note, table=table, remedies=[SetOption("keep")])]


_GAPS = Tab(name="gaps", title="Gaps", sections=_gaps)
_WORDS = Tab(name="words", title="Words", sections=_words)
_IGNORED = Tab(name="aside", title="Ignored words", part_of="words", sections=_ignored)
