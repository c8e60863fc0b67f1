"""A tag belongs to the output of the system in focus."""

from nlpeval.store.analyses import Store
from nlpeval.store.annotations import Tag, TagEdit
from nlpeval.tasks.registry import TASKS
from tests.made_up import H
from tests.store.test_analyses import restore_version_1
from tests.ui.state.test_kept_work import with_uploads


def shown_tags(page):
    return sorted(tag for _, each in page.cards["annotations"] for tag in each["tags"])


def test_tags_follow_their_system_through_renames_and_undo(visit):
    page = with_uploads(visit, "wmt.hyp.A.de")
    tag = Tag(page.cards["examples"][0], "typo", page.cards["system"])
    Store(TASKS).edit_tags(page.cards["analysis"], TagEdit([tag]))
    page.upload("Candidates", "wmt.hyp.B.de.txt", "\n".join(H))  # This shortens the first name.
    assert page.cards["system"] != tag.system
    assert shown_tags(page) == shown_tags(page.set("Name", "mine")) == ["typo"]
    assert shown_tags(page.set("System in focus", list(page.scores)[1])) == []
    page.undo().undo()
    assert (page.cards["system"], shown_tags(page)) == (tag.system, ["typo"])


def test_tags_of_version_1_count_for_no_system_until_they_are_assigned(visit):
    store = Store(TASKS)
    restore_version_1(store, "1.sql")
    [entry] = store.recent()
    page = visit("glue", analysis=entry.id, tab="tags", system="new")
    tags = ["negation", "sarcasm", "否定"]
    assert shown_tags(page) == shown_tags(page.set("System in focus", "old")) == tags
    assert "none has a tag yet" in page.text
    assert sorted(page.figures("examples")["tag"]) == tags
    page.click("Assign 3 tags to old")
    assert "none has a tag yet" not in page.text
    assert (shown_tags(page), shown_tags(page.set("System in focus", "new"))) == (tags, [])
    assert store.load(entry.id).annotations["c#2997ccdf"].note == "Two\nlines."
    assert shown_tags(page.click("Undo assigning 3 tags")) == tags
