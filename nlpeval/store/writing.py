"""Writing files atomically.

The content goes to a hidden draft beside the file, which is then renamed. So a kill, a crash or a
full disk leaves either the old file or the complete new one.
"""

import errno
import os
import shutil
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkstemp

from nlpeval.core.notices import InputError

DISK_FULL_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_STOP_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_UMASK = os.umask(0o077)  # It can only be read by setting it.
os.umask(_UMASK)


def replace_file(path: Path, content: bytes) -> None:
    """Write a file, or raise an `OSError` and leave it as it was.

    An existing file keeps its permissions, and a symbolic link still points to it.
    """
    if is_stream(path):
        path.write_bytes(content)
        return
    with _draft_for(path) as (draft, target):
        with draft.open("wb") as file:
            _set_permissions(draft, target)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # Else a power cut could keep the new name without the bytes.
        draft.replace(target)


def check_writable(path: Path) -> None:
    """Raise the `InputError` that writing to this path would cause, without changing the file."""
    if not is_stream(path):
        with explain_write_errors(path), _draft_for(path):
            pass


@contextmanager
def explain_write_errors(path: Path) -> Iterator[None]:
    """Turn an `OSError` into an `InputError` that says why the path cannot be written."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be written: {_cause_and_fix(path, error)}") from None


def is_stream(path: Path) -> bool:
    """Return whether the path is a pipe or a device, such as /dev/null."""
    return os.path.exists(path) and (path.is_fifo() or path.is_char_device())  # noqa: PTH110


def _cause_and_fix(path: Path, error: OSError) -> str:
    match error:
        case FileNotFoundError() | NotADirectoryError():
            folder = Path(os.path.realpath(path)).parent if path.is_symlink() else path.parent
            return f"there is no folder {folder}. Create it, or choose another path."
        case IsADirectoryError():
            return "it is a folder. Give the path of a file."
        case PermissionError():
            return "it or its folder is read-only. Change the permissions, or choose another path."
        case OSError() if error.errno in DISK_FULL_ERRORS:
            return f"the disk is full ({error.strerror}). Free some space, or choose another path."
    return f"{error.strerror or error}. Choose another path."


@contextmanager
def _draft_for(path: Path) -> Iterator[tuple[Path, Path]]:
    """Yield an empty temporary file to write to, and the destination that it will replace.

    The destination is `path` with symbolic links resolved. Both files are in the same folder.
    """
    target = Path(os.path.realpath(path))
    with suppress(FileNotFoundError):
        # Renaming would replace even a read-only file, so test that it can be opened for writing.
        os.close(os.open(target, os.O_WRONLY))
        if not (target.is_file() and target.stat().st_mode & 0o222):  # Root can open anything.
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    with _delay_stop_signals():
        descriptor, name = mkstemp(prefix=".nlpeval-", suffix=".partial", dir=target.parent)
        os.close(descriptor)
        try:
            yield Path(name), target
        finally:
            Path(name).unlink(missing_ok=True)


def _set_permissions(draft: Path, target: Path) -> None:
    """Give the temporary file the target's mode and owner, or default ones for a new target."""
    with suppress(OSError):  # The target may be new or another user's, or the disk has no modes.
        draft.chmod(0o666 & ~_UMASK)
        shutil.copymode(target, draft)
        if hasattr(os, "chown"):
            os.chown(draft, target.stat().st_uid, target.stat().st_gid)


@contextmanager
def _delay_stop_signals() -> Iterator[None]:
    """Delay Ctrl-C and `kill` until the block ends, so that no temporary file is left behind."""
    received: list[int] = []
    handlers = {}
    if threading.current_thread() is threading.main_thread():  # Only it may set handlers.
        for number in _STOP_SIGNALS:
            if signal.getsignal(number) is not None:  # One set outside Python cannot be restored.
                handlers[number] = signal.signal(number, lambda sent, _: received.append(sent))
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for sent in received:
            signal.raise_signal(sent)
