"""Getting the bytes at an address, with another try where that can help."""

import time
from collections.abc import Callable
from http import HTTPStatus
from itertools import count
from typing import IO

import requests

_CHUNK, _TIMEOUT = 2**16, 30
_PAUSES = (1, 3)  # Seconds before the second try, and before the third.
_LONGEST_PAUSE = 30  # Whatever a server asks for.
_SLACK = 2**24  # Bytes that a file may have beyond twice its stated size.
_BUSY = (408, 429, 500, 502, 503, 504)  # HTTP statuses that say nothing of the file itself.


class TransferError(Exception):
    """Why an address gave no file, and what to do about it."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(f"{cause}. {fix}.")
        self.cause, self.fix = cause, fix


class _PassingError(TransferError):
    """One that another try may not meet."""

    def __init__(self, cause: str, fix: str = "Try again later", *, pause: int = 0) -> None:
        super().__init__(cause, fix)
        self.pause = pause


def receive(url: str, out: IO[bytes], *, size: int, progress: Callable[[int], None]) -> None:
    """Fill `out` with a file of about `size` bytes. `progress` gets the bytes received so far."""
    for tries in count(1):
        out.seek(0)
        out.truncate()
        try:
            _receive_once(url, out, size, progress)
            return
        except _PassingError as error:
            if tries > len(_PAUSES):
                raise TransferError(f"{error.cause}, in {tries} tries", error.fix) from None
            time.sleep(min(max(_PAUSES[tries - 1], error.pause), _LONGEST_PAUSE))


def _receive_once(url: str, out: IO[bytes], size: int, progress: Callable[[int], None]) -> None:
    try:
        with requests.get(url, stream=True, timeout=_TIMEOUT) as response:
            if not response.ok:
                raise _refusal(response.status_code, response.headers.get("Retry-After", ""))
            for chunk in response.iter_content(_CHUNK):
                if out.tell() > 2 * size + _SLACK:
                    raise TransferError("it is far larger than it should be", "Check the address")
                out.write(chunk)
                progress(out.tell())
    except requests.RequestException as error:
        raise _failure(error, has_begun=out.tell() > 0) from None


def _refusal(status: int, retry_after: str) -> TransferError:
    if status in _BUSY:
        pause = int(retry_after) if retry_after.isdecimal() else 0
        return _PassingError(f"the server is busy or down (HTTP {status})", pause=pause)
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        return TransferError(
            f"the server refused access (HTTP {status})", "Try a browser or another network"
        )
    if status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        return TransferError(
            f"the server has no such file (HTTP {status})", "Check whether it has moved"
        )
    return TransferError(f"the server answered HTTP {status}", "Try a browser")


def _failure(error: requests.RequestException, *, has_begun: bool) -> TransferError:
    kinds = requests.exceptions
    if has_begun or isinstance(error, kinds.ChunkedEncodingError):
        return _PassingError("the connection was cut before the end")
    match error:
        case kinds.SSLError():
            return TransferError(
                "no secure connection could be made",
                "If your network has its own certificates, name them in REQUESTS_CA_BUNDLE",
            )
        case kinds.ProxyError():
            return TransferError("the proxy could not be used", "Check HTTPS_PROXY")
        case kinds.Timeout():
            return _PassingError(f"the server was silent for {_TIMEOUT} seconds")
        case kinds.ConnectionError():
            return _PassingError("the server could not be reached", "Check your connection")
        case ValueError():
            return TransferError("that is not a web address", "Begin it with https://")
    return TransferError(f"the server's answer made no sense ({error})", "Try a browser")
