"""A progress line on standard error, while a command runs."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 1.5
_SECONDS_BETWEEN_FRAMES = 0.1


class _Steps(logging.Handler):
    """A log handler that remembers the latest step, and prints messages of INFO and above."""

    def __init__(self) -> None:
        super().__init__()
        self.latest = "Working"

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno < logging.INFO:
            self.latest = "".join(filter(str.isprintable, record.getMessage()))
        else:
            print(record.getMessage(), file=sys.stderr)


@contextmanager
def showing_progress() -> Iterator[None]:
    """In a terminal, show the current step and the elapsed time while a slow block runs."""
    if not sys.stderr.isatty():
        yield
        return
    logger, steps, is_done = logging.getLogger("nlpeval"), _Steps(), threading.Event()
    handlers, level = logger.handlers, logger.level
    logger.handlers = [steps]
    logger.setLevel(logging.DEBUG)
    drawing = threading.Thread(target=_draw, args=(steps, is_done), daemon=True)
    drawing.start()
    try:
        yield
    finally:
        is_done.set()
        drawing.join()
        logger.handlers = handlers
        logger.setLevel(level)


def _draw(steps: _Steps, is_done: threading.Event) -> None:
    start = time.monotonic()
    if is_done.wait(_QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.live import Live
    from rich.spinner import Spinner
    from rich.text import Text

    spinner, console = Spinner("line"), Console(stderr=True)
    with Live(spinner, console=console, transient=True, redirect_stdout=False):
        while not is_done.is_set():
            spinner.update(text=Text(f"{steps.latest} ({time.monotonic() - start:.0f} s)"))
            is_done.wait(_SECONDS_BETWEEN_FRAMES)
