"""The `.nlpeval` file."""

import copy
import gzip
import io
import json
import os
import random
import shutil
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import nlpeval
from nlpeval import InputError
from nlpeval.cli import saved
from nlpeval.core.annotations import Annotation
from nlpeval.core.bundle import bundled
from nlpeval.core.files import File
from nlpeval.core.request import Request
from nlpeval.core.view import Condition, Relation, View
from nlpeval.store.analyses import Store
from nlpeval.store.saved import archive, copies
from nlpeval.store.saved.analysis import Analysis
from nlpeval.tasks.arguments import sample_request
from nlpeval.tasks.registry import TASKS, result_of
from tests.store.helpers import pack, unpack

VERSION_1 = Path(__file__).with_name("versions") / "1.nlpeval"  # Never make it again.
SAMPLES = {
    f"{task.name} {each.title}": (task, each) for task in TASKS.values() for each in task.samples
}


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def members(path=VERSION_1):
    with zipfile.ZipFile(path) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def manifest(path=VERSION_1):
    return json.loads(members(path)["analysis.json"])


def opened(description, **others):
    parts = members() | {"analysis.json": json.dumps(description).encode(), **others}
    return unpack(File("a.nlpeval", copies.zip_of(parts)))


def figures(result):
    """Without what names the files."""
    record = result.to_dict()
    del record["reading"]
    return record | {"notices": [notice.code for notice in result.notices]}


@pytest.mark.parametrize("name", SAMPLES)
def test_every_sample_through_the_store_and_a_file(name):
    request = sample_request(*SAMPLES[name])
    store = Store(TASKS)
    stored = store.load(store.create(Analysis(request)))
    loaded = unpack(File("a.nlpeval", pack(stored)))
    in_memory = request.with_each_slot(
        lambda _, files: (File(file.name, file.content.read_bytes()) for file in files)
    )
    assert loaded == Analysis(in_memory)
    if request.task not in ("correlate", "stress"):  # Slow. `IN_PYTHON` has small ones.
        assert result_of(loaded).to_dict() == result_of(Analysis(request)).to_dict()


def test_a_file_of_version_1_opens_whole():
    result = nlpeval.load(VERSION_1)
    whole = result.under(View())
    assert [whole.score("accuracy", name).value for name in ("old", "new")] == [50, 75]
    assert result.origin.request.options == {
        "seed": 7,
        "columns": {"label": ("truth",)},
        "accept": ("all",),
    }
    assert result.origin.request.systems[1].options == {"labels": ("pos", "neg")}
    assert result.annotations == {
        "a#a33f836c": Annotation(("negation", "否定")),
        "c#2997ccdf": Annotation(("sarcasm",), "Two\nlines."),
    }
    assert whole.examples()["tag"].tolist() == ["negation; 否定", "", "sarcasm", ""]
    tests = (Condition.mentions("film"), Condition("accuracy", Relation.CHANGED, "better", "new"))
    assert result.view == View(
        metric="accuracy",
        system="new",
        baseline="old",
        tabs=("slices",),
        choices={"Feature": "length"},
        selection=tests,
        picked=tests[1:],
        order="random",
        page=2,
    )


TEXTS = ["the ferry leaves at noon", "my aunt has 3 beans", "it did not rain on Monday"]
SHORTER = ["the ferry leaves", "my aunt has beans", "it did not rain"]
RATED = pd.DataFrame(
    {"reference": TEXTS * 2, "candidate": [*TEXTS, "a ferry", "my aunt", "it did"]}
).assign(human=[5, 4, 5, 1, 2, 3], system=list("aaabbb"))
QUESTIONS = [
    {"id": key, "question": "Who?", "context": "Ann ran.", "answers": {"text": texts}}
    for key, texts in (("a", ["Ann"]), ("b", []))
]
IN_PYTHON = {
    "lists": lambda: nlpeval.score(
        candidates={"a": TEXTS, "b": SHORTER}, references=[TEXTS[:2], *TEXTS[1:]], source=TEXTS
    ),
    "one text": lambda: nlpeval.score(candidates="a b", references=["a b c", "a"], metrics="ter"),
    "generators": lambda: nlpeval.score(candidates=iter(TEXTS), references=map(str.upper, TEXTS)),
    "one frame": lambda: nlpeval.score(candidates=RATED.iloc[3:, :2], seed=np.int64(3)),
    "arrays": lambda: nlpeval.glue(
        "mrpc", gold=np.array([1, 0, 1]), predictions=np.array([[0.2, 0.8], [0.4, 0.6], [1, 0]])
    ),
    "series": lambda: nlpeval.classify(
        gold=pd.Series(["x", "y"], index=["a", "b"]), predictions={"b": 1, "a": 1}, labels="x,y"
    ),
    "nested": lambda: nlpeval.rank(qrels={"q": {"b": 1}}, runs={"q": {"a": 2.0, "b": 1.0}}),
    "squad": lambda: nlpeval.squad(
        gold=QUESTIONS,
        predictions={"bert": {"a": "Ann", "b": "ran"}, "t5": {"a": "Ann", "b": "none"}},
        no_answer_scores={"bert": {"a": 0.1, "b": 0.9}, "t5": {"a": 0, "b": 0}},
        threshold={"bert": 0.5, "t5": np.float32(2)},
        abstain={"t5": "none"},
    ),
    "ratings": lambda: nlpeval.correlate(RATED, metrics="chrf"),
    "named sets": lambda: nlpeval.stress({"mine": TEXTS, "theirs": "t.txt"}, metrics="chrf"),
}


@pytest.mark.parametrize("name", IN_PYTHON)
def test_data_in_python(name, write):
    path = write("t.txt", "She sold 12 boats.\nHe is not here.\n")
    result = IN_PYTHON[name]()
    result.save("a.nlpeval")
    path.unlink()
    loaded = nlpeval.load("a.nlpeval")
    assert figures(loaded) == figures(result)
    pd.testing.assert_frame_equal(loaded.examples(), result.examples())


def test_the_command_saves_and_opens(cli, write, monkeypatch):
    write("in/ref.txt", "\n".join(TEXTS))
    write("in/hyp.txt.gz", gzip.compress("\n".join(SHORTER).encode()))
    command = ["score", "mine=in/hyp.txt.gz", "-r", "in/ref.txt", "-m", "ter", "--slices"]
    expected = cli.json(*command, "--save", "a.nlpeval")
    shutil.rmtree("in")
    assert cli.json("open", "a.nlpeval") == expected
    served = {}
    monkeypatch.setattr(saved, "serve", lambda **given: served.update(given))
    assert cli("open", "a.nlpeval", "--port", 9000).status == 0
    analysis = unpack(File.from_path("a.nlpeval"))
    assert served == {"port": 9000, "host": "127.0.0.1", "opened": analysis}


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="needs named file descriptors")
def test_a_pipe_is_saved_too(cli, write):
    reading, writing = os.pipe()
    os.write(writing, b"a b\n")
    os.close(writing)
    expected = cli.json("score", f"/dev/fd/{reading}", "-r", write("r", "a b\n"), "--save", "a")
    os.close(reading)
    assert cli.json("open", "a")["systems"] == expected["systems"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--save", "ref.txt"], "one of the inputs"),
        (["--save", "no/a.nlpeval"], "there is no folder"),
        (["--save", "a", "--report", "a"], "would both write"),
        (["--save", "a", "-m", "bertscore:model=/my/model"], "could name a path"),
    ],
)
def test_saving_is_checked_before_the_work(cli, write, flags, cause):
    reference = write("ref.txt", "a\n")
    done = cli("score", "missing.txt", "-r", reference, *flags)
    assert (done.status, done.out, reference.read_text()) == (2, "", "a\n")
    assert cause in done.err


def test_python_overwrites_anything_but_an_input(write, tmp_path, monkeypatch):
    reference, other = write("ref.txt", "a\n"), write("other/ref.txt", "not an input")
    result = nlpeval.score(candidates=["a"], references="ref.txt")
    monkeypatch.chdir(other.parent)
    for method in (result.report, result.save):
        with pytest.raises(InputError, match="one of the inputs"):
            method(reference)
        method("ref.txt")
    assert reference.read_text() == "a\n"
    nlpeval.load(other).save(other)
    assert figures(nlpeval.load(other)) == figures(result)


def test_folders_keep_only_what_is_read_and_no_path_of_this_machine(write, tmp_path):
    for task in ("cola", "sst2"):
        write(f"data/{task}/dev.jsonl", bundled("data/glue", task, "gold.jsonl").read_bytes())
        for folder in ("runs/a", "runs/b"):
            outputs = bundled("data/glue", task, "flan-t5-base.jsonl").read_bytes()
            write(f"{folder}/{task}/out.jsonl", outputs)
    training = write("data/cola/train.jsonl", "unread")
    data, runs = tmp_path / "data", tmp_path / "runs"
    results = [
        nlpeval.glue("all", gold=data, predictions=[runs / "a", runs / "b"]),
        nlpeval.glue("all", gold=data / "cola", predictions=sorted(runs.glob("a/cola/*"))),
    ]
    results[0].report(training)
    with pytest.raises(InputError, match="one of the inputs"):
        results[0].report(data / "cola/dev.jsonl")
    store = Store(TASKS)
    for number, result in enumerate(results):
        result.save(f"{number}.nlpeval")
    key = store.create(Analysis(results[0].origin.request))
    shutil.rmtree(data)
    shutil.rmtree(runs)
    assert figures(result_of(store.load(key))) == figures(results[0])
    for number, result in enumerate(results):
        assert figures(nlpeval.load(f"{number}.nlpeval")) == figures(result)
    names = [
        [file.name for file in nlpeval.load(f"{number}.nlpeval").origin.request.all_files()]
        for number in (0, 1)
    ]
    assert names == [["data.zip", "a.zip", "b.zip"], ["cola.zip", "cola/out.jsonl"]]
    gold = nlpeval.load("0.nlpeval").origin.request.all_files()[0]
    assert list(members(io.BytesIO(gold.content))) == ["data/cola/dev.jsonl", "data/sst2/dev.jsonl"]


def test_whole_paths_are_cut_to_what_tells_them_apart(write):
    outputs = [write(f"me/{name}/out.txt", "a\n") for name in ("x", "y")]
    nlpeval.score(candidates=outputs, references=write("me/ref.txt", "a\n")).save("a")
    request = nlpeval.load("a").origin.request
    assert [file.name for file in request.all_files()] == ["ref.txt", "x/out.txt", "y/out.txt"]
    assert [system.name for system in request.systems] == ["x", "y"]


def test_a_huge_collection_is_left_out_and_that_is_said(cli, monkeypatch):
    monkeypatch.setattr(copies, "MAX_ONLY_SHOWN", 100)
    qrels, run, texts = (
        bundled("data/ranking", n) for n in ("qrels.txt", "bm25.txt", "collection.tsv")
    )
    done = cli("rank", qrels, run, "--collection", texts, "--save", "a", "--json")
    assert "collection.tsv is over" in done.err
    assert list(manifest("a")["request"]["files"]) == ["qrels"]
    assert cli.json("open", "a")["systems"] == json.loads(done.out)["systems"]


def test_a_newer_version_is_refused_whatever_it_holds():
    with pytest.raises(InputError, match="a newer nlpeval saved it, in format 3"):
        opened({"format": "nlpeval", "version": 3, "requests": []})


def test_a_view_may_lack_fields_or_have_more():
    assert opened(manifest() | {"view": {"metric": "f1", "zoom": 2}}).view == View(metric="f1")


def test_a_tab_that_only_a_page_has_does_not_stop_the_scores():
    result = result_of(opened(manifest() | {"view": {"tabs": ["gone"]}}))
    assert result.to_dict()["examples"] == 4


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"task": "poetry"}, "no task “poetry”"),
        ({"options": {"colour": "red"}}, "no setting “colour”"),
        ({"options": {"seed": "7"}}, "“seed” has the wrong type"),
        ({"options": {"seed": True}}, "“seed” has the wrong type"),
        ({"files": {"silver": [{"name": "a"}]}}, "“silver”"),
        ({"files": {"predictions": [{"name": "a"}]}}, "“predictions”"),
        ({"files": {"gold": [{"name": "a", "path": str(VERSION_1)}]}}, "not contain “a”"),
        ({"files": {"gold": [{"name": "a", "sha256": "../a"}]}}, "sha256 is not valid"),
        ({"systems": [{"name": "a"}]}, "has no outputs"),
        ({"more": 1}, "request.more is not valid"),
        (
            {
                "task": "score",
                "files": {},
                "systems": [],
                "options": {"metrics": ["bertscore:model=/m"]},
            },
            "could name a path",
        ),
    ],
)
def test_a_request_is_checked_against_its_task(change, cause):
    description = manifest()
    description["request"] |= change
    with pytest.raises(InputError, match=cause):
        opened(description)


def test_the_json_keeps_its_keys():
    """Views and annotations are written from their classes, so renaming a field would show here."""
    analysis = unpack(File.from_path(VERSION_1))
    annotations = {"a": Annotation(("any",), "why?", {"new": ("odd",)})}
    written = manifest(io.BytesIO(pack(replace(analysis, annotations=annotations))))
    expected = manifest()
    expected["request"]["options"]["accept"] = ["all"]
    assert written["request"] == expected["request"] | {"version": 2}
    assert written["view"] == expected["view"]
    assert written["annotations"] == {
        "a": {"tags": ["any"], "note": "why?", "system_tags": {"new": ["odd"]}}
    }


@pytest.mark.parametrize("annotation", [{"tags": ["t" * 61]}, {"tags": [""]}, {"colour": "red"}])
def test_an_invalid_annotation_is_refused(annotation):
    with pytest.raises(InputError, match=r"annotations\.a"):
        opened(manifest() | {"annotations": {"a": annotation}})


def test_a_number_that_json_lacks():
    analysis = Analysis(Request(task="squad", options={"threshold": float("inf")}))
    assert unpack(File("a", pack(analysis))) == analysis


def test_a_changed_input_is_noticed():
    name = next(name for name in members() if name.startswith("files/"))
    with pytest.raises(InputError, match="wrong checksum"):
        opened(manifest(), **{name: b"other"})


@pytest.mark.parametrize("content", [b"", b"a,b\n", copies.zip_of({"a.txt": b""})])
def test_other_files_are_refused(cli, write, content):
    done = cli("open", write("a.nlpeval", content))
    assert (done.status, done.out) == (2, "")
    assert "this is not a saved analysis" in done.err


def test_limits(monkeypatch):
    analysis = unpack(File.from_path(VERSION_1))
    bomb = io.BytesIO(VERSION_1.read_bytes())
    with zipfile.ZipFile(bomb, "a", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("zeros", bytes(2**25))
    with pytest.raises(InputError, match="unpacks to over"):
        unpack(File("a", bomb.getvalue()))
    monkeypatch.setattr(archive, "MAX_BYTES", 50)
    with pytest.raises(InputError, match="too large for one file"):
        pack(analysis)
    with pytest.raises(InputError, match="the limits are"):
        opened(manifest())


def test_data_that_packs_like_a_bomb_still_opens():
    request = unpack(File.from_path(VERSION_1)).request
    analysis = Analysis(replace(request, files={"gold": (File("g", b"1\n" * 2**24),)}))
    assert unpack(File("a", pack(analysis))) == analysis


def test_damaged_bytes_are_refused_or_harmless():
    whole, chance = VERSION_1.read_bytes(), random.Random(0)
    expected = unpack(File("a", whole))
    for place in range(len(whole)):
        flipped = bytearray(whole)
        flipped[place] ^= chance.randrange(1, 256)
        for content in (bytes(flipped), whole[:place]):
            with suppress(InputError):
                assert unpack(File("a", content)) == expected


def test_any_value_in_any_place_is_refused_or_can_be_saved_again():
    def places(value, path=()):
        keys = (
            value
            if isinstance(value, dict)
            else range(len(value))
            if isinstance(value, list)
            else ()
        )
        for key in keys:
            yield (*path, key)
            yield from places(value[key], (*path, key))

    whole = manifest()
    for *path, last in places(whole):
        for odd in (
            None,
            True,
            -1,
            10**30,
            float("nan"),
            "",
            "\ud800",
            "/a\0",
            [],
            [[]],
            {},
            {"a": 1},
        ):
            owner = description = copy.deepcopy(whole)
            for key in path:
                owner = owner[key]
            owner[last] = odd
            try:
                analysis = opened(description)
            except InputError:
                continue
            assert unpack(File("a", pack(analysis))).view == analysis.view


@pytest.mark.parametrize(
    ("make", "name", "text"),
    [
        (
            lambda: nlpeval.score(candidates=["b"], references=[["ref", "x"]], source=["s"]),
            "1",
            "ref",
        ),
        (
            lambda: nlpeval.squad(
                gold=[{"id": "q", "question": "Why?", "answers": ["a"]}], predictions=["a"]
            ),
            "q",
            "Why?",
        ),
        (
            lambda: nlpeval.glue(
                "rte", gold=[{"premise": "a", "hypothesis": "b", "label": 0}], predictions=[0]
            ),
            "0",
            "a b",
        ),
        (lambda: nlpeval.rank(qrels={"q": {"d": 1}}, runs={"q": {"d": 1}}), "q", "q"),
        (
            lambda: nlpeval.qna(
                references=[{"id": "q", "query": "why", "answers": ["a"]}], candidates=["a"]
            ),
            "q",
            "why",
        ),
        (
            lambda: nlpeval.keyphrases(
                gold=[{"url": "u", "text": "page", "keyphrases": ["a"]}], predictions=["a"]
            ),
            "u",
            "page",
        ),
    ],
    ids=["score", "squad", "glue", "rank", "qna", "keyphrases"],
)
def test_the_keys_of_annotations_never_change(make, name, text):
    assert make().rows.keys == [f"{name}#{zlib.crc32(text.encode()):08x}"]
