"""A card's explanation arrives at the score that its task's scorer gave the row."""

from dataclasses import replace

import pytest

import nlpeval
from nlpeval.reporting.reading import first_cards
from nlpeval.tasks.arguments import sample_request
from nlpeval.tasks.registry import TASKS
from nlpeval.utils.cache import Cache
from tests.messages import mentions, numbers_in
from tests.metrics.test_explanations import assert_adds_up


def explained(result, row, metric=None):
    result = result.under(replace(result.view, metric=metric))
    [output] = (
        each for each in result.listing.outputs(row) if each.label == result.focus.system.name
    )
    return output.explain()


@pytest.mark.parametrize(
    ("name", "metrics"),
    [
        ("score", ["bleu", "chrf", "ter"]),
        ("squad", ["exact", "f1", "hasans_f1"]),
        ("rank", None),
        ("qna", ["rougel", "bleu1", "bleu4"]),
        ("keyphrases", ["f1@3", "precision@5", "recall@1"]),
        ("cola", ["mcc"]),
        ("mrpc", None),
        ("classify", None),
    ],
)
def test_every_row_of_a_sample_is_worked_out(name, metrics):
    task = TASKS[name]
    result = task.run(sample_request(task, task.samples[0]), Cache())
    for metric in metrics or result.evaluation.metrics:
        measure = result.focus.system.measures[metric]
        for row in measure.counted().nonzero()[0][::7].tolist():
            explanation = explained(result, row, metric)
            assert_adds_up(explanation, tolerance=1e-6)
            is_whole = "on all examples" in explanation.summary
            expected = measure.value() if is_whole else measure.each()[row]
            assert explanation.value == pytest.approx(expected)


def test_a_change_is_worked_out_beside_the_good_text_and_its_rewording():
    result = nlpeval.stress(["The sofa is here"], metrics=["bleu", "rouge1"])
    result = result.under(replace(result.view, metric="rouge1"))
    row = list(result.examples()["perturbation"]).index("negation")
    scores = {each.label: each.explain().value for each in result.listing.outputs(row)}
    assert scores == pytest.approx({"good": 100, "changed": 100 * 8 / 9, "reworded": 75})


def test_a_rated_row_is_worked_out_under_our_metrics_alone():
    rows = [
        {"system": "a", "segment": at, "reference": "a b c d", "candidate": text}
        | {"human": at, "comet": at / 10}
        for at, text in enumerate(["a x", "a b x y", "a b c d"])
    ]
    result = nlpeval.correlate(table=rows, metrics="ter")  # The column tracks the ratings too.
    result = result.under(replace(result.view, metric="comet"))
    assert result.listing.explained_metrics() == {"ter": "TER"}
    assert [each.explain().value for each in result.listing.outputs(1)] == [50]


def test_rows_of_ids_and_scores_show_both():
    name = "history/the_long_nineteenth_century/"
    result = nlpeval.compare({"old": [{"id": f"{name}{n}", "score": n + 2} for n in range(3)]})
    assert result.listing.cards([1])[0].title == f"{name}1"
    first, _ = first_cards(result.rows, result.view)
    assert first.lines[1].label == "old"
    assert float(first.lines[1].text.removeprefix("score ")) == 2


def test_a_segment_is_read_with_the_tokenizer_of_its_own_test_set():
    result = nlpeval.score(
        candidates=["a red kite flies over the hill", "我有一辆红色的车"] * 10,
        references=["a red kite flies over the sea", "我有一辆蓝色的车"] * 10,
        metadata=[{"pair": pair} for pair in ["en", "zh"] * 10],
        by="pair",
        metrics="ter",
    )
    assert mentions(explained(result, 1).summary, "TER", 12.5, 1, "substitution")


def test_a_label_says_what_mending_it_would_give():
    result = nlpeval.classify(gold=list("aabb"), predictions=list("abbb"))
    summary = explained(result, 1, "accuracy").summary
    assert mentions(summary, "“a”", "“b”")
    assert numbers_in(summary) == [75, 100]


def test_a_score_from_elsewhere_shows_its_part_in_the_whole():
    texts = ["a", "b", "c"]
    result = nlpeval.score(
        candidates=texts, references=texts, metrics="judge", scores={"judge": [2, 4, 9]}
    )
    # The row's score, then the mean with it and without it.
    assert numbers_in(explained(result, 2).summary) == [9, 5, 3]


def test_a_missing_answer_is_not_explained_as_abstaining():
    gold = [
        {"id": name, "question": "Who?", "context": "Nobody.", "answers": {"text": texts}}
        for name, texts in {"a": [], "b": ["Nobody"], "c": []}.items()
    ]
    result = nlpeval.squad(gold=gold, predictions={"a": "", "b": ""})
    assert [explained(result, row).value for row in (0, 2)] == [100, 0]
