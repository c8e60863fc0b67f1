"""An output never takes the place of a user's file, and its place is checked before the work."""

import subprocess
import sys
from pathlib import Path

import pytest

import nlpeval
from nlpeval.cli import commands
from tests.messages import mentions

ROWS = '{"idx": 0, "label": 1}\n{"idx": 1, "label": 0}\n'
ALL = ("glue", "all", "gold", "pred")
ONE = ("glue", "sst2", "gold/sst2.jsonl", "pred/sst2.jsonl")


@pytest.fixture(autouse=True)
def files(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("gold/sst2.jsonl", ROWS)
    write("kept/cola.jsonl", ROWS)
    predictions = write("pred/sst2.jsonl", ROWS)
    Path("hard.jsonl").hardlink_to(predictions)
    Path("hard.html").hardlink_to(predictions)
    Path("symbolic.html").symlink_to(predictions)
    Path("linked").symlink_to("pred")
    Path("pred/cola.jsonl").symlink_to("../kept/cola.jsonl")
    Path("to-new.html").symlink_to("new.csv")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "options", "named"),
    [
        (ALL, "--examples pred/sst2.jsonl", ["inputs", "pred/sst2.jsonl"]),
        (ALL, "--examples gold/../gold/sst2.jsonl", ["inputs", "gold/sst2.jsonl"]),
        (ALL, "--examples kept/cola.jsonl", ["inputs", "pred/cola.jsonl"]),
        (ALL, "--examples hard.jsonl", ["inputs", "pred/sst2.jsonl"]),
        (ONE, "--examples hard.jsonl", ["inputs", "pred/sst2.jsonl"]),
        (ONE, "--examples linked/sst2.jsonl", ["inputs", "pred/sst2.jsonl"]),
        (ONE, "--report hard.html", ["inputs", "pred/sst2.jsonl"]),
        (ONE, "--report symbolic.html", ["inputs", "pred/sst2.jsonl"]),
        (ONE, "--examples new.csv --report ./new.csv", ["--examples", "--report"]),
        (ONE, "--examples new.csv --report to-new.html", ["--examples", "--report"]),
        (ONE, "--examples new.csv --report no/dir/r.html", ["folder", "no/dir"]),
        (ONE, "--examples no/dir/all.csv", ["folder", "no/dir"]),
        (ONE, "--report gold", ["folder", "gold"]),
    ],
)
def test_a_bad_place_is_refused_before_the_work(cli, monkeypatch, command, options, named):
    monkeypatch.setattr(commands, "_score", lambda *_: pytest.fail("The work was started."))
    before = contents()
    done = cli(*command, *options.split())
    assert (done.status, done.out) == (2, "")
    assert mentions(done.err, *named)
    assert contents() == before


def test_earlier_outputs_are_replaced(cli, write):
    report, examples = write("pred/report.html", "old"), write("all.jsonl", "old")
    assert cli(*ALL, "--report", report, "--examples", examples).status == 0
    assert report.read_text("utf-8").rstrip().endswith("</html>")
    assert len(examples.read_text().splitlines()) == 2


def test_pythons_report_replaces_a_file_and_raises_what_open_would():
    result = nlpeval.glue("sst2", gold="gold/sst2.jsonl", predictions="pred/sst2.jsonl")
    with pytest.raises(FileNotFoundError):
        result.report("no/dir/r.html")
    with pytest.raises(nlpeval.InputError):
        result.report("hard.html")
    for place in ("report", "report"):
        assert result.report(place).encode() == Path(place).read_bytes()
    assert Path("gold/sst2.jsonl").read_text() == Path("pred/sst2.jsonl").read_text() == ROWS


def run_printing_to(name, *arguments, prelude=""):
    script = f"{prelude}\nfrom nlpeval.cli import main\nmain()"
    with Path(name).open("w") as out:
        command = [sys.executable, "-c", script, *arguments]
        return subprocess.run(command, stdout=out, stderr=subprocess.PIPE, text=True, check=False)


def test_an_output_cannot_be_where_the_scores_go():
    done = run_printing_to("out.html", *ONE, "--report", "out.html")
    assert done.returncode == 2
    assert mentions(done.stderr, "out.html")


@pytest.mark.parametrize("arguments", [ONE, ["fetch"]], ids=["scores", "list"])
def test_printing_to_a_full_disk_is_one_line_of_error(arguments):
    full = "from resource import *; setrlimit(RLIMIT_FSIZE, (10, 10))"
    prelude = f"import sys; sys.dont_write_bytecode = True\n{full}"
    done = run_printing_to("out.txt", *arguments, prelude=prelude)
    assert done.returncode == 2
    [line] = done.stderr.splitlines()
    assert mentions(line, "Error", "output")


def interrupted_on_importing(module):
    prelude = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt(event, arguments):
    if event == "import" and arguments[0] == {module!r}:
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(interrupt)
"""
    return run_printing_to("out.txt", *ONE, prelude=prelude)


def test_ctrl_c_while_the_command_loads_is_quiet():
    done = interrupted_on_importing("pandas")
    assert (done.returncode, done.stderr) == (-2, "")
