"""What a visitor changes on a page, and that nothing else changes with it."""

import json

import pytest
from streamlit.runtime.uploaded_file_manager import DeletedFile

from nlpeval.cli import commands
from nlpeval.store.opened import hand_over
from nlpeval.ui.widgets import uploads

GOLD = "entailment\nneutral\ncontradiction\n" * 20
IN_USUAL_ORDER, REVERSED = "0\n1\n2\n" * 20, "2\n1\n0\n" * 20
MEND = "Use the order that fits better"
KEEP = "Keep the order entailment, neutral and contradiction"


@pytest.fixture
def inference(visit):
    """The MNLI page with one system, whose labels are in another order."""
    page = visit("glue").set("Data", "Your files").upload("Gold data", "gold.txt", GOLD)
    return page.upload("Predictions", "reversed.txt", REVERSED)


def test_half_given_input_gets_a_prompt_and_no_error(visit):
    page = visit("glue").set("Data", "Your files")
    assert page.prompts == ["Add the gold data to see the analysis."]
    page.upload("Gold data", "gold.txt", GOLD)
    assert ("predictions" in page.prompts[0], page.errors) == (True, [])
    page.go("compare-systems").set("Data", "Your files").upload("Candidates", "a.txt", "a b\nc d")
    assert ("no references" in page.prompts[0], page.errors) == (True, [])


def test_a_warning_has_a_button_that_mends_it(inference):
    assert inference.click(KEEP).scores == {"reversed": "33.33"}
    assert len(inference.warnings) == 1
    inference.click(MEND)
    assert (inference.scores, inference.warnings) == ({"reversed": "100.00"}, [])


def test_a_new_file_resets_nothing_and_has_its_own_settings(inference):
    page = inference.click(MEND).set("Name", "mine").set("Search", "neutral").view("Confusion")
    page.upload("Predictions", "usual.txt", IN_USUAL_ORDER)
    assert page.scores == {"mine": "100.00", "usual": "100.00"}
    assert page.widget("View").value == "confusion"
    assert "20 of 60" in page.text


def test_two_files_of_one_name_are_two_systems_across_a_change_of_page(inference):
    page = inference.go("home").go("glue").upload("Predictions", "reversed.txt", IN_USUAL_ORDER)
    assert page.click(KEEP).scores == {"reversed": "33.33", "reversed (2)": "100.00"}
    assert "Several files are named reversed.txt" in page.unfold().text


def test_the_same_file_twice_is_one_system(inference):
    page = inference.click(KEEP).upload("Predictions", "reversed.txt", REVERSED)
    assert list(page.scores) == ["reversed"]


def test_a_default_name_loses_what_a_new_file_shares_with_it(visit):
    page = visit("glue").set("Data", "Your files").upload("Gold data", "gold.txt", GOLD)
    assert list(page.upload("Predictions", "mnli.a.txt", IN_USUAL_ORDER).scores) == ["mnli.a"]
    assert list(page.upload("Predictions", "mnli.b.txt", IN_USUAL_ORDER).scores) == ["a", "b"]


@pytest.mark.parametrize(("name", "problem"), [(" ", "needs a name"), ("flan-t5-base", "already")])
def test_a_name_that_is_blank_or_taken_is_refused(visit, name, problem):
    page = visit("glue").set("Name", name)
    assert problem in page.app.toast[0].value
    assert list(page.scores) == ["t5-small", "flan-t5-base", "bart-large-mnli"]


def test_the_baseline_and_the_selection_follow_a_renamed_system(visit):
    page = visit("squad").click("Make baseline", 1).view("Systems").view("Wins and losses")
    page.click("distilbert-squad1: 16 fixed")
    page.set("Name", "old", 0).set("Name", "new", 1)
    assert "Against new, old does better on 16" in page.text
    assert "16 of 252" in page.text


def test_a_condition_goes_with_its_system_and_changes_can_be_undone(visit):
    page = visit("squad").click("tinyroberta-squad2: 86 fixed")
    assert list(page.click("Remove system", 1).scores) == ["distilbert-squad1"]
    assert "of 252" not in page.text
    assert len(page.undo().scores) == 2
    assert "86 of 252" in page.text


def test_a_features_new_value_takes_the_place_of_its_old_one(visit):
    page = visit("squad").set("Feature", "answerable")
    assert "84 of 252" in page.set("is", "no").text
    assert "168 of 252" in page.set("is", "yes").text


def test_an_unknown_column_is_chosen_from_the_files_own(visit):
    page = visit("compare-systems").set("Data", "Your files")
    page.upload("Candidates", "run.csv", "theirs,mine\nwe sail at noon,we sail at noon\n")
    assert page.widget("candidate").options == ["theirs", "mine"]
    page.set("candidate", ["mine"]).click("Use these columns")
    assert page.scores == {"run": "100.00"}


def test_a_setting_that_is_wrong_keeps_the_files_and_can_be_put_right(inference):
    assert inference.set("Label order", "a,b").errors
    assert inference.set("Label order", "contradiction,neutral,entailment").scores == {
        "reversed": "100.00"
    }


def test_a_file_of_one_system_is_added_beside_its_name(visit):
    gold = [{"id": "1", "answers": {"text": []}}, {"id": "2", "answers": {"text": ["no"]}}]
    page = visit("squad").set("Data", "Your files")
    page.upload("Gold data", "gold.json", json.dumps(gold))
    page.upload("Predictions", "reader.json", '{"1": "yes", "2": "no"}')
    page.upload("No-answer scores", "odds.json", '{"1": 0.9, "2": 0.1}')
    assert page.scores == {"reader": "50.00"}
    assert page.set("Threshold", "0.5").scores == {"reader": "100.00"}


def test_each_pasted_box_is_a_system(visit):
    page = visit("compare-systems").set("Data", "Paste").set("References", "we sail at noon")
    page.set("Candidates", "no").set("Candidates 2", "we sail at noon")
    assert page.scores == {"Candidates": "0.00", "Candidates 2": "100.00"}
    assert page.set("Candidates", "").scores == {"Candidates 2": "100.00"}
    assert page.widget("Candidates 2").value == "we sail at noon"


def test_open_hands_over_the_request_and_the_view(visit, cli, write, monkeypatch, request):
    monkeypatch.setattr(commands, "serve", lambda opened: hand_over(opened))
    request.addfinalizer(lambda: hand_over(None))
    gold, mine = write("gold.txt", GOLD), write("mine.txt", REVERSED)
    order = "best=contradiction,neutral,entailment"
    cli("glue", "mnli", gold, f"best={mine}", "--labels", order, "--show", "confusion", "--open")
    page = visit("glue")
    assert (page.scores, page.widget("View").value) == ({"best": "100.00"}, "confusion")


@pytest.mark.parametrize(("action", "system"), [("Remove system", 0), ("Make baseline", 1)])
def test_a_change_from_the_baseline_goes_once_its_system_is_the_baseline(visit, action, system):
    page = visit("glue").set("Data", "Your files").upload("Gold data", "gold.txt", GOLD)
    page.upload("Predictions", "right.txt", GOLD)
    page.upload("Predictions", "lazy.txt", "neutral\n" * 60)
    assert "40 of 60" in page.click("40 broken").text
    assert page.click(action, system).cards["range"] == "1–20 of 60"


def test_an_upload_that_is_reported_again_after_it_was_freed_is_left_alone(monkeypatch):
    boxes, taken = [], []
    monkeypatch.setattr(uploads.st, "session_state", {"box:0": DeletedFile("freed")})
    monkeypatch.setattr(uploads.st, "file_uploader", lambda _, **box: boxes.append(box))
    uploads.upload_box("Scores", taken.append, key="box")
    boxes[0]["on_change"]()
    assert (boxes[0]["key"], taken) == ("box:0", [])


def test_a_file_that_is_added_to_a_sample_can_take_its_place(visit):
    page = visit("compare-metrics", mode="stress")
    assert not page.widgets("Remove the sample")
    page.upload("Text or challenge sets", "mine.txt", "The old ferry leaves the harbour at noon.")
    assert "together with the sample" in " ".join(page.warnings)
    page.click("Remove the sample")
    assert not page.widgets("Remove the sample")
    assert "mine.txt" in page.command
    assert "data/" not in page.command
    assert "data/" in page.undo().command
