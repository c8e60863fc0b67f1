"""CIDEr-D worked out: the weight of each n-gram, and the corpus that gives it that weight."""

from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean

from nlpeval.core.explanation import Evidence, Explanation, Mark, MarkedText, Marking, Table, Token
from nlpeval.core.formula import Working, sum_of
from nlpeval.metrics.cider import score as cider
from nlpeval.metrics.common.ngrams import ngrams
from nlpeval.metrics.common.overlap import SHARED_KEY, shared_places
from nlpeval.metrics.common.segment import CANDIDATE, Segment
from nlpeval.utils.wording import figure, quoted

# For a lone sentence, which has no other references to be rare among. Model-written.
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
_Gram = tuple[int, ...]


class _Weights:
    """A segment's n-grams, and their rarity in its corpus."""

    def __init__(self, segment: Segment) -> None:
        corpus, settings = segment.corpus, segment.settings
        tokens = cider.tokens_of(corpus, settings["tokenize"], settings["punctuation"])
        texts, self._vocabulary = tokens.lists(), tokens.vocabulary
        self.rarity = cider.Rarity(corpus, texts)
        self.candidate, *self.references = (texts[place] for place in segment.places)

    def text(self, gram: _Gram) -> str:
        return " ".join(self._vocabulary[number] for number in gram)

    def tokens(
        self, text: list[int], others: Sequence[list[int]], order: int, otherwise: Mark
    ) -> list[Token]:
        grams = list(ngrams(text, order))
        names = list(map(self.text, grams))
        shared = {
            place
            for other in others
            for place in shared_places(names, list(map(self.text, ngrams(other, order))))
        }
        return [
            Token(
                names[at],
                Mark.MATCHED if at in shared else otherwise,
                figure(self.rarity.of(gram), 1),
            )
            for at, gram in enumerate(grams)
        ]


def explain_cider(segment: Segment) -> Explanation:
    weights = _Weights(segment)
    candidate = weights.rarity.weighted(weights.candidate)
    references = list(map(weights.rarity.weighted, weights.references))
    cosines = [
        list(map(cider.clipped_cosine, candidate.vectors, reference.vectors))
        for reference in references
    ]
    penalties = [cider.length_penalty(candidate, reference) for reference in references]
    working = Working(gap=abs(candidate.length - references[0].length), σ=cider.SIGMA)
    if len(references) == 1:
        terms = list(map(repr, cosines[0]))
        working.add("cosine", f"{sum_of(terms)} / {len(terms)}", "of the weights, by order")
        working.add("length", "exp(-(gap**2 / (2 * σ**2)))", "the gap is in words")
        working.add("CIDEr-D", "1000 * length * cosine")
    else:
        terms = [f"{penalties[at]!r} * {fmean(each)!r}" for at, each in enumerate(cosines)]
        note = "for each reference, the length penalty times the mean cosine"
        working.add("CIDEr-D", f"1000 * ({sum_of(terms)} / {len(terms)})", note)
    by_reference = Table(
        "Cosines",
        ["", *(f"{order}-grams" for order in cider.ORDERS), "length penalty"],
        [[segment.label(at), *each, penalties[at]] for at, each in enumerate(cosines)],
    )
    words, *longer = _markings(segment, weights)
    evidence: Evidence = [
        words,
        _corpus(segment),
        _weights_table(segment, weights),
        by_reference,
        *longer,
    ]
    cause = _cause(weights, fmean(map(fmean, cosines)), fmean(penalties))
    return Explanation.of(segment.measure, cause, working.steps, evidence, in_view=2)


def _markings(segment: Segment, weights: _Weights) -> Iterator[Marking]:
    key = {**SHARED_KEY, Mark.PLAIN: "a number is a weight: the rarer in the corpus, the higher"}
    for order in cider.ORDERS:
        given = weights.tokens(weights.candidate, weights.references, order, Mark.UNMATCHED)
        wanted = (
            MarkedText(
                segment.label(at), weights.tokens(text, [weights.candidate], order, Mark.MISSED)
            )
            for at, text in enumerate(weights.references)
        )
        yield Marking(f"{order}-grams", [MarkedText(CANDIDATE, given), *wanted], key)


def _corpus(segment: Segment) -> Table:
    references = segment.corpus.references
    rows = list(enumerate(map(" | ".join, references[:_LISTED_SEGMENTS]), 1))
    is_whole = len(rows) == len(references)
    title = "The corpus" if is_whole else f"The corpus: {len(rows)} of {len(references):,} segments"
    return Table(title, ["segment", "references"], rows)


def _weights_table(segment: Segment, weights: _Weights) -> Table:
    size, texts = len(segment.corpus.references), [weights.candidate, *weights.references]
    grams = dict.fromkeys(gram for n in cider.ORDERS for text in texts for gram in ngrams(text, n))
    rows = [
        (weights.text(gram), weights.rarity.segments[gram], weights.rarity.of(gram))
        for gram in grams
    ]
    header = ["n-gram", "segments that have it", f"weight: ln({size:,} / that, or 1)"]
    return Table("Weights", header, rows)


def _cause(weights: _Weights, cosine: float, penalty: float) -> str:
    if not weights.candidate:
        return "The candidate has no words."
    if min(cosine, penalty) > 1 - 1e-9:
        return "Every n-gram matches."
    if penalty < cosine:
        lengths = ", ".join(str(len(text)) for text in weights.references)
        return f"Length costs most: {len(weights.candidate):,} words against {lengths}."
    same_words = [text for text in weights.references if sorted(text) == sorted(weights.candidate)]
    if same_words and weights.candidate not in same_words:
        return "It has the words of a reference in another order, which breaks the longer n-grams."
    given = Counter(ngrams(weights.candidate, 1))
    missing: Counter[_Gram] = Counter()
    extra = given.copy()
    for text in weights.references:
        missing += Counter(ngrams(text, 1)) - given
        extra &= given - Counter(ngrams(text, 1))
    for words, kind in ((missing, "missing"), (extra, "extra")):
        if words:
            worst = max(words, key=lambda gram: words[gram] * weights.rarity.of(gram))
            weight = figure(weights.rarity.of(worst), 1)
            return f"The weightiest {kind} word is {quoted(weights.text(worst))}, at {weight}."
    if (lacking := len(weights.candidate) + 1) in cider.ORDERS:
        return f"It is too short for {lacking}-grams, and an order without n-grams counts as 0."
    return "The words match, but some n-grams are not in every reference, or have no weight."
