"""Downloading one file of a public data set with pooch, and checking it."""

import io
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any

from nlpeval.utils.wording import listed

_RETRIES = 2
_NOT_RETRIED = (403, 404)  # The server would give the same HTTP status again.
_TIMEOUT_SECONDS = 30
_CHUNK_BYTES = 2**16
_EXTRA_BYTES = 2**24  # A download stops at twice its stated size plus this.
_ONE_AT_A_TIME = Lock()  # Else several visitors could each hold the same large file in memory.


class DownloadError(Exception):
    """A file could not be downloaded, or is not the expected one. The message says why."""


class _WrongContent(ValueError):
    """The server sent something other than the file. Pooch tries again after a `ValueError`."""


@dataclass(frozen=True)
class RemoteFile:
    """One file of a public data set, and how to check it.

    Attributes:
        name: The file's name in the cache.
        url: Where its publisher keeps it.
        bytes: Its size.
        checksum: Its checksum, as `sha256:HEX`. A file without one is a tab-separated table, and
            is checked by `columns` and `rows`.
        columns: Columns that the table's header must have.
        rows: The number of rows below the header.
        is_size_exact: Whether `bytes` is exact or an estimate.
    """

    name: str
    url: str
    bytes: int
    checksum: str | None = None
    columns: Sequence[str] = ()
    rows: int = 0
    is_size_exact: bool = True


class _Buffer(io.BytesIO):
    """A download in memory, which reports its progress and has a size limit."""

    def __init__(self, limit: int, progress: Callable[[int], None]) -> None:
        self._limit, self._progress = limit, progress

    def write(self, chunk: Any) -> int:
        if self.tell() > self._limit:
            raise _WrongContent("it is much larger than expected. Check the address.")
        self._progress(self.tell() + len(chunk))
        return super().write(chunk)


def download(file: RemoteFile, url: str, folder: Path, progress: Callable[[int], None]) -> None:
    """Download a file into a folder, unless a correct copy is there already.

    Args:
        file: The file to download.
        url: Its address, at its publisher or on a mirror.
        folder: Its folder in the cache.
        progress: Called with the number of bytes received so far.

    Raises:
        DownloadError: If all three tries fail, or at once if the server answers HTTP 403 or 404.
        OSError: If the folder cannot be written.
    """
    import pooch  # Slow to import.
    from requests import HTTPError, RequestException

    def receive(url: str, draft: str, _: object) -> None:
        # Pooch's empty draft is private to its owner, and a kill would leave it in the cache.
        Path(draft).unlink()
        buffer: Any = _Buffer(2 * file.bytes + _EXTRA_BYTES, progress)
        downloader = pooch.HTTPDownloader(chunk_size=_CHUNK_BYTES, timeout=_TIMEOUT_SECONDS)
        try:
            downloader(url, buffer, None)
        except HTTPError as error:
            if error.response is not None and error.response.status_code in _NOT_RETRIED:
                raise DownloadError(_explain(error)) from None
            raise
        if not file.checksum and (problem := _table_problem(file, buffer.getvalue())):
            raise _WrongContent(f"{problem}. Try a browser or another network.")
        Path(draft).write_bytes(buffer.getbuffer())

    path = folder / file.name
    if not file.checksum and path.exists() and _table_problem(file, path.read_bytes()):
        path.replace(path.with_suffix(".damaged"))  # Pooch keeps any file that has no checksum.
    pooch.get_logger().setLevel(logging.WARNING)
    checksums: dict[str, Any] = {file.name: file.checksum}
    cache = pooch.Pooch(folder, "", checksums, {file.name: url}, retry_if_failed=_RETRIES)
    try:
        with _ONE_AT_A_TIME:
            cache.fetch(file.name, downloader=receive)
    except (RequestException, ValueError) as error:
        raise DownloadError(_explain(error)) from None


def _table_problem(file: RemoteFile, content: bytes) -> str | None:
    """Return what is wrong with the table's header or number of rows, or `None`."""
    text = content.decode("utf-8-sig", errors="replace")
    header, *rows = (line.rstrip("\r").split("\t") for line in text.rstrip("\r\n").split("\n"))
    if missing := [column for column in file.columns if column not in header]:
        return f"its header lacks {listed(missing)}"
    count = sum(len(row) == len(header) for row in rows)
    return None if count == file.rows else f"it has {count:,} complete rows, not {file.rows:,}"


def _explain(error: Exception) -> str:
    """Return the cause of a failed download and what to do about it."""
    from requests import exceptions

    match error:
        case _WrongContent():
            return str(error)
        case exceptions.HTTPError(response=response) if response is not None:
            advice = "Try again later, or open the address in a browser."
            return f"the server answered HTTP {response.status_code}. {advice}"
        case exceptions.SSLError():
            return "the secure connection failed. Put any custom certificate in REQUESTS_CA_BUNDLE."
        case exceptions.ProxyError():
            return "the proxy could not be used. Check HTTPS_PROXY."
        case exceptions.Timeout():
            return f"the server did not answer within {_TIMEOUT_SECONDS} seconds. Try again later."
        case exceptions.ConnectionError() | exceptions.ChunkedEncodingError():
            return "the connection failed or was lost. Check your network."
        case exceptions.RequestException():
            return f"the request failed ({error}). Check the address."
    return "its checksum is wrong, so it may be an error page or a sign-in form. Try a browser."
