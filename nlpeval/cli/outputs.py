"""The files that a command writes."""

from pathlib import Path

from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.request import Request
from nlpeval.core.wording import listed
from nlpeval.reporting.export import FORMATS
from nlpeval.reporting.result import AnyResult


def check(request: Request, *, examples: Path | None, report: Path | None) -> None:
    """Refuse a bad place before the work starts."""
    if examples and examples.suffix.lower() not in FORMATS:
        raise InputError(
            f"--examples cannot write {examples.name}. End the name in one of {listed(FORMATS, 9)}."
        )
    inputs = {
        data.content.resolve()
        for data in request.all_files()
        if isinstance(data, File) and isinstance(data.content, Path)
    }
    for path in (examples, report):
        if path and path.resolve() in inputs:
            raise InputError(
                f"{path} is one of the inputs, and would be overwritten. Choose another name."
            )


def write(result: AnyResult, *, examples: Path | None, report: Path | None) -> None:
    if examples:
        _write(examples, FORMATS[examples.suffix.lower()](result.examples()))
    if report:
        _write(report, result.report().encode())


def _write(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise InputError(
            f"{path} cannot be written ({error.strerror}). Choose another place."
        ) from None
