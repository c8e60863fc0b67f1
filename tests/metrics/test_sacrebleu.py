"""BLEU, chrF and TER equal sacrebleu's, statistic for statistic, in plain and compiled code."""

import math
import random
import unicodedata
from itertools import zip_longest
from typing import get_args

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF, TER

from nlpeval import explain_bleu
from nlpeval.metrics.bleu.score import Smoothing
from nlpeval.metrics.bleu_variants import sacrebleu_call
from nlpeval.metrics.common import ngrams
from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.registry import parse_spec, spell
from nlpeval.metrics.ter import score as ter
from nlpeval.text.tokens import TOKENIZERS
from tests.messages import numbers_in

# Few pieces, so that long n-grams match, and each a special case of some tokenizer.
PIECES = [*"abAéİ12.,-'(!我看 \n\t\xa0\u2028\x1c", "e\u0301", "&amp;", "<skipped>"]
WORDS = st.lists(st.sampled_from(["a", "b", "c", "B", "a."]), max_size=14).map(" ".join)
TEXTS = WORDS | st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text(max_size=20)
BLEU_SETTINGS = st.fixed_dictionaries(
    {
        "order": st.integers(1, 9),
        "smooth": st.sampled_from(get_args(Smoothing)),
        "effective": st.booleans(),
        "tokenize": st.sampled_from(TOKENIZERS),
        "lowercase": st.booleans(),
    }
)
CHRF_SETTINGS = st.fixed_dictionaries(
    {
        "char_order": st.integers(1, 9),
        "word_order": st.integers(0, 4),
        "beta": st.integers(1, 3),
        "lowercase": st.booleans(),
    }
)


@st.composite
def corpora(draw):
    texts = draw(st.sampled_from([WORDS, TEXTS]))
    references = draw(st.lists(st.lists(texts, min_size=1, max_size=3), min_size=1, max_size=4))
    system = st.tuples(*(texts | st.sampled_from(of_segment) for of_segment in references))
    return Corpus(draw(st.lists(system, min_size=1, max_size=2)), references)


def long_corpus():
    words = random.Random(0).choices(["a", "b,", "c", "D"], k=9000)
    first, second, third = (" ".join(words[i : i + 3000]) for i in (0, 3000, 6000))
    return Corpus([[first, ""]], [[second, third], [first]])


@pytest.fixture(params=[math.inf, 0], ids=["plain", "compiled"])
def both_paths(request, monkeypatch):
    for module in (ngrams, ter):
        monkeypatch.setattr(module, "COMPILE_FROM", request.param)


def streams(corpus):
    return list(zip_longest(*corpus.references))


def oracle_bleu(order, smooth, effective, tokenize, lowercase):
    return BLEU(
        lowercase=lowercase,
        tokenize=tokenize,
        smooth_method=smooth,
        max_ngram_order=order,
        effective_order=effective,
    )


def assert_equal(corpus, key, oracle, *, suffix="", arrange=np.array, sentence_oracle=None):
    # A corpus remembers its scores, so each path gets its own.
    corpus = Corpus(corpus.candidates, corpus.references)
    measures = parse_spec(f"{key}:nfc=false").measure(corpus)
    for measure, candidates in zip(measures, corpus.candidates, strict=True):
        rows = oracle._extract_corpus_statistics(candidates, streams(corpus))
        assert measure.stats.tolist() == arrange(rows).tolist()
        assert measure.display.signature == f"{oracle.get_signature()}{suffix}"
        assert measure.value() == pytest.approx(oracle._aggregate_and_compute(rows).score)
        score_row = (sentence_oracle or oracle)._compute_score_from_stats
        assert measure.each() == pytest.approx([score_row(row).score for row in rows])


@pytest.mark.usefixtures("both_paths")
@settings(max_examples=150)
@given(corpora(), BLEU_SETTINGS)
@example(
    long_corpus(),
    {"order": 9, "smooth": "exp", "effective": False, "tokenize": "13a", "lowercase": False},
)
def test_bleu(corpus, chosen):
    assert_equal(
        corpus,
        spell("bleu", chosen),
        oracle_bleu(**chosen),
        suffix="" if chosen["order"] == 4 else f"|order:{chosen['order']}",
        sentence_oracle=oracle_bleu(**chosen | {"effective": True}),
    )


@settings(max_examples=200)
@given(st.lists(TEXTS, min_size=1, max_size=3), st.sampled_from(TOKENIZERS), st.booleans())
def test_tokens(texts, name, lowercase):
    oracle = BLEU(tokenize=name, lowercase=lowercase)
    tokens = Corpus([], [texts]).tokens(name, lowercase).strings()
    assert tokens == [oracle._preprocess_segment(text).split() for text in texts]


@pytest.mark.usefixtures("both_paths")
@settings(max_examples=100)
@given(corpora(), st.just("chrf"), CHRF_SETTINGS)
@example(long_corpus(), "chrf", {})
@example(long_corpus(), "chrf++", {"word_order": 2})
def test_chrf(corpus, name, chosen):
    def by_kind(rows):  # sacrebleu keeps each order's three counts together.
        return np.reshape(rows, (len(rows), -1, 3)).transpose(0, 2, 1).reshape(len(rows), -1)

    oracle = CHRF(**chosen)
    suffix = "" if oracle.beta == 2 else f"|beta:{oracle.beta}"
    assert_equal(corpus, spell(name, chosen), oracle, suffix=suffix, arrange=by_kind)


@pytest.mark.usefixtures("both_paths")
@settings(max_examples=100)
@given(corpora(), st.booleans())
def test_ter(corpus, lowercase):
    key = spell("ter", {"tokenize": "none", "lowercase": lowercase})
    assert_equal(corpus, key, TER(case_sensitive=not lowercase))


def pairs_at_the_limits_of_ter():
    def moved(size, by):
        return [*range(size, size + by), *range(size)], range(size + by)

    for size in (10, 11):
        yield f"block of {size}", *moved(size, 20)
    for by in (49, 50, 51):
        yield f"moved on by {by}", *moved(2, by)
        yield f"moved back by {by}", *reversed(moved(2, by))
    for offset in (24, 25, 26, 60):
        yield f"{offset} off the diagonal", range(70), range(offset, offset + 70)
    for short, long in [(1, 50), (1, 51), (2, 130), (3, 400), (7, 90)]:
        yield f"{short} against {long}", range(short), range(long)
        yield f"{long} against {short}", range(long), range(long - short, long)
    draw = random.Random(0).choices
    for kinds, length in [(2, 30), (2, 60), (5, 50)]:  # The longer two pass 1,000 shifts.
        yield f"{length} of {kinds} words", *(draw(range(kinds), k=length) for _ in "cr")


@pytest.mark.parametrize(
    "pair", [pytest.param(pair, id=name) for name, *pair in pairs_at_the_limits_of_ter()]
)
def test_compiled_ter_keeps_the_limits_of_the_search(pair, monkeypatch):
    monkeypatch.setattr(ter, "COMPILE_FROM", 0)
    candidate, reference = (" ".join(map(str, side)) for side in pair)
    assert_equal(Corpus([[candidate]], [[reference]]), "ter", TER())


@settings(max_examples=100)
@given(TEXTS, st.lists(TEXTS.filter(str.strip), min_size=1, max_size=3), BLEU_SETTINGS)
def test_explained_counts_and_marks(candidate, references, chosen):
    explained = explain_bleu(candidate=candidate, references=references, **chosen)
    candidate, *references = (unicodedata.normalize("NFC", t) for t in (candidate, *references))
    expected = oracle_bleu(**chosen).corpus_score([candidate], [[r] for r in references])
    unsmoothed = oracle_bleu(**chosen | {"smooth": "none"})
    counted = unsmoothed.corpus_score([candidate], [[r] for r in references])
    assert (explained.candidate_length, explained.reference_length) == (
        counted.sys_len,
        counted.ref_len,
    )
    assert [(o.matches, o.total) for o in explained.orders] == list(
        zip(counted.counts, counted.totals, strict=True)
    )
    assert explained.score == pytest.approx(expected.score)
    assert explained.score == pytest.approx(explained.brevity_penalty * explained.geometric_mean)
    assert explained.score == pytest.approx(100 - sum(explained.costs.values()), abs=1e-9)
    assert numbers_in(explained.summary)[0] == pytest.approx(expected.score, abs=0.01)
    for order in explained.orders:
        statuses = [gram.status for gram in explained.ngrams(order.n)]
        assert (statuses.count("matched"), len(statuses)) == (order.matches, order.total)
    for place, reference in enumerate(references):
        alone = unsmoothed.corpus_score([candidate], [[reference]])
        for n, matches in enumerate(alone.counts, 1):
            assert sum(place in gram.references for gram in explained.ngrams(n)) == matches
            assert (
                sum(t.mark == "matched" for t in explained.marking(n).texts[1 + place].tokens)
                == matches
            )


@given(corpora(), BLEU_SETTINGS, st.booleans())
@example(Corpus([["e\u0301 a"]], [["é a"]]), {"order": 1}, False)
@example(Corpus([["e\u0301 a", "b"]], [["é a"], ["a", "b"]]), {"order": 1}, True)
def test_the_printed_call_gives_the_number(corpus, chosen, nfc):
    spec = parse_spec(spell("bleu", chosen | {"nfc": nfc}))
    *setup, call = sacrebleu_call(corpus, spec, 0).split("\n")
    given_text = corpus.composed if any('normalize("NFC"' in line for line in setup) else corpus
    names = {f"references_{n}": stream for n, stream in enumerate(streams(given_text), 1)}
    names["candidates"] = given_text.candidates[0]
    exec("\n".join(setup), names)
    assert eval(call, names).score == pytest.approx(spec.measure(corpus)[0].value())
