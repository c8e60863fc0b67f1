"""The metric lab: its modes, and what its address can hold."""

import json
import re

import pytest
import sacrebleu

from nlpeval.metrics import registry

REFERENCE, CANDIDATES = "the ferry leaves at noon", ["a ferry leaves", "the ferry leaves at one"]


def grid(page):
    [data] = [
        json.loads(each.proto.json)["html"]
        for each in page.app.get("bidi_component")
        if "nl-score-grid" in each.proto.json
    ]
    return data


def test_a_link_opens_two_metrics_on_one_candidate(visit):
    query = {"ref": REFERENCE, "cand": CANDIDATES, "focus": "2", "open": ["ter", "chrf:beta=1"]}
    page = visit("metrics", metric="bleu", **query)
    chrf = sacrebleu.CHRF(beta=1).sentence_score(CANDIDATES[1], [REFERENCE]).score
    assert (
        "TER is 20.00. Turning the candidate into the reference takes 1 substitution." in page.text
    )
    assert f"chrF (beta=1) is {chrf:.2f}." in page.text
    assert "3 of 3 metrics rank candidate 2 first" in page.text
    assert f"{sacrebleu.sentence_bleu(CANDIDATES[0], [REFERENCE]).score:.2f}" in grid(page)
    assert "ROUGE-1 is 80.00" in page.set("On the left", "rouge1").text


def test_a_tie_is_no_vote(visit):
    page = visit(
        "metrics", ref="a maroon car", cand=["a red car", "a blue car"], metric=["bleu", "ter"]
    )
    assert "No metric ranks" in page.text


def test_no_model_loads_unasked_or_from_a_path(visit, monkeypatch):
    pytest.importorskip("torch")
    measure = registry.Spec.measure

    def without_models(spec, corpus):
        assert not spec.metric.neural
        return measure(spec, corpus)

    monkeypatch.setattr(registry.Spec, "measure", without_models)
    page = visit("metrics", metric=["ter", "entailment", "bertscore:model=/srv"], open="bertscore")
    assert page.widgets("Load the model of BERTScore")
    assert page.widgets("Load the model of Entailment")
    assert "can only be" in page.app.warning[0].value


def test_blank_references_ask_for_one(visit):
    assert "There is no reference" in visit("metrics", ref="", cand="a ferry").prompts[0]


def test_a_blank_candidate_is_named_in_the_grid(visit):
    assert "(empty)" in str(grid(visit("metrics", ref="a ferry", cand=["a boat", " "])))


def test_an_empty_matrix_has_no_scores(visit):
    assert "The matrix is empty" in visit("metrics", mode="classes", counts="0,0,0,0").prompts[0]


def test_answers(visit):
    page, switch = visit("metrics", mode="answers"), "The question has no answer"
    assert "F1 is 66.67" in page.text  # 2 tokens shared, of 4 and of 2.
    assert "has no answer, so any answer is wrong" in page.set(switch, True).text
    assert "F1 is 66.67" in page.set(switch, False).text
    assert "EM is 100.00" in page.set("Gold 2", "ferry").set("Answer 3", "A Ferry!").text


def test_the_gold_answer_picks_the_extraction(visit):
    page = visit("metrics", mode="answers", example="multiple choice")
    assert "Choice accuracy is 100.00" in page.text
    page.set("Gold 1", "2.5").set("Answer 1", r"2 + 0.5 is \boxed{\frac{5}{2}} in 1 step")
    assert "Number accuracy is 100.00" in page.text


def test_a_ranking(visit):
    page = visit("metrics", mode="ranking", grades="0,1,0,1", missed="1", open=["map", "ndcg@2"])
    assert f"MAP is {(1 / 2 + 2 / 4) / 3:.4f}" in page.text
    assert "MAP is 1.0000" in page.click("Best order").click("Find every relevant document").text


def test_a_confusion_matrix_opens_on_a_useless_classifier(visit):
    page = visit("metrics", mode="classes")
    assert "Accuracy is 90.00" in page.text
    assert "MCC is 0.00" in page.text
    page.set("**TP**: positive, predicted positive", 10)
    assert f"MCC is {100 * 900 / (10 * 20 * 90 * 100) ** 0.5:.2f}" in page.text


@pytest.mark.parametrize(
    "query", [{"mode": "classes", "counts": "1,2,-3,4"}, {"mode": "ranking", "grades": "0,9"}]
)
def test_numbers_that_cannot_be_read_are_named(visit, query):
    assert "could not be read" in visit("metrics", **query).app.warning[0].value


def test_the_old_address_of_sentences_leads_here(visit):
    assert visit("compare-metrics", mode="sentences").app.title[0].value == "Metric lab"


def test_typed_answers_are_set_aside_by_a_link(visit):
    page = visit("metrics", mode="answers").set("Gold 1", "Denver Broncos")
    page.go("metrics", mode="answers", ref=REFERENCE, cand=CANDIDATES)
    assert page.widget("Gold 1").value == "the old mill"
    assert page.click("Back to your sentences").widget("Gold 1").value == "Denver Broncos"


def test_macro_f1_says_what_an_absent_class_counts(visit):
    page = visit("metrics", mode="classes", counts="0,0,0,50", open="macro_f1")
    assert "its F1 is 0/0. That counts as 0." in page.text


def test_recall_at_a_depth_does_not_call_later_results_missing(visit):
    page = visit("metrics", mode="ranking", grades="3,2,1,1,1", open="recall@3")
    assert re.search(r"Recall@3 is 0.6000. The top 3 [^.]*3 of (the )?5", page.text)
