"""The output checks of every system, and the warning that they decide the systems' order."""

from functools import partial

import pandas as pd

from nlpeval.analysis.errors.diagnosis import faults
from nlpeval.analysis.errors.rank_changes import overtakings
from nlpeval.analysis.focus import Focus
from nlpeval.core.checks import CHECKS
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.notices import Notice, warning
from nlpeval.reporting.charts.plots import Cell, heat_map
from nlpeval.reporting.sections import Section, Tab, ViewLink
from nlpeval.reporting.tabs.diagnosis import DIAGNOSIS
from nlpeval.utils.wording import counted, figure, joined, listed


def order_warnings(evaluation: Evaluation, metric: str) -> list[Notice]:
    """It tells of the best system that is overtaken, and names the others."""
    if len(evaluation.systems) < 2 or not (changes := overtakings(evaluation, metric)):
        return []
    first, measure = changes[0], evaluation.measures(metric)[0]
    score_behind, rival = (figure(score, measure.digits) for score in first.scores)
    worst = max(
        faults(evaluation, evaluation.system(first.system), metric), key=lambda each: len(each.rows)
    )
    others = dict.fromkeys(each.system for each in changes if each.system != first.system)
    message = (
        f"The order rests on faults: {len(worst.rows):,} of {first.system}'s outputs "
        f"{CHECKS[worst.code].predicate}. Without the {counted(first.flagged, evaluation.unit)} "
        f"that a check flags, it passes {first.passed} ({score_behind} to {rival} {measure.title})."
    )
    more = f" {listed(others, 3)} would move up too." if others else ""
    return [warning("order-changes", message + more)]


def _sections(focus: Focus[Evaluation]) -> list[Section]:
    evaluation, measure, title = focus.evaluation, focus.measure, "Output checks"
    faults_of = {system: faults(evaluation, system, focus.metric) for system in evaluation.systems}
    flagged = [(system, fault) for system, its_faults in faults_of.items() for fault in its_faults]
    tried = [CHECKS[code].title for code in CHECKS if code in evaluation.flagged(focus.system)]
    note = f"The checks: {joined(tried)}." if tried else "No check applies to these outputs."
    if not flagged:
        return [Section(title=title, answer="No check flags any output.", note=note)]
    worst_system, worst = max(flagged, key=lambda pair: pair[1].cost or 0)
    cost = figure(worst.cost, measure.digits)
    cells = [
        Cell(
            system.name,
            CHECKS[fault.code].title,
            len(fault.rows),
            f"{len(fault.rows):,}\n{figure(fault.cost, measure.digits)}",
        )
        for system, fault in flagged
    ]
    clean = [system.name for system, its_faults in faults_of.items() if not its_faults]
    section = Section(
        title=title,
        answer=(
            f"The costliest fault: {len(worst.rows):,} of {worst_system.name}'s outputs "
            f"{CHECKS[worst.code].predicate} ({cost} {measure.title})."
        ),
        caption=f"Each cell has the number of outputs, and their cost in {measure.title}.",
        note=f"{note} None flags {listed(clean)}." if clean else note,
        table=pd.DataFrame(
            {
                "system": system.name,
                "check": CHECKS[fault.code].title,
                "examples": len(fault.rows),
                "cost": fault.cost,
                "ids": listed(evaluation.ids[row] for row in fault.rows),
            }
            for system, fault in flagged
        ),
        chart=partial(heat_map, cells),
        links=[
            ViewLink((evaluation.flagged_as(fault.code, system),), system=system.name)
            for system, fault in flagged
        ],
    )
    return [section]


OUTPUT_CHECKS = Tab(
    name="output-checks", title="Output checks", part_of=DIAGNOSIS.name, sections=_sections
)
