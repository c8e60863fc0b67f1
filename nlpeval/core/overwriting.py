"""An output never takes the place of an input."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from nlpeval.core.files import Data, File
from nlpeval.core.notices import InputError
from nlpeval.core.options import Slot
from nlpeval.core.request import Request
from nlpeval.core.task import Task

_OUR_OUTPUTS = (".html", ".nlpeval")  # Earlier ones may be kept in a folder of inputs.


def check_not_an_input(path: Path, task: Task[object], request: Request, *, broadly: bool) -> None:
    """`broadly` also refuses what looks like a slip but would do no harm.

    That is a hard link to an input, and a file that lies unread in a given folder.
    """
    if not os.path.isfile(path):
        return
    for source in _input_paths(task, request, whole_folders=broadly):
        if are_one_file(path, source) and (broadly or _are_one_entry(path, source)):
            alias = "" if path == source else f" ({source})"
            raise InputError(
                f"{path} is one of the inputs{alias}, and would be overwritten. Choose another "
                "name."
            )


def _input_paths(task: Task[object], request: Request, *, whole_folders: bool) -> Iterator[Path]:
    for slot in (*task.slots, *task.system_slots):
        held = (data for owner in (request, *request.systems) for data in owner.files_in(slot))
        for path in (path for data in held for path in _paths(slot, data)):
            yield path
            with suppress(OSError):  # The readers will say what is wrong with it.
                for member in path.rglob("*"):
                    is_read = slot.reads_member and slot.reads_member(File.from_path(member))
                    if member.suffix not in _OUR_OUTPUTS and (whole_folders or is_read):
                        yield member


def _paths(slot: Slot, data: Data) -> Iterator[Path]:
    for part in slot.named_parts(data).values() if slot.named_parts else [data]:
        content = part.content if isinstance(part, File) else part
        if isinstance(content, str | os.PathLike):
            yield Path(content)


def _are_one_entry(first: Path, second: Path) -> bool:
    """Whether two ways to one file end at one name in one folder. Many disks ignore case."""
    first, second = first.resolve(), second.resolve()
    is_one_name = first.name.casefold() == second.name.casefold()
    return is_one_name and are_one_file(first.parent, second.parent)


def are_one_file(first: Path, second: Path | int) -> bool:
    """Whatever links lead to them. A number is a file descriptor."""
    try:
        return os.path.samestat(first.stat(), os.stat(second))  # noqa: PTH116
    except (OSError, ValueError):
        return False
