"""`meaning`: this project's own metric, which returns the reason for every point it takes.

Words are aligned one to one with graded credit. The score is a weighted F-score of that credit,
less a share for each charge: broken order, repetition, a negation, a changed number, an antonym.
`benchmarks/meaning.py` measures what a change of any weight does.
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
# For a negation of what is otherwise the same text. No order of its words costs more.
REVERSAL_CHARGE = 1 - (1 - CROSSING_CHARGE) * (1 - JUMP_CHARGE)
MAX_WORDS = 20_000
# An antonym earns nothing, but must claim its opposite before a loose relation does.
_MERIT = {related: round(10 * credit) for related, credit in CREDIT.items()} | {
    WordRelation.ANTONYM: 5
}
_NEGATION_REACH = 3  # How many words before an antonym a negator may stand.
_COMPANIONS = 2  # How many words may come with a negator: "not really", "gar nicht mehr".
_BLOCK = 128  # Links compared pair by pair. A document has too many for one table.
_CLITICS = {"'re": "are", "'m": "am", "'ve": "have", "'ll": "will", "'d": "would"}
_NUMBER = re.compile(r"\d+(?:[.:]\d+)*")


@dataclass(frozen=True)
class WordLink:
    """Two aligned words.

    Attributes:
        candidate: The word's place in `Alignment.candidate`.
        reference: Its partner's place in `Alignment.reference`.
        relation: What the candidate's word is to the reference's. `CREDIT` has what each earns.
    """

    candidate: int
    reference: int
    relation: WordRelation


@dataclass(frozen=True)
class Charge:
    """A deduction from the score.

    Attributes:
        reason: What it is for, as a noun phrase.
        share: What it takes of the score that is left, from 0 to 1.
    """

    reason: str
    share: float


@dataclass(frozen=True)
class Alignment:
    """A candidate's score against one reference, with the evidence. Figures run from 0 to 1.

    Attributes:
        candidate: Its words as they were compared: in lower case, without punctuation.
        reference: The reference's words.
        links: The aligned words, in the candidate's order.
        precision: The credited share of the candidate's weight.
        recall: The credited share of the reference's weight.
        charges: The deductions for order, repetition, negation, numbers and antonyms.
    """

    candidate: Sequence[str]
    reference: Sequence[str]
    links: Sequence[WordLink]
    precision: float
    recall: float
    charges: Sequence[Charge]

    @property
    def overlap(self) -> float:
        """The harmonic mean of precision and recall, with `RECALL_SHARE` on recall."""
        mixed = RECALL_SHARE * self.precision + (1 - RECALL_SHARE) * self.recall
        return self.precision * self.recall / mixed if mixed else 0.0

    @property
    def score(self) -> float:
        """The overlap after every charge."""
        return self.overlap * prod(1 - charge.share for charge in self.charges)


def meaning(corpus: Corpus) -> list[Measure]:
    lang, texts = corpus.language(), corpus.texts

    @cache  # Systems often agree on a segment.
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
    """One score from those against each reference: 1 less the geometric mean of what they lack.

    Every reference counts, the closest most, and a copy of any of them scores 1.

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
            *_order(links, candidate_weights),
            *_repeats(candidate_words, links, lang),
            *_opposites(candidate_words, reference_words, links, lang),
            *_changed_numbers(candidate_words, reference_words),
        ],
    )


@word_cache(2**16)
def weight(word: str, lang: str) -> float:
    """Longer words are rarer and say more. A number weighs what a word of six letters does."""
    if word[0].isdigit():
        return 1.0
    share = FUNCTION_WEIGHT if word in function_words(lang) else 1.0
    return share * sqrt(min(len(word), 12) / 6)


def _words(text: str, lang: str) -> list[str]:
    written = words(unicodedata.normalize("NFC", text).replace("’", "'")) or text.split()
    if len(written) > MAX_WORDS:
        raise InputError(f"meaning aligns at most {MAX_WORDS:,} words a segment. Split the text.")
    pieces = [piece for word in written for piece in _plain(word, lang)]
    return _in_digits(pieces) if lang == "en" else pieces


@word_cache(2**16)
def _plain(word: str, lang: str) -> list[str]:
    """Contractions spelt out and digits ungrouped, so that how they are written costs nothing."""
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
    """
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
    """One-to-one links, the closest first; among equals, those that keep neighbours together."""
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
    merits = {pair: _MERIT[related] for pair, related in relations.items()}
    return [
        WordLink(i, j, relations[candidate[i], reference[j]])
        for i, j in match(candidate, reference, merits)
    ]


def _firm(links: list[WordLink]) -> list[WordLink]:
    """A loose link is as likely to be chance as to be the same thing said."""
    return [link for link in links if CREDIT[link.relation] > 0.5]


def _order(links: list[WordLink], weights: list[float]) -> list[Charge]:
    """Two charges: crossing links for a block that moved far, and jumps for local scrambling."""
    firm = _firm(links)
    places = [link.reference for link in firm]
    if places == sorted(places):
        return []
    linked = np.array([weights[link.candidate] for link in firm])
    all_pairs = (linked.sum() ** 2 - linked @ linked) / 2
    crossed = float(_reversed_weight(np.array(places), linked) / all_pairs)
    follows = dict(pairwise([-1, *sorted(places), None]))
    jumps = sum(follows[a] != b for a, b in pairwise([-1, *places, None]))
    steps = len(places) + 1
    return [
        Charge(f"order: {crossed:.0%} of word pairs are reversed", CROSSING_CHARGE * crossed),
        Charge(f"order: {jumps} of {steps} steps between words jump", JUMP_CHARGE * jumps / steps),
    ]


def _reversed_weight(places: Ints, weights: Floats) -> float:
    """The sum of both weights' product, over the pairs whose places are in falling order."""
    total, earlier = 0.0, np.zeros(places.max() + 1)  # The earlier blocks' weight at each place.
    for start in range(0, len(places), _BLOCK):
        block, weighed = places[start : start + _BLOCK], weights[start : start + _BLOCK]
        within = weighed @ np.triu(np.greater.outer(block, block))
        total += (within + earlier[::-1].cumsum()[::-1][block]) @ weighed
        earlier[block] = weighed
    return total


def _repeats(candidate: list[str], links: list[WordLink], lang: str) -> list[Charge]:
    """The score leans on recall, so without this a text said twice would lose only a sixth."""
    content = [word for word in candidate if word not in function_words(lang)]
    needed = Counter(candidate[link.candidate] for link in links) | Counter(set(content))
    if not (extra := (Counter(content) - needed).total()):
        return []
    reason = f"repetition: {extra} of {len(content)} content words"
    return [Charge(reason, REPEAT_CHARGE * extra / len(content))]


def _opposites(
    candidate: list[str], reference: list[str], links: list[WordLink], lang: str
) -> list[Charge]:
    """Antonyms, and an added or lost negation."""
    negators = closed_classes(lang).negators

    def count_negators(text_words: list[str]) -> int:
        return sum(word in negators for word in text_words)

    def is_negated(text_words: list[str], place: int) -> bool:
        return not negators.isdisjoint(text_words[:place][-_NEGATION_REACH:])

    def charge(reason: str, *, is_sure: bool) -> Charge:
        return Charge(reason, REVERSAL_CHARGE if is_sure else FACT_CHARGE)

    # A word left over may undo a negation: "fails to pass" for "does not pass".
    antonyms = [link for link in links if link.relation is WordRelation.ANTONYM]
    paired = [*_firm(links), *antonyms]
    extra = _left_over(candidate, {link.candidate for link in paired}, lang)
    missing = _left_over(reference, {link.reference for link in paired}, lang)
    added = count_negators(candidate) - count_negators(reference)
    charges = []
    for link in antonyms:
        i, j = link.candidate, link.reference
        if is_negated(candidate, i) == is_negated(reference, j):
            reason = f"an antonym: “{candidate[i]}” for “{reference[j]}”"
            is_negation = differ_by_negating_prefix(candidate[i], reference[j], lang)
            charges.append(charge(reason, is_sure=is_negation and not (extra or missing)))
        else:  # "Not small" stands for "large", so its negator is neither added nor lost.
            added += -1 if is_negated(candidate, i) else 1
    if added > 0:
        charges.append(charge("an added negation", is_sure=not missing and extra <= _COMPANIONS))
    elif added < 0:
        charges.append(charge("a lost negation", is_sure=not extra and missing <= _COMPANIONS))
    return charges


def _left_over(text_words: list[str], paired: set[int], lang: str) -> int:
    """How many content words have no partner. Negators are not counted."""
    unpaired = {word for place, word in enumerate(text_words) if place not in paired}
    return len(unpaired - function_words(lang) - closed_classes(lang).negators)


def _changed_numbers(candidate: list[str], reference: list[str]) -> list[Charge]:
    new, old = _numbers(candidate), _numbers(reference)
    return [
        Charge(f"a changed number: {written} for {right}", FACT_CHARGE)
        for written, right in zip(new - old, old - new, strict=False)
    ]


def _numbers(text_words: list[str]) -> Counter[str]:
    return Counter(number[0] for number in map(_NUMBER.match, text_words) if number)
