"""A new visit to a page's address finds what the last one left."""

import hashlib
import os
from pathlib import Path

import pytest
from streamlit import config

from nlpeval.store import opened
from nlpeval.store.analyses import Store
from nlpeval.store.saved.analysis import Analysis
from nlpeval.tasks.arguments import sample_request
from nlpeval.tasks.registry import TASKS
from nlpeval.ui.state.workspace import Workspace
from tests.made_up import H, R
from tests.store.test_analyses import ANALYSIS


def served_at(monkeypatch, host):
    real = config.get_option
    monkeypatch.setattr(
        "streamlit.get_option", lambda name: host if name == "server.address" else real(name)
    )


def with_uploads(visit, *names):
    page = visit("compare-systems").set("Data", "Your files")
    page.upload("References", "r.txt", "\n".join(R))
    for name in names:
        page.upload("Candidates", f"{name}.txt", "\n".join(H))
    return page


def again(visit, page, path="compare-systems"):
    return visit(path, **page.app.query_params)


def test_files_settings_and_the_view_come_back(visit):
    page = with_uploads(visit, "a", "b").set("Name", "mine").set("Metrics", ["bleu", "ter"])
    page.view("Slices").set("Search", "ferry").set("Order of the examples", "as given")
    other = again(visit, page)
    assert other.scores == {"mine": "57.97", "b": "57.97"}
    assert (other.unfold().text, other.widget("Metrics").value) == (
        page.unfold().text,
        ["bleu", "ter"],
    )


def test_pasted_text_and_a_pages_mode_come_back(visit):
    page = visit("compare-metrics").task("unrated").set("Data", "Paste")
    page.set("References", "\n".join(R)).set("Candidates", "\n".join(H))
    assert again(visit, page, "compare-metrics").widget("Candidates").value == "\n".join(H)


def test_looking_at_a_sample_stores_nothing(visit):
    page = visit("squad").view("Error types").set("Search", "bee")
    assert again(visit, page, "squad").text == page.text
    assert Store(TASKS).recent() == []


def test_an_edit_in_one_tab_reaches_the_other(visit):
    first = with_uploads(visit, "a")
    second = again(visit, first).upload("Candidates", "b.txt", "\n".join(R))
    first.upload("Candidates", "c.txt", "\n".join(H))
    assert list(first.scores) == list(second.run().scores) == ["a", "b", "c"]


def test_a_system_keeps_its_colour_when_another_goes(visit):
    page = with_uploads(visit, "a", "b")
    before = page.colours["b"]
    assert page.click("Remove system").colours == {"b": before}


def test_everyone_lists_and_deletes_only_their_own_analyses(visit, become):
    with_uploads(visit, "a")
    become("1")
    assert not visit("home").widgets("Delete all permanently")
    with_uploads(visit, "b")
    become("2")
    with_uploads(visit, "c")
    home = visit("home")
    assert [bool(home.widgets(f"{name} on r.txt")) for name in "abc"] == [False, False, True]
    assert str(Store(TASKS).folder) not in home.text
    home.click("Delete all permanently")
    become()
    assert (len(Store(TASKS).recent()), Store(TASKS).visitors_analyses()) == (1, 1)
    assert visit("home").click("Delete visitors' analyses permanently").click(
        "a on r.txt"
    ).scores == {"a": "57.97"}
    assert not visit("home").click("Delete all permanently").widgets("a on r.txt")
    assert list((Store(TASKS).folder / "files").iterdir()) == []


def test_only_the_owner_sees_what_the_command_line_opened(visit, become, monkeypatch):
    monkeypatch.setattr(opened, "_opened", ANALYSIS)
    owners = visit("compare-systems")
    assert list(owners.scores) == ["x"]
    become("1")
    assert "x" not in visit("compare-systems", data="Command line").scores
    assert again(visit, owners).scores == owners.scores


def test_a_full_store_is_said_at_once_and_the_upload_is_still_scored(visit, become, monkeypatch):
    become("1")
    monkeypatch.setenv("NLPEVAL_MAX_STORED_MB", "1")
    page = with_uploads(visit, "a")
    assert page.warnings == []
    page.upload("Candidates", "big.txt", "\n".join(text + " " * 50_000 for text in H))
    assert "would not survive a reload" in page.warnings[0]
    assert page.scores == {"a": "57.97", "big": "57.97"}
    assert again(visit, page).scores == {"a": "57.97"}


def test_excel_is_not_offered_for_a_text_that_it_would_cut(visit):
    page = with_uploads(visit).upload("Candidates", "a.txt", "x" * 33_000 + "\n".join(H)).unfold()
    refused = [each.proto.label for each in page.app.get("download_button") if each.proto.disabled]
    assert set(refused) == {"Excel"}
    assert "32,767" in page.text


@pytest.mark.parametrize("damage", [lambda path: os.truncate(path, 20), Path.unlink])
def test_a_damaged_copy_is_not_scored_and_an_upload_repairs_it(visit, damage):
    page = with_uploads(visit, "a")
    damage(Store(TASKS).folder / "files" / hashlib.sha256("\n".join(H).encode()).hexdigest())
    page = again(visit, page)
    assert (page.scores, "“a.txt” is damaged" in page.errors[0]) == ({}, True)
    assert page.upload("Candidates", "a.txt", "\n".join(H)).scores == {"a": "57.97"}


@pytest.mark.parametrize(
    "task", [each for each in TASKS.values() if each.samples], ids=lambda task: task.name
)
def test_storing_a_sample_leaves_its_cached_result_in_use(task, become):
    become()
    for sample in task.samples:
        request = sample_request(task, sample)
        workspace = Workspace("sample", Analysis(request))
        workspace.stored_id()
        workspace.refresh()
        assert workspace.request.cache_key == request.cache_key
