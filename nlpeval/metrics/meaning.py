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
from functools import cache, lru_cache
from itertools import pairwise
from math import fsum, prod, sqrt

import numpy as np
from numpy.typing import ArrayLike

from nlpeval.core.arrays import Floats
from nlpeval.core.measure import Measure, mean_of
from nlpeval.core.notices import InputError
from nlpeval.metrics.corpus import Corpus
from nlpeval.text.closed_classes import closed_classes, function_words, negated_verb
from nlpeval.text.language import lemmatised_languages
from nlpeval.text.relations import Relation, relation
from nlpeval.text.tokens import NUMBER_WORDS, SCALES, words

CREDIT = {
    Relation.SAME: 1.0,
    Relation.LEMMA: 0.9,
    Relation.SYNONYM: 0.8,
    Relation.DERIVED: 0.7,
    Relation.BROADER: 0.6,
    Relation.NARROWER: 0.6,
    Relation.SPELLING: 0.6,
    Relation.PART: 0.3,
    Relation.DISTANT: 0.3,
    Relation.ANTONYM: 0.0,
}
FUNCTION_WEIGHT = 0.5
RECALL_SHARE = 0.8
CROSSING_CHARGE = 0.5
JUMP_CHARGE = 0.2
REPEAT_CHARGE = 0.5
FACT_CHARGE = 0.25
MAX_WORDS = 3000
# An antonym earns nothing, but must claim its opposite before a loose relation does.
_PRIORITY = CREDIT | {Relation.ANTONYM: 0.5}
_CLITICS = {"'re": "are", "'m": "am", "'ve": "have", "'ll": "will", "'d": "would"}
_NUMBER = re.compile(r"\d+(?:[.:]\d+)*")


@dataclass(frozen=True)
class Link:
    candidate: int
    reference: int
    relation: Relation


@dataclass(frozen=True)
class Charge:
    reason: str  # A noun phrase: what the charge is for.
    share: float  # Of what is left of the score.


@dataclass(frozen=True)
class Alignment:
    candidate: Sequence[str]
    reference: Sequence[str]
    links: Sequence[Link]
    precision: float
    recall: float
    charges: Sequence[Charge]

    @property
    def overlap(self) -> float:
        mixed = RECALL_SHARE * self.precision + (1 - RECALL_SHARE) * self.recall
        return mixed and self.precision * self.recall / mixed

    @property
    def score(self) -> float:
        return self.overlap * prod(1 - charge.share for charge in self.charges)


def meaning(corpus: Corpus) -> list[Measure]:
    lang, texts = corpus.language(), corpus.texts

    @cache  # Systems often agree on a segment.
    def parts(candidate: str, reference: str) -> tuple[float, float, float]:
        found = align(candidate, reference, lang)
        return found.score, found.precision, found.recall

    rows = corpus.by_reference([parts(texts[c], texts[r]) for c, r in corpus.pairs()])
    scores = np.column_stack([combine(own) for own in np.hsplit(rows[..., 0], corpus.first[1:-1])])
    closest = rows[corpus.best(rows[..., 0])]
    lemmas = "lemmas+" if lang in lemmatised_languages() else ""
    links = "wordnet" if lang == "en" else f"{lemmas}spelling"
    signature = f"{corpus.nrefs}|ref:geometric|lang:{lang}|links:{links}|version:1"
    return [
        mean_of("meaning", score, beside={"precision": p, "recall": r}, signature=signature)
        for score, (_, p, r) in zip(scores, closest.transpose(0, 2, 1), strict=True)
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
    own, theirs = _words(candidate, lang), _words(reference, lang)
    links = _link(own, theirs, lang)
    own_weights, their_weights = ([weight(w, lang) for w in side] for side in (own, theirs))
    precision = fsum(own_weights[k.candidate] * CREDIT[k.relation] for k in links)
    recall = fsum(their_weights[k.reference] * CREDIT[k.relation] for k in links)
    charges = [
        *_order(links, own_weights),
        *_repeats(own, links, lang),
        *_facts(own, theirs, links, lang),
    ]
    return Alignment(
        own,
        theirs,
        links,
        precision and precision / fsum(own_weights),
        recall and recall / fsum(their_weights),
        charges,
    )


@lru_cache(maxsize=2**16)
def weight(word: str, lang: str) -> float:
    """Longer words are rarer and say more. A number weighs what a word of six letters does."""
    if word[0].isdigit():
        return 1.0
    share = FUNCTION_WEIGHT if word in function_words(lang) else 1.0
    return share * sqrt(min(len(word), 12) / 6)


def _words(text: str, lang: str) -> list[str]:
    found = words(unicodedata.normalize("NFC", text).replace("’", "'")) or text.split()
    if len(found) > MAX_WORDS:
        raise InputError(f"meaning aligns at most {MAX_WORDS:,} words a segment. Split the text.")
    pieces = [piece for word in found for piece in _plain(word, lang)]
    return _in_digits(pieces) if lang == "en" else pieces


@lru_cache(maxsize=2**16)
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
    found: list[str] = []
    for before, word in pairwise(["", *english]):
        if 0 < NUMBER_WORDS.get(word, 0) < 10 and NUMBER_WORDS.get(before, 0) >= 20:
            found[-1] = str(NUMBER_WORDS[before] + NUMBER_WORDS[word])
        elif word in SCALES and found and re.fullmatch(r"\d{1,9}(\.\d+)?", found[-1]):
            found[-1] = f"{(Decimal(found[-1]) * SCALES[word]).normalize():f}"
        else:
            found.append(str(NUMBER_WORDS.get(word, SCALES.get(word, word))))
    return found


def _link(own: list[str], theirs: list[str], lang: str) -> list[Link]:
    """One-to-one links, the closest first; among equals, those that keep neighbours together."""
    if own == theirs:
        return [Link(i, i, Relation.SAME) for i in range(len(own))]
    numbers = {word: number for number, word in enumerate([*own, *theirs])}
    merit = np.equal.outer([numbers[w] for w in own], [numbers[w] for w in theirs]).astype(float)
    relations: dict[tuple[int, int], Relation] = {}
    surplus = Counter(own)
    surplus.subtract(theirs)
    spare = [(j, word) for j, word in enumerate(theirs) if surplus[word] < 0]
    for i, word in enumerate(own):
        if surplus[word] > 0:
            for j, other in spare:
                if found := relation(word, other, lang):
                    relations[i, j], merit[i, j] = found, _PRIORITY[found]
    context = np.zeros_like(merit)
    for step in (1, 2):
        context[step:, step:] += merit[:-step, :-step] / step
        context[:-step, :-step] += merit[step:, step:] / step
    rows, columns = merit.nonzero()
    distance = abs((rows + 0.5) / len(own) - (columns + 0.5) / len(theirs))
    ranked = np.lexsort((distance - context[rows, columns], -merit[rows, columns]))
    links: dict[int, Link] = {}
    taken = set()
    for i, j in zip(rows[ranked].data, columns[ranked].data, strict=True):
        if i not in links and j not in taken:
            links[i] = Link(i, j, relations.get((i, j), Relation.SAME))
            taken.add(j)
    return [links[i] for i in sorted(links)]


def _order(links: list[Link], weights: list[float]) -> list[Charge]:
    """Crossing pairs see a block that moved far; jumps see words scrambled where they stand."""
    # A loose link is as likely to be chance as to be a word that moved.
    firm = [link for link in links if CREDIT[link.relation] > 0.5]
    places = [link.reference for link in firm]
    if places == sorted(places):
        return []
    own = np.array([weights[link.candidate] for link in firm])
    all_pairs = (own.sum() ** 2 - own @ own) / 2
    crossed = float(own @ np.triu(np.greater.outer(places, places)) @ own / all_pairs)
    follows = dict(pairwise([-1, *sorted(places), None]))
    jumps = sum(follows[a] != b for a, b in pairwise([-1, *places, None]))
    steps = len(places) + 1
    return [
        Charge(f"order: {crossed:.0%} of word pairs are reversed", CROSSING_CHARGE * crossed),
        Charge(f"order: {jumps} of {steps} steps between words jump", JUMP_CHARGE * jumps / steps),
    ]


def _repeats(own: list[str], links: list[Link], lang: str) -> list[Charge]:
    """The score leans on recall, so without this a text said twice would lose only a sixth."""
    content = [word for word in own if word not in function_words(lang)]
    needed = Counter(own[link.candidate] for link in links) | Counter(set(content))
    if not (extra := (Counter(content) - needed).total()):
        return []
    reason = f"repetition: {extra} of {len(content)} content words"
    return [Charge(reason, REPEAT_CHARGE * extra / len(content))]


def _facts(own: list[str], theirs: list[str], links: list[Link], lang: str) -> list[Charge]:
    negators = closed_classes(lang).negators
    mine, wanted = ([word in negators for word in side] for side in (own, theirs))
    added = sum(mine) - sum(wanted)
    reasons = []
    for i, j in ((k.candidate, k.reference) for k in links if k.relation is Relation.ANTONYM):
        if negated := any(mine[:i][-3:]) - any(wanted[:j][-3:]):  # "Not small" stands for "large".
            added -= negated
        else:
            reasons.append(f"an antonym: “{own[i]}” for “{theirs[j]}”")
    if added:
        reasons.append("an added negation" if added > 0 else "a lost negation")
    new, old = (Counter(m[0] for m in map(_NUMBER.match, side) if m) for side in (own, theirs))
    changed = zip(new - old, old - new, strict=False)
    reasons += [f"a changed number: {written} for {right}" for written, right in changed]
    return [Charge(reason, FACT_CHARGE) for reason in reasons]
