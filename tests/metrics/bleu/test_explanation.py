"""The lab's evidence, on sentences that can be counted on paper."""

import math

import pytest

from nlpeval import InputError, explain_bleu
from nlpeval.metrics.bleu_variants import variants
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.explaining import explain_bleu_candidates, sentence_bleu
from nlpeval.metrics.registry import parse_spec
from tests.messages import mentions, naming, numbers_in

ROAD = "A gray car on the road"
FERRY = "the ferry leaves the harbour at noon"


@pytest.mark.parametrize(
    ("candidate", "naive", "matches", "recalled", "penalty", "score", "unsmoothed"),
    [
        ("A car on the road", 5, [5, 3, 2, 1], 5, 0.8187, 57.89, 57.89),
        ("A gray car in front of a house on the road", 6, [6, 4, 2, 0], 6, 1, 23.46, 0),
        ("on car gray the car road", 6, [5, 0, 0, 0], 5, 1, 12.14, 0),
        ("car car car car car car", 6, [1, 0, 0, 0], 1, 1, 8.12, 0),
    ],
)
def test_the_opening_example(candidate, naive, matches, recalled, penalty, score, unsmoothed):
    explained, length = explain_bleu(candidate=candidate, references=ROAD), len(candidate.split())
    assert (explained.unclipped_matches, explained.recall) == (naive, (recalled, 6))
    assert [order.matches for order in explained.orders] == matches
    assert [order.total for order in explained.orders] == [length - n for n in range(4)]
    assert (round(explained.brevity_penalty, 4), round(explained.score, 2)) == (penalty, score)
    bare = explain_bleu(candidate=candidate, references=ROAD, smooth="none")
    assert round(bare.score, 2) == unsmoothed


def test_steps_and_cumulative_scores():
    [explained], penalty = sentence_bleu(["A car on the road"], [ROAD]), math.exp(1 - 6 / 5)
    steps = [100, 100, 25, 25 * penalty, 100 * penalty * 0.25**0.25]
    assert list(explained.steps.values()) == pytest.approx(steps)
    means = [1, (3 / 4) ** (1 / 2), (1 / 2) ** (1 / 3), (1 / 4) ** (1 / 4)]
    assert [o.cumulative for o in explained.orders] == pytest.approx(
        [100 * penalty * m for m in means]
    )


def test_marks_name_the_reference_and_the_cap():
    explained = explain_bleu(candidate="a a a b", references=["a c c c c", "a a d"])
    assert [(gram.status, gram.references, gram.cap) for gram in explained.ngrams(1)] == [
        ("matched", (0, 1), 2),
        ("matched", (1,), 2),
        ("clipped", (), 2),
        ("unmatched", (), 0),
    ]
    assert [token.note for token in explained.marking(1, [1, 3]).texts[0].tokens] == [
        "ref 1, 3",
        "ref 3",
        "max 2",
        "",
    ]
    assert [token.mark for token in explained.marking(2).texts[2].tokens] == ["matched", "missed"]
    assert explained.closest_reference == 1  # Both are one word away, so the shorter one.


def test_marks_on_lemmas_agree_with_the_counts():
    corpus = Corpus([["Je suis grande"]], [["Je suis grand"]], lang="fr")
    [explained] = explain_bleu_candidates(corpus, parse_spec("bleu-lemmas"))
    assert [gram.status for gram in explained.ngrams(1)] == ["matched"] * 3


@pytest.mark.parametrize(
    ("candidate", "settings", "facts"),
    [
        (FERRY, {}, [100]),
        ("", {}, [0, "empty"]),
        ("snow fell", {}, [0, "word"]),
        ("the ferry leaves", {"effective": False}, [0, "4-grams"]),
        ("the ferry departs the harbour by noon", {"smooth": "none"}, [0, "3-gram"]),
        ("the ferry departs the harbour by noon", {}, ["smoothing", "3-gram", "4-gram"]),
        ("the ferry leaves", {}, ["brevity", 3, 7]),
        ("the ferry leaves the harbor at night", {}, ["4-grams", 1, 4]),
    ],
)
def test_the_summary_names_the_cause(candidate, settings, facts):
    assert mentions(explain_bleu(candidate=candidate, references=FERRY, **settings).summary, *facts)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ({"candidate": ["a", "car"], "references": ROAD}, ["string", "tokens"]),
        ({"candidate": "a car", "references": [["a", "car"]]}, ["string", "tokens"]),
        ({"candidate": "a car", "references": [" "]}, ["reference", "blank"]),
        ({"candidate": "a car" * 30_000, "references": ROAD}, ["100,000"]),
        ({"candidate": "a car", "references": ROAD, "smooth": "plus"}, ["plus", "floor", "add-k"]),
    ],
)
def test_bad_input_is_refused(arguments, named):
    with pytest.raises(InputError, match=naming(*named)):
        explain_bleu(**arguments)


def variants_of(candidates, references):
    listed = variants(Corpus([candidates], references), parse_spec("bleu:effective=true"), 0)
    return {variant.change: variant for variant in listed}


def test_the_slips_in_tutorials():
    by_change = variants_of(["A car on the road"], [[ROAD]])
    misprint = by_change["Penalty exp(c/r − 1)"]
    assert numbers_in(misprint.note) == [0.846, 0.819]
    assert misprint.score == pytest.approx(100 * math.exp(5 / 6 - 1) * 0.25**0.25)
    assert by_change["Product of precisions"].score == pytest.approx(25 * math.exp(1 - 6 / 5))
    assert "Mean of sentence scores" not in by_change


@pytest.mark.parametrize(
    ("candidates", "references", "change", "score"),
    [
        ([FERRY[:-5]], [[FERRY, "ferry leaves"]], "Shortest reference, not closest", 100),
        ([FERRY, "no"], [[FERRY], ["yes"]], "Mean of sentence scores", 50),
        ([FERRY.title()], [[FERRY]], "Lower-cased", 100),
        ([f"{FERRY} ."], [[f"{FERRY}."]], "Tokenizer none", 100 * (360 / 1680) ** 0.25),
        (["the ferry departs the harbour by noon"], [[FERRY]], "Smoothing: none", 0),
        (["good morning everyone"], [["good morning everyone"]], "Effective order off", 0),
    ],
)
def test_other_ways_to_compute_it(candidates, references, change, score):
    assert variants_of(candidates, references)[change].score == pytest.approx(score)
