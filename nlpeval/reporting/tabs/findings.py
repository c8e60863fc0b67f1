"""The Weak slices tab: every slice where a system is significantly worse."""

from collections.abc import Sequence
from dataclasses import replace

from nlpeval.analysis.focus import Focus
from nlpeval.analysis.slices.discovery import Discovery, Finding, discover
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.score import Record
from nlpeval.core.view import Relation
from nlpeval.reporting import tables
from nlpeval.reporting.sections import Choice, Section, Tab, ViewLink, for_each_system
from nlpeval.reporting.tabs.diagnosis import DIAGNOSIS, NOTHING_TO_SEARCH
from nlpeval.utils.wording import counted, figure

_PER_FEATURE = 2
_CLEAREST, _ALL = "Two for each feature", "All"
_MAX_SHOWN = 50


def records(focus: Focus[Evaluation]) -> list[Record]:
    """Return the findings for the JSON output."""

    def record(finding: Finding) -> Record:
        conditions = [
            {"feature": test.feature, "relation": str(test.relation), "value": test.value}
            for test in finding.conditions
        ]
        described = {"conditions": conditions, "sentence": _sentence(focus, finding)}
        return tables.finding_record(finding) | described

    return list(map(record, _discovery(focus).findings))


def _discovery(focus: Focus[Evaluation]) -> Discovery:
    return discover(focus.evaluation, focus.system, focus.metric, focus.method)


def _sentence(focus: Focus[Evaluation], finding: Finding) -> str:
    where = " and ".join(
        f"the text {test}" if test.relation is Relation.HAS else str(test)
        for test in finding.conditions
    )
    measure, size = focus.measure, counted(len(finding.rows), focus.evaluation.unit)
    value, other = (figure(each, measure.digits) for each in (finding.score.value, finding.other))
    elsewhere = "on the rest" if finding.against is None else f"for {finding.against}"
    return f"Where {where} ({size}), {measure.title} is {value}, against {other} {elsewhere}."


def _summary(discovery: Discovery) -> str:
    if not discovery.tried:
        return NOTHING_TO_SEARCH
    if discovery.findings:
        found = counted(len(discovery.findings), "slice")
        return f"The score is significantly worse on {found}, out of {discovery.tried:,} tested."
    weakest = " The weakest are listed, but may be due to chance." if discovery.weakest else ""
    return f"None of the {discovery.tried:,} slices tested scores significantly worse.{weakest}"


def _section(focus: Focus[Evaluation], findings: Sequence[Finding]) -> Section:
    return Section(
        title=f"Weak slices of {focus.system.name}",
        answer=f"{focus.system.name}: {_summary(_discovery(focus))}",
        table=tables.findings_table(findings).rename(columns={"value": focus.measure.title}),
        links=[ViewLink(finding.conditions, _sentence(focus, finding)) for finding in findings],
    )


def _by_feature(focus: Focus[Evaluation]) -> list[Section]:
    """List the low-scoring slices grouped by feature, by default at most two for each feature.

    A slice with two conditions is listed under the feature of the condition with fewer rows.
    """
    discovery = _discovery(focus)
    groups: dict[str, list[Finding]] = {}
    for finding in discovery.findings or discovery.weakest:
        groups.setdefault(finding.conditions[0].feature, []).append(finding)
    which = Choice.of(focus.view, "Findings", [_CLEAREST, _ALL])
    most = None if which.chosen == _ALL else _PER_FEATURE
    section = _section(focus, [finding for group in groups.values() for finding in group[:most]])
    has_more = any(len(group) > _PER_FEATURE for group in groups.values())
    return [replace(section, choices=[which]) if has_more else section]


def _clearest_first(focus: Focus[Evaluation]) -> list[Section]:
    discovery = _discovery(focus)
    return [_section(focus, (discovery.findings or discovery.weakest)[:_MAX_SHOWN])]


WEAK_SLICES = Tab(
    name="weak-slices",
    title="Weak slices",
    part_of=DIAGNOSIS.name,
    sections=_by_feature,
    in_full=for_each_system(_clearest_first),
)
