"""The one way in which files are written: each is whole, or as it was.

The content goes to a hidden draft beside the file, which is then renamed. The system does that in
one step, so no kill, crash or full disk can leave a part under the file's name.
"""

import errno
import io
import os
import secrets
import shutil
import signal
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from nlpeval.core.notices import InputError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def check_place(path: Path) -> None:
    """Raise the `InputError` that writing here would, without changing what is there."""
    with explaining_failure(path):
        if not _is_stream(path):
            with _draft_for(_target(path)):
                pass


def write_whole(path: Path, content: bytes) -> None:
    """Write a file, or raise an `InputError` and leave it as it was."""
    with explaining_failure(path):
        replace_file(path, io.BytesIO(content))


def replace_file(path: Path, content: IO[bytes]) -> None:
    """As `write_whole`, from an open file, and for a caller that explains an `OSError` itself."""
    if _is_stream(path):
        path.write_bytes(content.read())
        return
    target = _target(path)
    with _draft_for(target) as draft:
        with draft.open("wb") as file:
            _copy_permissions(target, draft)
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())  # Else a power cut could keep the new name without the bytes.
        draft.replace(target)


@contextmanager
def explaining_failure(path: Path) -> Iterator[None]:
    """Turn an `OSError` into an `InputError` that says why `path` cannot be written."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be written: {_cause_and_fix(path, error)}") from None


def _cause_and_fix(path: Path, error: OSError) -> str:
    match error:
        case FileNotFoundError() | NotADirectoryError():
            folder = Path(os.path.realpath(path)).parent if path.is_symlink() else path.parent
            return f"there is no folder {folder}. Make it, or choose another place."
        case IsADirectoryError():
            return "it is a folder. Name a file inside it."
        case PermissionError():
            return "it or its folder is read-only. Change that, or choose another place."
        case OSError() if error.errno in NO_ROOM:
            return f"there is no room ({error.strerror}). Free some, or choose another place."
    return f"{error.strerror or error}. Choose another place."


def _is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/null, takes bytes and must never be replaced."""
    return path.is_fifo() or path.is_char_device()


def _target(path: Path) -> Path:
    """The file to replace. A symbolic link stays, and leads to the new file."""
    target = Path(os.path.realpath(path))
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        return target
    if stat.S_ISDIR(mode):
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR))
    # A rename would pass over the file's own protection.
    if not (stat.S_ISREG(mode) and mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    return target


@contextmanager
def _draft_for(target: Path) -> Iterator[Path]:
    """An empty file beside `target`, with the usual mode, where `tempfile` would give 0600."""
    draft = target.with_name(f".nlpeval-{secrets.token_hex(8)}.partial")
    with _stops_postponed():
        draft.touch(exist_ok=False)
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)


def _copy_permissions(target: Path, draft: Path) -> None:
    """As far as is allowed: the target may be new, or another user's, or on a disk with none."""
    with suppress(OSError):
        old = target.stat()
        draft.chmod(stat.S_IMODE(old.st_mode))
        if hasattr(os, "chown"):
            os.chown(draft, old.st_uid, old.st_gid)


@contextmanager
def _stops_postponed() -> Iterator[None]:
    """Ctrl-C and `kill` take effect after the block, so that they leave no draft behind."""
    if threading.current_thread() is not threading.main_thread():  # Only that may set handlers.
        yield
        return
    received: list[int] = []
    handlers = {
        number: signal.signal(number, lambda number, _: received.append(number))
        for number in _STOP_SIGNALS
        if signal.getsignal(number) is not None  # One set outside Python could not be put back.
    }
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for stop in received:
            signal.raise_signal(stop)
