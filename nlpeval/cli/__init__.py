"""The entry point of the `nlpeval` command.

Nothing slow is imported here, so that Ctrl-C is handled before the libraries load.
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

# With Python's default of 700, garbage collection takes much of the time of a large job.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def application() -> click.Command:
    """Return the group of all commands, including those of tasks registered from outside."""
    from nlpeval.cli.group import all_commands

    return all_commands()


def main() -> None:
    """Run the command line. Bad input prints an error and exits with status 2."""
    # Our matrices are small, so more threads only add overhead, above all on a busy machine.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    with _exit_quietly_on_ctrl_c():
        commands = application()
    _prepare_streams()
    try:
        atexit.register(gc.freeze)  # Skips a slow garbage collection at exit.
        commands.main(prog_name="nlpeval")
    except InputError as error:
        _fail(error.message)
    except OSError as error:
        if error.errno not in DISK_FULL_ERRORS:
            raise
        _drop_unwritten_output()
        _fail(f"The output could not be written ({error.strerror}). Free some disk space.")


@contextmanager
def _exit_quietly_on_ctrl_c() -> Iterator[None]:
    """Let Ctrl-C end the process at once. An interrupted import would print a traceback."""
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
            # With line buffering, a full disk raises its error in time to be reported.
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    progress = logging.getLogger("nlpeval")
    progress.handlers = [logging.StreamHandler()]
    progress.handlers[0].setLevel(logging.INFO)  # The dashboard also shows each small step.
    progress.setLevel(logging.INFO)
    progress.propagate = False


def _drop_unwritten_output() -> None:
    """Discard buffered output, which Python would fail to write again at exit."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _fail(message: str) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)
