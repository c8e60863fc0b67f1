"""The server keeps the results that tabs show, and of the others only those that fit."""

import gc
import weakref
from types import SimpleNamespace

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
from nlpeval.ui.state import results
from nlpeval.ui.state.results import ResultCache
from nlpeval.ui.widgets import uploads

MB = 2**20
SQUAD = TASKS["squad"]


class Made:
    """A stand-in for a result."""

    def __init__(self, name):
        self.name = name


def show(cache, tab, name, megabytes=1):
    """Open a result of about this size in a tab, and return a weak reference to it."""
    content = bytes((megabytes - 1) * MB // 8)
    request = Request(task=name, files={"gold": (File("gold", content),)})
    return weakref.ref(cache.open(request, tab).call(Made, name))


def kept(references):
    gc.collect()
    return [reference() is not None for reference in references]


def test_the_latest_results_that_fit_stay_beside_the_one_in_view():
    cache, tab = ResultCache(int(2.5 * MB)), []
    assert kept([show(cache, tab, name) for name in "abcde"]) == [False, False, True, True, True]


def test_larger_files_take_more_of_the_room():
    cache, tab = ResultCache(5 * MB), []
    shown = [show(cache, tab, name, megabytes=3) for name in "abc"]
    assert kept(shown) == [False, True, True]


def test_going_back_to_a_result_makes_it_recent():
    cache, tab = ResultCache(int(2.5 * MB)), []
    assert kept([show(cache, tab, name) for name in "abcad"][:3]) == [True, False, True]


def test_results_in_view_stay_however_large_and_the_last_one_closed_outlasts_a_reload():
    cache, tabs = ResultCache(MB), {name: [] for name in "abc"}
    shown = [show(cache, tab, name, megabytes=3) for name, tab in tabs.items()]
    assert kept(shown) == [True, True, True]
    for name in "bca":
        cache.close(tabs[name])
    assert kept(shown) == [True, False, False]


def test_two_tabs_share_a_result_until_both_have_left():
    cache, first, second = ResultCache(MB), [], []
    shared = show(cache, first, "a")
    assert show(cache, second, "a")() is shared()
    for name in "bc":
        show(cache, first, name)
    assert kept([shared]) == [True]
    for name in "de":
        show(cache, second, name)
    assert kept([shared]) == [False]


def test_steps_outlast_the_result_that_they_were_first_for():
    cache, tab, request = ResultCache(1), [], sample_request(SQUAD, SQUAD.samples[0])

    def gold_of(request):
        return SQUAD.run(request, cache.open(request, tab)).evaluation.gold

    gold = gold_of(request)
    for seed in (1, 2, 3):
        gold_of(request.with_option(SEED, seed))
    assert request.cache_key not in cache
    gc.collect()
    assert gold_of(request.with_option(SQUAD.option("abstain"), "none")) is gold


@pytest.mark.parametrize("name", ["score", "squad", "rank", "qna", "bias", "correlate"])
def test_nothing_else_holds_a_dropped_result(name):
    task, cache, tab = TASKS[name], ResultCache(1), []
    request = sample_request(task, task.samples[0])
    result = task.run(request, cache.open(request, tab))
    result.sections(result.tabs()[0].name)
    rows = weakref.ref(result.rows)
    del result
    show(cache, tab, "a")
    show(cache, tab, "b")
    assert kept([rows]) == [False]


def test_a_download_finds_the_result_that_its_page_shows(visit):
    request = sample_request(SQUAD, SQUAD.samples[0])
    page = visit("squad")
    rows = weakref.ref(results.look_up(request).rows)
    assert kept([rows]) == [True]
    assert page.scores


def test_words_are_forgotten_and_a_large_vocabulary_with_them(monkeypatch):
    found, small = words.words("Warsaw's trams", "en"), pipeline.blank("en")
    tokenizer("zh")("some text")
    monkeypatch.setattr(pipeline, "_MAX_VOCABULARY", 10**9)
    forget_words()
    assert words._words.cache_info().currsize == 0
    assert tokenizer("zh").__call__.cache_info().currsize == 0
    assert pipeline.blank("en") is small
    monkeypatch.setattr(pipeline, "_MAX_VOCABULARY", 0)
    forget_words()
    assert "Warsaw" not in pipeline.blank("en").vocab
    assert words.words("Warsaw's trams", "en") == found


def test_streamlit_gives_up_its_copy_of_an_upload(monkeypatch):
    files = MemoryUploadedFileManager("/upload")
    for name in ("taken", "pending"):
        files.add_file("Ann", UploadedFileRec(name, name, "text/plain", b"text"))
    context = SimpleNamespace(uploaded_file_mgr=files, session_id="Ann")
    monkeypatch.setattr(uploads, "get_script_run_ctx", lambda: context)
    uploads._free([SimpleNamespace(file_id="taken")])
    assert [file.name for file in files.get_files("Ann", ["taken", "pending"])] == ["pending"]
