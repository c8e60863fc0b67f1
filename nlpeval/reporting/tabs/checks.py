"""The Output checks tab, and the warning that faulty outputs change the systems' ranking."""

from functools import partial

import numpy as np
import pandas as pd

from nlpeval.analysis.errors.diagnosis import faults
from nlpeval.analysis.errors.rank_changes import rank_changes
from nlpeval.analysis.focus import Focus
from nlpeval.core.checks import CHECKS
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.notices import Notice, warning
from nlpeval.reporting.charts.plots import Cell, heat_map
from nlpeval.reporting.sections import Section, Tab, ViewLink
from nlpeval.reporting.tabs.diagnosis import fault_count
from nlpeval.reporting.tabs.errors import ERRORS
from nlpeval.utils.arrays import none_if_nan
from nlpeval.utils.wording import figure, joined, listed

_TITLE = "Output checks"


def order_warnings(evaluation: Evaluation, metric: str) -> list[Notice]:
    """Return a warning if the ranking changes once the faulty outputs are left out."""
    if len(evaluation.systems) < 2 or not (changes := rank_changes(evaluation, metric)):
        return []
    first, measure = changes[0], evaluation.measures(metric)[0]
    score, rival = (figure(each, measure.digits) for each in first.scores)
    commonest = max(faults(evaluation, first.system, metric), key=lambda fault: len(fault.rows))
    others = dict.fromkeys(each.system.name for each in changes if each.system is not first.system)
    message = (
        f"The ranking changes without the faulty outputs: {first.system.name} then beats "
        f"{first.passed.name} ({score} to {rival} {measure.title}). The commonest fault is "
        f"{fault_count(commonest, first.system.name)}."
    )
    more = f" {listed(others, 3)} would move up too." if others else ""
    return [warning("order-changes", message + more)]


def _sections(focus: Focus[Evaluation]) -> list[Section]:
    evaluation, measure = focus.evaluation, focus.measure
    faults_of = {each.name: faults(evaluation, each, focus.metric) for each in evaluation.systems}
    flagged = [(name, fault) for name, its_faults in faults_of.items() for fault in its_faults]
    tried = [CHECKS[code].title for code in CHECKS if code in evaluation.flagged(focus.system)]
    note = f"Checked for: {joined(tried)}." if tried else "No check applies to these outputs."
    if not flagged:
        return [Section(title=_TITLE, answer="The checks found no faulty output.", note=note)]
    cells, records = [], []
    for name, fault in flagged:
        check, size, cost = CHECKS[fault.check].title, len(fault.rows), none_if_nan(fault.gain)
        cells.append(Cell(name, check, size, f"{size:,}\n{figure(cost, measure.digits)}"))
        records.append((name, check, size, cost, listed(evaluation.ids[row] for row in fault.rows)))
    whose, worst = max(flagged, key=lambda pair: float(np.nan_to_num(pair[1].gain)))
    points = f"{figure(none_if_nan(worst.gain), measure.digits)} {measure.title}"
    clean = [name for name, its_faults in faults_of.items() if not its_faults]
    section = Section(
        title=_TITLE,
        answer=f"The costliest fault is {fault_count(worst, whose)} ({points}).",
        caption=(
            "Each cell shows the number of faulty outputs, and the points that the system would "
            "gain if they scored as well as its other outputs."
        ),
        note=f"{note} No fault was found for {listed(clean)}." if clean else note,
        table=pd.DataFrame(records, columns=["system", "check", "examples", "cost", "ids"]),
        chart=partial(heat_map, cells),
        links=[ViewLink(fault.selection, system=name) for name, fault in flagged],
    )
    return [section]


OUTPUT_CHECKS = Tab(name="output-checks", title=_TITLE, part_of=ERRORS.name, sections=_sections)
