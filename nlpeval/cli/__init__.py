"""The `nlpeval` command: how it starts and how it ends.

Nothing slow is imported here, so that Ctrl-C is in hand before the libraries load.
"""

import atexit
import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import click

from nlpeval.core.notices import InputError
from nlpeval.store.writing import DISK_FULL_ERRORS

# With Python's 700, much of the start and of a large job goes on looking for cycles among objects
# that have none.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def application() -> click.Command:
    """All the commands, with one for each task that is registered by now."""
    from nlpeval.cli.group import all_commands

    return all_commands()


def main() -> None:
    # Our matrices are small. More threads only wait for each other, for long on a busy machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    with _ctrl_c_ending_at_once():
        commands = application()
    _prepare_streams()
    try:
        atexit.register(gc.freeze)  # Else Python searches all the data for cycles, on leaving.
        commands.main(prog_name="nlpeval")
    except InputError as error:
        _fail(error.message)
    except OSError as error:
        if error.errno not in DISK_FULL_ERRORS:
            raise
        _drop_unwritten_output()
        _fail(
            f"There is no room for the output ({error.strerror}). Free some, or send it elsewhere."
        )


@contextmanager
def _ctrl_c_ending_at_once() -> Iterator[None]:
    """A library that is interrupted while it loads may raise any error, with a traceback."""
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # By line, so that a full disk is met while it can still be explained.
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    progress = logging.getLogger("nlpeval")
    progress.handlers = [logging.StreamHandler()]
    progress.handlers[0].setLevel(logging.INFO)  # The dashboard also shows each small step.
    progress.setLevel(logging.INFO)
    progress.propagate = False


def _drop_unwritten_output() -> None:
    """Else Python would try it again on leaving, and complain."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)
