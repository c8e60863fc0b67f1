from math import exp

import pytest
import sacrebleu

import nlpeval
from nlpeval.analysis.estimates import Method
from nlpeval.tasks.generation.bleu_gap import matched_ngrams, split_bleu_gap
from nlpeval.tasks.generation.word_kinds import FREQUENCY, PART_OF_SPEECH, word_accuracy
from nlpeval.text.pipeline import installed_pipeline

REFERENCE = "the ferry leaves the harbour at noon"


def split(*candidates):
    return split_bleu_gap(
        *(nlpeval.explain_bleu(candidate=text, references=REFERENCE) for text in candidates)
    )


@pytest.mark.parametrize(
    "other", [REFERENCE, "the ferry leaves the harbor at night", "the ferry departs at noon"]
)
def test_the_parts_of_a_bleu_gap_add_up(other):
    base = "the ferry leaves the harbour soon"
    before, after = (sacrebleu.sentence_bleu(text, [REFERENCE]).score for text in (base, other))
    assert sum(split(base, other).values()) == pytest.approx(after - before, abs=1e-9)


def test_a_cut_is_charged_to_the_brevity_penalty_alone():
    parts = split(REFERENCE, "the ferry leaves the harbour")
    assert list(parts.values()) == pytest.approx([0, 0, 0, 0, 100 * exp(1 - 7 / 5) - 100])


def test_gaps_of_nothing_and_from_nothing():
    assert set(split(REFERENCE, REFERENCE).values()) == {0}
    assert split(REFERENCE, "snow fell on quiet roofs") is None


def test_matched_ngrams_are_clipped():
    systems = {"a": ["the the the ferry", "at noon"], "b": ["ferry leaves", "snow"]}
    evaluation = nlpeval.score(candidates=systems, references=[REFERENCE] * 2).evaluation
    assert matched_ngrams(evaluation, 0, 1) == {"the": 2, "ferry": 1, "at": 1, "noon": 1}
    assert matched_ngrams(evaluation, 1, 2) == {"ferry leaves": 1}


def accuracies(by):
    evaluation = nlpeval.score(
        candidates=["The dog sleeps.", "A cat ate fish."],
        references=["The dog barked.", "The cat ate bread."],
    ).evaluation
    kinds = word_accuracy(evaluation, evaluation.corpus, by, Method())
    return {kind.condition.value: kind.score.value for kind in kinds}


def test_word_accuracy_by_frequency():
    assert accuracies(FREQUENCY) == {"1": 60, "2": 50}


def test_word_accuracy_by_part_of_speech(monkeypatch):
    monkeypatch.delenv("NLPEVAL_NO_PIPELINE")
    if not installed_pipeline("en"):
        pytest.skip("needs a trained spaCy pipeline for English")
    assert accuracies(PART_OF_SPEECH) == pytest.approx({"DET": 50, "NOUN": 200 / 3, "VERB": 50})
