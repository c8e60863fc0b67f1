"""Combining training runs that differ only in the random seed into one system."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.measure import Measure, mean_of_runs
from nlpeval.core.notices import Notice, SetOption
from nlpeval.core.options import GROUP_RUNS, Slot
from nlpeval.core.request import Request
from nlpeval.inputs.load import as_source
from nlpeval.inputs.systems.run_names import run_groups
from nlpeval.tasks.common.derived import E, merged_flags, uncached, with_notices
from nlpeval.utils.wording import counted, listed

Groups = Mapping[str, Sequence[str]]  # The names of each system's runs.


def groups_of(names: Sequence[str], request: Request, outputs: Sequence[Slot]) -> Groups:
    """Group the systems that are training runs of one model, judging by names and output paths."""
    paths = dict.fromkeys(names)
    for system in request.systems:
        files = [data for slot in outputs for data in system.files_in(slot)]
        if system.name in paths and len(files) == 1 and (source := as_source(files[0])):
            paths[system.name] = source.path
    return run_groups(paths)


def grouped(evaluation: E, groups: Groups, *, is_asked: bool) -> E:
    """Replace each group of training runs by its mean if `is_asked`, or else suggest grouping."""
    if all(len(runs) == 1 for runs in groups.values()):
        return with_notices(evaluation, _NOTHING_TO_GROUP) if is_asked else evaluation
    if not is_asked:
        return with_notices(evaluation, _offer_notice(groups))
    evaluation = with_notices(uncached(evaluation), _grouped_notice(groups))
    return replace(evaluation, systems=[_mean_system(evaluation, *each) for each in groups.items()])


def _mean_system(evaluation: Evaluation, name: str, run_names: Sequence[str]) -> System:
    """Return a system with the first run's outputs and the mean of all runs' measures."""
    runs, rows = list(map(evaluation.system, run_names)), np.arange(len(evaluation))
    measures = {
        key: _mean([run.measures[key] for run in runs])
        for key in runs[0].measures
        if all(key in run.measures for run in runs)
    }
    by_row = [run.row_measure for run in runs if run.row_measure is not None]
    return replace(
        runs[0],
        name=name,
        runs=runs if len(runs) > 1 else (),
        measures=measures,
        row_measure=_mean(by_row) if by_row else None,
        check=lambda: merged_flags(len(rows), [(rows, run.check()) for run in runs]),
    )


def _mean(measures: Sequence[Measure]) -> Measure:
    return measures[0] if len(measures) == 1 else mean_of_runs(measures)


def _grouped_notice(groups: Groups) -> Notice:
    grouped = {name: runs for name, runs in groups.items() if len(runs) > 1}
    means = "; ".join(
        f"{name} is the mean of {counted(len(runs), 'run')} ({listed(runs, 3)})"
        for name, runs in grouped.items()
    )
    firsts = listed(runs[0] for runs in grouped.values())
    return Notice(
        "runs",
        f"{means}. An output counts as faulty if it is faulty in any run. The examples and the "
        f"task's own tabs show the outputs of the first run: {firsts}.",
    )


def _offer_notice(groups: Groups) -> Notice:
    runs = [run for runs in groups.values() if len(runs) > 1 for run in runs]
    return Notice(
        "runs",
        f"{listed(runs, 4)} look like training runs that differ only in the seed. Group them to "
        "get their mean, and significance tests that allow for the variation between runs.",
        remedy=SetOption(GROUP_RUNS.name, True),
    )


_NOTHING_TO_GROUP = Notice(
    "runs",
    "No runs were grouped. Their names must differ only in a seed or a run's number, as "
    "bert-seed1 and bert-seed2, run_1 and run_2, or s1 and s2 do.",
)
