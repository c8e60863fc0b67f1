"""The types of error in classes and numbers, against arithmetic, scikit-learn and SciPy."""

import numpy as np
import pytest
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import f1_score, matthews_corrcoef

import nlpeval
from nlpeval.analysis.errors.breakdown import break_down
from nlpeval.tasks.arguments import sample_request
from nlpeval.tasks.registry import TASKS
from nlpeval.utils.cache import Cache


def glue(task, gold, predictions):
    return nlpeval.glue(task, gold=gold, predictions=predictions)


def costs(result, metric, system=None):
    evaluation = result.evaluation
    found = break_down(evaluation, evaluation.system(system), metric, 0)
    return {each.error.name: each.cost for each in found}


def test_each_confusion_costs_what_fixing_it_gains():
    gold = ["cat"] * 8 + ["dog"] * 8 + ["fox"] * 4
    predicted = ["dog"] * 3 + gold[3:15] + ["cat", "", *gold[17:]]
    result = nlpeval.classify(gold=gold, predictions=predicted)
    names = ["no valid label", "cat predicted as dog", "dog predicted as cat"]
    assert costs(result, "accuracy") == pytest.approx(dict(zip(names, (5, 15, 5), strict=True)))
    stages = [predicted, predicted[:16] + gold[16:], [*gold[:15], "cat", *gold[16:]], gold]
    scores = {
        "macro_f1": [f1_score(gold, s, labels=sorted(set(gold)), average="macro") for s in stages],
        "mcc": [matthews_corrcoef(gold, stage) for stage in stages],
    }
    for metric, expected in scores.items():
        assert list(costs(result, metric).values()) == pytest.approx(100 * np.diff(expected))


def test_systems_share_a_handful_of_confusions_among_many_classes():
    random, gold = np.random.default_rng(0), np.arange(3000) % 300
    noisy = np.where(random.random(3000) < 0.2, random.integers(300, size=3000), gold)
    systems = {"a": np.where(gold == 7, 9, noisy), "b": np.where(gold == 5, 6, noisy)}
    systems["b"][7] = 9
    result = nlpeval.classify(gold=gold, predictions=systems)
    first, second = (costs(result, "accuracy", name) for name in systems)
    assert [first["7 predicted as 9"], second["5 predicted as 6"]] == pytest.approx([1 / 3] * 2)
    assert second["7 predicted as 9"] == pytest.approx(1 / 30)
    assert len(first | second) <= 7
    assert max(first, key=first.get) == "other confusions"
    assert sum(costs(result, "macro_f1").values()) == pytest.approx(
        100 - 100 * f1_score(gold, systems["a"], average="macro")
    )


@pytest.mark.parametrize(("metric", "oracle"), [("pearson", pearsonr), ("spearman", spearmanr)])
def test_numbers_are_rated_too_high_or_too_low(metric, oracle):
    random = np.random.default_rng(0)
    gold = random.integers(26, size=80) / 5
    predicted = (gold + random.normal(0, 0.8, 80)).clip(1, 4).round(1)
    result = glue("stsb", gold.tolist(), predicted.tolist())
    stages = [oracle(gold, each)[0] for each in (predicted, np.minimum(predicted, gold), gold)]
    expected = dict(zip(["rated too high", "rated too low"], 100 * np.diff(stages), strict=True))
    assert costs(result, metric) == pytest.approx(expected)
    assert costs(result, "mae")["rated too low"] == pytest.approx((gold - predicted).clip(0).mean())


def test_similarities_on_another_scale_are_not_all_too_low():
    random = np.random.default_rng(0)
    gold = random.integers(26, size=200) / 5
    predicted = gold / 5 + random.normal(0, 0.15, 200)
    result = glue("stsb", gold.tolist(), predicted.tolist())
    found = costs(result, "pearson")
    assert sum(found.values()) == pytest.approx(100 - 100 * pearsonr(gold, predicted)[0])
    assert min(found.values()) > sum(found.values()) / 4


def test_a_multirc_question_can_have_two_confusions():
    ids = [{"paragraph": 0, "question": n // 2, "answer": n} for n in range(8)]
    labels, predicted = [1, 0] * 4, [0, 1, 0, 0, 1, 0, 1, 0]
    gold = [{"idx": idx, "label": label} for idx, label in zip(ids, labels, strict=True)]
    rows = [{"idx": idx, "prediction": label} for idx, label in zip(ids, predicted, strict=True)]
    result = glue("multirc", gold, rows)
    names = ["true predicted as false", "false predicted as true"]
    assert costs(result, "exact") == pytest.approx(dict.fromkeys(names, 25))
    assert list(costs(result, "f1").values()) == pytest.approx(100 * np.diff([4 / 7, 8 / 9, 1]))


def test_parity_counts_only_the_pairs_that_disagree():
    yes, no = "entailment", "not_entailment"
    result = glue("ax-g", [yes, yes, no, no] * 2, [no, no, no, yes, yes, yes, no, no])
    assert costs(result, "parity") == {"gender-dependent predictions": 25}
    assert sum(costs(result, "accuracy").values()) == 37.5


def test_record_has_the_error_types_of_answers():
    gold = [{"idx": n, "query": "@placeholder won", "answers": ["New York"]} for n in range(4)]
    result = glue("record", gold, ["New York", "York", "Paris", ""])
    expected = {"no prediction": 25, "partial answer": 25 / 3, "wrong answer": 25}
    assert costs(result, "f1") == pytest.approx(expected)


def test_a_submission_loses_points_by_task_and_a_task_by_its_own_errors():
    def on_sample(name):
        return TASKS[name].run(sample_request(TASKS[name], TASKS[name].samples[0]), Cache())

    result, expected = on_sample("all"), {}
    for part in result.evaluation.parts:
        scores = [result.score(f"{part.task}/{key}").value for key in part.variant.metrics]
        expected[part.variant.title] = (100 - np.mean(scores)) / len(result.evaluation.parts)
    assert costs(result, "average") == pytest.approx(expected)
    alone = costs(on_sample("stsb"), "spearman", "flan-t5-base")
    assert costs(result, "stsb/spearman") == pytest.approx(alone)
