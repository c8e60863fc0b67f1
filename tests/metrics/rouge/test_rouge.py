"""ROUGE equals rouge-score's on ASCII text."""

import math

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from nlpeval.metrics.common import ngrams
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import parse_spec

WORDS = ["the", "The", "dog", "dogs", "barked", "barks", "was", "it's", "a_b", "1.5", ".", "\n"]
SENTENCES = st.lists(st.sampled_from(WORDS), max_size=16).map(" ".join)
ASCII = SENTENCES | st.text(st.characters(codec="ascii"), max_size=30)
ROUGES = {
    "rouge1": "rouge1",
    "rouge2": "rouge2",
    "rouge1:order=3": "rouge3",
    "rougel": "rougeL",
    "rougelsum:split=newline": "rougeLsum",
}


def segments(texts):
    return st.lists(
        st.tuples(texts, st.lists(texts, min_size=1, max_size=3)), min_size=1, max_size=4
    )


def assert_rouge_equal(rows, stem, options=""):
    candidates, references = zip(*rows, strict=True)
    oracle = RougeScorer(list(ROUGES.values()), use_stemmer=stem)
    scores = [oracle.score_multi(gold, text) for text, gold in rows]
    for key, kind in ROUGES.items():
        [measure] = parse_spec(f"{key}:stem={stem}{options}").measure(
            Corpus([candidates], references)
        )
        precision, recall, f1 = 100 * np.array([score[kind] for score in scores]).T
        assert measure.each() == pytest.approx(f1)
        assert measure.value() == pytest.approx(f1.mean())
        means = {"precision": precision.mean(), "recall": recall.mean()}
        assert measure.display.details(measure.totals()) == pytest.approx(means)


@pytest.mark.parametrize("compile_from", [math.inf, 0], ids=["plain", "compiled"])
@settings(max_examples=80)
@given(rows=segments(SENTENCES) | segments(ASCII), stem=st.booleans())
@example(rows=[(" ".join(WORDS[:7] * 30), [" ".join(WORDS[8::-2] * 30)])], stem=False)
def test_rouge_on_ascii(rows, stem, compile_from, monkeypatch):
    monkeypatch.setattr(ngrams, "COMPILE_FROM", compile_from)
    assert_rouge_equal(rows, stem)


@pytest.mark.parametrize("seed", range(20))
def test_rouge_lsum_on_many_sentences(seed):
    """Most pairs of sentences are never tried, and a word's count runs out along the way."""
    random = np.random.default_rng(seed)

    def document():
        lengths = random.integers(0, 14, random.integers(5, 30))
        return "\n".join(" ".join(f"w{n % 60}" for n in random.zipf(1.4, size)) for size in lengths)

    assert_rouge_equal([(document(), [document()])], stem=False)


@given(segments(st.text("aéßİK我 \n\u0301", max_size=12) | st.text(max_size=12)), st.booleans())
def test_rouge_with_the_ascii_tokenizer_on_any_text(rows, stem):
    assert_rouge_equal(rows, stem, ":tokenize=ascii:nfc=false")
