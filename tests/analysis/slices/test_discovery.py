import pytest

import nlpeval
from nlpeval.analysis.slices.discovery import discover
from nlpeval.analysis.uncertainty.differences import Method
from tests.messages import mentions, numbers_in

GENRES = ("news", "web", "law", "chat")


def classified(*wrong, **columns):
    """Score 400 examples. Each of `wrong` says which rows a system fails."""
    table = [
        {"text": "but why" if row % 5 == 0 else "so", "genre": GENRES[row % 4], "label": row % 3}
        | {f"pred_{n}": (row + fails(row)) % 3 for n, fails in enumerate(wrong)}
        | {name: value(row) for name, value in columns.items()}
        for row in range(400)
    ]
    return nlpeval.classify(gold=table, accept=["label-order"])


def searched(*wrong, metric=None, **columns):
    evaluation = classified(*wrong, **columns).evaluation
    return discover(evaluation, evaluation.systems[-1], metric, Method())


def half_of_law(row):
    return row % 8 == 2


def test_a_finding_in_a_sentence():
    [finding] = classified(half_of_law).show("weak-slices").to_dict()["systems"][0]["findings"]
    assert mentions(finding["sentence"], "genre", "law", "accuracy")
    assert sorted(numbers_in(finding["sentence"])) == [50, 100, 100]  # Score, size and the rest.


@pytest.mark.parametrize("metric", ["mcc", "macro_f1"])
def test_scores_that_are_no_means(metric):
    assert searched(half_of_law, metric=metric).findings[0].slice == "genre = law"


def test_a_pair_is_found_when_both_conditions_matter():
    [pair] = [
        each for each in searched(lambda row: row % 20 == 10).findings if len(each.conditions) == 2
    ]
    assert pair.rows.tolist() == list(range(10, 400, 20))
    assert {condition.feature for condition in pair.conditions} == {"genre", "length"}


def test_a_column_that_repeats_another_adds_no_finding():
    assert len(searched(half_of_law, court=lambda row: f"court {row % 4}").findings) == 1


def test_the_outcome_is_never_a_condition():
    [finding] = searched(half_of_law, is_correct=lambda row: int(not half_of_law(row))).findings
    assert finding.slice == "genre = law"


def test_only_a_new_weakness_counts_against_the_baseline():
    findings = searched(half_of_law, lambda row: half_of_law(row) or row % 8 == 1).findings
    against_baseline = [(finding.slice, finding.other) for finding in findings if finding.against]
    assert against_baseline == [("genre = web", 100)]


def test_a_slice_is_no_finding_for_being_level_with_a_baseline_that_is_worse_elsewhere():
    def baseline(row):
        return row % 4 != 2 or row % 20 == 2

    discovery = searched(baseline, lambda row: row % 20 == 6 or row == 10)
    assert [finding.slice for finding in discovery.findings if finding.against] == []


def test_a_word_can_be_half_of_a_finding():
    def text(row):
        return "but why" if row % 5 == 0 else "and how"

    [pair] = [
        each
        for each in searched(lambda row: row % 20 == 10, text=text).findings
        if len(each.conditions) == 2
    ]
    assert pair.rows.tolist() == list(range(10, 400, 20))
    assert {condition.feature for condition in pair.conditions} == {"genre", "word"}


def test_with_no_finding_the_weakest_slices_are_listed():
    discovery = searched(lambda row: row in (2, 6, 10, 11))
    assert not discovery.findings
    assert 0 < len(discovery.weakest) <= 5
    assert min(finding.p for finding in discovery.weakest) >= 0.05


@pytest.mark.parametrize("fails", [lambda _: False, lambda _: True])
def test_a_constant_outcome_has_no_weak_slice(fails):
    discovery = searched(fails)
    assert discovery.findings == discovery.weakest == []


def test_lower_is_better_for_ter():
    table = [
        {"reference": "a b c d", "candidate": "a b x y" if row % 4 else "a b c d", "kind": kind}
        for row, kind in enumerate(["easy", "hard", "hard", "hard"] * 30)
    ]
    [finding] = nlpeval.score(candidates=table, metrics="ter").discover().itertuples()
    assert (finding.slice, finding.value, finding.other) == ("kind = hard", 50, 0)
