"""The `.nlpeval` file: a zip of `analysis.json`, and of each input as `files/SHA256`."""

import hashlib
import re
import zipfile
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Literal

from pydantic import BaseModel, Field

from nlpeval.core.analysis import Analysis
from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.options import GROUP_RUNS, ManyOf, Slot
from nlpeval.core.request import Request
from nlpeval.core.task import Task
from nlpeval.inputs.files.source import MAX_BYTES, MAX_MEMBERS, Source
from nlpeval.saved import copies, records
from nlpeval.saved.records import VERSION, FileRecord, RecordError
from nlpeval.utils.wording import quoted

_MANIFEST, _FILES = "analysis.json", "files/"
_MAX_MANIFEST = 2**25  # Bytes.
_TOO_LARGE = f"the limits are 1 GB, {MAX_MEMBERS - 1} files, and 32 MB of notes"
_OUTSIDE_THE_WORKING_FOLDER = re.compile(r"^([/\\~]|[A-Za-z]:)|(^|[/\\])\.\.[/\\]")


class _Header(BaseModel):
    """What every version starts with."""

    format: Literal["nlpeval"]
    version: int


class _Manifest(records.Record):
    format: Literal["nlpeval"]
    version: Literal[1, 2]
    request: records.RequestRecord
    view: records.ViewRecord = records.ViewRecord()
    annotations: dict[str, records.AnnotationRecord] = Field(default_factory=dict)


def pack(analysis: Analysis, task: Task[object]) -> bytes:
    check_settings(analysis.request, task)
    names = {data.name for data in analysis.request.all_files() if isinstance(data, File)}
    hidden_of_runs = _folders_above_runs(analysis.request, task)
    members: dict[str, bytes] = {}
    sizes: list[int] = []

    def keep(slot: Slot, file: File) -> FileRecord | None:
        if copies.is_too_large_to_copy(slot, file):
            return None
        sizes.append(copies.stored_size(file))
        if not _is_within_limits(sizes):
            raise InputError(f"This analysis is too large for one file: {_TOO_LARGE}.")
        content = copies.stored_bytes(file)
        digest = hashlib.sha256(content).hexdigest()
        members[_FILES + digest] = content
        hidden = hidden_of_runs if slot in task.system_slots[:1] else None
        name = _discreet_name(slot, file, names, hidden)
        return FileRecord(name=name, sha256=digest, may_be_text=file.may_be_text)

    manifest = _Manifest(
        format="nlpeval",
        version=VERSION,
        request=records.encode_request(analysis.request, task, keep),
        view=records.encode_view(analysis.view),
        annotations=records.encode_annotations(analysis.annotations),
    )
    text = records.to_json(manifest).encode()
    packed = copies.zip_of({_MANIFEST: text, **members})
    if len(text) > _MAX_MANIFEST or max(len(packed), sum(sizes) + len(text)) > MAX_BYTES:
        raise InputError(f"This analysis is too large for one file: {_TOO_LARGE}.")
    return packed


def left_out(request: Request, task: Task[object]) -> list[str]:
    """A sentence for each input that `pack` leaves out."""
    return [
        f"{data.path.name} is over {copies.MAX_ONLY_SHOWN // 10**6} MB, so the saved file is "
        "without it. No score depends on it."
        for slot in task.slots
        for data in request.files_in(slot)
        if isinstance(data, File) and copies.is_too_large_to_copy(slot, data)
    ]


def check_settings(request: Request, task: Task[object]) -> None:
    """Refuse to save what would be refused on opening."""
    for problem in _paths_among_settings(request, task):
        raise InputError(f"This analysis cannot be saved as a file: {problem}.")


def _paths_among_settings(request: Request, task: Task[object]) -> Iterator[str]:
    """Whoever wrote a file is trusted no more than a visitor to the dashboard."""
    for option in task.all_options:
        if not (isinstance(option, ManyOf) and option.check_typed):
            continue
        for name in (name for owner in (request, *request.systems) for name in owner.get(option)):
            try:
                option.check_typed(name)
            except InputError:
                yield f"{quoted(name)} could name a path, and a saved analysis follows none"


def _is_within_limits(sizes: Sequence[int]) -> bool:
    """A file counts each time that it is used, since each use is read."""
    return len(sizes) < MAX_MEMBERS and sum(sizes) <= MAX_BYTES


def _folders_above_runs(request: Request, task: Task[object]) -> int | None:
    """How many lie above the one that holds all outputs. The rest name and group the runs."""
    if not request.get(GROUP_RUNS):
        return None
    outputs = (data for system in request.systems for data in system.files_in(task.system_slots[0]))
    folders = [_parts(data.name)[:-1] for data in outputs if isinstance(data, File)]
    shared = takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
    return max(len(list(shared)) - 1, 0)


def _discreet_name(slot: Slot, file: File, names: set[str], most_hidden: int | None) -> str:
    """Of a whole path, the shortest end that tells the file apart and is read as the same."""
    if not _OUTSIDE_THE_WORKING_FOLDER.search(file.name):
        return file.name
    parts = _parts(file.name)
    others = [_parts(name) for name in names - {file.name}]
    others = [other for other in others if other != parts]
    fewest = 1 if most_hidden is None else len(parts) - most_hidden
    for count in range(fewest, len(parts)):
        short = File("/".join(parts[-count:]), b"")
        is_unique = all(other[-count:] != parts[-count:] for other in others)
        reads = slot.reads_member
        if is_unique and (not reads or file.suffix == ".zip" or reads(short) == reads(file)):
            return short.name
    return "/".join(parts)


def _parts(name: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]


def unpack(file: File, tasks: records.Tasks) -> Analysis:
    """The analysis, with its inputs in memory. Nothing is written, and no other file is read."""
    source = Source(file.name, file.content)
    data = source.read()
    not_ours = source.error("this is not a saved analysis. Give a .nlpeval file.")
    if not data.startswith(b"PK\x03\x04"):
        raise not_ours
    try:
        with source.archive(data) as archive:
            if _MANIFEST not in archive.namelist():
                raise not_ours
            return _analysis(_manifest(source, archive), archive, tasks)
    except RecordError as error:
        raise source.error(
            f"it cannot be opened: {error.message}. If a newer nlpeval saved it, upgrade; if "
            "not, it is damaged, so get another copy."
        ) from None


def _manifest(source: Source, archive: zipfile.ZipFile) -> _Manifest:
    if archive.getinfo(_MANIFEST).file_size > _MAX_MANIFEST:
        raise source.error(f"it is too large: {_TOO_LARGE}.")
    text = archive.read(_MANIFEST)
    if (version := records.from_json(_Header, text).version) > VERSION:
        raise source.error(
            f"a newer nlpeval saved it, in format {version}, and this one reads up to format "
            f"{VERSION}. Upgrade nlpeval."
        )
    return records.from_json(_Manifest, text)


def _analysis(manifest: _Manifest, archive: zipfile.ZipFile, tasks: records.Tasks) -> Analysis:
    sizes: list[int] = []

    def find(record: FileRecord) -> File:
        member = f"{_FILES}{record.sha256}"
        if record.path is not None or member not in archive.namelist():
            raise RecordError(f"it lacks {quoted(record.name)}")
        sizes.append(archive.getinfo(member).file_size)
        if not _is_within_limits(sizes):
            raise RecordError(_TOO_LARGE)
        content = archive.read(member)
        if hashlib.sha256(content).hexdigest() != record.sha256:
            raise RecordError(f"{quoted(record.name)} has changed")
        return File(record.name, content, may_be_text=record.may_be_text)

    request = records.decode_request(manifest.request, tasks, find)
    for problem in _paths_among_settings(request, tasks[request.task]):
        raise RecordError(problem)
    annotations = records.decode_annotations(manifest.annotations)
    return Analysis(request, records.decode_view(manifest.view), annotations)
