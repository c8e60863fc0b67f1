"""The `.nlpeval` file: a zip of `analysis.json`, and of each input as `files/SHA256`."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Annotated, Literal
from zipfile import ZipFile

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from nlpeval.core.annotations import MAX_TAG, Annotation
from nlpeval.core.files import File
from nlpeval.core.notices import InputError
from nlpeval.core.options import GROUP_RUNS, ManyOf, Slot
from nlpeval.core.request import Request
from nlpeval.core.task import Task
from nlpeval.core.view import View
from nlpeval.inputs.files.source import MAX_BYTES, MAX_MEMBERS, Source
from nlpeval.store.contents import check_copies
from nlpeval.store.saved import copies, records
from nlpeval.store.saved.analysis import Analysis
from nlpeval.store.saved.records import VERSION, FileRecord, RecordError, Tasks
from nlpeval.utils.wording import quoted

SUFFIX = ".nlpeval"
_MANIFEST = "analysis.json"
_MAX_MANIFEST_BYTES = 2**25
_MAX_PAGE = 10**9
_LIMITS = f"the limits are 1 GB, {MAX_MEMBERS - 1} files, and 32 MB of notes"
_OUTSIDE_THE_WORKING_FOLDER = re.compile(r"^([/\\~]|[A-Za-z]:)|(^|[/\\])\.\.[/\\]")


class _Header(BaseModel):
    """The keys of `analysis.json` that every version of the format has."""

    format: Literal["nlpeval"]
    version: int


def _read_view(plain: object) -> View:
    """Parse a saved view. Unknown keys are ignored, so that a later release can add new ones."""
    view = records.validate(View, plain)
    return replace(view, page=min(max(view.page, 1), _MAX_PAGE))


def _check_tags(annotation: Annotation) -> Annotation:
    if not all(0 < len(tag) <= MAX_TAG for tag in annotation.tags):
        raise ValueError(f"a tag must have 1 to {MAX_TAG} characters")
    return annotation


class _Manifest(records.Record):
    """The content of `analysis.json`."""

    # In the file, an annotation's `example_tags` are called `tags`.
    model_config = ConfigDict(alias_generator=lambda name: name.removeprefix("example_"))

    format: Literal["nlpeval"]
    version: Literal[1, 2]
    request: records.RequestRecord
    view: Annotated[View, BeforeValidator(_read_view)] = View()
    annotations: dict[str, Annotated[Annotation, AfterValidator(_check_tags)]] = {}  # noqa: RUF012


def pack(analysis: Analysis, task: Task[object]) -> bytes:
    """Return the content of a `.nlpeval` file for an analysis of this task."""
    request = analysis.request
    check_copies(request)
    check_settings(request, task)
    too_large = InputError(f"This analysis is too large for one file: {_LIMITS}.")
    members: dict[str, bytes] = {}
    sizes: list[int] = []

    def store_file(slot: Slot, file: File) -> FileRecord | None:
        if copies.is_too_large_to_copy(slot, file):
            return None
        sizes.append(copies.stored_size(file))
        if not _is_within_limits(sizes):
            raise too_large
        content = copies.stored_bytes(file)
        digest = hashlib.sha256(content).hexdigest()
        members[f"files/{digest}"] = content
        name = _short_name(request, task, slot, file)
        return FileRecord(name=name, sha256=digest, may_be_text=file.may_be_text)

    manifest = _Manifest(
        format="nlpeval",
        version=VERSION,
        request=records.encode_request(request, task, store_file),
        view=analysis.view,
        annotations=dict(analysis.annotations),
    )
    text = records.to_json(manifest).encode()
    packed = copies.zip_of({_MANIFEST: text, **members})
    if len(text) > _MAX_MANIFEST_BYTES or max(len(packed), sum(sizes) + len(text)) > MAX_BYTES:
        raise too_large
    return packed


def left_out(request: Request, task: Task[object]) -> list[str]:
    """Return a message for each input that is too large for `pack` to include."""
    return [
        f"{data.path.name} is over {copies.MAX_ONLY_SHOWN // 10**6} MB, so it is left out of the "
        "saved file. This does not affect any score."
        for slot in task.slots
        for data in request.files_in(slot)
        if isinstance(data, File) and copies.is_too_large_to_copy(slot, data)
    ]


def check_settings(request: Request, task: Task[object]) -> None:
    """Raise an `InputError` if a setting could name a path, such as that of a local model.

    A saved file may come from anyone, so it gets no more trust than a visitor to the dashboard.
    """
    for option in task.all_options:
        if not (isinstance(option, ManyOf) and option.check_typed):
            continue
        for name in (name for owner in (request, *request.systems) for name in owner.get(option)):
            try:
                option.check_typed(name)
            except InputError:
                raise InputError(
                    f"{quoted(name)} could name a path on this machine, so it is not allowed in a "
                    "saved analysis."
                ) from None


def _is_within_limits(sizes: Sequence[int]) -> bool:
    """Return whether files of these sizes are within a `.nlpeval` file's limits.

    A file that the analysis uses twice counts twice.
    """
    return len(sizes) < MAX_MEMBERS and sum(sizes) <= MAX_BYTES


def _short_name(request: Request, task: Task[object], slot: Slot, file: File) -> str:
    """Return the name to save a file under, which hides most of the user's folders.

    Leading folders are dropped for as long as the name stays unique and the file is still read in
    the same way.
    """
    if not _OUTSIDE_THE_WORKING_FOLDER.search(file.name):
        return file.name
    parts, reads = _parts(file.name), slot.reads_member
    paths = (_parts(data.name) for data in request.all_files() if isinstance(data, File))
    others = [path for path in paths if path != parts]
    fewest = 1
    if request.get(GROUP_RUNS) and slot in task.system_slots[:1]:
        fewest = len(parts) - _folders_above_runs(request, slot)
    for count in range(fewest, len(parts)):
        short = File("/".join(parts[-count:]), b"")
        is_unique = all(other[-count:] != parts[-count:] for other in others)
        if is_unique and (not reads or file.suffix == ".zip" or reads(short) == reads(file)):
            return short.name
    return "/".join(parts)


def _folders_above_runs(request: Request, slot: Slot) -> int:
    """Return how many leading folders to drop from the output files' paths when saving.

    The folders that all the paths share are dropped, except the last. That one is kept because
    folder names are used to group a system's training runs.
    """
    outputs = (data for system in request.systems for data in system.files_in(slot))
    folders = [_parts(data.name)[:-1] for data in outputs if isinstance(data, File)]
    shared = takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
    return max(len(list(shared)) - 1, 0)


def _parts(name: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]


def unpack(file: File, tasks: Tasks) -> Analysis:
    """Read a `.nlpeval` file into memory. Nothing is written, and no other file is read.

    Raises:
        InputError: If the file is damaged, too large, or from a newer release.
    """
    source = Source(file.name, file.content)
    data = source.read()
    not_an_analysis = source.error(f"this is not a saved analysis. Give a {SUFFIX} file.")
    if not data.startswith(b"PK\x03\x04"):
        raise not_an_analysis
    try:
        with source.archive(data) as archive:
            if _MANIFEST not in archive.namelist():
                raise not_an_analysis
            return _read_analysis(_read_manifest(source, archive), archive, tasks)
    except RecordError as error:
        raise source.error(
            f"it cannot be opened: {error.message}. If a newer version of nlpeval saved it, "
            "upgrade. Otherwise it is damaged, so get another copy."
        ) from None


def _read_manifest(source: Source, archive: ZipFile) -> _Manifest:
    if archive.getinfo(_MANIFEST).file_size > _MAX_MANIFEST_BYTES:
        raise RecordError(_LIMITS)
    text = archive.read(_MANIFEST)
    if (version := records.from_json(_Header, text).version) > VERSION:
        raise source.error(f"a newer nlpeval saved it, in format {version}. Upgrade nlpeval.")
    return records.from_json(_Manifest, text)


def _read_analysis(manifest: _Manifest, archive: ZipFile, tasks: Tasks) -> Analysis:
    sizes: list[int] = []

    def load_file(record: FileRecord) -> File:
        member = f"files/{record.sha256}"
        if record.path is not None or member not in archive.namelist():
            raise RecordError(f"it does not contain {quoted(record.name)}")
        sizes.append(archive.getinfo(member).file_size)
        if not _is_within_limits(sizes):
            raise RecordError(_LIMITS)
        content = archive.read(member)
        if hashlib.sha256(content).hexdigest() != record.sha256:
            raise RecordError(f"{quoted(record.name)} has the wrong checksum")
        return File(record.name, content, may_be_text=record.may_be_text)

    request = records.decode_request(manifest.request, tasks, load_file)
    check_settings(request, tasks[request.task])
    return Analysis(request, manifest.view, manifest.annotations)
