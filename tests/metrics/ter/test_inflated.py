"""Where sacrebleu's search makes TER too high, the score is kept and a warning says why."""

import pytest
import sacrebleu

import nlpeval
from nlpeval.metrics.ter import score as ter
from tests.messages import mentions


def text_of(numbers):
    return " ".join(f"w{number}" for number in numbers)


def drifted(length, by):
    """A candidate that lacks the reference's start and runs past its end: 2 × `by` plain edits."""
    return text_of(range(by, length + by)), text_of(range(length))


def ter_of(candidates, references):
    return nlpeval.score(candidates=candidates, references=references, metrics="ter")


@pytest.mark.parametrize("compile_from", [0, 10**9])
def test_ter_stays_sacrebleus_where_its_beam_loses_the_alignment(compile_from, monkeypatch):
    monkeypatch.setattr(ter, "COMPILE_FROM", compile_from)
    candidates, references = zip(drifted(100, 0), drifted(400, 60), strict=True)
    result = ter_of(list(candidates), list(references))
    assert result.score().value == sacrebleu.corpus_ter(candidates, [references]).score == 80
    [warning] = result.notices
    assert (warning.code, warning.severity) == ("ter-inflated", "warning")
    # The TER and its excess; the worst segment's TER, its number and its plain edit rate.
    assert mentions(warning.message, 80, 56, 100, 2, 30)


def test_ter_on_ten_thousand_words():
    candidate, reference = drifted(10_000, 500)
    [warning] = ter_of([candidate], [reference]).notices
    assert mentions(warning.message, 100, 1, 10)  # TER, the segment and the plain edit rate.


def test_ter_is_held_against_the_nearest_reference():
    candidate, reference = drifted(400, 60)
    [warning] = ter_of([candidate], [[text_of(range(1000, 1400)), reference]]).notices
    assert mentions(warning.message, 30)


def test_several_systems_get_one_warning_about_ter():
    (far, reference), (farther, _) = drifted(400, 60), drifted(400, 100)
    systems = {"same": [reference], "farther": [farther], "far": [far]}
    [warning] = ter_of(systems, [reference]).notices
    assert mentions(warning.message, 70, "1 other")


@pytest.mark.parametrize("by", [10, 400])
def test_a_long_segment_with_a_sound_ter_gets_no_warning(by):
    candidate, reference = drifted(400, by)
    result = ter_of([candidate], [reference])
    assert (result.score().value, result.notices) == (min(2 * by, 400) / 4, [])
