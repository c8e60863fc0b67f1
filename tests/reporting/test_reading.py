"""Every result says how its files were read, and says each thing once."""

import json

import pytest

import nlpeval
from nlpeval.core.files import File
from nlpeval.tasks.arguments import sample_request
from nlpeval.utils.cache import Cache
from tests.made_up import H, R
from tests.messages import mentions
from tests.tasks.test_disorder import each_sample, quick


@pytest.fixture
def files(write):
    rows = "".join(f"{name};{text}\n" for name, text in zip("wxyz", R, strict=True))
    outputs = [{"bild": name, "caption": text} for name, text in zip("wxyz", H, strict=True)]
    return write("a.json", json.dumps(outputs[::-1])), write("r.csv", f"Made today\nid;ref\n{rows}")


def test_in_the_json(cli, files):
    reading = cli.json("score", files[0], "-r", files[1])["reading"]
    references, outputs = reading["files"]
    assert (references["name"], references["system"]) == (str(files[1]), None)
    assert (outputs["name"], outputs["system"]) == (str(files[0]), "a")
    assert mentions(references["format"], "CSV", "semicolons")
    assert outputs["format"] == "JSON"
    assert references["rows"] == outputs["rows"] == 4
    assert references["roles"] == {"reference": ["ref"], "id": ["id"]}
    assert outputs["roles"] == {"candidate": ["caption"], "id": ["bild"]}
    assert references["paired"] is None
    assert mentions(outputs["paired"], "bild", "id")
    [above_the_header] = references["left_out"]
    assert above_the_header["rows"] == 1
    assert mentions(above_the_header["reason"], "header")
    assert outputs["left_out"] == []
    assert reading["first_pairs"] == [
        {"id": name, "gold": {"references": [R[row]]}, "outputs": {"a": H[row]}}
        for row, name in enumerate("wx")
    ]


def test_in_the_terminal_the_report_and_a_notebook(cli, files):
    result = nlpeval.score(candidates=files[0], references=files[1])
    for text in (cli("score", files[0], "-r", files[1]).out, result.report(), result._repr_html_()):
        assert "“caption”" in text
        assert result.to_dict()["reading"]["files"][1]["paired"] in text
        assert H[0] in text


@each_sample
def test_every_task_accounts_for_the_files_that_it_scores(task, sample):
    request = quick(task, sample_request(task, sample))
    reading = task.run(request, Cache()).to_dict()["reading"]
    unscored = request.files.get("collection", ())
    given = {file.name for file in request.all_files() if isinstance(file, File)}
    assert {file["name"] for file in reading["files"]} >= given - {file.name for file in unscored}
    assert all(file["rows"] and file["format"] for file in reading["files"])
    assert [bool(pair["gold"]) for pair in reading["first_pairs"]] == [True, True]


def test_each_system_keeps_its_own_remedy_in_a_notice_for_several(cli, write):
    gold = write("gold.json", json.dumps([{"answers": ["barn"]}, {"answers": []}]))
    files = [write("a.txt", "barn\nunanswerable"), write("b.txt", "barn\nno answer")]
    warning = nlpeval.squad(gold=gold, predictions=files).notices[0]
    assert mentions(warning.message, "a and b", "unanswerable", "no answer")
    assert str(warning).endswith("abstain={'a': 'unanswerable', 'b': 'no answer'}")
    flags = "--abstain a=unanswerable --abstain 'b=no answer'"
    assert cli("squad", gold, *files).out.splitlines()[0].endswith(flags)
