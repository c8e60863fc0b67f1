import random
from math import exp, nan

import numpy as np
import pandas as pd
import pytest
import sacrebleu

import nlpeval
from nlpeval.analysis.uncertainty.differences import Method
from nlpeval.tasks.generation.differences.bleu_gap import split_bleu_gap
from nlpeval.tasks.generation.differences.ngrams import matched_ngrams
from nlpeval.tasks.generation.differences.words import word_accuracy
from nlpeval.tasks.generation.filters import FREQUENCY, PART_OF_SPEECH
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


@pytest.mark.parametrize("order", [2, 4])
def test_a_part_of_the_gap_links_to_the_segments_where_it_moved_the_same_way(order):
    chance, words = random.Random(0), REFERENCE.split()

    def garbled(shortest):
        kept = words[: chance.randint(shortest, len(words))]
        return " ".join(word if chance.random() < 0.8 else "snow" for word in kept)

    def parts(text):
        found = sacrebleu.BLEU(max_ngram_order=order).corpus_score([text], [[REFERENCE]])
        pairs = zip(found.counts, found.totals, strict=True)
        return [*(right / total if total else nan for right, total in pairs), found.bp]

    systems = {name: [garbled(least) for _ in range(40)] for name, least in (("a", 4), ("b", 1))}
    metric = f"bleu:order={order}"
    result = nlpeval.score(candidates=systems, references=[REFERENCE] * 40, metrics=metric)
    [gap] = result.sections("bleu-gap")
    before, after = (np.array(list(map(parts, texts))) for texts in systems.values())
    for link, points, change in zip(
        gap.links[1:-1], gap.table["points"], (after - before).T, strict=True
    ):
        expected = np.flatnonzero(change * points > 0).tolist()
        assert result.where(str(*link.selection)).listing.selected().tolist() == expected != []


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
    kinds = word_accuracy(evaluation, by, Method())
    return {kind.condition.value: kind.score.value for kind in kinds}


def test_word_accuracy_by_frequency():
    assert accuracies(FREQUENCY) == {"1": 60, "2": 50}


def test_words_and_ngrams_of_a_test_set_are_counted_as_if_it_stood_alone():
    table = pd.DataFrame(
        {
            "part": ["x", "y", "x", "y"],
            "reference": ["the dog ran", "the cat sat", "a dog slept", "the cat ran off"],
            "pred_a": ["the dog sat", "the cat sat", "a dog", "a cat ran"],
            "pred_b": ["a cat ran", "one cat", "the dog slept", "the dog ran off"],
        }
    )
    inside = nlpeval.score(candidates=table, by="part").where("part = y")
    alone = nlpeval.score(candidates=table[1::2].reset_index(drop=True))
    for tab in ("words", "ngrams"):
        [ours], [expected] = inside.sections(tab), alone.sections(tab)
        assert len(ours.table) > 1
        pd.testing.assert_frame_equal(ours.table, expected.table)


def test_word_accuracy_by_part_of_speech(monkeypatch):
    monkeypatch.delenv("NLPEVAL_NO_PIPELINE")
    if not installed_pipeline("en"):
        pytest.skip("needs a trained spaCy pipeline for English")
    assert accuracies(PART_OF_SPEECH) == pytest.approx({"DET": 50, "NOUN": 200 / 3, "VERB": 50})
