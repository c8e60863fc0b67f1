"""The `meaning` metric, which is nlpeval's own and gives a reason for every point lost.

Words are aligned one to one, and related words get partial credit. The score is a weighted F-score
of that credit, reduced by penalties ("charges") for word order, repetition, negation, changed
numbers and antonyms. `benchmarks/meaning.py` measures the effect of changing a weight.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import pairwise
from math import fsum, prod, sqrt

import numpy as np
from numpy.typing import ArrayLike

from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import InputError
from nlpeval.metrics.common.matching import MAX_PAIRS, match
from nlpeval.metrics.corpus import Corpus
from nlpeval.text.closed_classes import closed_classes, function_words, negated_verb
from nlpeval.text.language import lemmatised_languages
from nlpeval.text.relations import WordRelation, differ_by_negating_prefix, related_pairs
from nlpeval.text.tokens import NUMBER_WORDS, SCALES, words
from nlpeval.text.word_caches import word_cache
from nlpeval.utils.arrays import Floats, Ints
from nlpeval.utils.cancellation import cancellable

CREDIT = {
    WordRelation.SAME: 1.0,
    WordRelation.LEMMA: 0.9,
    WordRelation.SYNONYM: 0.8,
    WordRelation.DERIVED: 0.7,
    WordRelation.BROADER: 0.6,
    WordRelation.NARROWER: 0.6,
    WordRelation.SPELLING: 0.6,
    WordRelation.PART: 0.3,
    WordRelation.DISTANT: 0.3,
    WordRelation.ANTONYM: 0.0,
}
FUNCTION_WEIGHT = 0.5
RECALL_SHARE = 0.8
CROSSING_CHARGE = 0.5
JUMP_CHARGE = 0.2
REPEAT_CHARGE = 0.5
FACT_CHARGE = 0.25
# The penalty for negating an otherwise identical text. It equals the worst penalty for word order.
REVERSAL_CHARGE = 1 - (1 - CROSSING_CHARGE) * (1 - JUMP_CHARGE)
MAX_WORDS = 20_000
# Antonyms get no credit, but they must be linked before weakly related words are.
_LINK_STRENGTH = {related: round(10 * credit) for related, credit in CREDIT.items()} | {
    WordRelation.ANTONYM: 5
}
_NEGATION_REACH = 3  # A negator applies to an antonym up to this many words later.
_COMPANIONS = 2  # How many words may come with a negator: "not really", "gar nicht mehr".
_BLOCK = 128  # Links are compared in blocks of this size, to limit memory on long documents.
_CLITICS = {"'re": "are", "'m": "am", "'ve": "have", "'ll": "will", "'d": "would"}
_NUMBER = re.compile(r"\d+(?:[.:]\d+)*")


@dataclass(frozen=True)
class WordLink:
    """Two aligned words.

    Attributes:
        candidate: The word's position in `Alignment.candidate`.
        reference: The other word's position in `Alignment.reference`.
        relation: How the candidate's word relates to the reference's. `CREDIT` gives its credit.
    """

    candidate: int
    reference: int
    relation: WordRelation


@dataclass(frozen=True)
class Charge:
    """A penalty that reduces the score.

    Attributes:
        reason: What the penalty is for, as a noun phrase.
        share: The fraction of the remaining score that it removes, from 0 to 1.
    """

    reason: str
    share: float


@dataclass(frozen=True)
class Alignment:
    """A candidate's score against one reference, and how it came about. Scores are from 0 to 1.

    Attributes:
        candidate: The candidate's words as they were compared: in lower case, without punctuation.
        reference: The reference's words, in the same form.
        links: The aligned words, in the candidate's order.
        precision: The credit for the candidate's words, divided by their total weight.
        recall: The credit for the reference's words, divided by their total weight.
        charges: The penalties for word order, repetition, negation, numbers and antonyms.
    """

    candidate: Sequence[str]
    reference: Sequence[str]
    links: Sequence[WordLink]
    precision: float
    recall: float
    charges: Sequence[Charge]

    @property
    def overlap(self) -> float:
        """The harmonic mean of precision and recall, with the weight `RECALL_SHARE` on recall."""
        mixed = RECALL_SHARE * self.precision + (1 - RECALL_SHARE) * self.recall
        return self.precision * self.recall / mixed if mixed else 0.0

    @property
    def score(self) -> float:
        """The overlap after all penalties."""
        return self.overlap * prod(1 - charge.share for charge in self.charges)


def meaning(corpus: Corpus) -> list[Measure]:
    """Score each system with the `meaning` metric."""
    lang, texts = corpus.language(), corpus.texts

    @cache  # Different systems often give the same output.
    def parts(candidate: str, reference: str) -> tuple[float, float, float]:
        alignment = align(candidate, reference, lang)
        return alignment.score, alignment.precision, alignment.recall

    rows = corpus.by_reference([parts(texts[c], texts[r]) for c, r in cancellable(corpus.pairs())])
    by_segment = np.hsplit(rows[..., 0], corpus.first[1:-1])
    scores = np.column_stack([combine(by_reference) for by_reference in by_segment])
    closest = rows[corpus.best(rows[..., 0])]
    lemmas = "lemmas+" if lang in lemmatised_languages() else ""
    links = "wordnet" if lang == "en" else f"{lemmas}spelling"
    signature = f"{corpus.nrefs}|ref:geometric|lang:{lang}|links:{links}|version:2"
    return [
        mean_of(
            "meaning", score, beside={"precision": precision, "recall": recall}, signature=signature
        )
        for score, (_, precision, recall) in zip(scores, closest.transpose(0, 2, 1), strict=True)
    ]


def combine(scores: ArrayLike) -> Floats:
    """Combine the scores against several references, as 1 − the geometric mean of (1 − score).

    Every reference counts, and the closest counts most. A copy of any reference scores 1.

    >>> round(float(combine([0.9, 0.6])), 2), float(combine([1.0, 0.2]))
    (0.8, 1.0)
    """
    lacking = 1 - np.asarray(scores, float)
    combined: Floats = 1 - np.prod(lacking ** (1 / lacking.shape[-1]), axis=-1)
    return combined


def align(candidate: str, reference: str, lang: str) -> Alignment:
    """Score a candidate against one reference, word by word.

    Args:
        candidate: The text to score.
        reference: The text that it should match.
        lang: The code of their language, such as `"en"`.

    Returns:
        The links between their words, the charges, and the score from 0 to 1.

    Raises:
        InputError: If a text has more than `MAX_WORDS` words, or they could link in too many ways.
    """
    candidate_words, reference_words = _words(candidate, lang), _words(reference, lang)
    candidate_weights = [weight(word, lang) for word in candidate_words]
    reference_weights = [weight(word, lang) for word in reference_words]
    links = _link(candidate_words, reference_words, lang)
    candidate_credit = fsum(
        candidate_weights[link.candidate] * CREDIT[link.relation] for link in links
    )
    reference_credit = fsum(
        reference_weights[link.reference] * CREDIT[link.relation] for link in links
    )
    return Alignment(
        candidate=candidate_words,
        reference=reference_words,
        links=links,
        precision=candidate_credit / fsum(candidate_weights) if links else 0.0,
        recall=reference_credit / fsum(reference_weights) if links else 0.0,
        charges=[
            *_order_charges(links, candidate_weights),
            *_repetition_charges(candidate_words, links, lang),
            *_negation_charges(candidate_words, reference_words, links, lang),
            *_number_charges(candidate_words, reference_words),
        ],
    )


@word_cache(2**16)
def weight(word: str, lang: str) -> float:
    """Return a word's weight. Longer words weigh more, because they tend to be more informative.

    A number weighs as much as a six-letter word, and a function word weighs half its usual weight.
    """
    if word[0].isdigit():
        return 1.0
    share = FUNCTION_WEIGHT if word in function_words(lang) else 1.0
    return share * sqrt(min(len(word), 12) / 6)


def _words(text: str, lang: str) -> list[str]:
    written = words(unicodedata.normalize("NFC", text).replace("’", "'")) or text.split()
    if len(written) > MAX_WORDS:
        raise InputError(
            f"The meaning metric allows at most {MAX_WORDS:,} words per segment. Split the text."
        )
    pieces = [piece for word in written for piece in _normalise(word, lang)]
    return _in_digits(pieces) if lang == "en" else pieces


@word_cache(2**16)
def _normalise(word: str, lang: str) -> list[str]:
    """Expand contractions and remove thousands separators, so that neither affects the score."""
    if word[0].isdigit():
        separator = "," if lang == "en" else "[.,]"
        return [re.sub(rf"{separator}(?=\d\d\d\b)", "", word).replace(",", ".")]
    if lang != "en":
        return word.replace("'", " ").split() or [word]
    if verb := negated_verb(word):
        return [verb, "not"]
    if clitic := re.fullmatch(r"(.+?)('re|'m|'ve|'ll|'d|'s)", word):
        is_verb = clitic[2] == "'s" and clitic[1] in function_words(lang)
        return [clitic[1], "is" if is_verb else _CLITICS.get(clitic[2], clitic[2])]
    return [word]


def _in_digits(english: list[str]) -> list[str]:
    """Replace English number words with digits.

    >>> _in_digits(["twenty", "five", "of", "1.5", "million"])
    ['25', 'of', '1500000']
    """
    converted: list[str] = []
    for before, word in pairwise(["", *english]):
        if 0 < NUMBER_WORDS.get(word, 0) < 10 and NUMBER_WORDS.get(before, 0) >= 20:
            converted[-1] = str(NUMBER_WORDS[before] + NUMBER_WORDS[word])
        elif word in SCALES and converted and re.fullmatch(r"\d{1,9}(\.\d+)?", converted[-1]):
            converted[-1] = f"{(Decimal(converted[-1]) * SCALES[word]).normalize():f}"
        else:
            converted.append(str(NUMBER_WORDS.get(word, SCALES.get(word, word))))
    return converted


def _link(candidate: list[str], reference: list[str], lang: str) -> list[WordLink]:
    """Align the words one to one, linking the most closely related words first."""
    if candidate == reference:
        return [WordLink(i, i, WordRelation.SAME) for i in range(len(candidate))]
    surplus = Counter(candidate)
    surplus.subtract(reference)
    relations = {(word, word): WordRelation.SAME for word in set(candidate) & set(reference)}
    extra = [word for word, count in surplus.items() if count > 0]
    missing = [word for word, count in surplus.items() if count < 0]
    if len(extra) * len(missing) > MAX_PAIRS:
        raise InputError("A segment has too many different words to be aligned. Split the text.")
    relations |= related_pairs(extra, missing, lang)
    strengths = {pair: _LINK_STRENGTH[related] for pair, related in relations.items()}
    return [
        WordLink(i, j, relations[candidate[i], reference[j]])
        for i, j in match(candidate, reference, strengths)
    ]


def _strong_links(links: list[WordLink]) -> list[WordLink]:
    """Return the links with over half credit. Weaker links are often coincidences."""
    return [link for link in links if CREDIT[link.relation] > 0.5]


def _order_charges(links: list[WordLink], weights: list[float]) -> list[Charge]:
    """Return two word-order penalties: for swapped words, and for separated neighbours."""
    strong = _strong_links(links)
    places = [link.reference for link in strong]
    if places == sorted(places):
        return []
    linked = np.array([weights[link.candidate] for link in strong])
    all_pairs = (linked.sum() ** 2 - linked @ linked) / 2
    crossed = float(_reversed_weight(np.array(places), linked) / all_pairs)
    follows = dict(pairwise([-1, *sorted(places), None]))
    jumps = sum(follows[a] != b for a, b in pairwise([-1, *places, None]))
    steps = len(places) + 1
    return [
        Charge(f"word order ({crossed:.0%} of word pairs are swapped)", CROSSING_CHARGE * crossed),
        Charge(
            f"word order ({jumps} of {steps} neighbouring pairs are split)",
            JUMP_CHARGE * jumps / steps,
        ),
    ]


def _reversed_weight(places: Ints, weights: Floats) -> float:
    """Sum `weights[i] * weights[j]` over all pairs with `i < j` and `places[i] > places[j]`."""
    total, earlier = 0.0, np.zeros(places.max() + 1)  # The earlier blocks' weight at each place.
    for start in range(0, len(places), _BLOCK):
        block, weighed = places[start : start + _BLOCK], weights[start : start + _BLOCK]
        within = weighed @ np.triu(np.greater.outer(block, block))
        total += (within + earlier[::-1].cumsum()[::-1][block]) @ weighed
        earlier[block] = weighed
    return total


def _repetition_charges(candidate: list[str], links: list[WordLink], lang: str) -> list[Charge]:
    """Return a penalty for repeated words. Otherwise a doubled text would still score 83."""
    content = [word for word in candidate if word not in function_words(lang)]
    needed = Counter(candidate[link.candidate] for link in links) | Counter(set(content))
    if not (extra := (Counter(content) - needed).total()):
        return []
    reason = f"repetition ({extra} of {len(content)} content words)"
    return [Charge(reason, REPEAT_CHARGE * extra / len(content))]


def _negation_charges(
    candidate: list[str], reference: list[str], links: list[WordLink], lang: str
) -> list[Charge]:
    """Return the penalties for antonyms, and for an added or missing negation."""
    negators = closed_classes(lang).negators

    def count_negators(text_words: list[str]) -> int:
        return sum(word in negators for word in text_words)

    def is_negated(text_words: list[str], place: int) -> bool:
        return not negators.isdisjoint(text_words[:place][-_NEGATION_REACH:])

    def charge(reason: str, *, is_sure: bool) -> Charge:
        return Charge(reason, REVERSAL_CHARGE if is_sure else FACT_CHARGE)

    # An unlinked word may express the negation: "fails to pass" means "does not pass".
    antonyms = [link for link in links if link.relation is WordRelation.ANTONYM]
    paired = [*_strong_links(links), *antonyms]
    extra = _count_unlinked(candidate, {link.candidate for link in paired}, lang)
    missing = _count_unlinked(reference, {link.reference for link in paired}, lang)
    added = count_negators(candidate) - count_negators(reference)
    charges = []
    for link in antonyms:
        i, j = link.candidate, link.reference
        if is_negated(candidate, i) == is_negated(reference, j):
            reason = f"an antonym (“{candidate[i]}” instead of “{reference[j]}”)"
            is_negation = differ_by_negating_prefix(candidate[i], reference[j], lang)
            charges.append(charge(reason, is_sure=is_negation and not (extra or missing)))
        else:  # "Not small" means "large", so this negator is neither added nor missing.
            added += -1 if is_negated(candidate, i) else 1
    if added > 0:
        charges.append(charge("an added negation", is_sure=not missing and extra <= _COMPANIONS))
    elif added < 0:
        charges.append(charge("a missing negation", is_sure=not extra and missing <= _COMPANIONS))
    return charges


def _count_unlinked(text_words: list[str], paired: set[int], lang: str) -> int:
    """Count the distinct content words that have no link, ignoring negators."""
    unpaired = {word for place, word in enumerate(text_words) if place not in paired}
    return len(unpaired - function_words(lang) - closed_classes(lang).negators)


def _number_charges(candidate: list[str], reference: list[str]) -> list[Charge]:
    """Return a penalty for each number that replaces a different number of the reference."""
    new, old = _numbers(candidate), _numbers(reference)
    return [
        Charge(f"a changed number ({written} instead of {right})", FACT_CHARGE)
        for written, right in zip(new - old, old - new, strict=False)
    ]


def _numbers(text_words: list[str]) -> Counter[str]:
    return Counter(number[0] for number in map(_NUMBER.match, text_words) if number)
