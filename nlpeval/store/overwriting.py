"""The check that an output file would not overwrite an input."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nlpeval.core.files import Data, File
from nlpeval.core.notices import InputError
from nlpeval.core.options import Slot
from nlpeval.core.request import Request
from nlpeval.core.task import Task

_OUR_OUTPUTS = (".html", ".nlpeval")  # Earlier outputs may be kept in a folder of inputs.


def check_not_an_input(
    path: Path, task: Task[object], request: Request, *, whole_folders: bool = False
) -> None:
    """Raise an `InputError` if the path is one of the request's inputs, or a link to one.

    Args:
        path: The file that is about to be written.
        task: The request's task.
        request: The request.
        whole_folders: Whether every file in an input folder counts, or only those that are read.
    """
    if not os.path.isfile(path):
        return
    for source in _input_paths(task, request, whole_folders):
        if is_same_file(path, source):
            alias = "" if path == source else f" ({source})"
            problem = f"{path} is one of the inputs{alias}, and would be overwritten."
            raise InputError(f"{problem} Choose another name.")


def _input_paths(task: Task[object], request: Request, whole_folders: bool) -> Iterator[Path]:
    for slot in (*task.slots, *task.system_slots):
        given = (data for owner in (request, *request.systems) for data in owner.files_in(slot))
        for path in (path for data in given for path in _paths_in(slot, data)):
            yield path
            with suppress(OSError):  # Reading the input will report the problem.
                for member in path.rglob("*"):
                    is_read = slot.reads_member and slot.reads_member(File.from_path(member))
                    if member.suffix not in _OUR_OUTPUTS and (whole_folders or is_read):
                        yield member


def _paths_in(slot: Slot, data: Data) -> Iterator[Path]:
    for part in slot.named_parts(data).values() if slot.named_parts else [data]:
        content = part.content if isinstance(part, File) else part
        if isinstance(content, str | os.PathLike):
            yield Path(content)


def is_same_file(first: Path, second: Path | int) -> bool:
    """Return whether two paths lead to the same file. The second may be a file descriptor."""
    try:
        return os.path.samestat(first.stat(), os.stat(second))  # noqa: PTH116
    except (OSError, ValueError):
        return False
