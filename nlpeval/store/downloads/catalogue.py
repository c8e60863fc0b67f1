"""The public data sets that `data/downloads.json` lists, and their place in the user's cache.

The cache holds `SET/FILE` as downloaded, `SET/unpacked/` for the files extracted from those, and
an empty `SET/.checked` once all of them have been checked.
"""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from pathlib import Path
from zipfile import ZipFile

from platformdirs import user_cache_dir

from nlpeval.core.bundle import bundled
from nlpeval.core.notices import InputError
from nlpeval.store.downloads.transfer import DownloadError, RemoteFile, download
from nlpeval.store.writing import replace_file
from nlpeval.utils.wording import quoted

_UNPACKED, _SHIPPED, _CHECKED = "unpacked/", "shipped:", ".checked"


@dataclass(frozen=True)
class PublicSet:
    """A public data set that can be downloaded.

    Attributes:
        name: The name to give to `nlpeval fetch`, which is also its folder in the cache.
        title: A description for people.
        command: The command that scores it.
        terms: Its licence or terms of use.
        credit: Its authors.
        files: The files to download.
        arguments: The files for each of the command's arguments. Each is a path in the set's
            folder, or `shipped:` and a path in the bundled data.
        settings: The command's options, and its `task` if the command has several.
        unpack: How `unpacked/` is made from the files: `zip` or `listed pairs`.
    """

    name: str
    title: str
    command: str
    terms: str
    credit: str
    files: Sequence[RemoteFile]
    arguments: Mapping[str, Sequence[str]]
    settings: Mapping[str, object] = field(default_factory=dict)
    unpack: str = "zip"

    @property
    def task(self) -> str:
        """The name of the task that scores the set."""
        return str(self.settings.get("task", self.command))

    @property
    def folder(self) -> Path:
        """The set's folder in the cache."""
        root = os.environ.get("NLPEVAL_CACHE") or user_cache_dir("nlpeval")
        return Path(root).expanduser() / self.name

    @property
    def size(self) -> str:
        """The size of the download, as text."""
        about = "" if all(file.is_size_exact for file in self.files) else "~"
        megabytes = sum(file.bytes for file in self.files) / 1e6
        return f"{about}{max(megabytes, 0.1):.1f} MB"

    @property
    def ready(self) -> bool:
        """Whether the set has been downloaded and checked."""
        needed = [self.folder / _CHECKED, *chain.from_iterable(self.paths().values())]
        return all(path.exists() for path in needed)

    def paths(self) -> dict[str, list[Path]]:
        """Return the paths of the files to score, by the name of the argument that takes them."""
        return {slot: list(map(self._path, names)) for slot, names in self.arguments.items()}

    def _path(self, name: str) -> Path:
        is_shipped = name.startswith(_SHIPPED)
        return bundled("data", name.removeprefix(_SHIPPED)) if is_shipped else self.folder / name


@cache
def catalogue() -> dict[str, PublicSet]:
    """Return all public data sets, by name."""
    rows = json.loads(bundled("data", "downloads.json").read_text("utf-8"))
    return {
        name: PublicSet(name, **row | {"files": [RemoteFile(**file) for file in row["files"]]})
        for name, row in rows.items()
    }


def public_set(name: str) -> PublicSet:
    """Return the public data set with this name, or raise an `InputError` that lists them all."""
    if (public := catalogue().get(name.lower())) is None:
        known = ", ".join(catalogue())
        raise InputError(f"There is no public data set {quoted(name)}. Use one of: {known}.")
    return public


def fetch(public: PublicSet, progress: Callable[[int, int], object] = lambda *_: None) -> None:
    """Download a set's missing or damaged files. Files put there by hand are checked and kept.

    Args:
        public: The set to download.
        progress: Called with the number of bytes received so far, and the total.
    """
    total, done = sum(file.bytes for file in public.files), 0
    mirror = os.environ.get("NLPEVAL_MIRROR", "").rstrip("/")

    def advance(received: int) -> None:
        progress(min(done + received, total), total)

    try:
        for file in public.files:
            url = f"{mirror}/{public.name}/{file.name}" if mirror else file.url
            try:
                download(file, url, public.folder, advance)
            except DownloadError as error:
                if (public.folder / file.name).exists():  # So it is damaged.
                    (public.folder / _CHECKED).unlink(missing_ok=True)
                advice = _manual_steps(public, file)
                raise InputError(f"{url} could not be downloaded: {error}\n{advice}") from None
            done += file.bytes
        _unpack(public)
        if not public.ready:
            (public.folder / _CHECKED).touch()
    except OSError as error:
        problem = f"{public.folder} cannot be written ({error.strerror or 'permission denied'})."
        raise InputError(f"{problem} Set NLPEVAL_CACHE to another folder.") from None


def _manual_steps(public: PublicSet, failed: RemoteFile) -> str:
    """Return instructions for downloading by hand the files that are still needed."""
    lines = [
        "You can set NLPEVAL_MIRROR to the address of a mirror, or download these files yourself "
        "and fetch again:"
    ]
    for file in public.files:
        path = public.folder / file.name
        if file is failed or not path.exists():
            note = " (the file that is there now has the wrong checksum)" if path.exists() else ""
            lines += [f"  {file.url}", f"    as {path}{note}"]
    return "\n".join(lines)


def _unpack(public: PublicSet) -> None:
    """Extract the files that are scored into the set's `unpacked/` folder."""
    for name in chain.from_iterable(public.arguments.values()):
        if not name.startswith(_UNPACKED):
            continue
        if public.unpack == "zip":
            with ZipFile(public.folder / public.files[0].name) as archive:
                content = archive.read(name.removeprefix(_UNPACKED))
        else:
            content = _mrpc_dev_set(public.folder)
        target = public.folder / name
        if not target.is_file() or target.read_bytes() != content:  # A cache may be read-only.
            target.parent.mkdir(parents=True, exist_ok=True)
            replace_file(target, content)


def _mrpc_dev_set(folder: Path) -> bytes:
    """Select MRPC's dev set from Microsoft's training file. GLUE publishes only the pairs' ids."""
    ids = (folder / "mrpc_dev_ids.tsv").read_bytes()
    pairs = {tuple(line.split()) for line in ids.splitlines()}
    header, *rows = (folder / "msr_paraphrase_train.txt").read_bytes().splitlines(keepends=True)
    return b"".join([header, *(row for row in rows if tuple(row.split(b"\t")[1:3]) in pairs)])
