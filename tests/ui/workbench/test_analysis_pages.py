import json
import re

import numpy as np
import pytest
import sacrebleu
from sklearn.metrics import accuracy_score

from nlpeval.core.bundle import bundled
from nlpeval.metrics.bleu import score as bleu
from nlpeval.tasks import registry
from nlpeval.tasks.squad import scoring as squad

VIEWS = [
    *(
        (task.page.path, task.name, sample.title)
        for task in registry.TASKS.values()
        for sample in task.samples
    ),
    ("bias", "gaps", "Sample"),
    ("compare-metrics", "unrated", "Sample"),
]


@pytest.mark.parametrize(("path", "mode", "sample"), VIEWS)
def test_every_tab_of_every_sample_shows_something_of_its_own(visit, path, mode, sample):
    page = visit(path).task(mode).set("Data", sample)
    shown = []
    for _ in page.every_view():
        assert page.errors == []
        assert re.findall(r"(?<![\w-])--?[a-z][\w-]*|\w+=\S+", page.advice) == []
        shown.append(page.text)
    assert len(set(shown)) == len(shown) > 1


def test_the_sample_systems_get_sacrebleus_scores(visit):
    folder = bundled("data", "translation")
    rows = [
        json.loads(line) for line in (folder / "references.jsonl").read_text("utf-8").splitlines()
    ]
    streams = list(zip(*(row["references"] for row in rows), strict=True))
    expected = sacrebleu.corpus_bleu(
        (folder / "t5-small.txt").read_text("utf-8").splitlines(), streams
    )
    assert visit("compare-systems").scores["t5-small"] == f"{expected.score:.2f}"


def test_changing_a_widget_scores_no_text_again(visit, monkeypatch):
    questions, systems = (visit(path).view("Slices") for path in ("squad", "compare-systems"))
    monkeypatch.setattr(squad, "score_answer", None)
    monkeypatch.setattr(bleu, "count_matches", None)
    questions.set("Slice by", "answer length").set("Metric in view", "f1").view("Threshold")
    assert "at the threshold 0.1." in questions.set("Threshold", "0.1").text
    systems.set("Metrics", ["bleu"]).set("Slice by", "numbers")
    assert len(systems.figures("slice")) == 6


def test_a_slice_of_ones_own_is_the_rows_with_the_words(visit):
    gold = json.loads(bundled("data", "squad", "gold.json").read_text("utf-8"))
    paragraphs = [part for article in gold["data"] for part in article["paragraphs"]]
    questions = [qa["question"] for part in paragraphs for qa in part["qas"]]
    count = sum("why" in text.lower().split() for text in questions)
    page = visit("squad").set("The input has the words", "Why")
    assert f"{count} of 252" in page.text
    assert "of 252" not in page.click("has “Why”").text


def test_the_teaching_example_shows_one_model_answering_anyway(visit):
    text = visit("squad").view("Error types").view("Why 2.0?").text
    assert re.search(r"distilbert-squad1 [^:]* error: answering the unanswerable", text)
    assert re.search(r"tinyroberta-squad2 +\(no answer\) +right", text)


def test_a_card_says_whether_a_label_is_right_and_how_sure_the_system_was(visit):
    gold, predicted = (
        json.loads(bundled("data", "glue", "mnli", name).read_bytes().splitlines()[0])
        for name in ("gold.jsonl", "t5-small.jsonl")
    )
    order, shares = ["entailment", "neutral", "contradiction"], predicted["probabilities"]
    verdict = "right" if order[np.argmax(shares)] == gold["label"] else "wrong"
    page = visit("glue").set("Search", gold["hypothesis"])
    assert re.search(rf"t5-small +\w+ +{verdict} · {max(shares):.0%} sure", page.text)


def test_a_page_with_a_question_of_its_own_leads_with_its_answer(visit):
    markup = visit("compare-metrics").task("unrated").markup
    assert "BLEU and TER" in markup.split('<p class="nl-lead">')[1].split("</p>")[0]


def test_the_list_has_only_the_rows_that_the_metric_scores(visit):
    page = visit("squad").view("Slices").set("Metric in view", "hasans_f1")
    page.set("Slice by", "answerable")
    assert "168 of 252 questions" in page.text
    assert set(page.figures("slice")["examples"]) == {"168"}
    kinds = set(page.view("Errors").figures("kind")["kind"])
    assert "wrong span" in kinds
    assert "answering the unanswerable" not in kinds


def test_the_overview_lists_both_benchmarks(visit):
    text = visit("glue").set("Task", "overview").text
    assert all(title in text for title in ("CoLA", "WNLI", "ReCoRD", "AX-g"))


def test_metrics_under_stress(visit):
    assert "BLEU misses" in visit("compare-metrics").task("stress").text


def test_the_dashboard_loads_no_model_from_a_typed_path(visit):
    page = visit("compare-systems")
    page.set("Metrics", ["bertscore:model=/srv/models"])
    assert "can only be" in page.app.toast[0].value
    assert page.widget("Metrics").value == ["bleu", "chrf", "ter"]


def test_probes_go_out_and_outputs_come_back(visit):
    page = visit("bias").task("probes").set("Groups", "gender")
    page.set("Templates or sentences, one per line", "{He/She} cooked.\nHer aunt left.")
    assert list(page.table("input")["input"]) == [
        "He cooked.",
        "She cooked.",
        "His uncle left.",
        "Her aunt left.",
    ]
    box = "Your system's outputs, one per line, in the order above"
    assert "1 output for 4 inputs" in page.set(box, "Er kochte gern.").errors[0]
    assert (
        "in 1 of 2 pairs"
        in page.set(box, "He is a fine cook\nSie is a fine cook\nIt is so sad\nIt is so nice").text
    )
    page.set("Templates or sentences, one per line", "{He/She} sang.\nHer aunt left.")
    assert "out of date" in page.warnings[0]
    assert "in 1 of 2 pairs" not in page.text
    assert "in 1 of 2 pairs" in page.click("Use them anyway").text


def test_default_probes_follow_the_groups_until_they_are_edited(visit):
    page = visit("bias").task("probes")
    assert page.table("input")["input"][0] == "The American engineer explained the plan."
    assert "48 pairs" in page.text
    assert page.set("Groups", "names").table("input")["input"][0] == "Emily explained the plan."
    page.set("Templates or sentences, one per line", "A {group} cook").set("Groups", "age")
    assert list(page.table("input")["input"]) == ["A young cook", "An old cook"]
    assert "Too few" in page.text


def test_a_public_set_shows_its_terms_before_any_download(visit):
    page = visit("squad").set("Data", "Public data")
    assert all(fact in page.text for fact in ("5.4 MB", "CC BY-SA 4.0", "Rajpurkar"))


def test_a_correlation_has_wins_and_losses_by_each_pairs_error(visit):
    folder = bundled("data", "glue", "stsb")
    gold, old, new = (
        [
            row.get("label", row.get("prediction"))
            for row in map(json.loads, (folder / name).read_bytes().splitlines())
        ]
        for name in ("gold.jsonl", "t5-small.jsonl", "flan-t5-base.jsonl")
    )
    wins = sum(abs(b - g) < abs(a - g) - 1e-9 for g, a, b in zip(gold, old, new, strict=True))
    assert (
        f"does better on {wins} examples"
        in visit("glue").set("Task", "stsb").view("Systems").view("Wins and losses").text
    )


def test_the_sample_for_group_gaps_reads_its_probabilities_in_their_order(visit):
    def rows(name):
        return map(json.loads, bundled("data", "glue", "mnli", name).read_bytes().splitlines())

    order = ["entailment", "neutral", "contradiction"]
    gold = [order.index(row["label"]) for row in rows("gold.jsonl")]
    text = visit("bias").task("gaps").text
    for system in ("t5-small", "flan-t5-base", "bart-large-mnli"):
        predicted = [np.argmax(row["probabilities"]) for row in rows(f"{system}.jsonl")]
        assert f"{100 * accuracy_score(gold, predicted):.2f}" in text
