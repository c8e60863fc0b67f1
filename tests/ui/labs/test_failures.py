import re
from dataclasses import replace

import pytest

from nlpeval.metrics.registry import METRICS
from nlpeval.store.analyses import Store
from nlpeval.studies.stress.cases import gallery
from nlpeval.tasks.registry import TASKS
from tests.ui.conftest import unescaped

MINE = {"name": "Mine", "ref": "yes we can", "good": "yes we can", "bad": "no"}
ADDING, EDITING = 0, 1  # The two forms.


def add(page, name="Mine"):
    page.widget("Name", ADDING).set_value(name)
    page.widget("References, one per line", ADDING).set_value("yes we can")
    page.widget("Acceptable candidates, one per line", ADDING).set_value("yes we can")
    page.widget("Wrong candidates, one per line", ADDING).set_value("no")
    return page.click("Add")


def edit(page, label, text):
    page.widget(label, EDITING).set_value(text)
    return page.click("Save")


def names(page):
    return list(map(unescaped, page.widget("Case").options))


def test_a_case_is_a_story_beside_the_other_metrics(visit):
    page = visit("failures", case="meaning")
    assert "Maroon is a kind of red" in page.text
    assert "BLEU fails: a wrong candidate gets 53.73, and an acceptable one 37.99" in page.text
    assert re.search(r"BLEU-1 +83.33 +83.33 +ties", page.text)
    assert "“meaning” was developed on this case" in page.text
    assert "Passed by 1 of 2 metrics" in page.set("Metrics", ["bleu", "meaning"]).text


@pytest.mark.parametrize(
    ("case", "said"),
    [
        ("shuffling", "thanks to longer n-grams (else it fails, 81.87 to 83.33)"),
        # Unclipped, its precisions are 1, 1/10, 1/16 and 1/24, whose geometric mean is 0.1270.
        ("repetition", "Without clipping it would still pass, 75.98 to 12.70"),
        ("short", "thanks to the brevity penalty"),
    ],
)
def test_a_pass_is_owed_only_to_a_part_that_decides_it(visit, case, said):
    page = visit("failures", case=case, tab="experiment")
    assert said in page.text
    assert page.app.get("plotly_chart")


def test_references_mend_many_right_answers(visit):
    page = visit("failures", case="references", tab="experiment")
    assert "BLEU passes" in page.text
    assert "BLEU passes" not in page.set("References added", 0).text


def test_the_summary_has_no_empty_column_and_crowns_no_metric_that_knew_the_cases(visit):
    page = visit("failures", case="all")
    assert "undefined" not in page.app.get("plotly_chart")[0].proto.spec
    best = re.search(r"BLEU passes 3 of 8 cases. The best result is \d, by (.*?)\.", page.text)
    assert "meaning" not in best[1]
    assert "but was developed on these cases" in page.text
    page.set("Metrics", ["bleu", "cider"])
    assert "CIDEr-D is left out" in page.text
    assert "CIDEr-D" not in page.app.get("plotly_chart")[0].proto.spec


def test_a_neural_metric_is_offered_and_runs_only_when_asked_for(visit, monkeypatch):
    loads = []

    def measure(corpus):
        loads.append(corpus)
        return METRICS["rouge1"].measure(corpus)

    for name in [name for name, metric in METRICS.items() if metric.neural]:
        monkeypatch.delitem(METRICS, name)
    model = replace(METRICS["rouge1"], name="model", title="Model", measure=measure, neural=True)
    monkeypatch.setitem(METRICS, "model", model)
    monkeypatch.setattr("nlpeval.metrics.registry.find_spec", lambda _: True)
    page = visit("failures", case="meaning", metric="model")
    assert loads == []
    assert re.search(r"Model +80.00 +80.00 +ties", page.click("Add Model").text)


def test_guess_first_hides_each_case_until_a_pick(visit):
    page = visit("failures", case="morphology", guess="1")
    assert "55.03" not in page.text
    assert re.search("You picked +Je suis grande.*55.03", page.click("Je suis grande").text)
    assert "BLEU says" not in page.set("Case", "negation").text
    assert page.address == {"case": ["negation"], "guess": ["1"]}
    assert "Which candidate is worst?" in page.set("Case", "references").text
    assert not page.set("Case", "all").app.get("plotly_chart")
    assert "BLEU passes 3 of 8" in page.click("Show the scores").text


def test_ones_own_case_is_kept_renamed_deleted_and_brought_back(visit):
    page = visit("failures").click("Add")
    assert "needs a reference" in page.errors[0]
    assert "BLEU passes, 100.00 to 0.00" in add(page).text
    page = visit("failures", **page.address)
    assert names(edit(page, "Name", "Ours"))[8:-1] == ["Ours"]
    assert "Ours" in names(visit("failures"))
    assert "Ours" not in names(page.click("Delete"))
    assert "Ours" not in names(visit("failures"))
    page.click("Undo deleting “Ours”")
    assert page.click("Open in the BLEU lab").widget("Candidate 2").value == "no"


def stored_names():
    return sorted(case["name"][0] for case in Store(TASKS).cases.load().values())


def test_undoing_resets_overwrites_no_later_edit(visit):
    page = visit("failures", case="negation")
    edit(page, "Name", "First").click("Reset")
    edit(page, "Name", "Second").click("Reset")
    edit(page, "Name", "Third").click("Undo resetting “Second”").click("Undo resetting “First”")
    assert stored_names() == ["First", "Second", "Third"]


def test_two_tabs_that_edit_one_case_keep_both_edits(visit):
    first, second = (visit("failures", case="negation") for _ in range(2))
    edit(edit(first, "Name", "Draft"), "Name", "First")
    edit(second, "Name", "Second")
    assert stored_names() == ["First", "Second"]


def test_a_case_opens_in_the_metric_lab_in_its_language(visit):
    lab = visit("failures", case="morphology").click("Open in the metric lab")
    assert (lab.address["cand"], lab.address["lang"]) == (
        ["Je suis grande", "Je suis petit"],
        ["fr"],
    )
    assert "chrF is 97.61" in lab.text


def test_an_edit_drops_what_was_said_of_the_old_sentences_and_can_be_reset(visit):
    original = gallery()["references"]
    page = edit(visit("failures", case="references"), "Name", "Captions")
    assert original.why in page.text
    edit(page, "References, one per line", "A dog on a beach")
    page = visit("failures", case="references", tab="experiment")
    assert "A dog on a beach" in page.text
    for old in (original.why, original.person, *original.more_references):
        assert old not in page.text
    assert original.why in page.click("Reset").text
    assert Store(TASKS).cases.load() == {}


def test_a_link_gives_a_visitor_a_copy(visit, become):
    teacher = add(visit("failures"))
    become("1")
    assert "Mine" not in names(visit("failures"))
    student = visit("failures", **teacher.address)
    assert "BLEU passes, 100.00 to 0.00" in student.text
    assert names(edit(student, "Name", "Theirs"))[8:-1] == ["Theirs"]
    student.click("Delete")
    become()
    assert names(teacher.run())[8:-1] == ["Mine"]


def test_a_linked_case_is_stored_only_once_it_is_kept(visit):
    page = visit("failures", **MINE)
    assert Store(TASKS).cases.load() == {}
    assert names(page.click("Keep"))[8:-1] == ["Mine"]
    assert [case["name"][0] for case in Store(TASKS).cases.load().values()] == ["Mine"]


@pytest.mark.parametrize(
    "link",
    [{"case": "gone"}, {"ref": "only this"}, MINE | {"lang": "?"}, MINE | {"bad": "a" * 1001}],
)
def test_a_bad_link_says_so_and_opens_the_first_case(visit, link):
    page = visit("failures", **link)
    assert "The link was not used" in page.app.warning[0].value
    assert page.address == {"case": ["shuffling"]}


def test_names_tell_an_edit_and_a_second_case_apart(visit):
    page = edit(visit("failures", case="negation"), "Wrong candidates, one per line", "No car.")
    assert "Negation (edited)" in names(page)
    assert names(add(add(page)))[8:-1] == ["Mine", "Mine (2)"]
    assert "was developed on 7 of these cases" in page.set("Case", "all").text
