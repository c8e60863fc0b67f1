"""The files that a command writes, and the places where it may not write them."""

import os
from itertools import combinations
from pathlib import Path

from nlpeval.core.notices import InputError
from nlpeval.core.request import Request
from nlpeval.reporting.export.formats import FORMATS, writer_for
from nlpeval.reporting.paper import paper_table
from nlpeval.reporting.result_table import ResultTable
from nlpeval.reporting.results.result import AnyResult
from nlpeval.reporting.results.scores import Scores
from nlpeval.store.overwriting import check_not_an_input, is_same_file
from nlpeval.store.writing import check_writable, explain_write_errors, replace_file
from nlpeval.tasks.registry import AnyTask
from nlpeval.utils.wording import listed

_STANDARD_OUTPUT = 1


def check(
    task: AnyTask,
    request: Request,
    *,
    examples: Path | None,
    report: Path | None,
    save: Path | None,
    table: Path | None = None,
) -> None:
    """Refuse a bad place before the work starts."""
    if examples and examples.suffix.lower() not in FORMATS:
        raise InputError(
            f"--examples cannot write {examples.name}. End the name in one of {listed(FORMATS, 9)}."
        )
    if table:
        writer_for(table)
    asked = {"--examples": examples, "--report": report, "--save": save, "--table": table}
    paths = {flag: path for flag, path in asked.items() if path}
    for (flag, path), (other_flag, other) in combinations(paths.items(), 2):
        if _are_one_name(path, other) or is_same_file(path, other):
            raise InputError(
                f"{flag} and {other_flag} would both write {other}. Give each its own."
            )
    for path in paths.values():
        check_not_an_input(path, task, request, whole_folders=True)
        if os.path.isfile(path) and is_same_file(path, _STANDARD_OUTPUT):
            raise InputError(f"{path} is where the scores are being printed. Choose another name.")
        check_writable(path)
    if save:
        from nlpeval.store.saved.archive import check_settings  # Slow to import.

        check_settings(request, task)


def write(
    result: AnyResult,
    *,
    examples: Path | None,
    report: Path | None,
    save: Path | None,
    table: Path | None = None,
) -> None:
    if save:
        with explain_write_errors(save):
            result.save(save)
    if examples:
        with explain_write_errors(examples):  # A workbook is put together in temporary files.
            content = FORMATS[examples.suffix.lower()](ResultTable(result.examples(), "Examples."))
            replace_file(examples, content)
    if table and isinstance(result, Scores):
        with explain_write_errors(table):
            content = writer_for(table)(paper_table(result.focus))
            replace_file(table, content)
    if report:
        with explain_write_errors(report):
            result.report(report)


def _are_one_name(first: Path, second: Path) -> bool:
    """For files that are not there yet. Many disks ignore case."""
    return os.path.realpath(first).casefold() == os.path.realpath(second).casefold()
