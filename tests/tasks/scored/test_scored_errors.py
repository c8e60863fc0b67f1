"""The types of error in rows that were already scored."""

import json

import pytest

import nlpeval
from nlpeval.analysis.errors.breakdown import break_down


def errors(data, metric=None, **options):
    """Return each type's rows and cost."""
    evaluation = nlpeval.compare(data, **options).evaluation
    found = break_down(evaluation, evaluation.system(), evaluation.metric(metric), 0)
    return {each.error.name: (each.rows.tolist(), round(each.cost, 9)) for each in found}


def table(outputs, scores, **columns):
    cells = {"id": range(len(outputs)), "output": outputs, "score": scores, **columns}
    return {
        "model": [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    }


def harness_log(write, metric, values, answer="4"):
    sample = {"doc": {}, "target": "4", "arguments": [["2 + 2?", {}]], "resps": [["Four."]]}
    sample |= {"filtered_resps": [answer], "filter": "strict", "metrics": [metric]}
    lines = (json.dumps({"doc_id": n, **sample, metric: value}) for n, value in enumerate(values))
    return write("samples_sums_2025-01-01T00-00-00.000000.jsonl", "\n".join(lines))


def test_blank_and_cut_off_outputs_are_told_from_the_rest():
    outputs = ["It must be four.", " ", "We first add the", "It must be five.", "no idea"]
    assert errors(table(outputs, [1, 0, 0, 0.5, 0])) == {
        "no prediction": ([1], 20),
        "cut off": ([2], 20),
        "other errors": ([3, 4], 30),
    }


@pytest.mark.parametrize("right", ["it must be four", "Paris"])
def test_a_missing_full_stop_means_nothing_if_right_outputs_lack_it_too(right):
    assert errors(table([right, "it must be five"], [1, 0])) == {"other errors": ([1], 50)}


def test_outputs_are_not_cut_off_if_right_ones_end_that_way_as_often():
    outputs = (["It must be four."] * 29 + ["and then add some salt"]) * 2
    assert list(errors(table(outputs, [1] * 30 + [0] * 30))) == ["other errors"]


def test_the_logged_reason_for_stopping_decides():
    outputs, reasons = ["It is four.", "We add.", "It may be five"], ["stop", "length", "stop"]
    found = errors(table(outputs, [1, 0, 0], finish_reason=reasons))
    assert (found["cut off"][0], found["other errors"][0]) == ([1], [2])


def test_a_score_without_a_known_best_has_no_breakdown():
    assert errors(table(["a", "b", "c"], [3, 7, 9])) == {}


def test_zero_is_perfect_if_lower_is_better():
    found = errors(table(["a", "b"], [0, 0.5]), metrics="score:lower=true")
    assert found == {"other errors": ([1], 25)}


def test_a_right_answer_that_the_harness_did_not_find_is_named(write):
    log = harness_log(write, "exact_match", [0.0, 0.0], answer="[invalid]")
    assert errors(log) == {"right answer missed": ([0, 1], 100)}


def test_outputs_are_compared_with_the_targets_of_their_own_subtask():
    rows = [
        ("facts", "It is Paris.", "['Lutetia', 'Paris']", "right answer missed"),
        ("facts", "I do not know.", "Rome", "no answer given"),
        ("facts", "Ada", "Ada Lovelace; Countess Lovelace", "partial answer"),
        ("options", "I would choose the second.", "B", "no answer given"),
        ("options", "B is wrong. The answer is (C).", "B", "wrong answer"),
        ("sums", "So she has $1,200.", "2 * 600\n#### 1200", "right answer missed"),
        ("sums", "From 12, we get 13.", "12", "wrong answer"),
    ]
    subtasks, outputs, targets, expected = zip(*rows, strict=True)
    found = errors(table(outputs, [0] * len(rows), subtask=subtasks, target=targets))
    assert {row: name for name, (own, _) in found.items() for row in own} == dict(
        enumerate(expected)
    )


def test_a_wrong_choice_is_named_if_many_examples_offer_it(write):
    def line(number, options, gold, chosen):
        sample = {"doc_id": number, "doc": {}, "target": gold, "metrics": ["acc", "acc_norm"]}
        sample["arguments"] = [["Which?", option] for option in options]
        sample["filtered_resps"] = [[-1 if at == chosen else -2, False] for at in (0, 1)]
        return json.dumps(sample | {"acc": float(gold == chosen), "acc_norm": float(number > 0)})

    rows = [("yn", 0, 0), ("yn", 0, 1), ("yn", 0, 1), ("yn", 1, 0), ("ab", 0, 1)]
    lines = (line(number, *row) for number, row in enumerate(rows))
    log = write("samples_quiz_2025-01-01T00-00-00.000000.jsonl", "\n".join(lines))
    assert errors(log) == {
        "wrongly chose n": ([1, 2], 40),
        "wrongly chose y": ([3], 20),
        "wrong option": ([4], 20),
    }
    assert errors(log, "acc_norm") == {"wrong option": ([0], 20)}


def test_partial_credit_is_not_called_a_wrong_answer():
    found = errors(table(["A cat sat.", "No."], [0.5, 0], target=["The dog sat.", "Rome"]))
    assert found == {"other errors": ([0], 25), "wrong answer": ([1], 50)}


@pytest.mark.parametrize(
    ("metric", "right", "wrong", "perfect"),
    [
        ("f1", [1, 1], [0, 1], 100),
        ("mcc", [1, 1], [0, 1], 100),
        ("bleu", ["a b c d e", "a b c d e"], ["a b c d e", "a b c d x"], 100),
        ("ter", ["a b c d e", "a b c d e"], ["a b c d e", "a b c d x"], 0),
        ("brier_score", [0, [1.0, 0.0]], [0, [0.5, 0.5]], 0),
    ],
)
def test_aggregated_metrics_lead_to_their_perfect_score(write, metric, right, wrong, perfect):
    log = harness_log(write, metric, [right, wrong, right])
    distance = abs(perfect - nlpeval.compare(log).score().value)
    assert errors(log) == {"other errors": ([1], pytest.approx(distance))}
