"""The files that a command writes, and the places where it may not write them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.request import Request
from nlpeval.core.wording import listed
from nlpeval.core.writing import check_place, explaining_failure, write_whole
from nlpeval.reporting.export import FORMATS, captioned
from nlpeval.reporting.result import AnyResult

_STANDARD_OUTPUT = 1


def check(request: Request, *, examples: Path | None, report: Path | None) -> None:
    """Refuse a bad place before the work starts."""
    if examples and examples.suffix.lower() not in FORMATS:
        raise InputError(
            f"--examples cannot write {examples.name}. End the name in one of {listed(FORMATS, 9)}."
        )
    if examples and report and (_are_one_name(examples, report) or _are_one_file(examples, report)):
        raise InputError(f"--examples and --report would both write {report}. Give each its own.")
    for path in (examples, report):
        if path and os.path.isfile(path):
            _check_unused(path, request)
        if path:
            check_place(path)


def write(result: AnyResult, *, examples: Path | None, report: Path | None) -> None:
    if examples:
        with explaining_failure(examples):  # A workbook is put together in temporary files.
            content = FORMATS[examples.suffix.lower()](captioned(result.examples(), "Examples."))
        write_whole(examples, content)
    if report:
        write_whole(report, result.report().encode())


def _check_unused(path: Path, request: Request) -> None:
    for source in _input_paths(request):
        if _are_one_file(path, source):
            alias = "" if path == source else f" ({source})"
            raise InputError(
                f"{path} is one of the inputs{alias}, and would be overwritten. Choose another "
                "name."
            )
    if _are_one_file(path, _STANDARD_OUTPUT):
        raise InputError(f"{path} is where the scores are being printed. Choose another name.")


def _input_paths(request: Request) -> Iterator[Path]:
    for data in request.all_files():
        if not (isinstance(data, File) and isinstance(data.content, Path)):
            continue
        yield data.content
        with suppress(OSError):  # The readers will say what is wrong with it.
            # A folder's files, but for earlier reports that are kept there.
            yield from (path for path in data.content.rglob("*") if path.suffix != ".html")


def _are_one_name(first: Path, second: Path) -> bool:
    """For files that are not there yet. Many disks ignore case."""
    return os.path.realpath(first).casefold() == os.path.realpath(second).casefold()


def _are_one_file(first: Path, second: Path | int) -> bool:
    """Whatever links lead to them. A number is a file descriptor."""
    try:
        return os.path.samestat(first.stat(), os.stat(second))  # noqa: PTH116
    except (OSError, ValueError):
        return False
