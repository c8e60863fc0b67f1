"""Undo takes back one tab's own change, and nothing else."""

from nlpeval.store.analyses import Store
from tests.made_up import H, R
from tests.pages.test_kept_work import again, with_uploads


def stored(page):
    return Store().load(page.app.query_params["analysis"])


def test_undo_keeps_the_system_that_another_tab_added(visit):
    first = with_uploads(visit, "a", "b")
    second = again(visit, first).upload("Candidates", "c.txt", "\n".join(R))
    assert list(first.click("Undo").scores) == list(second.run().scores) == ["a", "c"]
    assert list(second.click("Undo").scores) == ["a"]


def test_undo_keeps_a_change_that_this_tab_had_not_seen(visit):
    first = visit("compare-systems").set("Metrics", ["bleu"])
    names = list(first.scores)
    again(visit, first).upload("Candidates", "mine.txt", "a\n").click("Remove system")
    first.set("Metrics", ["chrf"]).click("Undo")
    request = stored(first).request
    assert [system.name for system in request.systems] == [*names[1:], "mine"]
    assert request.options["metrics"] == ("bleu",)


def test_undo_keeps_the_reference_that_another_tab_added(visit):
    first = with_uploads(visit, "a")
    second = again(visit, first)
    first.upload("References", "s.txt", "\n".join(H))
    second.upload("References", "t.txt", "\n".join(H))
    references = stored(first.click("Undo")).request.files["references"]
    assert [file.name for file in references] == ["r.txt", "t.txt"]


def test_undo_is_refused_where_another_tab_changed_the_same_setting(visit):
    first = with_uploads(visit, "a").set("Metrics", ["ter"])
    again(visit, first).set("Metrics", ["chrf"])
    assert "another tab" in first.click("Undo").app.toast[0].value
    assert stored(first).request.options["metrics"] == ("chrf",)
