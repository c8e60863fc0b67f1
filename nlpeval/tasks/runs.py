"""Training runs that differ only in the seed, as one system."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from nlpeval.core.arrays import Mask
from nlpeval.core.checks import most_telling
from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.measure import Measure, mean_of_runs
from nlpeval.core.notices import InputError, Notice, SetOption
from nlpeval.core.options import GROUP_RUNS, Slot
from nlpeval.core.request import Request
from nlpeval.core.wording import counted, listed
from nlpeval.formats.load import as_source
from nlpeval.inputs.run_names import run_groups
from nlpeval.tasks.derived import E, afresh

Groups = Mapping[str, Sequence[str]]  # The names of each system's runs.


def groups_of(names: Sequence[str], request: Request, outputs: Sequence[Slot]) -> Groups:
    """`outputs` has the slot whose file names a system, if the task has one."""
    paths = dict.fromkeys(names)
    for system in request.systems:
        files = [data for slot in outputs for data in system.files_in(slot)]
        if system.name in paths and len(files) == 1 and (source := as_source(files[0])):
            paths[system.name] = source.path
    return run_groups(paths)


def has_runs(groups: Groups) -> bool:
    return any(len(runs) > 1 for runs in groups.values())


def first_runs(request: Request, groups: Groups) -> Request | None:
    """With each system's first run under the system's name; `None` if some runs are columns."""
    by_name = {system.name: system for system in request.systems}
    if not all(run in by_name for runs in groups.values() for run in runs):
        return None
    systems = tuple(replace(by_name[runs[0]], name=name) for name, runs in groups.items())
    return replace(request, systems=systems)


def with_means(firsts: E, all_runs: Evaluation, groups: Groups) -> E:
    """The evaluation of the first runs, with the measures of all.

    These all come from one evaluation, in which the statistics have one layout.
    """
    if list(firsts.ids) != list(all_runs.ids):
        raise InputError(
            "The runs do not have outputs for the same examples, so they cannot be grouped. Give "
            "each run the same ones."
        )
    firsts = afresh(firsts)
    systems = [
        _mean_system(system, all_runs, [all_runs.system(run) for run in groups[system.name]])
        for system in firsts.systems
    ]
    notices = [*all_runs.notices, _grouped_notice(groups)]
    return replace(firsts, systems=systems, notices=notices, readings=all_runs.readings)


def _mean_system(first: System, all_runs: Evaluation, runs: Sequence[System]) -> System:
    measures = {
        key: _mean([run.measures[key] for run in runs])
        for key in runs[0].measures
        if all(key in run.measures for run in runs)
    }
    by_row = [run.row_measure for run in runs if run.row_measure is not None]
    return replace(
        first,
        measures=measures,
        row_measure=_mean(by_row) if by_row else None,
        check=lambda: _flagged_in_any([all_runs.flagged(run) for run in runs]),
    )


def _flagged_in_any(flags: Sequence[Mapping[str, Mask]]) -> Mapping[str, Mask]:
    codes = {code for of_run in flags for code in of_run}
    return most_telling(
        {code: np.any([each[code] for each in flags if code in each], axis=0) for code in codes}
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
        f"{means}. A check flags an example if it does in any run. Examples' outputs, their "
        f"features and the task's own tabs show the first run: {firsts}.",
    )


def offer_notice(groups: Groups) -> Notice:
    runs = [run for runs in groups.values() if len(runs) > 1 for run in runs]
    return Notice(
        "runs",
        f"{listed(runs, 4)} look like runs that differ only in the seed. A test between two runs "
        "leaves out how much runs vary. Group them, for their mean and a test that counts that.",
        remedy=SetOption(GROUP_RUNS.name, True),
    )


NOTHING_TO_GROUP = Notice(
    "runs",
    "No runs were grouped. Their names must differ only in a seed or a run's number, as "
    "bert-seed1 and bert-seed2, run_1 and run_2, or s1 and s2 do.",
)
