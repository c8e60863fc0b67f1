"""`meaning`: this project's own metric, which returns the reason for every point it takes.

Words are aligned one to one with graded credit. The score is a weighted F-score of that credit,
less a share for each charge: broken order, a lost or added negation, a changed number, an antonym.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod

import numpy as np

from nlpeval.metrics.corpus import Corpus
from nlpeval.metrics.measure import Measure, mean_of
from nlpeval.results import InputError
from nlpeval.text.language import stop_words
from nlpeval.text.relations import Relation, relation
from nlpeval.text.tokens import NUMBER_WORDS, has_negation, words

CREDIT = {
    Relation.SAME: 1.0,
    Relation.LEMMA: 0.9,
    Relation.SYNONYM: 0.8,
    Relation.DERIVED: 0.7,
    Relation.BROADER: 0.6,
    Relation.NARROWER: 0.6,
    Relation.SPELLING: 0.5,
    Relation.ANTONYM: 0.0,
}
FUNCTION_WEIGHT = 0.3
RECALL_SHARE = 0.7
ORDER_CHARGE = 0.5
FACT_CHARGE = 0.25
MAX_WORDS = 3000
_EXPANSIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "shan't": "shall not"}
_CLITICS = {"n't": "not", "'re": "are", "'m": "am", "'ve": "have", "'ll": "will", "'d": "would"}


@dataclass(frozen=True)
class Link:
    candidate: int
    reference: int
    relation: Relation


@dataclass(frozen=True)
class Charge:
    reason: str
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
    found = (align(texts[c], texts[r], lang) for c, r in corpus.pairs())
    rows = corpus.by_reference([(a.score, a.precision, a.recall) for a in found])
    links = "wordnet" if lang == "en" else "lemmas+spelling"
    signature = f"{corpus.nrefs}|ref:best|lang:{lang}|links:{links}|version:1"
    return [
        mean_of("meaning", score, beside={"precision": p, "recall": r}, signature=signature)
        for score, p, r in rows[corpus.best(rows[..., 0])].transpose(0, 2, 1)
    ]


def align(candidate: str, reference: str, lang: str) -> Alignment:
    own, theirs = _words(candidate, lang), _words(reference, lang)
    links = _link(own, theirs, lang)
    own_weights, their_weights = ([weight(w, lang) for w in side] for side in (own, theirs))
    precision = sum(own_weights[k.candidate] * CREDIT[k.relation] for k in links)
    recall = sum(their_weights[k.reference] * CREDIT[k.relation] for k in links)
    charges = [*_order(links, own_weights), *_facts(own, theirs, links, lang)]
    return Alignment(
        own,
        theirs,
        links,
        precision and precision / sum(own_weights),
        recall and recall / sum(their_weights),
        charges,
    )


def _words(text: str, lang: str) -> list[str]:
    found = words(text.replace("’", "'")) or text.split()
    if len(found) > MAX_WORDS:
        raise InputError(f"meaning aligns at most {MAX_WORDS:,} words a segment. Split the text.")
    return [piece for word in found for piece in _plain(word, lang)]


@lru_cache(maxsize=2**16)
def _plain(word: str, lang: str) -> list[str]:
    """Contractions spelt out and numbers in digits, so that spelling them costs nothing."""
    if lang != "en":
        return word.split("'")
    if word in _EXPANSIONS:
        return _EXPANSIONS[word].split()
    if clitic := re.fullmatch(r"(.+?)(n't|'re|'m|'ve|'ll|'d|'s)", word):
        is_verb = clitic[2] == "'s" and clitic[1] in stop_words(lang)
        return [clitic[1], "is" if is_verb else _CLITICS.get(clitic[2], clitic[2])]
    return [str(NUMBER_WORDS.get(word, word)).replace(",", "")]


def is_content(word: str, lang: str) -> bool:
    return word not in stop_words(lang)


def weight(word: str, lang: str) -> float:
    return 1.0 if is_content(word, lang) else FUNCTION_WEIGHT


def _link(own: list[str], theirs: list[str], lang: str) -> list[Link]:
    """The one-to-one links of most credit; among equals, those that keep neighbours together."""
    from scipy.optimize import linear_sum_assignment

    if not own or not theirs:
        return []
    numbers = {word: number for number, word in enumerate([*own, *theirs])}
    same = np.equal.outer([numbers[w] for w in own], [numbers[w] for w in theirs])
    merit = same.astype(float)
    relations: dict[tuple[int, int], Relation] = {}
    surplus = Counter(own)
    surplus.subtract(theirs)
    spare = [
        (j, word, is_content(word, lang)) for j, word in enumerate(theirs) if surplus[word] < 0
    ]
    for i, word in enumerate(own):
        if surplus[word] > 0:
            content = is_content(word, lang)
            for j, other, other_content in spare:
                if found := relation(word, other, lang, content or other_content):
                    relations[i, j], merit[i, j] = found, max(CREDIT[found], 0.1)
    context = -abs(
        np.subtract.outer(np.arange(len(own)) / len(own), np.arange(len(theirs)) / len(theirs))
    )
    context[1:, 1:] += merit[:-1, :-1]
    context[:-1, :-1] += merit[1:, 1:]
    rows, columns = linear_sum_assignment(merit * (1 + 0.01 * context), maximize=True)
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return [Link(i, j, relations.get((i, j), Relation.SAME)) for i, j in pairs if merit[i, j]]


def _order(links: list[Link], weights: list[float]) -> list[Charge]:
    """Every pair of links that cross counts, however far apart they are."""
    places = [link.reference for link in links]
    if places == sorted(places):
        return []
    own = np.array([weights[link.candidate] for link in links])
    pairs = np.triu(np.outer(own, own), 1)
    crossed = float(pairs[np.greater.outer(places, places)].sum() / pairs.sum())
    # A random order crosses half of the pairs, and takes the whole charge.
    share = ORDER_CHARGE * min(1.0, 2 * crossed)
    return [Charge(f"order: {crossed:.0%} of word pairs are reversed", share)]


def _facts(own: list[str], theirs: list[str], links: list[Link], lang: str) -> list[Charge]:
    opposed = [link for link in links if link.relation is Relation.ANTONYM]
    negations = sum(map(has_negation, own)) - sum(map(has_negation, theirs)) if lang == "en" else 0
    if opposed and negations:  # "Not small" for "large": the two cancel.
        opposed, negations = opposed[1:], abs(negations) // 2
    reasons = [f"“{own[k.candidate]}” is the opposite of “{theirs[k.reference]}”" for k in opposed]
    if negations:
        reasons.append(f"a negation was {'added' if negations > 0 else 'lost'}")
    mine, wanted = (Counter(word for word in side if word[0].isdigit()) for side in (own, theirs))
    changed = zip(wanted - mine, mine - wanted, strict=False)
    reasons += [f"the number {old} became {new}" for old, new in changed]
    return [Charge(reason, FACT_CHARGE) for reason in reasons]
