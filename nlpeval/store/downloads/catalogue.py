"""Public data sets in the user's cache, from the catalogue in `data/downloads.json`.

The cache holds `SET/FILE` as downloaded, and `SET/unpacked/` for what is taken out of those.
Nothing stands under its final name until it is whole and checked.
"""

import io
import json
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock
from zipfile import ZipFile

from platformdirs import user_cache_dir

from nlpeval.core.bundle import bundled
from nlpeval.core.notices import InputError
from nlpeval.core.writing import replace_file
from nlpeval.store.downloads.expected import Download
from nlpeval.utils.wording import quoted

Progress = Callable[[int, int], object]  # Bytes done, bytes in all.
_UNPACKED, _SHIPPED = "unpacked/", "shipped:"
_CHECKED = ".checked"
_one_at_a_time = Lock()


@dataclass(frozen=True)
class PublicSet:
    name: str
    title: str
    command: str
    terms: str
    credit: str
    files: Sequence[Download]
    arguments: Mapping[str, Sequence[str]]  # The command's files, by argument.
    settings: Mapping[str, object] = field(default_factory=dict)  # Its task, and options.
    unpack: str = "zip"  # How `unpacked/` is made from the files.

    @property
    def task(self) -> str:
        return str(self.settings.get("task", self.command))

    @property
    def folder(self) -> Path:
        root = os.environ.get("NLPEVAL_CACHE") or user_cache_dir("nlpeval")
        return Path(root).expanduser() / self.name

    @property
    def size(self) -> str:
        about = "" if all(file.is_size_exact for file in self.files) else "~"
        megabytes = sum(file.bytes for file in self.files) / 1e6
        return f"{about}{max(megabytes, 0.1):.1f} MB"

    def paths(self) -> dict[str, list[Path]]:
        def path(name: str) -> Path:
            shipped = name.startswith(_SHIPPED)
            return bundled("data", name.removeprefix(_SHIPPED)) if shipped else self.folder / name

        return {role: list(map(path, names)) for role, names in self.arguments.items()}

    @property
    def ready(self) -> bool:
        needed = [self.folder / _CHECKED, *chain.from_iterable(self.paths().values())]
        return all(path.exists() for path in needed)


@cache
def catalogue() -> dict[str, PublicSet]:
    rows = json.loads(bundled("data", "downloads.json").read_text("utf-8"))
    return {
        name: PublicSet(name, **row | {"files": [Download(**file) for file in row["files"]]})
        for name, row in rows.items()
    }


def public_set(name: str) -> PublicSet:
    if (wanted := catalogue().get(name.lower())) is None:
        raise InputError(
            f"There is no public set {quoted(name)}. Use one of: {', '.join(catalogue())}."
        )
    return wanted


def fetch(wanted: PublicSet, progress: Progress = lambda *_: None) -> None:
    """Download what is missing or damaged. Files put there by hand are checked and kept."""
    total, done = sum(file.bytes for file in wanted.files), 0

    def advance(received: int) -> None:
        progress(min(done + received, total), total)

    with _one_at_a_time:
        try:
            wanted.folder.mkdir(parents=True, exist_ok=True)
            for file in wanted.files:
                _provide(wanted, file, advance)
                done += file.bytes
            _unpack(wanted)
            if not wanted.ready:
                (wanted.folder / _CHECKED).touch()
        except OSError as error:
            raise InputError(
                f"{wanted.folder} cannot be written ({error.strerror}). Set NLPEVAL_CACHE to "
                "another folder."
            ) from None
        finally:
            with suppress(OSError):
                wanted.folder.rmdir()  # Only if it is empty.


def _provide(wanted: PublicSet, file: Download, progress: Callable[[int], None]) -> None:
    """Keep the file that is there if it is right. A wrong one stays until a right one has come."""
    from nlpeval.store.downloads.transfer import TransferError, receive

    path, about_saved = wanted.folder / file.name, ""
    if path.exists():
        with path.open("rb") as saved:
            if (fault := file.fault(saved)) is None:
                return
        about_saved = f"{path} is not the expected file: {fault}.\n"
        (wanted.folder / _CHECKED).unlink(missing_ok=True)
    mirror = os.environ.get("NLPEVAL_MIRROR", "").rstrip("/")
    url = f"{mirror}/{wanted.name}/{file.name}" if mirror else file.url
    with TemporaryFile(dir=wanted.folder) as received:  # It has no name, so no kill can leave it.
        try:
            receive(url, received, size=file.bytes, progress=progress)
        except TransferError as error:
            problem = f"could not be downloaded: {error}"
        else:
            if (fault := file.fault(received)) is None:
                received.seek(0)
                replace_file(path, received)
                return
            problem = f"is not the expected file: {fault}. Try a browser or another network."
    raise InputError(f"{about_saved}{url} {problem}\n{_by_hand(wanted, file)}")


def _by_hand(wanted: PublicSet, failed: Download) -> str:
    steps = "".join(
        f"\n  {file.url}\n    as {wanted.folder / file.name}"
        for file in wanted.files
        if file is failed or not (wanted.folder / file.name).exists()
    )
    return (
        "Nothing of it was kept. You can also set NLPEVAL_MIRROR, or save these yourself and then "
        f"fetch again:{steps}"
    )


def _unpack(wanted: PublicSet) -> None:
    for name in chain.from_iterable(wanted.arguments.values()):
        if not name.startswith(_UNPACKED):
            continue
        content = _UNPACKERS[wanted.unpack](wanted, name.removeprefix(_UNPACKED))
        target = wanted.folder / name
        if not target.is_file() or target.read_bytes() != content:  # A cache may be read-only.
            target.parent.mkdir(parents=True, exist_ok=True)
            replace_file(target, io.BytesIO(content))


def _from_zip(wanted: PublicSet, member: str) -> bytes:
    with ZipFile(wanted.folder / wanted.files[0].name) as archive:
        return archive.read(member)


def _listed_pairs(wanted: PublicSet, _: str) -> bytes:
    """GLUE may not host MRPC. Its dev set is the listed pairs of Microsoft's training file."""
    ids = (wanted.folder / "mrpc_dev_ids.tsv").read_bytes()
    training = (wanted.folder / "msr_paraphrase_train.txt").read_bytes()
    listed = {tuple(line.split()) for line in ids.splitlines()}
    header, *rows = training.splitlines(keepends=True)
    return b"".join([header, *(row for row in rows if tuple(row.split(b"\t")[1:3]) in listed)])


_UNPACKERS = {"zip": _from_zip, "listed pairs": _listed_pairs}
