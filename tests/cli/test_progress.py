"""Long work shows its step in a terminal, and uses a second core where that is safe."""

import io
import logging
import os
import sys
import time

import pytest

from nlpeval.cli import progress
from nlpeval.core.notices import InputError
from nlpeval.utils import parallel


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_terminal_is_told_the_step_of_long_work_and_nothing_of_short_work(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 60)
    with progress.showing_progress():
        logging.getLogger("nlpeval").debug("Reading a.txt")
    assert terminal.getvalue() == ""

    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    with progress.showing_progress():
        logging.getLogger("nlpeval").debug("Reading [red]\x1b[2J.txt")
        give_up = time.monotonic() + 30
        while "Reading" not in terminal.getvalue() and time.monotonic() < give_up:
            time.sleep(0.01)
    assert "Reading [red]" in terminal.getvalue()
    assert "\x1b[2J" not in terminal.getvalue()


def test_a_pipe_gets_no_progress(cli, write, monkeypatch):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    done = cli("score", write("a.txt", "a b c d\n"), "-r", write("b.txt", "a b c e\n"))
    assert (done.status, done.err) == (0, "")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
def test_work_is_forked_only_where_allowed_and_its_errors_are_the_callers(monkeypatch):
    def refuse():
        raise InputError("No.")

    monkeypatch.setattr(parallel, "_cores", lambda: 2)
    assert parallel.meanwhile(os.getpid, is_long=True)() == os.getpid()
    with parallel.forking():
        assert parallel.meanwhile(os.getpid, is_long=False)() == os.getpid()
        assert parallel.meanwhile(os.getpid, is_long=True)() != os.getpid()
        with pytest.raises(InputError, match="No"):
            parallel.meanwhile(refuse, is_long=True)()
