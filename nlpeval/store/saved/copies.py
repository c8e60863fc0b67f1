"""Converting a request's inputs to plain files, so that they can be saved.

Lists, dicts and DataFrames become JSON files, and a folder becomes a zip. So a saved analysis holds
only file names and bytes, and no text in it can be mistaken for a path.
"""

import io
import json
import os
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from nlpeval.core.files import Data, File
from nlpeval.core.notices import InputError
from nlpeval.core.options import Slot
from nlpeval.inputs.files.records import plain_value
from nlpeval.inputs.files.source import MAX_BYTES, MAX_EXPANSION, Source
from nlpeval.inputs.load import as_source
from nlpeval.inputs.tables.cells import as_text
from nlpeval.store.writing import is_stream

MAX_ONLY_SHOWN = 50 * 10**6  # The largest file to copy, in bytes, if no score depends on it.


def as_files(slot: Slot, inputs: Sequence[Data], name: str) -> Iterator[File]:
    """Yield one argument's inputs as files. A list, a dict or a DataFrame is named `name`."""
    for data in inputs:
        if isinstance(data, File):
            yield _zipped(slot, data) if _is_folder(slot, data) else data
        elif slot.named_parts:
            yield from (_file_named(*part) for part in slot.named_parts(data).items())
        else:
            yield _file_named(name, data)


def _file_named(name: str, data: Data) -> File:
    if source := as_source(data):
        return replace(source, name=name + (source.suffix or ".txt"))
    if isinstance(data, Iterator):
        raise InputError(f"{name} can be read only once, so it cannot be saved. Give a list.")
    value = as_text(plain_value(data, name))
    return File.from_text(f"{name}.json", json.dumps(value, ensure_ascii=False))


def _is_folder(slot: Slot, file: File) -> bool:
    return bool(slot.reads_member) and isinstance(file.content, Path) and file.content.is_dir()


def _zipped(slot: Slot, folder: File) -> File:
    """Zip only the files that the task reads. The folder may also hold large training sets."""
    assert isinstance(folder.content, Path)
    assert slot.reads_member
    source, members = Source(folder.name, folder.content), {}
    for member in filter(slot.reads_member, source.members()):
        assert isinstance(member.content, Path)
        # The folder's own name may say what its files are.
        inner = Path(folder.content.name, member.content.relative_to(folder.content))
        members[as_text(inner.as_posix().removeprefix("../"))] = stored_bytes(member)
        if sum(map(len, members.values())) > MAX_BYTES:
            raise source.error("it is too large to save: the limit is 1 GB. Remove some files.")
    name = folder.name.rstrip("/\\") if folder.path.name not in ("", "..") else slot.name
    return File(f"{name}.zip", zip_of(members))


def zip_of(members: Mapping[str, bytes]) -> bytes:
    """Return a reproducible zip. It is not compressed if it would be refused as a zip bomb."""

    def packed(method: int) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, content in members.items():
                archive.writestr(zipfile.ZipInfo(name), content, method)
        return buffer.getvalue()

    small, size = packed(zipfile.ZIP_DEFLATED), sum(map(len, members.values()))
    return small if size <= MAX_EXPANSION * len(small) else packed(zipfile.ZIP_STORED)


def stored_size(file: File) -> int:
    """Return a file's size in bytes, or 0 if it does not exist."""
    if isinstance(file.content, bytes):
        return len(file.content)
    return file.content.stat().st_size if os.path.isfile(file.content) else 0


def is_too_large_to_copy(slot: Slot, file: File) -> bool:
    """Return whether this is a large file that no score depends on."""
    return slot.is_only_shown and stored_size(file) > MAX_ONLY_SHOWN


def stored_bytes(file: File) -> bytes:
    """Return a file's bytes, without decompressing them."""
    if isinstance(file.content, bytes):
        return file.content
    source = Source(file.name, file.content)
    if is_stream(file.content):
        raise source.error("a pipe can be read only once, so it cannot be saved. Give a file.")
    source.check_size(stored_size(file))
    with source.open():  # This raises a clear error if the file cannot be read.
        return file.content.read_bytes()
