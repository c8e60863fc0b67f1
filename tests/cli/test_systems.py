"""Each system's own name and settings, the flags that mend a result, and the printed command."""

import json
import re
import shlex
import subprocess
from itertools import chain

import pytest

from nlpeval.core.bundle import bundled
from nlpeval.tasks import command_line, registry
from nlpeval.tasks.arguments import sample_request
from nlpeval.utils.cache import Cache
from tests.made_up import without_folders
from tests.messages import mentions

A, Z = "the ferry leaves the harbour at noon", "snow fell on quiet roofs all night"
QUESTIONS = [
    {"id": "q1", "question": "What?", "context": "a red barn", "answers": {"text": ["red barn"]}},
    {"id": "q2", "question": "Who?", "context": "a red barn", "answers": {"text": []}},
]
FILES = {
    "right.txt": A,
    "wrong.txt": Z,
    "lr=0.1.txt": A,
    "zh.txt": "我今天下午去图书馆看书",
    "columns.csv": f"id,mine,yours,reference\n1,{A},{A},{A}\n",
    "squad.json": json.dumps(QUESTIONS),
    "guess.json": '{"q1": "red barn", "q2": "a tractor"}',
    "worded.json": '{"q1": "red barn", "q2": "I don\'t know"}',
    "none.json": '{"q1": "red barn", "q2": "none"}',
    "odds.json": '{"q1": -9, "q2": -2}',
    "probabilities.json": '{"q1": 0.1, "q2": 0.9}',
    "nli.txt": "entailment\nneutral\ncontradiction\n",
    "usual.txt": "0\n1\n2\n",
    "bert.txt": "1\n2\n0\n",
    "bart.txt": "2\n1\n0\n",
    "beside.csv": "label,prediction\n0,2\n1,1\n2,0\n",
    "qrels.txt": "1 0 a 1\n1 0 b 3\n",
    "run.txt": "1 a 1\n1 b 2\n",
}
SAMPLES = [(task, sample) for task in registry.TASKS.values() for sample in task.samples]


@pytest.fixture(autouse=True)
def among_the_files(write, tmp_path, monkeypatch):
    for name, text in FILES.items():
        write(name, text)
    monkeypatch.chdir(tmp_path)


def first_scores(cli, line):
    systems = cli.json(*shlex.split(line))["systems"]
    return {system["name"]: next(iter(system["scores"].values()))["value"] for system in systems}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ("new=right.txt old=wrong.txt", {"new": 100, "old": 0}),
        ("'my model=wrong.txt' right.txt", {"my model": 0, "right": 100}),
        ("a=right.txt b=right.txt", {"a": 100, "b": 100}),
        ("lr=0.1.txt", {"lr=0.1": 100}),
        ("fast=lr=0.1.txt", {"fast": 100}),
        ("beam=5=wrong.txt", {"beam=5": 0}),
    ],
)
def test_a_name_before_a_file_names_its_system(cli, files, expected):
    scores = first_scores(cli, f"score {files} -r right.txt")
    assert list(scores) == list(expected)
    assert scores == pytest.approx(expected)


SCORED = "--no-answer-scores b=probabilities.json --no-answer-scores a=odds.json"
BERT, BART = "contradiction,entailment,neutral", "contradiction,neutral,entailment"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (f"squad squad.json a=guess.json b=guess.json {SCORED}", [50, 50]),
        (f"squad squad.json a=guess.json b=guess.json {SCORED} --threshold a=-5", [100, 50]),
        (f"squad squad.json a=guess.json b=guess.json {SCORED} --threshold 0.5", [50, 100]),
        (
            f"squad squad.json a=guess.json b=guess.json {SCORED} --threshold a=-5 --threshold 0.5",
            [100, 100],
        ),
        ("squad squad.json a=none.json b=none.json --abstain b=none", [50, 100]),
        ("squad squad.json a=none.json b=none.json --abstain none --abstain b=n/a", [100, 50]),
        (
            f"glue mnli nli.txt bert.txt bart.txt --labels bert={BERT} --labels bart={BART}",
            [100, 100],
        ),
        (
            f"classify nli.txt bert.txt bart.txt --labels bert={BERT} --labels bart={BART}",
            [100, 100],
        ),
        (f"glue mnli nli.txt bert.txt bart.txt --labels bart={BART} --labels {BERT}", [100, 100]),
        (f"glue mnli nli.txt usual.txt bert.txt --labels bert={BERT}", [100, 100]),
        (f"glue mnli nli.txt usual.txt bert.txt --labels {BERT}", [0, 100]),
    ],
)
def test_a_name_before_a_setting_gives_it_to_one_system(cli, line, expected):
    assert list(first_scores(cli, line).values()) == expected


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("score a=right.txt a=wrong.txt -r right.txt", ["“a”"]),
        ("score a=absent.txt -r right.txt", ["absent.txt"]),
        ("squad squad.json guess.json --no-answer-scores b=odds.json", ["“b”", "guess"]),
        ("squad squad.json guess.json --threshold guess=high", ["high", "threshold"]),
        (
            "squad squad.json a=guess.json b=guess.json --threshold b=0.5",
            ["--no-answer-scores b=FILE"],
        ),
        ("glue mnli nli.txt bert.txt bart.txt --labels bart=a,b", ["--labels bart=VALUE"]),
        ("score right.txt", ["--references FILE"]),
        ("score columns.csv", ["--column candidate=mine", "--column candidate=yours"]),
    ],
)
def test_refusals_name_the_flag_that_helps(cli, line, named):
    done = cli(*shlex.split(line))
    assert (done.status, done.out) == (2, "")
    assert mentions(done.err, *named)


@pytest.mark.parametrize(
    "line",
    [
        "glue mnli nli.txt bert.txt",
        "glue mnli nli.txt usual.txt 'my bert=bert.txt' bart.txt",
        f"glue mnli nli.txt bert.txt --labels {BART}",
        f"glue mnli nli.txt bert.txt --labels bert={BART}",
        "glue mnli beside.csv",
        "classify beside.csv",
        "classify usual.txt bert.txt",
        "classify usual.txt bert.txt --labels cat,dog,fox",
        "squad squad.json worded.json",
        "squad squad.json worded.json none.json",
        "score zh.txt -r zh.txt --tokenize 13a",
    ],
)
def test_the_flag_in_a_warning_mends_it(cli, line):
    assert min(first_scores(cli, line).values()) < 100
    flags = re.findall(r"(?m)^Warning: .* Use (--.*)$", cli(*shlex.split(line)).out)
    mended = " ".join([line, *flags])
    assert min(first_scores(cli, mended).values()) == pytest.approx(100)
    assert "Warning" not in cli(*shlex.split(mended)).out


def test_the_json_gives_a_remedy_as_data_and_no_flag(cli):
    notice, _ = cli.json("glue", "mnli", "nli.txt", "usual.txt", "bert.txt")["notices"]
    assert notice["remedy"] == {"setting": "labels", "value": BERT.split(","), "system": "bert"}
    assert "--" not in notice["message"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("glue mnli nli.txt bert.txt", [("label-order", "warning")]),
        ("squad squad.json guess.json", [("never-abstains", "info")]),
        ("squad squad.json guess.json --no-answer-scores odds.json", [("threshold", "info")]),
        (
            "squad squad.json guess.json none.json",
            [("abstains-in-words", "warning"), ("never-abstains", "info")],
        ),
        ("score zh.txt -r zh.txt", [("tokenizer-by-script", "info")]),
        ("score zh.txt -r zh.txt --tokenize 13a", [("tokenizer-misfit", "warning")]),
        ("rank qrels.txt run.txt", [("relevance-level", "info")]),
        ("rank qrels.txt run.txt --relevance-level 4", [("relevance-level", "warning")]),
    ],
)
def test_severities_with_the_warnings_first(cli, line, expected):
    notices = cli.json(*line.split(), "--cluster", "none")["notices"]
    assert [(notice["code"], notice["severity"]) for notice in notices] == expected
    headings = re.findall(r"(?m)^(Warning|Notice): ", cli(*line.split(), "--cluster", "none").out)
    assert headings == [
        "Warning" if severity == "warning" else "Notice" for _, severity in expected
    ]


@pytest.mark.parametrize(
    ("task", "sample"), SAMPLES, ids=[f"{task.name}: {sample.title}" for task, sample in SAMPLES]
)
def test_the_printed_command_reproduces_a_sample(cli, write, task, sample):
    request = sample_request(task, sample)
    for path in chain(*sample.files.values()):
        write(f"data/{path}", bundled("data", path).read_bytes())
    *copying, command = command_line.spell(task, request).splitlines()
    for line in copying:  # Several gold files are first gathered in a folder.
        subprocess.run(line, shell=True, check=True)
    expected = json.dumps(task.run(request, Cache()).to_dict())
    printed = cli.json(*shlex.split(command)[1:])
    assert without_folders(printed) == without_folders(json.loads(expected))


@pytest.mark.parametrize(
    ("task", "words"),
    [
        (
            "squad",
            {
                "gold": ["squad.json"],
                "predictions": ["it's a=guess.json", "b=guess.json", "worded.json"],
                "no_answer_scores": ["b=odds.json", "it's a=probabilities.json"],
                "threshold": ["0.5", "b=-5"],
                "abstain": ["worded=I don't know"],
            },
        ),
        (
            "mnli",
            {
                "gold": ["nli.txt"],
                "predictions": ["bert.txt", "bart.txt"],
                "labels": [BERT, f"bart={BART}"],
            },
        ),
        ("score", {"candidates": ["columns.csv"], "columns": ["candidate=mine"]}),
    ],
)
def test_the_printed_command_keeps_names_and_settings(cli, task, words):
    task = registry.TASKS[task]
    request = command_line.parse(task, words)
    scores = first_scores(cli, command_line.spell(task, request).removeprefix("nlpeval"))
    assert scores == pytest.approx({system.name: 100 for system in request.systems})
