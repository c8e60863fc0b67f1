"""Undo takes back one tab's own change, and nothing else."""

from nlpeval.store.analyses import Store
from nlpeval.tasks.registry import TASKS
from tests.made_up import H, R
from tests.ui.state.test_kept_work import again, with_uploads


def stored(page):
    return Store(TASKS).load(page.app.query_params["analysis"])


def test_undo_keeps_the_system_that_another_tab_added(visit):
    first = with_uploads(visit, "a", "b")
    second = again(visit, first).upload("Candidates", "c.txt", "\n".join(R))
    assert list(first.undo().scores) == list(second.run().scores) == ["a", "c"]
    assert list(second.undo().scores) == ["a"]


def test_undo_keeps_a_change_that_this_tab_had_not_seen(visit):
    first = visit("compare-systems").set("Metrics", ["bleu"])
    names = list(first.scores)
    again(visit, first).upload("Candidates", "mine.txt", "a\n").click("Remove system")
    first.set("Metrics", ["chrf"]).undo()
    request = stored(first).request
    assert [system.name for system in request.systems] == [*names[1:], "mine"]
    assert request.options["metrics"] == ("bleu",)


def test_undo_keeps_the_reference_that_another_tab_added(visit):
    first = with_uploads(visit, "a")
    second = again(visit, first)
    first.upload("References", "s.txt", "\n".join(H))
    second.upload("References", "t.txt", "\n".join(H))
    references = stored(first.undo()).request.files["references"]
    assert [file.name for file in references] == ["r.txt", "t.txt"]


def test_undo_is_refused_where_another_tab_changed_the_same_setting(visit):
    first = with_uploads(visit, "a").set("Metrics", ["ter"])
    again(visit, first).set("Metrics", ["chrf"])
    assert "another tab" in first.undo().app.toast[0].value
    assert stored(first).request.options["metrics"] == ("chrf",)


def test_each_step_is_named_undone_and_redone(visit):
    page = with_uploads(visit, "a")
    steps = {
        "adding b": lambda: page.upload("Candidates", "b.txt", "\n".join(R)),
        "adding s.txt": lambda: page.upload("References", "s.txt", "\n".join(H)),
        "changing Metrics": lambda: page.set("Metrics", ["ter"]),
        "renaming a": lambda: page.set("Name", "mine"),
        "removing mine": lambda: page.click("Remove system"),
    }
    requests = [stored(page).request, *(stored(step()).request for step in steps.values())]
    undone = [stored(page.click(f"Undo {name}")).request for name in reversed(steps)]
    redone = [stored(page.click(f"Redo {name}")).request for name in steps]
    assert (undone[::-1], redone) == (requests[:-1], requests[1:])
    assert not page.undo().set("Metrics", ["chrf"]).widgets("Redo removing mine")


def test_redo_keeps_the_system_that_another_tab_added(visit):
    first = with_uploads(visit, "a", "b").undo()
    again(visit, first).upload("Candidates", "c.txt", "\n".join(R))
    assert list(first.click("Redo adding b").scores) == ["a", "b", "c"]
