import re

import pytest

from tests.ui.state.test_kept_work import served_at

CANDIDATES = [
    "A car on the road",
    "A gray car in front of a house on the road",
    "on car gray the car road",
    "car car car car car car",
]


def candidates(lab):
    return [box.value for box in lab.app.text_input if box.label.startswith("Candidate")]


def ranks(lab):
    ranked = re.findall(r'<b>(\d+)</b><span dir="auto">(.*?)<', lab.markup)
    return [next(int(rank) for rank, text in ranked if text == each) for each in CANDIDATES]


def test_the_lab_opens_on_the_worked_example(visit):
    lab = visit("bleu")
    for readout in (
        "57.89  5/5 · 3/4 · 2/3 · 1/2 · BP 0.82",
        "23.46  6/11",
        "12.14  5/6",
        "8.12  1/6",
    ):
        assert readout in lab.text
    assert "= 100 × 0.8187 × 0.7071 = 57.89" in " ".join(lab.text.split())
    assert list(lab.unfold().table("matched")["matched"]) == ["5 / 5", "3 / 4", "2 / 3", "1 / 2"]
    assert lab.warnings == []


def test_each_step_ranks_the_candidates_again(visit):
    lab = visit("bleu").set("View", "steps")
    assert ranks(lab) == [1, 4, 1, 1]
    assert list(lab.table("recall")["recall"]) == ["5/6", "6/6", "5/6", "1/6"]
    assert ranks(lab.set("Step", "2")) == [1, 3, 2, 4]
    assert ranks(visit("bleu", **lab.address)) == [1, 3, 2, 4]


def test_the_misprinted_penalty_is_among_the_other_numbers(visit):
    text = visit("bleu", tab="variants").text
    assert re.search(
        "0.846 instead of 0.819.*no difference here: Tokenizer intl.*signature nrefs:1", text
    )


def test_the_marks_follow_the_candidate_that_is_edited(visit):
    lab = visit("bleu").set("Candidate 4", "A gray")
    assert "the candidate has 2 tokens, and the reference has 6" in lab.text
    assert "<dt>Candidate 4</dt>" in lab.markup
    assert "<dt>Candidate 3</dt>" in lab.click("Remove candidate 1").markup


def test_a_new_box_brings_no_warning(visit):
    lab = visit("bleu").click("Candidate")
    assert "The candidate is empty" in lab.text
    assert lab.warnings == []


def test_a_link_that_a_class_cannot_open_says_so(visit, monkeypatch):
    served_at(monkeypatch, "127.0.0.1")
    assert "Only this computer" in visit("bleu").text
    served_at(monkeypatch, "0.0.0.0")
    assert "Only this computer" not in visit("bleu").text


def test_a_corpus_keeps_its_settings_in_the_address(visit):
    lab = visit("bleu", mode="corpus")
    usual = lab.text
    changed = lab.set("Longest n-gram", 2).set("Ignore case", True).text
    assert visit("bleu", **lab.app.query_params).text == changed != usual
    assert visit("bleu", **lab.click("Reset").app.query_params).text == usual


def test_a_corpus_shows_how_its_files_were_read(visit):
    lab = visit("bleu", mode="corpus").click("How the files were read")
    assert "nl-cards" in lab.markup
    assert "nl-cards" not in lab.click("Back to the score").markup


def test_removals_are_undone_without_losing_what_was_typed_since(visit):
    lab = visit("bleu").click("Remove candidate 2").click("Remove candidate 1")
    lab.set("Candidate 2", "typed since").click("Undo").click("Undo")
    assert candidates(lab) == [*CANDIDATES[:3], "typed since"]
    assert not lab.widgets("Undo")


def test_a_reference_keeps_its_number_after_a_blank_one(visit):
    lab = visit("bleu", ref=["", "the cat sat", "a dog"], cand="the cat sat")
    assert set(re.findall("<sup>(ref .*?)</sup>", lab.markup)) == {"ref 2"}
    assert re.findall(r"<dt>Reference (\d)", lab.markup) == ["2", "3"]
    assert "in reference 2, the closest" in lab.unfold().text


def test_changed_settings_are_shown_and_can_be_reset(visit):
    lab = visit("bleu", ref="a b c", cand="a b d", metric="bleu:order=2:effective=true")
    assert lab.warnings == ["Changed: longest n-gram 2."]
    assert "BLEU is 57.74" in lab.text  # The root of 2/3 × 1/2.
    assert lab.click("Reset").warnings == []


def test_an_exercise_link_hides_its_scores_until_a_pick(visit):
    teacher = visit("bleu", ref="Je suis grand", cand=["Je suis grand", "Je suis petit"])
    teacher.set("Title", "Tall").set("Question", "Who is <tall>?").set("Guess first", True)
    student = visit("bleu", **teacher.address)
    assert re.search("Tall.*Who is <tall>", student.text)
    assert "55.03" not in student.text
    student.click("Je suis petit")
    assert "You picked Candidate 2. BLEU ranks Candidate 1 first" in student.text
    assert "BLEU is 55.03" in student.text
    assert "55.03" not in student.click("Hide the scores").text


def test_home_asks_before_it_answers(visit):
    home = visit("home")
    assert "53.73" not in home.text
    assert re.search("37.99 +right, your pick.*53.73", home.click("I have a red car.").text)


def test_a_zero_is_explained(visit):
    lab = visit("bleu", ref="A gray car on the road", cand=CANDIDATES[1], metric="bleu:smooth=none")
    assert "BLEU is 0.00. No 4-gram matches" in lab.text


@pytest.mark.parametrize("metric", ["bleu:order=99", "chrf", "bertscore:model=/etc"])
def test_a_link_with_bad_settings_keeps_its_sentences(visit, metric):
    lab = visit("bleu", ref="good morning everyone", cand="good morning everyone", metric=metric)
    assert "were not used" in lab.app.warning[0].value
    assert "BLEU is 100" in lab.text


def test_a_mistake_loses_no_input(visit):
    lab = visit("bleu").set("Candidate 1", "my own words").set("Reference 1", "")
    assert "no reference" in lab.errors[0]
    assert "BLEU is 100" in lab.set("Reference 1", "my own words").text


def test_pasted_lines_of_unequal_count_are_refused_with_both_counts(visit):
    lab = visit("bleu").set("Mode", "corpus").set("Data", "Paste")
    lab.set("Candidates", "the ferry leaves the harbour at noon").set("References", "a\nb")
    assert "1 segment but References has 2" in lab.errors[0]
    assert "BLEU is 100" in lab.set("References", "the ferry leaves the harbour at noon").text


def test_examples_set_a_typed_exercise_aside_with_its_settings(visit):
    lab = visit("bleu").set("Candidate 1", "my own words").set("Tokenizer", "char")
    typed = lab.address
    first = lab.set("Mode", "corpus").set("View", "Segments").table("candidate").iloc[0]
    assert candidates(lab.click("Open in the sentence view")) == [first["candidate"]]
    assert f"BLEU is {first['BLEU']:.2f}" in lab.text
    lab.go("failures", case="morphology").click("Open in the BLEU lab")
    assert candidates(lab) == ["Je suis grande", "Je suis petit"]
    lab.go("bleu").set("Candidate 1", "a second exercise")
    assert lab.click("Back to your sentences").address == typed
    assert candidates(lab.click("Back to your sentences"))[0] == "a second exercise"
