import math
from dataclasses import replace

import numpy as np
import pytest

import nlpeval
from nlpeval.analysis.errors.label_errors import can_doubt, doubts
from nlpeval.analysis.focus import Focus
from nlpeval.core.evaluation import Evaluation, System
from nlpeval.core.measure import mean_of, mean_of_runs
from nlpeval.core.view import Condition, View
from nlpeval.reporting.tabs.label_errors import DOUBTFUL_LABELS
from tests.made_up import H, R

SIZE, FLIPPED = 2000, 40
NAMES = np.array(["negative", "not negative", "mixed"])
TRUTH = np.arange(SIZE) % 3
GOLD = np.where(np.arange(SIZE) < FLIPPED, (TRUTH + 1) % 3, TRUTH)  # The first are wrong.


def guesses(accuracy, seed):
    random = np.random.default_rng(seed)
    return np.where(
        random.random(SIZE) < accuracy, TRUTH, (TRUTH + random.integers(1, 3, SIZE)) % 3
    )


def system(name, classes, gold=GOLD, **fields):
    measures = {"accuracy": mean_of("Accuracy", classes == gold)}
    outputs = {"prediction": NAMES[classes].tolist()}
    return System(name=str(name), measures=measures, outputs=outputs, **fields)


def evaluation_of(systems, gold=GOLD):
    ids = list(map(str, range(len(gold))))
    texts = {"text": [f"text {name}" for name in ids], "label": NAMES[gold].tolist()}
    return Evaluation(
        task="made-up", unit="example", ids=ids, inputs=texts["text"], texts=texts, systems=systems
    )


def doubted(systems):
    return [doubt.row for doubt in doubts(evaluation_of(systems)).rows]


def good_systems():
    return [system(seed, guesses(0.95, seed)) for seed in range(3)]


def test_wrong_labels_come_first_with_the_true_one_suggested():
    # All three are right on 0.95³ = 86% of the 40, and agree on an error in 0.06 of other rows.
    first = doubts(evaluation_of(good_systems())).rows[:28]
    assert all(doubt.row < FLIPPED for doubt in first)
    assert [doubt.suggested for doubt in first] == [NAMES[TRUTH[doubt.row]] for doubt in first]


def test_the_weight_is_the_log_likelihood_ratio_of_one_vote_for_copies():
    gold = np.repeat([0, 1], 99)
    classes = np.r_[1, gold[1:]]
    found = doubts(evaluation_of([system(name, classes, gold) for name in "abc"], gold))
    assert found.votes == pytest.approx(1)
    assert [(doubt.row, doubt.weight) for doubt in found.rows] == [
        (0, pytest.approx(math.log((99 / 100) / (2 / 100))))
    ]


@pytest.mark.parametrize("seed", range(5))
def test_systems_that_guess_or_give_one_answer_cast_no_doubt(seed):
    guessing = [system(n, guesses(1 / 3, 10 * seed + n)) for n in range(8)]
    constant = [system(name, np.zeros(SIZE, int)) for name in "ab"]
    assert doubted(guessing + constant) == []


def test_many_copies_of_a_poor_system_do_not_outvote_good_ones():
    copies = [system(f"copy {n}", guesses(0.6, 9)) for n in range(10)]
    assert np.mean(np.array(doubted(good_systems() + copies)[:25]) < FLIPPED) > 0.9


def test_confidence_counts_on_any_scale_but_only_if_it_goes_with_being_right():
    classes, random = guesses(0.85, 0), np.random.default_rng(1)
    noise = random.normal(size=SIZE)
    telling = noise + 3 * (classes == TRUTH)
    rows = doubted([system("a", classes, confidence=telling)])
    assert len(rows) > 10
    assert np.mean(np.array(rows) < FLIPPED) > 0.8
    assert doubted([system("a", classes, confidence=np.exp(telling))]) == rows
    assert doubted([system("a", classes, confidence=noise)]) == []


def test_runs_that_all_miss_a_label_cast_doubt():
    runs = [system(seed, guesses(0.98, seed)) for seed in range(5)]
    mean = mean_of_runs([run.measures["accuracy"] for run in runs])
    evaluation = evaluation_of([replace(runs[0], measures={"accuracy": mean})])
    assert can_doubt(evaluation)
    found = doubts(evaluation).rows
    assert len(found) > FLIPPED / 2
    assert all(doubt.row < FLIPPED and doubt.runs[0] >= 4 for doubt in found)


def test_a_flagged_output_suggests_nothing():
    flags = {"blank": np.arange(SIZE) < FLIPPED}
    systems = [replace(each, check=lambda: flags) for each in good_systems()]
    assert all(row >= FLIPPED for row in doubted(systems))


def test_spans_agree_as_normalised_and_a_near_miss_is_no_doubt():
    gold = [[f"place{n}"] if n % 2 else [] for n in range(400)]
    gold[:4] = [["old harbour"], ["old harbour"], [], ["old harbour"]]
    rows = [
        {"id": f"q{n}", "question": "Where?", "context": "Here.", "answers": answers}
        for n, answers in enumerate(gold)
    ]
    right = {row["id"]: "".join(row["answers"]) for row in rows}
    predictions = {
        "a": right | {"q0": "The Mill", "q1": "harbour", "q2": "mill", "q3": "mill"},
        "b": right | {"q0": "mill.", "q1": "harbour", "q2": "mill", "q3": "barn"},
    }
    evaluation = nlpeval.squad(gold=rows, predictions=predictions).evaluation
    assert can_doubt(evaluation)
    assert {doubt.row for doubt in doubts(evaluation).rows} == {0, 2}


def test_it_needs_answers_that_can_agree_and_more_than_one_opinion():
    assert can_doubt(evaluation_of(good_systems()))
    assert not can_doubt(evaluation_of(good_systems()[:1]))
    assert not can_doubt(nlpeval.score(candidates={"a": H, "b": H}, references=R).evaluation)


def section_of(systems, *selection):
    focus = Focus(evaluation_of(systems), View(selection=selection)).narrowed()
    [section] = DOUBTFUL_LABELS.sections(focus)
    return focus, section


def test_the_table_the_links_and_the_order_agree():
    focus, section = section_of(good_systems())
    rows = [int(name) for name in section.table["id"]]
    assert np.argsort(section.order.keys)[: len(rows)].tolist() == rows
    assert [focus.meeting(link.selection).tolist() for link in section.links] == [
        [row] for row in rows[:10]
    ]
    row = rows[0]
    expected = [f"text {row}", NAMES[GOLD[row]], NAMES[TRUTH[row]], "3 of 3 systems agree"]
    assert section.table.iloc[0].tolist()[1:] == expected


def test_the_section_obeys_the_selection_and_says_when_systems_are_alike():
    _, section = section_of(good_systems(), Condition.mentions("text 199"))
    assert section.table is None
    _, section = section_of([system(name, guesses(0.99, 0)) for name in "ab"])
    assert "similar errors" in section.answer
