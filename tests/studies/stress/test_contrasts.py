"""Verdicts on contrasts, and the figures of the failure cases."""

from dataclasses import replace

import numpy as np
import pytest

from nlpeval import InputError
from nlpeval.metrics.registry import LIGHT, parse_spec
from nlpeval.studies.stress.cases import gallery
from nlpeval.studies.stress.contrasts import Contrast, ContrastSet, verdict
from tests.messages import mentions, naming

CASES = {case.contrast.phenomenon: case for case in gallery().values()}


def judge(name, key, **changes):
    case = CASES[name]
    contrasts = ContrastSet([replace(case.contrast, **changes)], lang=case.lang)
    return contrasts.verdicts(parse_spec(key))[0]


@pytest.mark.parametrize(
    ("name", "key", "scores", "outcome"),
    [
        ("Word shuffling", "bleu", [57.89, 12.14], "passes"),
        ("Word shuffling", "bleu1", [81.87, 500 / 6], "fails"),
        ("Repeated words", "bleu", [100 * (1 / 3) ** 0.25, 8.12], "passes"),
        ("Meaning", "bleu1", [500 / 6] * 3, "ties"),
        ("Meaning", "bleu", [37.99, 37.99, 53.73], "fails"),
        ("Morphology", "bleu", [55.03, 55.03], "ties"),
        ("Morphology", "bleu-lemmas", [100, 55.03], "passes"),
        ("Negation", "bleu", [19.30, 54.11], "fails"),
        ("Negation", "ter", [40, 40], "ties"),
    ],
)
def test_figures_of_the_failure_cases(name, key, scores, outcome):
    judged = judge(name, key)
    assert (judged.scores, judged.outcome) == (pytest.approx(scores, abs=0.005), outcome)


def test_characters_tell_a_form_from_its_opposite():
    assert judge("Morphology", "chrf").scores == pytest.approx([97.6, 38.6], abs=0.05)


def test_swapped_halves_hardly_move_bleu():
    judged = judge("Swapped halves", "bleu")
    assert (judged.outcome, judged.scores[1] > 90) == ("fails", True)


def test_more_references_rescue_the_right_answers():
    case = CASES["Many right answers"]
    references = case.contrast.references + case.more_references
    assert judge("Many right answers", "bleu").outcome == "fails"
    assert judge("Many right answers", "bleu", references=references).outcome == "passes"


def test_only_the_brevity_penalty_stops_a_fragment():
    judged = judge("Too short", "bleu")  # Four tokens of twelve, and every n-gram matches.
    assert (judged.outcome, judged.scores[1]) == ("passes", pytest.approx(100 * np.exp(1 - 12 / 4)))


@pytest.mark.parametrize("key", [name for name in LIGHT if name != "cider"])
def test_cases_are_judged_alike_together_and_alone(key):
    contrasts = [case.contrast for case in CASES.values() if case.lang == "en"]
    together = ContrastSet(contrasts, lang="en").verdicts(parse_spec(key))
    assert together == [judge(contrast.phenomenon, key) for contrast in contrasts]


def test_an_undefined_verdict_has_a_reason():
    judged = judge("Negation", "cider")
    assert (judged.outcome, judged.scores) == ("undefined", (None, None))
    assert mentions(judged.reason, "CIDEr-D", "segments", "references")


@pytest.mark.parametrize(
    ("scores", "sign", "margin", "outcome"),
    [
        ([9, 5, 4, 1], 1, 1, "passes"),
        ([9, 3, 4, 1], 1, -1, "fails"),
        ([9, 0.1 + 0.2, 0.3, 0], 1, 0, "ties"),
        ([1, 4, 5, 9], -1, 1, "passes"),
    ],
)
def test_the_worst_acceptable_candidate_must_beat_the_best_wrong_one(scores, sign, margin, outcome):
    judged = verdict(Contrast("", ("r",), ("a", "b"), ("c", "d")), np.array(scores, float), sign)
    assert (judged.margin, judged.outcome) == (pytest.approx(margin), outcome)


def test_an_incomplete_case_is_refused():
    with pytest.raises(InputError, match=naming("reference", "acceptable", "wrong")):
        Contrast("", ("r",), ("a",), ())
