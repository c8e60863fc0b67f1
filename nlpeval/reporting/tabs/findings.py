"""The slices where a system is weak."""

from collections.abc import Sequence

from nlpeval.analysis.focus import Focus
from nlpeval.analysis.slices.discovery import Discovery, Finding, by_feature, discover
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.score import Record
from nlpeval.reporting import tables
from nlpeval.reporting.sections import Choice, Section, Tab, ViewLink, for_each_system
from nlpeval.reporting.tabs.diagnosis import DIAGNOSIS
from nlpeval.utils.wording import counted

_PER_FEATURE = 2
_CLEAREST, _ALL = "Two for each feature", "All"
_MAX_SHOWN = 50


def records(focus: Focus[Evaluation]) -> list[Record]:
    """The findings as the JSON has them."""

    def record(finding: Finding) -> Record:
        conditions = [
            {"feature": test.feature, "relation": str(test.relation), "value": test.value}
            for test in finding.conditions
        ]
        described = {"conditions": conditions, "sentence": finding.sentence}
        return tables.finding_record(finding) | described

    return list(map(record, _discovery(focus).findings))


def _discovery(focus: Focus[Evaluation]) -> Discovery:
    return discover(focus.evaluation, focus.system, focus.metric, focus.method)


def _summary(discovery: Discovery) -> str:
    if not discovery.tried:
        return "There is nothing to search: no feature or word sets ten or more examples apart."
    if discovery.findings:
        return (
            f"{counted(len(discovery.findings), 'weak slice')} among {discovery.tried:,} tried, "
            "weaker than chance explains."
        )
    weakest = " These are the weakest, and may be chance." if discovery.weakest else ""
    return f"None of the {discovery.tried:,} slices tried is weaker than chance explains.{weakest}"


def _section(
    focus: Focus[Evaluation], findings: Sequence[Finding], choices: Sequence[Choice] = ()
) -> Section:
    return Section(
        title=f"Weak slices of {focus.system.name}",
        answer=f"{focus.system.name}: {_summary(_discovery(focus))}",
        table=tables.findings_table(findings).rename(columns={"value": focus.measure.title}),
        links=[ViewLink(finding.conditions, finding.sentence) for finding in findings],
        choices=choices,
    )


def _by_feature(focus: Focus[Evaluation]) -> list[Section]:
    discovery = _discovery(focus)
    groups = by_feature(discovery.findings or discovery.weakest).values()
    if all(len(group) <= _PER_FEATURE for group in groups):
        return [_section(focus, [finding for group in groups for finding in group])]
    which = Choice.of(focus.view, "Findings", [_CLEAREST, _ALL])
    most = None if which.chosen == _ALL else _PER_FEATURE
    return [_section(focus, [finding for group in groups for finding in group[:most]], [which])]


def _strongest_first(focus: Focus[Evaluation]) -> list[Section]:
    discovery = _discovery(focus)
    return [_section(focus, (discovery.findings or discovery.weakest)[:_MAX_SHOWN])]


WEAK_SLICES = Tab(
    name="weak-slices",
    title="Weak slices",
    part_of=DIAGNOSIS.name,
    sections=_by_feature,
    in_full=for_each_system(_strongest_first),
)
