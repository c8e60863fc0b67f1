import csv
import html
import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import plotly.graph_objects as go
import pytest

import nlpeval
from nlpeval.cli import dashboard
from nlpeval.core.bundle import bundled
from tests.messages import mentions

A, B, Z = (
    "the ferry leaves the harbour at noon",
    "my aunt grows beans behind the shed",
    "snow fell on quiet roofs all night",
)
HEAVY = {"spacy", "scipy", "numba", "torch", "nltk"}
SAMPLES = {
    "score": (
        "translation/t5-small.txt translation/flan-t5-base.txt -r translation/references.jsonl"
    ),
    "squad": "squad/gold.json squad/distilbert-squad1.json",
    "answers": "answers/sums/flan-t5-base.jsonl -r answers/sums/gold.jsonl",
    "glue": "SST-2 glue/sst2/gold.jsonl glue/sst2/t5-small.jsonl",
    "classify": "glue/cola/gold.jsonl glue/cola/t5-small.jsonl",
    "rank": "ranking/qrels.txt ranking/bm25.txt --queries ranking/queries.tsv",
    "qna": "qna/references.jsonl qna/flan-t5-base.jsonl",
    "keyphrases": "keyphrases/gold.jsonl keyphrases/tfidf.jsonl",
    "entities": "entities/gold.jsonl entities/spacy-sm.jsonl",
    "correlate": "ratings/ratings.jsonl",
    "stress": "ratings/best.jsonl",
    "bias": "bias/continuations.csv",
}


@pytest.fixture
def pair(write):
    return (
        write("run.a.txt", f"{A}\n{Z}\n"),
        write("run.b.txt", f"{A}\n{B}\n"),
        "-r",
        write("ref.txt", f"{A}\n{B}\n"),
    )


@pytest.mark.parametrize("command", SAMPLES)
def test_every_command_prints_and_writes_the_same_result(cli, command, monkeypatch, tmp_path):
    monkeypatch.chdir(bundled("data"))
    arguments = [command, *SAMPLES[command].split()]
    if command not in ("correlate", "stress", "bias"):
        arguments += ["--slices", "--discover"]
    result = cli.json(*arguments)
    done = cli(*arguments, "--examples", tmp_path / "all.csv", "--report", tmp_path / "report.html")
    with (tmp_path / "all.csv").open(encoding="utf-8-sig", newline="") as file:
        assert len(list(csv.DictReader(file))) == result["examples"]
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "Plotly.newPlot" in report
    assert "<script src" not in report
    severities = [notice["severity"] for notice in result["notices"]]
    for heading, severity in (("Notice: ", "info"), ("Warning: ", "warning")):
        assert done.out.count(heading) == report.count(f">{heading}") == severities.count(severity)


def test_the_json_has_the_promised_shape(cli, pair):
    result = cli.json("score", *pair, "-m", "BLEU", "-m", "cider", "--slices", "--discover")
    first, second = result["systems"]
    assert (result["task"], result["examples"], first["name"], second["name"]) == (
        "generation",
        2,
        "a",
        "b",
    )
    assert first.keys() == {"name", "scores", "slices", "findings"}
    bleu = first["scores"]["bleu"]
    assert (bleu["value"], bleu["p"]) == (pytest.approx(50), None)
    assert (bleu["details"]["matches"], bleu["details"]["totals"]) == (
        [7, 6, 5, 4],
        [14, 12, 10, 8],
    )
    assert second["scores"]["bleu"]["difference"] == pytest.approx(50)
    assert first["slices"][0].keys() >= {"feature", "slice", "examples", "value", "low", "high"}


@pytest.mark.parametrize(
    ("options", "named"),
    [
        (["-m", "blue"], ["blue", "bleu"]),
        (["-m", "bleu:order=0"], ["order", 0, 1, 9]),
        (["--tokenize", "spaces"], ["spaces", "13a"]),
        (["--lang", "klingon"], ["klingon", "de"]),
        (["--seed", "-1"], ["seed", 0]),
        (["--test", "t"], ["bootstrap", "randomisation"]),
        (["--gaps", "colour"], ["colour", "feature"]),
        (["--column", "candidate"], ["ROLE=NAME"]),
        (["--column", "colour=red"], ["colour", "candidate"]),
        (["--seed", "one"], ["seed", "one"]),
        (["--show", "confusion"], ["confusion", "diagnosis"]),
        (["--examples", "out.doc"], ["out.doc", ".csv"]),
        (["--report", "no/such/folder/report.html"], ["no/such/folder"]),
        (["-r", "absent.txt"], ["absent.txt"]),
    ],
)
def test_bad_input_exits_with_2_and_prints_only_the_error(cli, pair, options, named):
    done = cli("score", *pair, *options)
    assert (done.status, done.out) == (2, "")
    assert mentions(done.err, *named)


def test_an_input_is_never_overwritten(cli, write):
    table = write("both.csv", "candidate,reference\na,b\n")
    assert cli("score", table, "--examples", table).status == 2
    assert table.read_text() == "candidate,reference\na,b\n"


def test_the_terminal_obeys_nothing_in_a_users_text(cli, write):
    table = write("labels.csv", "label,prediction,kind\n1,1,[bold]x\x1b[31m\n0,1,y\n")
    out = cli("classify", table, "--slices").out
    assert "[bold]x [31m" in out
    assert "\x1b" not in out


def test_the_app_listens_on_loopback_unless_told(cli, monkeypatch):
    started = []
    monkeypatch.setattr(dashboard, "run_module", lambda *_, **__: started.append(list(sys.argv)))
    cli("app")
    cli("app", "--host", "0.0.0.0", "--port", "9000")
    assert "--server.address=127.0.0.1" in started[0]
    assert {"--server.address=0.0.0.0", "--server.port=9000"} <= set(started[1])


def modules_after(code):
    """What a fresh interpreter has imported once it has run this."""
    script = f"{code}\nimport json, sys\nprint(json.dumps(list(sys.modules)))"
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=bundled("data"),
        env={name: value for name, value in os.environ.items() if name != "NLPEVAL_NO_PIPELINE"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return set(json.loads(done.stdout.splitlines()[-1]))


def modules_after_commands(lines):
    return modules_after(
        "from nlpeval.cli import application\n"
        f"for line in {lines!r}:\n"
        "    assert not application().main(line.split(), standalone_mode=False)"
    )


def test_help_waits_for_no_heavy_package():
    lines = [
        "--help",
        "--version",
        *(f"{command} --help" for command in [*SAMPLES, "app", "fetch"]),
    ]
    assert not modules_after_commands(lines) & {*HEAVY, "streamlit"}


@pytest.mark.parametrize("module", ["nlpeval.cli", "nlpeval.ui.labs.bleu.breakdown"])
def test_the_lab_waits_for_no_heavy_package(module):
    code = f"import {module}\nnlpeval.explain_bleu(candidate='a b', references='a c')"
    assert not modules_after(code) & HEAVY


def test_plain_bleu_and_accuracy_do_not_wait_for_scipy():
    lines = [
        "score translation/t5-small.txt -r translation/references.jsonl -m bleu",
        f"glue {SAMPLES['glue']}",
    ]
    assert "scipy" not in modules_after_commands(lines)


def test_plain_scores_wait_for_neither_spacy_nor_torch():
    # QnA's official scorer tokenises with spaCy.
    commands = ["score", "squad", "glue", "classify", "rank", "keyphrases", "entities", "answers"]
    lines = [f"{name} {SAMPLES[name]} {flag}" for name in commands for flag in ("", "--json")]
    lines += [
        "glue stsb glue/stsb/gold.jsonl glue/stsb/t5-small.jsonl",
        "glue all glue/cola/gold.jsonl glue/cola/t5-small.jsonl",
    ]
    assert not modules_after_commands(lines) & {"spacy", "torch"}


def test_the_help_of_glue_gives_no_single_tasks_labels_as_the_default(cli):
    assert "unacceptable" not in cli("glue", "--help").out


def test_the_version(cli):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
    done = cli("--version")
    assert (done.status, done.out) == (0, f"nlpeval {project['project']['version']}\n")


def test_a_result_shows_in_a_notebook():
    result = nlpeval.score(candidates={"<b>": [A, Z]}, references=[A, B])
    assert mentions(result.summary, "<b>", 50, "BLEU")
    assert html.escape(result.summary) in result._repr_html_()
    assert isinstance(result.chart(), go.Figure)
    assert result.chart().data[0].x == pytest.approx((50,))
    assert list(result.table()["metric"]) == ["bleu", "chrf"]
