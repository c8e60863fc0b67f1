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
    *sorted(bundled("docs").rglob("*.md")),
]
COMMANDS = [
    command
    for page in ("reference/cli.md", "tutorial.md")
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


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)$", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = Path(page.parent, path) if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"
