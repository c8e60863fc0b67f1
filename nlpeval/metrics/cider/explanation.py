"""Explain a CIDEr-D score: each n-gram's weight, and the corpus that the weights come from."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

from nlpeval.metrics.cider import score as cider
from nlpeval.metrics.common.explanation import (
    Evidence,
    EvidenceTable,
    Explanation,
    Mark,
    MarkedText,
    Marking,
)
from nlpeval.metrics.common.formula import Calculation, sum_of
from nlpeval.metrics.common.ngrams import ngrams
from nlpeval.metrics.common.overlap import SHARED_KEY, grams, marked
from nlpeval.metrics.common.segment import CANDIDATE, Segment
from nlpeval.utils.wording import figure, quoted

# CIDEr-D weighs an n-gram by how rare it is in the corpus. A single sentence has no corpus, so it
# is scored together with these model-written references.
OTHER_REFERENCES = (
    "A man rides a bicycle down the street",
    "The cat is asleep on the sofa",
    "A red car is parked in front of a house",
    "Two children play with a dog in the park",
    "I have a cup of coffee in the morning",
    "A woman is reading a book on the train",
    "We have a boat on the lake",
)
_LISTED_SEGMENTS = 20
_KEY = {**SHARED_KEY, Mark.PLAIN: "the numbers are weights: rarer n-grams weigh more"}
_Words = list[str]


def explain_cider(segment: Segment) -> Explanation:
    """Explain one candidate's CIDEr-D score."""
    tokens = cider.tokens_of(segment.corpus, **segment.settings)
    idf = cider.NgramWeights(segment.corpus, tokens.strings())
    candidate, *references = texts = segment.words(tokens)
    weighted, *refs = map(idf.weighted, texts)
    cosines = [list(map(cider.clipped_cosine, weighted.vectors, each.vectors)) for each in refs]
    penalties = [cider.length_penalty(weighted, each) for each in refs]
    calculation = Calculation(gap=abs(weighted.length - refs[0].length), σ=cider.SIGMA)
    if len(references) == 1:
        terms = list(map(repr, cosines[0]))
        calculation.add("cosine", f"{sum_of(terms)} / {len(terms)}", "mean over 1- to 4-grams")
        calculation.add("length", "exp(-(gap**2 / (2 * σ**2)))", "gap: the difference in words")
        calculation.add("CIDEr-D", "1000 * length * cosine")
    else:
        terms = [f"{penalties[i]!r} * {fmean(each)!r}" for i, each in enumerate(cosines)]
        note = "for each reference, the length penalty times the mean cosine"
        calculation.add("CIDEr-D", f"1000 * ({sum_of(terms)} / {len(terms)})", note)
    by_reference = EvidenceTable(
        "Cosines",
        ["", *(f"{n}-grams" for n in cider.ORDERS), "length penalty"],
        [[label, *cosines[i], penalties[i]] for i, label in enumerate(segment.labels)],
    )
    words, *longer = (_marking(segment, texts, n, idf) for n in cider.ORDERS)
    evidence: Evidence = [words, *_corpus_tables(segment, texts, idf), by_reference, *longer]
    cause = _cause(candidate, references, idf, fmean(map(fmean, cosines)), fmean(penalties))
    return segment.explanation(cause, calculation, evidence, in_view=2)


def _marking(segment: Segment, texts: list[_Words], n: int, idf: cider.NgramWeights) -> Marking:
    """Mark the n-grams of the candidate (`texts[0]`) and the references, and note their weights."""

    def with_weights(label: str, text: _Words, others: list[_Words], otherwise: Mark) -> MarkedText:
        tokens = marked(grams(text, n), [grams(other, n) for other in others], otherwise)
        for place, gram in enumerate(ngrams(text, n)):
            tokens[place] = replace(tokens[place], note=figure(idf.of(gram), 1))
        return MarkedText(label, tokens)

    candidate, *references = texts
    rows = [with_weights(CANDIDATE, candidate, references, Mark.UNMATCHED)]
    for label, reference in zip(segment.labels, references, strict=True):
        rows.append(with_weights(label, reference, [candidate], Mark.MISSED))
    return Marking(f"{n}-grams", rows, _KEY)


def _corpus_tables(
    segment: Segment, texts: list[_Words], idf: cider.NgramWeights
) -> Iterator[EvidenceTable]:
    """Yield two tables: the corpus's references, and each n-gram's IDF weight in that corpus."""
    references, size = segment.corpus.references, len(segment.corpus.references)
    listed = list(enumerate(map(" | ".join, references[:_LISTED_SEGMENTS]), 1))
    title = (
        "The corpus" if len(listed) == size else f"The corpus: {len(listed)} of {size:,} segments"
    )
    yield EvidenceTable(title, ["segment", "references"], listed)
    distinct = dict.fromkeys(
        gram for n in cider.ORDERS for text in texts for gram in ngrams(text, n)
    )
    rows = [(" ".join(gram), idf.segments[gram], idf.of(gram)) for gram in distinct]
    header = ["n-gram", "df: segments that have it", f"weight: ln({size:,} / max(df, 1))"]
    yield EvidenceTable("Weights", header, rows)


def _cause(
    candidate: _Words,
    references: list[_Words],
    idf: cider.NgramWeights,
    cosine: float,
    penalty: float,
) -> str:
    if not candidate:
        return "The candidate has no words."
    if min(cosine, penalty) > 1 - 1e-9:
        return "Every n-gram matches."
    if penalty < cosine:
        lengths = " or ".join(dict.fromkeys(str(len(text)) for text in references))
        return (
            f"The length penalty lowers the score most: the candidate has {len(candidate):,} words "
            f"instead of {lengths}."
        )
    same_words = [text for text in references if sorted(text) == sorted(candidate)]
    if same_words and candidate not in same_words:
        return (
            "The candidate has a reference's words in a different order, so longer n-grams do "
            "not match."
        )
    missing, extra = Counter[str](), Counter(candidate)
    for text in references:
        missing += Counter(text) - Counter(candidate)
        extra &= Counter(candidate) - Counter(text)
    for words, kind in ((missing, "missing"), (extra, "extra")):
        if words:
            worst = max(words, key=lambda word: words[word] * idf.of((word,)))
            weight = figure(idf.of((worst,)), 1)
            return f"The {kind} word that matters most is {quoted(worst)}, with weight {weight}."
    if (n := len(candidate) + 1) in cider.ORDERS:
        return f"The candidate is too short to have {n}-grams, so their cosine counts as 0."
    return "All the words match, but some n-grams are missing from a reference or have weight 0."
