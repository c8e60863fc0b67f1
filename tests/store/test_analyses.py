"""The store of analyses."""

import errno
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from nlpeval import InputError
from nlpeval.core.annotations import MAX_TAG, Annotation
from nlpeval.core.files import File
from nlpeval.core.request import Request, SystemInputs
from nlpeval.core.view import View
from nlpeval.store.analyses import Store, UnknownAnalysis
from nlpeval.store.annotations import Tag, TagEdit
from nlpeval.store.database import VERSION, StoreError, StoreFull
from nlpeval.store.saved import copies
from nlpeval.store.saved.analysis import Analysis
from nlpeval.tasks.arguments import request_on
from nlpeval.tasks.editing import renamed
from nlpeval.tasks.generation.arguments import SOURCE
from nlpeval.tasks.ranking.arguments import COLLECTION
from nlpeval.tasks.registry import TASKS, result_of
from tests.store.helpers import pack, unpack

FILES = {"references": [File("ref.txt", b"a b\nc d\n")], "candidates": [File("x.txt", b"a b\nc\n")]}
ANALYSIS = Analysis(request_on(TASKS["score"], FILES, {"metrics": "chrf"}))
KEPT = Path(__file__).with_name("versions")
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, modes and limits")


@pytest.fixture
def store():
    return Store(TASKS)


def upload(store, key, content):
    return store.edit_request(key, lambda request: request.with_files(SOURCE, File("s", content)))


def add_tag(store, key, *tag):
    store.edit_tags(key, TagEdit([Tag(*tag)]))


def contents(store):
    return {path.read_bytes() for path in (store.folder / "files").iterdir()}


def python(code, *arguments):
    start = """
import sys
from nlpeval.store.analyses import Store
from nlpeval.tasks.registry import TASKS
store, key = Store(TASKS), sys.argv[1]
"""
    command = [sys.executable, "-c", start + code, *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def test_everything_comes_back_after_the_originals_are_gone(store, write):
    source = write("source.txt", "e\nf\n")
    request = ANALYSIS.request.with_files(SOURCE, File.from_path(source))
    key = store.create(Analysis(request, View(page=2), {"2": Annotation(("short",), "why?")}))
    expected = result_of(Analysis(request)).to_dict()
    source.unlink()
    store.set_view(key, View(metric="chrf"))
    add_tag(store, key, "2", " a  word ")
    add_tag(store, key, "2", "a word")
    add_tag(store, key, "1", "gone")
    store.edit_tags(key, TagEdit(removed=[Tag("1", "gone")]))
    store.set_note(key, "1", "gone too")
    store.set_note(key, "1", " ")
    loaded = Store(TASKS).load(key)
    assert loaded.view == View(metric="chrf")
    assert loaded.annotations == {"2": Annotation(("short", "a word"), "why?")}
    assert result_of(loaded).to_dict() == expected


def test_loads_hit_the_same_caches_whatever_is_saved_between_them(store):
    key = store.create(ANALYSIS)
    first = store.load(key).request
    other = store.create(ANALYSIS)
    assert store.edit_request(key, lambda request: request) == first
    assert (
        first.cache_key == store.load(key).request.cache_key == store.load(other).request.cache_key
    )
    assert store.keep(key, *FILES["references"]) in first.all_files()
    assert all(file.content.parent.parent == store.folder for file in first.all_files())


def test_a_changed_copy_is_refused_until_any_upload_of_the_file_repairs_it(store):
    loaded = store.load(store.create(ANALYSIS))
    expected = result_of(loaded).to_dict()
    loaded.request.all_files()[0].content.write_bytes(b"a b\nx y\n")  # Of the same size.
    with pytest.raises(StoreError, match=r"ref\.txt"):
        pack(loaded)
    store.create(ANALYSIS)
    assert result_of(loaded).to_dict() == expected


def test_unknown_ids(store):
    assert (store.load("0" * 32), store.recent()) == (None, [])
    assert not store.folder.exists()
    key = store.create(ANALYSIS)
    assert [store.load(odd) for odd in ("", "../x", "\ud800", "0" * 32)] == [None] * 4
    store.delete(key)
    with pytest.raises(UnknownAnalysis):
        add_tag(store, key, "1", "late")


def test_a_long_tag_is_refused_and_a_long_note_is_kept(store):
    key = store.create(ANALYSIS)
    add_tag(store, key, "1", "t" * MAX_TAG)
    store.set_note(key, "1", "n" * 50_000)
    for tag in (" ", "t" * (MAX_TAG + 1)):
        with pytest.raises(InputError, match="characters"):
            add_tag(store, key, "1", tag)
    loaded = unpack(File("a", pack(store.load(key))))
    assert loaded.annotations == {"1": Annotation(("t" * MAX_TAG,), "n" * 50_000)}


def test_each_systems_tags_survive_a_file_and_follow_a_rename(store):
    annotation = Annotation(("any",), "why?", {"x": ("short", "odd"), "removed": ("short",)})
    saved = pack(replace(ANALYSIS, annotations={"1": annotation}))
    key = store.create(unpack(File("a", saved)))
    assert store.load(key).annotations == {"1": annotation}
    assert annotation.tags == ("any", "short", "odd")
    store.edit_request(key, lambda old: renamed(old, {"x": "removed"}), [("x", "removed")])
    assert store.load(key).annotations["1"].system_tags == {
        "removed": ("short", "odd"),
        "x": ("short",),
    }


def test_recent(store):
    first, second = store.create(ANALYSIS), store.create(Analysis(Request(task="bias")))
    add_tag(store, first, "1", "a")
    add_tag(store, first, "1", "b")
    store.set_note(first, "2", "c")
    listed = [(each.id, each.task, each.title, each.annotated) for each in store.recent()]
    assert listed == [(first, "score", "x on ref.txt", 2), (second, "bias", "No files yet", 0)]
    before = store.bytes_used(first)
    upload(store, first, b"x" * 50_000)
    assert 50_000 < store.recent()[0].bytes - before < 51_000


def test_a_removed_file_stays_for_undo_and_goes_with_its_last_analysis(store):
    key, other = store.create(ANALYSIS), store.create(ANALYSIS)
    earlier = upload(store, key, b"secret\nsource\n")
    store.set_note(key, "1", "a private remark")
    store.edit_request(key, lambda request: request.with_files(SOURCE))
    store.delete(store.create(ANALYSIS))
    assert store.edit_request(key, lambda _: earlier) == earlier
    store.delete(key)
    assert contents(store) == {b"a b\nc d\n", b"a b\nc\n"}
    assert b"private remark" not in (store.folder / "analyses.sqlite").read_bytes()
    assert store.load(other)
    (store.folder / "files" / "mine.txt").write_text("not the store's")
    store.delete_all()
    assert (store.recent(), contents(store)) == ([], {b"not the store's"})


def test_an_edit_that_fails_changes_nothing(store):
    key = store.create(ANALYSIS)
    before = store.load(key), contents(store)
    systems = (SystemInputs(name="y", files={"candidates": (File.from_path("gone.txt"),)}),)
    with pytest.raises(InputError, match=r"gone\.txt: there is no such file"):
        store.edit_request(
            key,
            lambda old: replace(old, systems=(*ANALYSIS.request.systems, *systems)).with_files(
                SOURCE, File("s", b"new")
            ),
        )
    assert (store.load(key), contents(store)) == before


def test_a_huge_collection_is_not_copied_nor_missed(store, write, monkeypatch):
    monkeypatch.setattr(copies, "MAX_ONLY_SHOWN", 10)
    collection = File.from_path(write("collection.tsv", "d\tthe passage\n"))
    files = {"qrels": [File("q", b"q 0 d 1\n")], "runs": [File("r", b"q Q0 d 1 2.0 run\n")]}
    request = request_on(TASKS["rank"], {**files, "collection": [collection]}, {})
    key = store.create(Analysis(request))
    assert store.load(key).request.file(COLLECTION) == collection
    assert len(contents(store)) == 2
    collection.content.unlink()
    assert result_of(store.load(key)).score().value == 1
    assert store.load(key).request.files_in(COLLECTION) == ()


def test_threads_lose_no_edit(store):
    key = store.create(ANALYSIS)
    seed = TASKS["score"].option("seed")

    def work(number):
        Store(TASKS).edit_request(key, lambda old: old.with_option(seed, old.get(seed) + 1))
        add_tag(store, key, "1", str(number))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(20)))
    loaded = store.load(key)
    assert (loaded.request.get(seed), len(loaded.annotations["1"].tags)) == (20, 20)


@posix
def test_two_processes_that_are_killed_lose_nothing_that_they_had_saved(store):
    key = store.create(ANALYSIS)
    code = """
import time
from nlpeval.core.files import File
from nlpeval.store.annotations import Tag, TagEdit
from nlpeval.tasks.generation.arguments import SOURCE
for number in range(10**6):
    name = f"{sys.argv[2]}{number}"
    store.edit_tags(key, TagEdit([Tag("1", name)]))
    store.edit_request(key, lambda old: old.with_files(SOURCE, File(name, name.encode() * 9999)))
    print(name, flush=True)
    time.sleep(0.02)  # Else the other would seldom get its turn.
"""
    writers, saved = [python(code, key, name) for name in "ab"], []
    try:
        for writer in writers:
            saved += [writer.stdout.readline().strip() for _ in range(5)]
            writer.kill()
    finally:
        for writer in writers:
            writer.kill()
            saved += writer.communicate()[0].split()
    assert [writer.returncode for writer in writers] == [-signal.SIGKILL] * 2
    loaded = store.load(key)
    assert set(saved) <= set(loaded.annotations["1"].tags)
    assert {name.encode() * 9999 for name in saved} <= contents(store)
    source = loaded.request.file(SOURCE)
    assert source.content.read_bytes() == source.name.encode() * 9999
    store.delete(key)
    assert not contents(store) & {name.encode() * 9999 for name in saved}


def test_a_visitor_can_neither_list_nor_delete_the_analyses_of_others(store):
    visitor, other = Store(TASKS, visitor="one"), Store(TASKS, visitor="other")
    keys = [each.create(ANALYSIS) for each in (store, other, visitor)]
    assert [entry.id for entry in visitor.recent()] == keys[2:]
    visitor.delete(keys[0])
    visitor.delete_visitors_analyses()
    visitor.delete_all()
    assert [bool(store.load(key)) for key in keys] == [True, True, False]
    store.delete_all()
    assert [bool(store.load(key)) for key in keys] == [False, True, False]


def test_notes_fit_when_uploads_no_longer_do(monkeypatch):
    monkeypatch.setenv("NLPEVAL_MAX_STORED_MB", "1")  # So 100,000 bytes for each.
    store = Store(TASKS, visitor="one")
    keys = [store.create(ANALYSIS) for _ in range(11)]
    with pytest.raises(StoreFull, match=r"an analysis may take 0\.1 MB"):
        upload(store, keys[0], b"x" * 95_000)
    for number, key in enumerate(keys[:9]):
        upload(store, key, bytes([number]) * 88_000)
    held = contents(store)
    with pytest.raises(StoreFull, match="NLPEVAL_MAX_STORED_MB"):
        upload(store, keys[9], b"y" * 88_000)
    assert contents(store) == held
    store.set_note(keys[0], "1", "n" * 10_000)
    with pytest.raises(StoreFull):
        store.set_note(keys[0], "2", "n" * 10_000)
    assert store.load(keys[0]).annotations == {"1": Annotation(note="n" * 10_000)}
    assert store.bytes_used() <= 10**6
    store.delete(keys[1])
    upload(store, keys[9], b"y" * 88_000)
    upload(Store(TASKS), keys[10], b"z" * 2 * 10**6)  # The owner has no cap.


@pytest.mark.parametrize("value", ["lots", "-1", "inf", "nan"])
def test_a_cap_that_is_no_size(monkeypatch, value):
    monkeypatch.setenv("NLPEVAL_MAX_STORED_MB", value)
    with pytest.raises(StoreError, match="number of megabytes"):
        Store(TASKS, visitor="one")


def test_uploads_leave_the_last_of_a_disk_to_notes(store, monkeypatch):
    key = store.create(ANALYSIS)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**6))
    with pytest.raises(StoreFull, match=r"disk .* is full"):
        upload(store, key, b"new")
    store.set_note(key, "1", "still fits")
    assert store.load(key).annotations["1"].note == "still fits"


def test_the_reserve_is_given_up_for_a_note(store, monkeypatch):
    key, connect = store.create(ANALYSIS), sqlite3.connect

    def full_but_for_the_reserve(*arguments, **keywords):
        if (store.folder / "reserve").exists():
            raise OSError(errno.ENOSPC, "No space left on device")
        return connect(*arguments, **keywords)

    monkeypatch.setattr(sqlite3, "connect", full_but_for_the_reserve)
    with pytest.raises(StoreFull):
        upload(store, key, b"new")
    store.set_note(key, "1", "saved")
    assert store.load(key).annotations["1"].note == "saved"


@posix
def test_writes_that_the_system_cuts_short_cost_no_earlier_note(store):
    import resource

    key = store.create(replace(ANALYSIS, annotations={"1": Annotation(note="earlier")}))
    before, limits = (store.load(key), contents(store)), resource.getrlimit(resource.RLIMIT_FSIZE)
    size = (store.folder / "analyses.sqlite").stat().st_size
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        with pytest.raises(StoreFull, match="is full"):
            upload(store, key, b"x" * 2 * size)
        with pytest.raises(StoreFull, match="is full"):
            store.set_note(key, "1", "n" * size)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (store.load(key), contents(store)) == before


def test_a_folder_that_cannot_be_made(write):
    folder = write("file", "") / "home"
    with pytest.raises(StoreError, match=r"cannot be saved in .*home .*NLPEVAL_HOME"):
        Store(TASKS, folder).create(ANALYSIS)
    with pytest.raises(StoreError, match="the server's data folder"):
        Store(TASKS, folder, visitor="one").create(ANALYSIS)


def test_a_folder_that_was_removed_is_made_again(store):
    key = store.create(ANALYSIS)
    shutil.rmtree(store.folder)
    assert store.load(key) is None
    assert store.load(store.create(ANALYSIS))


@posix
def test_only_its_owner_can_read_it(store):
    store.create(ANALYSIS)
    assert {path.stat().st_mode & 0o077 for path in (store.folder, *store.folder.rglob("*"))} == {0}


def test_a_damaged_or_newer_store_is_left_alone(store):
    key, path = store.create(ANALYSIS), store.folder / "analyses.sqlite"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"PRAGMA user_version = {VERSION + 1}")
    causes = {path.read_bytes(): "newer", b"not a database" * 99: "damaged", b"": "is empty"}
    for content, cause in causes.items():
        path.write_bytes(content)
        for call in (lambda: store.load(key), store.delete_all):
            with pytest.raises(StoreError, match=cause):
                call()
        assert (path.read_bytes(), len(contents(store))) == (content, 2)


def test_a_database_that_was_moved_away_finds_its_files_when_it_is_put_back(store, tmp_path):
    key, path = store.create(ANALYSIS), store.folder / "analyses.sqlite"
    upload(store, key, b"only\nearlier\n")
    before = store.load(key), contents(store)
    shutil.move(path, tmp_path / "away")
    later = store.create(ANALYSIS)  # On two of the same files.
    upload(store, later, b"only\nlater\n")
    with pytest.raises(InputError):
        store.keep(later, File.from_path("gone.txt"))
    store.delete(later)
    shutil.move(tmp_path / "away", path)
    assert (store.load(key), contents(store)) == before


def test_a_first_write_that_fails_leaves_no_empty_database(store, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", full)
        with pytest.raises(StoreFull):
            store.create(ANALYSIS)
    assert store.load(store.create(ANALYSIS))


def restore_version_1(store, *dumps):
    """Never make these files again: they stand for what users have."""
    shutil.unpack_archive(KEPT / "1.nlpeval", store.folder, "zip")  # Its `files` are the same.
    with closing(sqlite3.connect(store.folder / "analyses.sqlite")) as connection:
        for name in dumps:
            connection.executescript((KEPT / name).read_text("utf-8"))


def test_the_failure_cases_of_version_1_open_and_follow_a_browser_that_signs_in(store):
    restore_version_1(store, "1.sql", "1-cases.sql")
    visitor = Store(TASKS, visitor="0123456789abcdef" * 2)

    def names(user):
        return [fields["name"][0] for fields in user.cases.load().values()]

    assert (names(store), names(visitor), visitor.recent()) == (
        ["Dates", "Not"],
        ["A visitor's"],
        [],
    )
    key = visitor.create(ANALYSIS)
    store.adopt(visitor.visitor)
    assert (names(store), names(visitor)) == (["Dates", "Not", "A visitor's"], [])
    assert store.owns(key)


def test_a_store_of_version_1_opens_whole(store):
    expected = unpack(File.from_path(KEPT / "1.nlpeval"))
    restore_version_1(store, "1.sql")
    [entry] = store.recent()
    loaded = store.load(entry.id)
    assert (entry.title, entry.annotated) == ("old and new on gold.csv", 2)
    assert unpack(File("again", pack(loaded))) == expected
    add_tag(store, entry.id, "a#a33f836c", "later")
    assert store.load(entry.id).annotations["a#a33f836c"].tags == ("negation", "否定", "later")
