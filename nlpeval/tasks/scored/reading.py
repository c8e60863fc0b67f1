"""A request's files as each system's log."""

from collections.abc import Iterable
from dataclasses import replace

from nlpeval.core.files import Data, File
from nlpeval.core.notices import InputError, warning
from nlpeval.core.options import COLUMNS, Slot
from nlpeval.core.request import Cache, Request
from nlpeval.core.wording import distinct, quoted
from nlpeval.inputs.table_systems import as_asked
from nlpeval.tasks.scored.kinds import LogFile
from nlpeval.tasks.scored.log import Log, UnscoredLogError
from nlpeval.tasks.scored.tables import read_scores

LOGS = Slot(
    name="logs",
    label="Logs",
    help=(
        "Samples and results files of lm-evaluation-harness, Inspect logs, a folder or a zip of "
        "either, or tables with an id and a score for each row."
    ),
    several=True,
    takes_rows=True,
    reads_member=lambda file: LogFile.of(file).is_log,
)


def read_systems(request: Request, cache: Cache) -> dict[str, Log]:
    """A folder or a table may hold several systems."""
    parts = request.each_system(LOGS, COLUMNS)
    logs = [pair for part in parts for pair in cache.call(_read_system, part).items()]
    names = distinct([name for name, _ in logs])
    return as_asked(dict(zip(names, (log for _, log in logs), strict=True)), request)


def _read_system(request: Request) -> dict[str, Log]:
    from nlpeval.tasks.scored.files import by_model, read_logs  # Slow to import.

    [system] = request.systems
    given = system.files_in(LOGS)
    files = [LogFile.of(data) for data in given if isinstance(data, File)]
    members = [member for file in files for member in file.logs()]
    logs = [member for member in members if member.is_log]
    tables: list[Data] = [data for data in given if not isinstance(data, File)]
    tables += [member for member in members if not member.is_log]
    inside: dict[str, list[Log]] = {}
    unscored: list[UnscoredLogError] = []
    is_folder = len(files) == 1 and files[0].has_members
    by_name = (
        {name: runs.files for name, runs in by_model(logs).items()} if is_folder else {"": logs}
    )
    for name, of_system in by_name.items():
        if read := list(read_logs(of_system, unscored)):
            inside[name] = read
    if unscored and not (is_folder and inside):
        raise unscored[0]
    for first, *_ in inside.values():
        first.notices += (warning("unscored-log", f"Left out {error}") for error in unscored)
    for data in tables:
        for name, log in read_scores(data, request.get(COLUMNS, system), system.name).items():
            inside.setdefault(name, []).append(log)
    if not inside:
        raise files[0].error(
            "this has a run's totals but none of its rows. Add its samples files, or run the "
            "harness again with --log_samples."
        )
    if len(inside) == 1:
        return {system.name: _joined(system.name, *inside.values())}
    return {
        name or system.name: _joined(name or system.name, logs) for name, logs in inside.items()
    }


def _joined(name: str, logs: Iterable[Log]) -> Log:
    whole = Log()
    for log in logs:
        if repeated := next((place for place in log.rows if place in whole.rows), None):
            raise InputError(
                f"{log.readings[0].name}: the system {quoted(name)} has the row "
                f"{quoted('/'.join(filter(None, repeated)))} in another file too. Give each run "
                "as a system of its own."
            )
        whole.add(log)
    whole.readings = [replace(reading, system=name) for reading in whole.readings]
    return whole
