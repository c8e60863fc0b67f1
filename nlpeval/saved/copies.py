"""Whatever a slot holds, as plain files that can be copied.

Lists, dicts and DataFrames become JSON files, and a folder becomes a zip. So a saved analysis holds
nothing but named bytes, and no text in it can be taken for a path.
"""

import io
import json
import os
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from nlpeval.core.files import Data, File
from nlpeval.core.notices import InputError
from nlpeval.core.options import Slot
from nlpeval.inputs.files.records import plain_value
from nlpeval.inputs.files.source import MAX_BYTES, MAX_EXPANSION, Source
from nlpeval.inputs.load import as_source
from nlpeval.inputs.tables.cells import as_text

MAX_ONLY_SHOWN = 50 * 10**6  # Bytes. No score needs such a file, so a larger one is not copied.


def as_files(slot: Slot, held: Sequence[Data], name: str) -> Iterator[File]:
    """`name` is for data that has none of its own."""
    for data in held:
        if isinstance(data, File):
            yield _zipped(slot, data) if _is_folder(slot, data) else data
        elif slot.named_parts:
            yield from (_named(*part) for part in slot.named_parts(data).items())
        else:
            yield _named(name, data)


def _named(name: str, data: Data) -> File:
    if source := as_source(data):
        return replace(source, name=name + (source.suffix or ".txt"))
    if isinstance(data, Iterator):
        raise InputError(f"{name} can be read only once, so it cannot be saved. Give a list.")
    value = as_text(plain_value(data, name))
    return File.from_text(f"{name}.json", json.dumps(value, ensure_ascii=False))


def _is_folder(slot: Slot, file: File) -> bool:
    return bool(slot.reads_member) and isinstance(file.content, Path) and file.content.is_dir()


def _zipped(slot: Slot, folder: File) -> File:
    """Only what is read: the folder may hold gigabytes of training data too."""
    assert isinstance(folder.content, Path)
    assert slot.reads_member
    source, members = Source(folder.name, folder.content), {}
    for member in filter(slot.reads_member, source.members()):
        assert isinstance(member.content, Path)
        # The folder's own name may say what its files are.
        inner = Path(folder.content.name, member.content.relative_to(folder.content))
        members[as_text(inner.as_posix().removeprefix("../"))] = stored_bytes(member)
        if sum(map(len, members.values())) > MAX_BYTES:
            raise source.error("it is too large to save: the limit is 1 GB. Keep less in it.")
    name = folder.name.rstrip("/\\") if folder.path.name not in ("", "..") else slot.name
    return File(f"{name}.zip", zip_of(members))


def zip_of(members: Mapping[str, bytes]) -> bytes:
    """The same bytes for the same members, and never so small as to be taken for a bomb."""

    def packed(method: int) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content, method)
        return buffer.getvalue()

    small, size = packed(zipfile.ZIP_DEFLATED), sum(map(len, members.values()))
    return small if size <= MAX_EXPANSION * len(small) else packed(zipfile.ZIP_STORED)


def stored_size(file: File) -> int:
    """0 for a file that is gone. Reading it says so."""
    if isinstance(file.content, bytes):
        return len(file.content)
    return file.content.stat().st_size if os.path.isfile(file.content) else 0


def is_too_large_to_copy(slot: Slot, file: File) -> bool:
    return slot.is_only_shown and stored_size(file) > MAX_ONLY_SHOWN


def stored_bytes(file: File) -> bytes:
    """The file as it is, still packed if it is packed."""
    if isinstance(file.content, bytes):
        return file.content
    source = Source(file.name, file.content)
    if is_pipe(file):
        raise source.error("a pipe can be read only once, so it cannot be saved. Give a file.")
    source.check_size(stored_size(file))
    with source.open():  # This explains a file that is missing or cannot be read.
        return file.content.read_bytes()


def is_pipe(file: File) -> bool:
    with suppress(OSError):  # The readers say what is wrong with such a path.
        path = file.content
        return isinstance(path, Path) and (path.is_fifo() or path.is_char_device())
    return False
