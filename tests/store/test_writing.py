"""A file is whole or as it was, whatever happens while it is written."""

import json
import os
import signal
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from nlpeval import InputError
from nlpeval.store.writing import check_writable, explain_write_errors, replace_file

OLD, NEW = b"old" * 1000, b"new" * 100_000

# A child for each moment of the write: before and after every call to the system or to a file.
# It prints what each child left in the folder, until one gets to the end unharmed.
SIGNALLED_AT_EVERY_MOMENT = """
import itertools, json, os, signal, sys
from pathlib import Path
from nlpeval.store.writing import replace_file

folder, number = Path(sys.argv[1]), int(sys.argv[2])
old, new, path = b"old" * 1000, b"new" * 100_000, folder / "report.html"
signal.signal(signal.SIGINT, signal.default_int_handler)

def write_until(moment):
    moments = itertools.count()
    def count(frame, event, called):
        owner = getattr(called, "__self__", None)
        module = getattr(called, "__module__", None) or type(owner).__module__
        if event.startswith("c_") and module in ("posix", "io", "_io") and called is not os.fspath:
            if next(moments) == moment:
                os.kill(os.getpid(), number)
    sys.setprofile(count)
    replace_file(path, new)

for moment in itertools.count():
    for left in folder.iterdir():
        left.unlink()
    path.write_bytes(old)
    if not os.fork():
        status = 1
        try:
            write_until(moment)
            sys.setprofile(None)
            status = 0
        finally:
            os._exit(status)
    _, status = os.wait()
    content = {old: "old", new: "new"}.get(path.read_bytes(), "damaged")
    print(json.dumps([content, len(list(folder.iterdir()))]), flush=True)
    if status == 0 or moment > 500:
        break
"""


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT], ids=repr)
def test_a_kill_at_any_moment_leaves_the_old_file_or_the_new_one(tmp_path, stop):
    command = [sys.executable, "-c", SIGNALLED_AT_EVERY_MOMENT, tmp_path, str(stop.value)]
    printed = subprocess.run(command, capture_output=True, check=True).stdout
    *killed, finished = map(json.loads, printed.splitlines())
    assert finished == ["new", 1]
    assert {content for content, _ in killed} == {"old", "new"}
    # Only a kill that cannot be caught may leave the draft. That it does shows one came mid-write.
    assert max(files for _, files in killed) == (2 if stop == signal.SIGKILL else 1)


def test_a_disk_that_fills_midway_leaves_the_old_file(write, tmp_path):
    import resource

    path, limits = write("report.html", OLD), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(NEW) // 2, limits[1]))
    try:
        with pytest.raises(InputError, match="disk is full"), explain_write_errors(path):
            replace_file(path, NEW)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], OLD)


def test_a_new_file_has_the_usual_mode_and_an_old_one_keeps_its_own(write, tmp_path):
    usual, private = write("usual", OLD), write("private", OLD)
    private.chmod(0o600)
    replace_file(private, NEW)
    replace_file(tmp_path / "new", NEW)
    assert stat.S_IMODE(private.stat().st_mode) == 0o600
    assert (tmp_path / "new").stat().st_mode == usual.stat().st_mode


def test_a_symbolic_link_is_followed_and_a_hard_links_other_name_is_spared(write, tmp_path):
    target = write("target", OLD)
    (tmp_path / "symbolic").symlink_to(target)
    (tmp_path / "hard").hardlink_to(target)
    replace_file(tmp_path / "symbolic", NEW)
    assert (tmp_path / "symbolic").is_symlink()
    assert (target.read_bytes(), (tmp_path / "hard").read_bytes()) == (NEW, OLD)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    check_writable(pipe)
    with ThreadPoolExecutor() as pool:
        received = pool.submit(pipe.read_bytes)
        replace_file(pipe, NEW)
    assert (received.result(), pipe.is_fifo()) == (NEW, True)


def test_any_thread_may_write(tmp_path):
    with ThreadPoolExecutor() as pool:
        pool.submit(replace_file, tmp_path / "new", NEW).result()
    assert (tmp_path / "new").read_bytes() == NEW


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("no/such/r.html", "there is no folder"),
        ("read-only/r.html", "there is no folder"),
        ("dangling", "there is no folder .*gone"),
        (".", "it is a folder"),
        ("read-only", "read-only. Change"),
        ("loop", "symbolic links"),
        ("long" * 100, "too long"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_place_is_refused_with_its_cause(write, tmp_path, name, cause):
    write("read-only", OLD).chmod(0o444)
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "dangling").symlink_to("gone/r.html")
    with pytest.raises(InputError, match=cause):
        check_writable(tmp_path / name)
    with pytest.raises(InputError, match=cause), explain_write_errors(tmp_path / name):
        replace_file(tmp_path / name, NEW)
    assert {path.name for path in tmp_path.iterdir()} == {"read-only", "loop", "dangling"}
    assert (tmp_path / "read-only").read_bytes() == OLD
