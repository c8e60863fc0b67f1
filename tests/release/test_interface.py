"""Everything that the docs of an earlier release showed still works.

Each release has a JSON file here that lists its documented names, signatures, members, columns and
flags. Undocumented members may change. Stored files are tested in `tests/store`.
"""

import inspect
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest
from playwright.sync_api import expect

import nlpeval
from benchmarks import browser

RELEASES = {
    path.stem: json.loads(path.read_text("utf-8"))
    for path in sorted(Path(__file__).parent.glob("*.json"))
}
DATA = Path(__file__).parents[2] / "data"
CACHE = RELEASES["f35287d"]["cache"]
# Parameters whose default is now `None`. The changelog says how to get the earlier scores.
CHOSEN_FROM_THE_DATA = {
    "nlpeval.rank": ("metrics", "relevance_level"),
    "nlpeval.correlate": ("metrics",),
}


def for_each(section):
    """Run a test on each entry of this section, in every release's file."""
    entries = [
        pytest.param(name, released, id=f"{release} {name[:40]}")
        for release, sections in RELEASES.items()
        for name, released in sections.get(section, {}).items()
    ]
    return pytest.mark.parametrize(("name", "released"), entries)


def imported(path):
    module, _, name = path.rpartition(".")
    return getattr(import_module(module), name)


def parameters(function):
    """Each parameter's name, kind and default. Of a default that is code, only that it exists."""

    def default(value):
        if value is inspect.Parameter.empty:
            return "required"
        return repr(value) if isinstance(value, str | int | float | tuple | None) else "optional"

    declared = inspect.signature(function).parameters.values()
    return [[each.name, each.kind.name, default(each.default)] for each in declared]


def assert_accepts_the_same_calls(function, released):
    current = parameters(function)
    positional = [each for each in released if each[1] == "POSITIONAL_OR_KEYWORD"]
    assert current[: len(positional)] == positional
    assert [each for each in released if each not in current] == []
    assert [each for each in current if each not in released and each[2] == "required"] == []


def key_paths(value, prefix=""):
    """Every key in a JSON value, as `systems[].scores.bleu.value`."""
    if isinstance(value, list):
        return {path for item in value for path in key_paths(item, f"{prefix}[]")}
    if not isinstance(value, dict):
        return set()
    paths = {f"{prefix}.{key}".lstrip("."): item for key, item in value.items()}
    return set(paths).union(*(key_paths(item, path) for path, item in paths.items()))


@cache
def result_of(kind):
    sentence = {"candidate": "a car on the road", "references": "a gray car on the road"}
    makers = {
        "explanation": lambda: nlpeval.explain_bleu(**sentence),
        "order": lambda: result_of("explanation").orders[0],
        "ngram": lambda: result_of("explanation").ngrams(1)[0],
        "alignment": lambda: imported("nlpeval.metrics.meaning.align")("a car", "a car", "en"),
        "link": lambda: result_of("alignment").links[0],
        "worked": lambda: nlpeval.explain(**sentence, metric="rouge1"),
        "step": lambda: result_of("worked").steps[0],
        "scores": lambda: nlpeval.glue(
            "mnli",
            gold=DATA / "glue/mnli/gold.jsonl",
            predictions=DATA / "glue/mnli/t5-small.jsonl",
        ),
        "score": lambda: result_of("scores").score(),
        "notice": lambda: nlpeval.Notice("code", "A message."),
        "correlations": lambda: nlpeval.correlate(DATA / "ratings/ratings.jsonl"),
        "stress": lambda: nlpeval.stress(DATA / "ratings/best.jsonl"),
        "bias": lambda: nlpeval.bias(DATA / "bias/illustration.csv"),
    }
    return makers[kind]()


def test_the_public_names():
    for release in RELEASES.values():
        assert set(release["names"]) <= set(nlpeval.__all__)
    assert issubclass(nlpeval.InputError, ValueError)
    assert str(nlpeval.InputError("A message.")) == "A message."


@for_each("signatures")
def test_signatures(name, released):
    changed = CHOSEN_FROM_THE_DATA.get(name, ())
    expected = [[key, kind, "None" if key in changed else value] for key, kind, value in released]
    assert_accepts_the_same_calls(imported(name), expected)


@for_each("members")
def test_the_members_of_results(name, released):
    for attribute, signature in released.items():
        member = getattr(result_of(name), attribute)
        if signature is None:
            assert not inspect.ismethod(member)
        else:
            assert_accepts_the_same_calls(member, signature)


@for_each("columns")
def test_the_columns_of_tables(name, released):
    kind, method, *arguments = name.split()
    table = getattr(result_of(kind), method)(*arguments)
    assert set(released) <= set(table.columns)


def test_a_metric_written_as_the_docs_showed():
    from nlpeval.metrics.corpus import Corpus
    from nlpeval.metrics.measure import Measure, mean_of

    corpus = Corpus([["Yes", "no"]], [["yes"], ["never"]])
    texts = corpus.tokens("none", True).lists()
    same = corpus.by_reference([texts[c] == texts[r] for c, r in corpus.pairs()])
    [measure] = (mean_of("Copied", row, signature=corpus.nrefs) for row in same[corpus.best(same)])
    assert isinstance(measure, Measure)
    assert measure.value() == 50


@for_each("flags")
def test_flags(cli, monkeypatch, name, released):
    monkeypatch.setenv("COLUMNS", "300")
    offered = re.findall(r"(?<![\w-])--?[a-z][a-z-]*", cli(name, "--help").out)
    assert set(released) <= set(offered)


@for_each("json")
def test_commands_and_their_json(cli, monkeypatch, name, released):
    monkeypatch.chdir(DATA)
    result = cli.json(*shlex.split(name))
    # A command may no longer need a notice. Then the keys inside one cannot be there.
    keys = {key for key in released["keys"] if result["notices"] or "notices[]" not in key}
    assert keys - key_paths(result) == set()
    assert result["task"] == released["task"]
    assert [system["name"] for system in result.get("systems", ())] == released["systems"]


def test_python_dash_m_and_the_exit_status_of_bad_input():
    command = [sys.executable, "-m", "nlpeval", "bias", "absent.csv"]
    done = subprocess.run(command, capture_output=True, check=False)
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"absent.csv" in done.stderr


def test_every_set_in_a_released_cache_counts_as_downloaded(cli, monkeypatch, write, tmp_path):
    monkeypatch.setenv("NLPEVAL_CACHE", str(tmp_path))
    for name, files in CACHE.items():
        for file in files:
            write(f"{name}/{file}", "content")
    lines = cli("fetch").out.splitlines()
    assert {line.split()[0] for line in lines if "(downloaded)" in line} >= CACHE.keys()


def test_a_released_cache_is_used_without_the_network(cli, monkeypatch, shared, write, tmp_path):
    monkeypatch.setenv("NLPEVAL_CACHE", str(tmp_path))
    monkeypatch.setenv("NLPEVAL_MIRROR", "no-such-scheme://mirror")
    folder = write("squad-1.1/.checked", "").parent
    files = [name for name in CACHE["squad-1.1"] if name != ".checked"]
    for name in files:
        shutil.copy(next((shared / "squad").rglob(name)), folder)
    printed = dict(line.split("\t")[::-1] for line in cli("fetch", "squad-1.1").out.splitlines())
    assert printed.keys() == {os.fspath(folder / name) for name in files}
    assert set(printed.values()) == {"gold", "predictions"}


@pytest.fixture(scope="module")
def visit():
    if browser.CHROMIUM is None:
        pytest.skip("needs Chromium on the PATH")
    with browser.serving(browser.NLPEVAL, "app") as server, browser.chromium() as chromium:
        page, errors = chromium.new_page(), []
        page.on("pageerror", lambda error: errors.append(error.stack))

        def go_to(address):
            page.goto(server.url + address)
            return page

        yield go_to
    assert errors == []


@for_each("lab links")
def test_lab_links(visit, name, released):
    page = visit(name)
    for score in released:
        expect(page.get_by_text(score).first).to_be_visible(timeout=90_000)


@for_each("pages")
def test_page_addresses(visit, name, released):
    page = visit(name)
    expect(page).to_have_title(re.compile(released), timeout=90_000)
    expect(page.get_by_text("Page not found")).to_have_count(0)
