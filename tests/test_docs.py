"""The docs' examples run, and their links lead somewhere."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from nlpeval.core.bundle import bundled

PAGES = [
    *sorted(bundled().glob("*.md")),
    bundled("data", "README.md"),
    *sorted(bundled("docs").glob("*.md")),
]
COMMANDS = [
    command
    for page in ("cli.md", "guide.md")
    for command in re.findall(r"(?m)^nlpeval (.*)$", bundled("docs", page).read_text("utf-8"))
]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if ">>>" in p.read_text("utf-8")], ids=lambda p: p.name
)
def test_python_examples(page):
    result = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert result.attempted
    assert not result.failed


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.split()[0])
def test_command_examples(cli, monkeypatch, command):
    monkeypatch.chdir(bundled("data"))
    done = cli(*shlex.split(command))
    assert (done.status, done.err) == (0, "")


def test_links():
    links = [
        (page, to)
        for page in PAGES
        for to in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))
    ]
    assert [(page.name, to) for page, to in links if not Path(page.parent, to).exists()] == []
