"""What release f35287d offered, which every later release must offer too.

`f35287d.json` records it. Neither file may change: a later release gets files of its own.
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
from nlpeval.core.bundle import bundled

RELEASED = json.loads(Path(__file__).with_name("f35287d.json").read_text("utf-8"))
DATA = Path(__file__).parents[2] / "data"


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
        "corpus": lambda: imported("nlpeval.metrics.corpus.Corpus")([["a"]], [["a"]]),
        "measure": lambda: imported("nlpeval.metrics.measure.mean_of")("Mean", [0, 1]),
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
    assert set(RELEASED["names"]) <= set(nlpeval.__all__)
    assert issubclass(nlpeval.InputError, ValueError)
    assert str(nlpeval.InputError("A message.")) == "A message."


@pytest.mark.parametrize("path", RELEASED["signatures"])
def test_signatures(path):
    assert_accepts_the_same_calls(imported(path), RELEASED["signatures"][path])


@pytest.mark.parametrize("kind", RELEASED["members"])
def test_the_members_of_results(kind):
    for name, released in RELEASED["members"][kind].items():
        member = getattr(result_of(kind), name)
        if released is None:
            assert not inspect.ismethod(member)
        else:
            assert_accepts_the_same_calls(member, released)


@pytest.mark.parametrize("call", RELEASED["columns"])
def test_the_columns_of_tables(call):
    kind, method, *arguments = call.split()
    table = getattr(result_of(kind), method)(*arguments)
    assert set(RELEASED["columns"][call]) <= set(table.columns)


def test_a_metric_written_as_the_docs_showed():
    from nlpeval.metrics.corpus import Corpus
    from nlpeval.metrics.measure import Measure, mean_of

    corpus = Corpus([["Yes", "no"]], [["yes"], ["never"]])
    texts = corpus.tokens("none", True).lists()
    same = corpus.by_reference([texts[c] == texts[r] for c, r in corpus.pairs()])
    [measure] = (mean_of("Copied", row, signature=corpus.nrefs) for row in same[corpus.best(same)])
    assert isinstance(measure, Measure)
    assert (measure.value(), measure.signature) == (50, "nrefs:1")
    assert mean_of("Error", [2, 4], scale=1, ceiling=None, higher_is_better=False).value() == 3


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_flags(cli, monkeypatch, command):
    monkeypatch.setenv("COLUMNS", "300")
    offered = re.findall(r"(?<![\w-])--?[a-z][a-z-]*", cli(command, "--help").out)
    assert set(RELEASED["flags"][command]) <= set(offered)


@pytest.mark.parametrize("line", RELEASED["json"], ids=lambda line: line[:20])
def test_commands_and_their_json(cli, monkeypatch, line):
    monkeypatch.chdir(DATA)
    result, released = cli.json(*shlex.split(line)), RELEASED["json"][line]
    assert set(released["keys"]) - key_paths(result) == set()
    assert result["task"] == released["task"]
    assert [system["name"] for system in result.get("systems", ())] == released["systems"]


def test_notice_codes_and_environment_variables():
    source = "".join(
        path.read_text("utf-8") for path in Path(nlpeval.__file__).parent.rglob("*.py")
    )
    names = [*RELEASED["notice codes"], *RELEASED["environment"]]
    changes = bundled("CHANGELOG.md").read_text("utf-8")  # It lists those that no longer occur.
    assert [
        name for name in names if f'"{name}"' not in source and f"`{name}`" not in changes
    ] == []


def test_python_dash_m_and_the_exit_status_of_bad_input():
    command = [sys.executable, "-m", "nlpeval", "bias", "absent.csv"]
    done = subprocess.run(command, capture_output=True, check=False)
    assert (done.returncode, done.stdout) == (2, b"")
    assert b"absent.csv" in done.stderr


def test_every_set_in_a_released_cache_counts_as_downloaded(cli, monkeypatch, write, tmp_path):
    monkeypatch.setenv("NLPEVAL_CACHE", str(tmp_path))
    for name, files in RELEASED["cache"].items():
        for file in files:
            write(f"{name}/{file}", "content")
    lines = cli("fetch").out.splitlines()
    assert {line.split()[0] for line in lines if "(downloaded)" in line} >= RELEASED["cache"].keys()


def test_a_released_cache_is_used_without_the_network(cli, monkeypatch, shared, write, tmp_path):
    monkeypatch.setenv("NLPEVAL_CACHE", str(tmp_path))
    monkeypatch.setenv("NLPEVAL_MIRROR", "no-such-scheme://mirror")
    folder = write("squad-1.1/.checked", "").parent
    files = [name for name in RELEASED["cache"]["squad-1.1"] if name != ".checked"]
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


@pytest.mark.parametrize("address", RELEASED["lab links"], ids=lambda address: address[-20:])
def test_lab_links(visit, address):
    page = visit(address)
    for score in RELEASED["lab links"][address]:
        expect(page.get_by_text(score).first).to_be_visible(timeout=90_000)


@pytest.mark.parametrize("address", RELEASED["pages"])
def test_page_addresses(visit, address):
    page = visit(address)
    expect(page).to_have_title(re.compile(RELEASED["pages"][address]), timeout=90_000)
    expect(page.get_by_text("Page not found")).to_have_count(0)
