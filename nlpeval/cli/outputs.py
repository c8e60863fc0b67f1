"""The files that a command can write, and the checks on their paths."""

import os
from collections.abc import Callable, Mapping
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

from nlpeval.core.notices import InputError
from nlpeval.core.request import Request
from nlpeval.reporting.export.formats import FORMATS, writer_for
from nlpeval.reporting.result_table import ResultTable
from nlpeval.reporting.results.result import AnyResult, Result
from nlpeval.store.overwriting import check_not_an_input, is_same_file
from nlpeval.store.writing import check_writable, explain_write_errors, replace_file
from nlpeval.tasks.registry import AnyTask

_STANDARD_OUTPUT = 1


class OutputFile(NamedTuple):
    """A flag that writes a file.

    Attributes:
        flag: The flag.
        name: The name under which Click passes its path. No task's argument may share this name.
        help: The flag's help text.
        write: Writes the file, given the result and the path.
    """

    flag: str
    name: str
    help: str
    write: Callable[[Any, Path], object]


def _write_examples(result: AnyResult, path: Path) -> None:
    replace_file(path, writer_for(path)(ResultTable(result.examples(), "Examples.")))


SAVE = OutputFile("--save", "save", "Save the data and settings as a .nlpeval file.", Result.save)
EXAMPLES = OutputFile(
    "--examples",
    "examples",
    f"Write all examples to a file: {', '.join(FORMATS)}.",
    _write_examples,
)
TABLE = OutputFile(
    "--table",
    "paper_table",
    "Write a table for a paper: .tex, .md, .csv or .xlsx.",
    lambda result, path: result.table(path),
)
REPORT = OutputFile("--report", "report", "Write an HTML report that opens offline.", Result.report)
ALL = (SAVE, EXAMPLES, TABLE, REPORT)


def check(task: AnyTask, request: Request, paths: Mapping[OutputFile, Path]) -> None:
    """Raise an `InputError` if a file could not be written. This runs before the slow work."""
    for (first, path), (second, other) in combinations(paths.items(), 2):
        # The files may not exist yet, and many disks ignore case.
        is_same_name = os.path.realpath(path).casefold() == os.path.realpath(other).casefold()
        if is_same_name or is_same_file(path, other):
            problem = f"{first.flag} and {second.flag} would both write {other}."
            raise InputError(f"{problem} Give them different names.")
    for output, path in paths.items():
        if output in (EXAMPLES, TABLE):
            writer_for(path)  # This checks the file's extension.
        check_not_an_input(path, task, request, whole_folders=True)
        if os.path.isfile(path) and is_same_file(path, _STANDARD_OUTPUT):
            raise InputError(f"Standard output already goes to {path}. Choose another name.")
        check_writable(path)
    if SAVE in paths:
        from nlpeval.store.saved.archive import check_settings  # Slow to import.

        check_settings(request, task)


def write(result: AnyResult, paths: Mapping[OutputFile, Path]) -> None:
    """Write each of the requested files."""
    for output, path in paths.items():
        with explain_write_errors(path):
            output.write(result, path)
