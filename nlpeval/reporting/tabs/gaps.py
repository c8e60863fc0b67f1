"""The Group gaps tab: tests of the differences between a feature's groups."""

from dataclasses import replace

from nlpeval.analysis.focus import Focus
from nlpeval.analysis.slices.gaps import Gap, gap_summary, group_gaps
from nlpeval.analysis.slices.scoring import score_slices
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.score import Record
from nlpeval.reporting import tables
from nlpeval.reporting.sections import Choice, Section, Tab, for_each_system
from nlpeval.reporting.tabs.slices import NO_FEATURES, SLICES, default_feature, slice_bars

GROUPS = "Groups"  # The label of the choice of feature.
_USUAL_GROUPS = ("group", "gender")


def records(focus: Focus[Evaluation]) -> list[Record]:
    """Return the gaps for the JSON output."""
    groups = _groups(focus)
    return [gap.to_dict() for gap in _gaps(focus, groups.chosen)] if groups else []


def _groups(focus: Focus[Evaluation]) -> Choice | None:
    # Groups that are defined by the outcome always differ, so they are tested only on request.
    evaluation, asked = focus.evaluation, focus.view.choices.get(GROUPS)
    names = [name for name, feature in evaluation.features.items() if feature.searchable]
    if asked and asked in evaluation.feature_names() and asked not in names:
        names.append(asked)
    if not names:
        return None
    usual = next((name for name in names if name.lower() in _USUAL_GROUPS), None)
    return Choice.of(focus.view, GROUPS, names, usual or default_feature(focus, names))


def _gaps(focus: Focus[Evaluation], feature: str) -> list[Gap]:
    return group_gaps(focus.evaluation, focus.system, feature, focus.metric, focus.seed)


def _sections(focus: Focus[Evaluation]) -> list[Section]:
    if (groups := _groups(focus)) is None:
        return [Section(title="Group gaps", note=NO_FEATURES)]
    system, measure, gaps = focus.system.name, focus.measure, _gaps(focus, groups.chosen)
    scores = score_slices(focus.evaluation, groups.chosen, focus.metric, focus.method)
    by_group = slice_bars(
        focus,
        [scored for scored in scores if scored.system == system],
        title=f"Gaps of {system} by {groups.chosen}",
        axis=measure.title,
        digits=measure.digits,
    )
    section = replace(
        by_group,
        answer=f"{system}: {gap_summary(gaps)}",
        note=f"{tables.GAPS_NOTE} A column named “pair” makes the tests paired.",
        table=tables.gaps_table(gaps),
        choices=[groups],
    )
    return [section]


GROUP_GAPS = Tab(
    name="group-gaps",
    title="Group gaps",
    part_of=SLICES.name,
    sections=_sections,
    in_full=for_each_system(_sections),
    reported=False,  # It says little until the user has named the groups.
)
