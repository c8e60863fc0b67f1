"""The JSON output of a result that scores systems."""

from nlpeval.analysis.focus import Focus
from nlpeval.analysis.slices.scoring import SliceScore, overall, score_slices
from nlpeval.analysis.uncertainty.differences import Estimate
from nlpeval.core.evaluation import Evaluation
from nlpeval.core.score import Record
from nlpeval.reporting import tables
from nlpeval.reporting.headline import detectable_gap
from nlpeval.reporting.score_columns import each_set
from nlpeval.reporting.tabs import (
    diagnosis,
    errors,
    findings,
    gap_errors,
    gap_parts,
    gaps,
    sets,
    slices,
)

TABS_WITH_KEYS = (  # Other tabs appear under the key `sections`.
    diagnosis.DIAGNOSIS.name,
    gap_errors.GAP.name,
    findings.WEAK_SLICES.name,
    slices.SLICES.name,
    gaps.GROUP_GAPS.name,
    sets.SETS.name,
)


def figures(focus: Focus[Evaluation]) -> Record:
    """Return the keys `task`, `examples`, `systems` and, if there are test sets, `sets`."""
    evaluation = focus.evaluation
    records = [_system_record(focus.on(system)) for system in evaluation.systems]
    record = {"task": evaluation.task, "examples": evaluation.kept_count, "systems": records}
    if evaluation.sets:
        record["sets"] = [_set_record(name, on_set) for name, on_set in each_set(focus).items()]
    return record


def all_slices(focus: Focus[Evaluation], feature: str | None = None) -> list[SliceScore]:
    """Score the slices of one feature, or by default of every feature."""
    return [
        scored
        for name in ([feature] if feature else focus.evaluation.feature_names())
        for scored in score_slices(focus.evaluation, name, focus.metric, focus.method)
    ]


def _set_record(name: str, focus: Focus[Evaluation]) -> Record:
    evaluation = focus.evaluation
    records = [_scores_record(focus.on(system)) for system in evaluation.systems]
    if evaluation.sets and evaluation.sets.have_own_metrics:  # Leave out the other sets' metrics.
        for record in records:
            record["scores"] = {k: each for k, each in record["scores"].items() if each["examples"]}
    return {"name": name, "examples": evaluation.kept_count, "systems": records}


def _system_record(focus: Focus[Evaluation]) -> Record:
    """Return the selected system's scores, and its data for each tab that the user asked for."""
    system, shown = focus.system, focus.view.tabs
    record = _scores_record(focus)
    if errors.ERRORS.name in shown or diagnosis.DIAGNOSIS.name in shown:
        record["errors"] = errors.records(focus)
    if diagnosis.DIAGNOSIS.name in shown:
        record |= diagnosis.records(focus)
    if gap_errors.GAP.name in shown and system is not focus.baseline:
        record["gap"] = gap_parts.records(focus)
        record["output_differences"] = gap_errors.differences(focus)
    if slices.SLICES.name in shown:
        scored = (each for each in all_slices(focus) if each.system == system.name)
        record["slices"] = list(map(tables.slice_record, scored))
    if findings.WEAK_SLICES.name in shown:
        record["findings"] = findings.records(focus)
    if gaps.GROUP_GAPS.name in shown:
        record["gaps"] = gaps.records(focus)
    return record


def _scores_record(focus: Focus[Evaluation]) -> Record:
    """Return the selected system's name and its score on each metric."""
    evaluation = focus.evaluation

    def of_score(metric: str, estimate: Estimate) -> Record:
        record = estimate.score.to_dict() | tables.compared(gap := estimate.difference)
        if gap:
            record["detectable"] = detectable_gap(focus, gap)
        rows = evaluation.rows_in_score(focus.system.measures[metric])
        record["examples"] = len(rows)
        if evaluation.sets:
            record["sets"] = evaluation.sets.names_of(rows)
        return record

    estimates = overall(evaluation, focus.method)[focus.system.name]
    scores = {key: of_score(key, estimate) for key, estimate in estimates.items()}
    record: Record = {"name": focus.system.name, "scores": scores}
    if runs := focus.measure.runs:
        record["runs"] = len(runs)
    return record
