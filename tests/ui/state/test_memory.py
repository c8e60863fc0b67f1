"""The server keeps what is looked at, and of the rest only what fits."""

import gc
import weakref
from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.uploaded_file_manager import UploadedFileRec

from nlpeval.analysis.uncertainty.differences import SEED
from nlpeval.core.files import File
from nlpeval.core.request import Request
from nlpeval.tasks.arguments import sample_request
from nlpeval.tasks.registry import TASKS
from nlpeval.text import pipeline, words
from nlpeval.text.tokens import tokenizer
from nlpeval.text.word_caches import forget_words
from nlpeval.ui.state import memory, results
from nlpeval.ui.state.shelf import Shelf
from nlpeval.ui.state.sizing import size_of

MB = 2**20
SQUAD = TASKS["squad"]


@dataclass
class Result:
    content: list = field(default_factory=list)


def make(name, megabytes):
    return Result([bytes(megabytes * MB)])


def look(shelf, name, *, visitor="Ann", megabytes=1):
    """A reference that lasts as long as the shelf keeps the result."""
    return weakref.ref(shelf.cache_for(Request(task=name), visitor).call(make, name, megabytes))


def kept(shelf, references, present=("Ann",)):
    shelf.trim(lambda visitor: visitor in present)
    gc.collect()
    return [reference() is not None for reference in references]


def test_the_latest_results_that_fit_stay_beside_the_one_in_view():
    shelf = Shelf(spare_bytes=int(2.5 * MB))
    seen = [look(shelf, name) for name in "abcde"]
    assert kept(shelf, seen) == [False, False, True, True, True]


def test_going_back_to_a_result_makes_it_recent():
    shelf = Shelf(spare_bytes=int(2.5 * MB))
    seen = [look(shelf, name) for name in "abcad"]
    assert kept(shelf, seen[:3]) == [True, False, True]


def test_results_in_view_stay_however_large_and_the_last_one_left_outlasts_a_reload():
    shelf, visitors = Shelf(spare_bytes=MB), ["Ann", "Bo", "Cy"]
    seen = [look(shelf, name, visitor=name, megabytes=3) for name in visitors]
    assert kept(shelf, seen, present=visitors) == [True, True, True]
    kept(shelf, seen, present=["Ann"])
    assert kept(shelf, seen, present=[]) == [True, False, False]


def test_a_visitor_whose_connection_drops_is_remembered_until_their_result_goes():
    shelf = Shelf(spare_bytes=0)
    first = look(shelf, "a")
    assert shelf.trim(lambda _: False).visitors == []
    for name in "bcd":
        look(shelf, name, visitor="Bo")
    assert kept(shelf, [first], present=["Ann", "Bo"]) == [True]
    for name in "ef":
        look(shelf, name, visitor="Bo")
    assert shelf.trim(lambda visitor: visitor == "Bo").visitors == ["Ann"]


def test_a_result_is_sized_again_after_each_time_in_view():
    shelf = Shelf(spare_bytes=4 * MB)
    first = look(shelf, "a")
    look(shelf, "b")
    assert kept(shelf, [first]) == [True]
    look(shelf, "a")().content.append(bytes(4 * MB))
    look(shelf, "b")
    look(shelf, "c")
    assert kept(shelf, [first]) == [False]


def test_steps_outlast_the_result_that_they_were_first_for():
    shelf, request = Shelf(spare_bytes=0), sample_request(SQUAD, SQUAD.samples[0])

    def gold_of(request):
        return SQUAD.run(request, shelf.cache_for(request, "Ann")).evaluation.gold

    gold = gold_of(request)
    for seed in (1, 2, 3):
        gold_of(request.with_option(SEED, seed))
    assert shelf.trim(lambda _: True).size > 0
    gc.collect()
    assert gold_of(request.with_option(SQUAD.option("abstain"), "none")) is gold


@pytest.mark.parametrize("name", ["score", "squad", "rank", "qna", "bias", "correlate"])
def test_nothing_else_holds_a_dropped_result(name):
    task, shelf = TASKS[name], Shelf(spare_bytes=0)
    request = sample_request(task, task.samples[0])
    result = task.run(request, shelf.cache_for(request, "Ann"))
    result.sections(result.tabs()[0].name)
    rows = weakref.ref(result.rows)
    del result
    look(shelf, "a")
    look(shelf, "b")
    assert kept(shelf, [rows]) == [False]


def test_the_same_content_is_scored_once_for_the_whole_server():
    def uploaded(content):
        task = TASKS["score"]
        request = sample_request(task, task.samples[0])
        slot, system = task.system_slots[0], request.systems[0]
        file = File("own.csv", content)
        request = Request(task=task.name, systems=(system.with_files(slot, file),))
        return results.run(task, request)

    table = b"candidate,reference\na cat sat,a cat sat down\n"
    assert uploaded(table) is uploaded(table)
    assert uploaded(table) is not uploaded(table.replace(b"down", b"up"))


def holding(value):
    return lambda: value


@pytest.mark.parametrize(
    "holder",
    [
        lambda: {"x" * MB: 0},
        lambda: holding("x" * MB),
        lambda: np.zeros(MB, np.int8)[:1],
        lambda: np.array(["x" * MB], object),
        lambda: pd.DataFrame({"text": ["x" * MB]}),
        lambda: ["x" * MB] * 5,
    ],
    ids=["key", "closure", "view", "objects", "table", "repeated"],
)
def test_a_megabyte_counts_once_wherever_it_is(holder):
    assert size_of(holder(), limit=100 * MB) == pytest.approx(MB, rel=0.01)


def test_sizing_ends_at_its_limit():
    assert size_of([bytes(MB) for _ in range(9)], limit=2 * MB) < 4 * MB


def test_words_are_forgotten_and_a_large_vocabulary_with_them(monkeypatch):
    found, small = words.words("Warsaw's trams", "en"), pipeline.blank("en")
    tokenizer("zh")("some text")
    monkeypatch.setattr(pipeline, "_MOST_WORDS", 10**9)
    forget_words()
    assert words._read.cache_info().currsize == 0
    assert tokenizer("zh").__call__.cache_info().currsize == 0
    assert pipeline.blank("en") is small
    monkeypatch.setattr(pipeline, "_MOST_WORDS", 0)
    forget_words()
    assert "Warsaw" not in pipeline.blank("en").vocab
    assert words.words("Warsaw's trams", "en") == found


def test_streamlit_gives_up_its_copy_of_an_upload(monkeypatch):
    files = MemoryUploadedFileManager("/upload")
    for name in ("taken", "pending"):
        files.add_file("Ann", UploadedFileRec(name, name, "text/plain", b"text"))
    context = SimpleNamespace(uploaded_file_mgr=files, session_id="Ann")
    monkeypatch.setattr(memory, "get_script_run_ctx", lambda: context)
    memory.free_uploads([SimpleNamespace(file_id="taken")])
    assert [file.name for file in files.get_files("Ann", ["taken", "pending"])] == ["pending"]
