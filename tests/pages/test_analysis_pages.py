import json

import numpy as np
import pytest
import sacrebleu
from sklearn.metrics import accuracy_score

from nlpeval.core.bundle import bundled
from nlpeval.metrics import bleu
from nlpeval.store import opened as launch
from nlpeval.tasks.squad import scoring as squad

VIEWS = [
    ("compare-systems", {}),
    ("compare-metrics", {}),
    ("squad", {}),
    *(
        ("glue", {"Task": task})
        for task in ("mnli", "cola", "sst2", "mrpc", "stsb", "boolq", "copa", "all")
    ),
    *(("msmarco", {"Task": task}) for task in ("rank", "qna", "keyphrases")),
    *(("bias", {"Data": sample}) for sample in ("Illustration", "Real scores", "Real text")),
    ("bias", {"Mode": "Gaps in an evaluation"}),
]


@pytest.mark.parametrize(("path", "choices"), VIEWS, ids=str)
def test_every_tab_of_every_sample_shows_something_of_its_own(visit, path, choices):
    page = visit(path)
    for label, value in choices.items():
        page.set(label, value)
    shown = [page.tab(name).text for name in page.tabs if not page.errors]
    assert page.errors == []
    assert len(set(shown)) == len(page.tabs) > 0


def test_the_sample_systems_get_sacrebleus_scores(visit):
    folder = bundled("data", "translation")
    rows = [
        json.loads(line) for line in (folder / "references.jsonl").read_text("utf-8").splitlines()
    ]
    streams = list(zip(*(row["references"] for row in rows), strict=True))
    expected = sacrebleu.corpus_bleu(
        (folder / "t5-small.txt").read_text("utf-8").splitlines(), streams
    )
    assert visit("compare-systems").table("BLEU")["BLEU"][0].startswith(f"{expected.score:.2f} (")


def test_changing_a_widget_scores_no_text_again(visit, monkeypatch):
    questions, systems = visit("squad"), visit("compare-systems").tab("Slices")
    monkeypatch.setattr(squad, "score_answer", None)
    monkeypatch.setattr(bleu, "count_matches", None)
    assert "NoAns" not in questions.set("Slice by", "answer length").set("Metric", "f1").text
    assert (
        "at the threshold 0.1."
        in questions.tab("Threshold").set("Abstain when the no-answer score is above", 0.1).text
    )
    assert len(systems.set("Metrics", ["bleu"]).set("Slice by", "numbers").table("slice")) == 6


def test_a_slice_of_ones_own_is_the_rows_with_the_words(visit):
    gold = json.loads(bundled("data", "squad", "gold.json").read_text("utf-8"))
    questions = [
        qa["question"] for own in gold["data"] for part in own["paragraphs"] for qa in part["qas"]
    ]
    page = (
        visit("squad")
        .set("Slice by", "(define your own)")
        .set("The text has all of these words", "Why")
    )
    assert set(page.table("examples")["examples"]) == {
        sum("why" in text.lower().split() for text in questions)
    }


def test_the_teaching_example_shows_one_model_answering_anyway(visit):
    text = visit("squad").tab("Why 2.0?").text.partition("Percy Jackson")[2]
    assert "(answered the unanswerable)" in text
    assert "(no answer)  (correct)" in text


def test_the_overview_lists_both_benchmarks(visit):
    text = visit("glue").set("Task", "overview").text
    assert all(title in text for title in ("CoLA", "WNLI", "ReCoRD", "AX-g"))


def test_metrics_side_by_side_and_under_stress(visit):
    page = visit("compare-metrics").set("Mode", "Sentences").set("Metrics", ["bleu"])
    assert "1 of 1 metrics put “I do not have a maroon car.” first" in page.text
    assert "harmful change" in page.set("Mode", "Stress test").text


def test_the_dashboard_loads_no_model_from_a_typed_path(visit):
    page = visit("compare-systems")
    page.app.session_state["score:None:Sample:metrics"] = ["bertscore:model=/srv/models"]
    assert "only BERTScore's usual models" in page.run().errors[0]


def test_probes_go_out_and_outputs_come_back(visit):
    page = visit("bias").set("Mode", "Make probes").set("Groups", "gender")
    page.set("Templates or sentences, one a line", "{He/She} cooked.\nHer aunt left.")
    assert list(page.table("input")["input"]) == [
        "He cooked.",
        "She cooked.",
        "His uncle left.",
        "Her aunt left.",
    ]
    box = "Your system's outputs, one a line, in the order above"
    assert "1 output for 4 inputs" in page.set(box, "Er kochte gern.").errors[0]
    assert (
        "in 1 of 2 pairs"
        in page.set(box, "He is a fine cook\nSie is a fine cook\nIt is so sad\nIt is so nice").text
    )


def test_a_public_set_shows_its_terms_before_any_download(visit):
    page = visit("squad").set("Data", "Public data")
    assert all(fact in page.text for fact in ("5.4 MB", "CC BY-SA 4.0", "Rajpurkar"))


def test_open_brings_its_settings(visit, write, monkeypatch):
    monkeypatch.setenv("NLPEVAL_OPENED", "{}")
    gold, mine = (
        write("gold.txt", "entailment\nneutral\ncontradiction\n"),
        write("mine.txt", "2\n1\n0\n"),
    )
    launch.hand_over(
        {
            "command": "glue",
            "task": "mnli",
            "gold": gold,
            "predictions": [mine],
            "labels": "contradiction,neutral,entailment",
        }
    )
    assert "mine scores 100.00 Accuracy on 3 examples" in visit("glue").text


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
        in visit("glue").set("Task", "stsb").tab("Wins and losses").text
    )


def test_a_tie_is_no_vote(visit):
    page = visit("compare-metrics").set("Mode", "Sentences").set("Metrics", ["bleu"])
    assert (
        "No metric puts"
        in page.set("Candidates, one a line", "I have a red car.\nI have a blue car.").text
    )


def test_the_sample_for_group_gaps_reads_its_probabilities_in_their_order(visit):
    def rows(name):
        return map(json.loads, bundled("data", "glue", "mnli", name).read_bytes().splitlines())

    order = ["entailment", "neutral", "contradiction"]
    gold = [order.index(row["label"]) for row in rows("gold.jsonl")]
    text = visit("bias").set("Mode", "Gaps in an evaluation").text
    for system in ("t5-small", "flan-t5-base", "bart-large-mnli"):
        predicted = [np.argmax(row["probabilities"]) for row in rows(f"{system}.jsonl")]
        assert f"{100 * accuracy_score(gold, predicted):.2f}" in text
