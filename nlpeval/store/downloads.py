"""Public data sets in the user's cache, from the catalogue in `data/downloads.json`.

The cache holds `SET/FILE` as downloaded, and `SET/unpacked/` for what is taken out of those.
Nothing stands under its final name until it is whole and checked.
"""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from zipfile import ZipFile

from nlpeval.core.bundle import bundled
from nlpeval.core.notices import InputError
from nlpeval.core.wording import quoted

Progress = Callable[[int, int], object]  # Bytes done, bytes in all.
_UNPACKED, _SHIPPED = "unpacked/", "shipped:"
_CHECKED = ".checked"
_CHUNK, _TIMEOUT = 2**16, 30
_SLACK = 2**24  # Bytes that a file may have beyond twice its stated size.
_one_at_a_time = Lock()


@dataclass(frozen=True)
class Download:
    name: str
    url: str
    bytes: int  # An estimate, where there is no checksum.
    checksum: str | None = None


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
        import pooch

        root = os.environ.get("NLPEVAL_CACHE") or pooch.os_cache("nlpeval")
        return Path(root).expanduser() / self.name

    @property
    def size(self) -> str:
        about = "" if all(file.checksum for file in self.files) else "~"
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

    def advance(count: int) -> None:
        nonlocal done
        done += count
        progress(min(done, total), total)

    try:
        with _one_at_a_time:
            wanted.folder.mkdir(parents=True, exist_ok=True)
            for file in wanted.files:
                _download(wanted, file, advance)
            _unpack(wanted)
            (wanted.folder / _CHECKED).touch()
    except OSError as error:
        raise InputError(
            f"{wanted.folder} cannot be written ({error.strerror}). Set NLPEVAL_CACHE to another "
            "folder."
        ) from None
    finally:
        if wanted.folder.is_dir() and not any(wanted.folder.iterdir()):
            wanted.folder.rmdir()


def _download(wanted: PublicSet, file: Download, advance: Callable[[int], None]) -> None:
    import pooch
    import requests

    mirror = os.environ.get("NLPEVAL_MIRROR", "").rstrip("/")
    url = f"{mirror}/{wanted.name}/{file.name}" if mirror else file.url

    def stream(url: str, target: str, _: object) -> None:
        with (
            requests.get(url, stream=True, timeout=_TIMEOUT) as response,
            Path(target).open("wb") as out,
        ):
            response.raise_for_status()
            for chunk in response.iter_content(_CHUNK):
                if out.tell() > 2 * file.bytes + _SLACK:
                    raise ValueError(url)
                advance(out.write(chunk))
            is_page = response.headers.get("Content-Type", "").startswith("text/html")
            if is_page and not file.checksum:
                raise ValueError(url)  # A sign-in page, with no checksum to tell it by.

    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(url, file.checksum, file.name, wanted.folder, downloader=stream)
    except (requests.RequestException, ValueError) as error:
        cause = (
            "could not be downloaded"
            if isinstance(error, requests.RequestException)
            else "is not the expected file: its checksum or size is wrong"
        )
        steps = "".join(
            f"\n  {needed.url}\n    as {wanted.folder / needed.name}"
            for needed in wanted.files
            if needed is file or not (wanted.folder / needed.name).exists()
        )
        raise InputError(
            f"{url} {cause}, and nothing of it was kept. Try again, set NLPEVAL_MIRROR, or save "
            f"these yourself and then fetch again:{steps}"
        ) from None


def _unpack(wanted: PublicSet) -> None:
    for name in chain.from_iterable(wanted.arguments.values()):
        if not name.startswith(_UNPACKED):
            continue
        content = _UNPACKERS[wanted.unpack](wanted, name.removeprefix(_UNPACKED))
        target = wanted.folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=wanted.folder) as scratch:
            partial = Path(scratch) / "partial"
            partial.write_bytes(content)
            partial.replace(target)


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
