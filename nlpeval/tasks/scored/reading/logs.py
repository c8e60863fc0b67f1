"""Reading a request's logs and tables through the input pipeline.

One system's log can be many files, and one folder can hold many systems. So the logs are first
sorted into systems, and the pipeline is given one table for each.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import or_
from typing import cast

from nlpeval.core.files import Data, File
from nlpeval.core.notices import InputError, SetOption, warning
from nlpeval.core.options import COLUMNS, ColumnChoices
from nlpeval.core.reading import FileReading
from nlpeval.core.request import Request
from nlpeval.inputs.adapters.inspect_ai import UnscoredLogError
from nlpeval.inputs.adapters.logs import natural_order
from nlpeval.inputs.adapters.scored_tables import from_helm, from_lighteval, from_opencompass
from nlpeval.inputs.dataset import Dataset
from nlpeval.inputs.load import load_table
from nlpeval.inputs.pipeline import read_dataset
from nlpeval.inputs.systems.renaming import WITHOUT
from nlpeval.inputs.tables.table import Table
from nlpeval.tasks.scored.reading.log_files import LogFile
from nlpeval.tasks.scored.reading.report import HarnessReport
from nlpeval.tasks.scored.reading.runs import HarnessRun, read_runs
from nlpeval.tasks.scored.reading.systems import runs_by_system
from nlpeval.tasks.scored.reading.tables import LOGS, SCHEMA
from nlpeval.utils.cache import Cache
from nlpeval.utils.wording import listed, make_unique


@dataclass(frozen=True, eq=False)
class _Log:
    """One system's files as a single table. A plain table has no report and no `readings`."""

    table: Table
    report: HarnessReport | None = None
    readings: Sequence[FileReading] = ()


def read_logs(request: Request, cache: Cache) -> tuple[Dataset, dict[str, HarnessReport]]:
    """Return the dataset, and the reported totals of each harness log, keyed by the log's name."""
    parts = request.each_system(LOGS, COLUMNS)
    found = [(part, *pair) for part in parts for pair in cache.call(_read_system, part).items()]
    names = make_unique([name for _, name, _ in found])
    logs = {name: log for name, (*_, log) in zip(names, found, strict=True)}
    key = _row_key(logs, request.get(WITHOUT))
    systems = tuple(
        replace(part.systems[0], name=name).with_files(LOGS, cache.call(_keyed, log, key))
        for name, (part, _, log) in zip(names, found, strict=True)
    )
    dataset = read_dataset(SCHEMA, replace(request, systems=systems), cache)
    paired, readings = "by id" if len(logs) > 1 else "", list[FileReading]()
    for whole in dataset.readings:
        files = logs[whole.system or ""].readings
        own = (replace(f, system=whole.system, removed=whole.removed, paired=paired) for f in files)
        readings += own if files else [whole]
    reports = {name: log.report for name, log in logs.items() if log.report}
    return replace(dataset, readings=readings), reports


def _row_key(logs: Mapping[str, _Log], without: Sequence[str]) -> tuple[str, ...]:
    """Return the columns that pair the rows of the logs. Raise if the logs share no subtask.

    If every log has just one subtask and comes from the same harness, rows are paired by id alone,
    since the subtasks may be two prompts for one test set. The pipeline then checks that the paired
    rows hold the same examples.
    """
    kept = {name: log.table for name, log in logs.items() if log.report and name not in without}
    subtasks = {name: sorted(set(table.columns["subtask"])) for name, table in kept.items()}
    formats = {table.format for table in kept.values()}
    if len(formats) < 2 and all(len(own) == 1 for own in subtasks.values()):
        return ("id",)
    [(commonest, count)] = Counter(name for own in subtasks.values() for name in own).most_common(1)
    if count == len(subtasks):
        return "subtask", "id"
    lacking = (*without, *(name for name, own in subtasks.items() if commonest not in own))
    remedy = SetOption(WITHOUT.name, lacking if count > 1 else None) if len(subtasks) > 2 else None
    described = "; ".join(f"{name} has {listed(own, 3)}" for name, own in subtasks.items())
    raise InputError(
        f"No subtask is in every log: {described}. Give runs of the same tasks.", remedy
    )


def _keyed(log: _Log, key: tuple[str, ...]) -> Data:
    """Return a log's table with `key` as its id columns, so that rows are paired only by them."""
    return cast(Data, replace(log.table, chosen={"id": key}) if log.report else log.table)


def _read_system(request: Request) -> dict[str, _Log]:
    """Read the files that were given for one system. A folder or a zip may hold several systems."""
    [system] = request.systems
    given = system.files_in(LOGS)
    files = [LogFile.of(data) for data in given if isinstance(data, File)]
    members = [member for file in files for member in file.logs()]
    is_folder = len(files) == 1 and files[0].has_members
    if not any(member.kind for member in members):
        groups: Mapping[str, Sequence[Data]] = {system.name: members or given}
        if is_folder and len(found := runs_by_system(members)) > 1:
            groups = {name: [run.files[0] for run in runs] for name, runs in found.items()}
        load = partial(_table, request.get(COLUMNS, system), system.name)
        return {name: _Log(_stacked(list(map(load, own)))) for name, own in groups.items()}
    if others := [member for member in members if not member.kind]:
        raise others[0].error("this file is not a harness's log. Give it as a separate system.")
    unscored: list[UnscoredLogError] = []
    by_name = runs_by_system(members) if is_folder else {system.name: read_runs(members)}
    logs = {name: log for name, runs in by_name.items() if (log := _read_runs(runs, unscored))}
    if unscored and not (is_folder and logs):
        raise unscored[0]
    if not logs:
        advice = "Add its samples files, or run the harness again with --log_samples."
        raise files[0].error(f"this file has a run's totals but none of its rows. {advice}")
    left_out = [warning("unscored-log", f"Left out {error}") for error in unscored]
    logs = {n: replace(log, table=log.table.with_notices(*left_out)) for n, log in logs.items()}
    return logs if len(logs) > 1 else {system.name: logs.popitem()[1]}


def _table(chosen: ColumnChoices, name: str, data: Data) -> Table:
    """Load a table. If its path names a subtask, prefix each row's subtask with that name."""
    table = load_table(data, SCHEMA.roles, chosen, name=name)
    table = from_helm(from_lighteval(from_opencompass(table)))
    origin = data.origin if isinstance(data, LogFile) else None
    if not origin or not origin.subtask or table.format == "lighteval":
        return table
    splits = table.column("subtask") or [""] * len(table)
    return table.with_columns({"subtask": [f"{origin.subtask} {s}".strip() for s in splits]})


def _read_runs(runs: Sequence[HarnessRun], unscored: list[UnscoredLogError]) -> _Log | None:
    """Read the runs as one log. The error of each run that has no scores is added to `unscored`."""
    tables: list[Table] = []
    for run in runs:
        try:
            tables += run.tables()
        except UnscoredLogError as error:
            unscored.append(error)
    if not tables:
        return None
    readings = [FileReading(name=each.name, format=each.format, rows=len(each)) for each in tables]
    whole = _stacked(sorted(tables, key=lambda each: natural_order(each.columns["subtask"][0])))
    roles = {**dict.fromkeys(SCHEMA.role_names, ()), **whole.roles}  # No other role is looked for.
    return _Log(replace(whole, roles=roles), reduce(or_, (run.report for run in runs)), readings)


def _stacked(tables: Sequence[Table]) -> Table:
    """Return the rows of all the tables, with blanks where a table lacks a column."""
    columns = {
        name: [cell for each in tables for cell in each.columns.get(name, [""] * len(each))]
        for name in dict.fromkeys(name for table in tables for name in table.columns)
    }
    lines = [line for table in tables for line in table.lines]
    notices = tuple(notice for table in tables for notice in table.notices)
    name = listed((table.name for table in tables), 1)
    whole = replace(tables[0], name=name, columns=columns, lines=lines, notices=notices)
    scores = dict.fromkeys(name for table in tables for name in table.roles.get("score", ()))
    return whole.with_role("score", *scores) if scores else whole
