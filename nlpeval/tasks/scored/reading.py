"""Read a request's logs and tables through the input pipeline.

A system's log can be many files, and a folder can hold many systems. So the logs are first sorted
into systems, and the pipeline is given one table for each.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import cast

from nlpeval.core.files import Data, File
from nlpeval.core.notices import warning
from nlpeval.core.options import COLUMNS
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Request
from nlpeval.inputs.adapters.inspect_ai import UnscoredLogError
from nlpeval.inputs.adapters.logs import natural_order
from nlpeval.inputs.dataset import Dataset
from nlpeval.inputs.load import load_table
from nlpeval.inputs.pipeline import read_dataset
from nlpeval.inputs.systems.renaming import WITHOUT
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.scored.coverage import require_shared_subtask
from nlpeval.tasks.scored.files import by_system
from nlpeval.tasks.scored.kinds import LogFile
from nlpeval.tasks.scored.report import Report
from nlpeval.tasks.scored.runs import Run, read_runs
from nlpeval.tasks.scored.tables import LOGS, SCHEMA, TRANSCRIPT
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import listed, make_unique

# The pipeline's doubts about outputs that are to be scored. Here they are only shown.
_ABOUT_SCORED_TEXT = ("wrapped-texts", "numbers-as-text", "copies-gold")


@dataclass(frozen=True, eq=False)
class _Log:
    """One system's files as one table. For a plain table there is no report."""

    table: Table
    report: Report | None = None
    readings: Sequence[FileReading] = ()


def read_logs(request: Request, cache: Cache) -> tuple[Dataset, dict[str, Report]]:
    """Return the dataset, and the report of each system that a harness logged, by its owner."""
    parts = request.each_system(LOGS, COLUMNS)
    found = [(part, *pair) for part in parts for pair in cache.call(_read_system, part).items()]
    names = make_unique([name for _, name, _ in found])
    logs = {name: log for name, (*_, log) in zip(names, found, strict=True)}
    by_subtask = _pair_by_subtask(logs, request.get(WITHOUT))
    systems = tuple(
        replace(part.systems[0], name=name).with_files(LOGS, cache.call(_keyed, log, by_subtask))
        for name, (part, _, log) in zip(names, found, strict=True)
    )
    dataset = read_dataset(SCHEMA, replace(request, systems=systems), cache)
    paired, readings = "by id" if len(logs) > 1 else "", list[FileReading]()
    for whole in dataset.readings:
        files = logs[whole.system or ""].readings
        own = (replace(f, system=whole.system, removed=whole.removed, paired=paired) for f in files)
        readings += own if files else [whole]
    # With ids, a column that differs between two tables describes the systems, not the order.
    have_ids = all(system.file.roles["id"] for system in dataset.systems)
    ignored = [*_ABOUT_SCORED_TEXT, *(["rows-disagree"] if have_ids else [])]
    notices = [notice for notice in dataset.notices if notice.code not in ignored]
    reports = {name: log.report for name, log in logs.items() if log.report}
    return replace(dataset, readings=readings, notices=notices), reports


def _pair_by_subtask(logs: Mapping[str, _Log], without: Sequence[str]) -> bool:
    """Return whether the subtask is a part of a row's id.

    Single tasks of one harness pair by id alone, as two prompts for one test set do. The pipeline
    then checks that their documents are the same.
    """
    kept = {name: log.table for name, log in logs.items() if log.report and name not in without}
    subtasks = {name: set(table.columns["subtask"]) for name, table in kept.items()}
    formats = {table.format for table in kept.values()}
    if len(formats) > 1 or any(len(names) > 1 for names in subtasks.values()):
        require_shared_subtask(subtasks, without)
        return True
    return False


def _keyed(log: _Log, by_subtask: bool) -> Data:
    """Return a log's table with its id as a choice, so that no other column can pair its rows."""
    key = ("subtask", "id") if by_subtask else ("id",)
    return cast(Data, replace(log.table, chosen={"id": key}) if log.report else log.table)


def _read_system(request: Request) -> dict[str, _Log]:
    """Read the files that were given for one system. A folder or a zip may hold several."""
    [system] = request.systems
    given = system.files_in(LOGS)
    files = [LogFile.of(data) for data in given if isinstance(data, File)]
    members = [member for file in files for member in file.logs()]
    if not any(member.is_log for member in members):
        chosen = request.get(COLUMNS, system)
        tables = [load_table(data, SCHEMA.roles, chosen, name=system.name) for data in given]
        return {system.name: _Log(_stacked(tables))}
    if others := [member for member in members if not member.is_log]:
        raise others[0].error("this is no harness's log. Give it as a system of its own.")
    is_folder = len(files) == 1 and files[0].has_members
    unscored: list[UnscoredLogError] = []
    by_name = by_system(members) if is_folder else {system.name: read_runs(members)}
    logs = {name: log for name, runs in by_name.items() if (log := _read_runs(runs, unscored))}
    if unscored and not (is_folder and logs):
        raise unscored[0]
    if not logs:
        raise files[0].error(
            "this has a run's totals but none of its rows. Add its samples files, or run the "
            "harness again with --log_samples."
        )
    left_out = [warning("unscored-log", f"Left out {error}") for error in unscored]
    return {
        (name if len(logs) > 1 else system.name): replace(
            log, table=log.table.with_notices(*left_out)
        )
        for name, log in logs.items()
    }


def _read_runs(runs: Sequence[Run], unscored: list[UnscoredLogError]) -> _Log | None:
    """Return the runs as one log. The error of each that has no scores is added to `unscored`."""
    tables: list[Table] = []
    for run in runs:
        try:
            tables += [t.with_columns({"subtask": [name] * len(t)}) for name, t in run.tables()]
        except UnscoredLogError as error:
            unscored.append(error)
    if not tables:
        return None
    readings = [FileReading(name=each.name, format=each.format, rows=len(each)) for each in tables]
    whole = _stacked(sorted(tables, key=lambda each: natural_order(each.columns["subtask"][0])))
    roles = {**dict.fromkeys(SCHEMA.role_names, ()), **whole.roles}
    roles[TRANSCRIPT.name] = tuple(whole.columns)
    return _Log(replace(whole, roles=roles), reduce(or_, (run.report for run in runs)), readings)


def _stacked(tables: Sequence[Table]) -> Table:
    """Return the rows of all the tables, with blanks where one lacks a column."""
    names = dict.fromkeys(name for table in tables for name in table.columns)
    columns = {
        name: [cell for each in tables for cell in each.columns.get(name, [""] * len(each))]
        for name in names
    }
    lines = [line for table in tables for line in table.lines]
    notices = tuple(notice for table in tables for notice in table.notices)
    name = listed((table.name for table in tables), 2)
    return replace(tables[0], name=name, columns=columns, lines=lines, notices=notices)
